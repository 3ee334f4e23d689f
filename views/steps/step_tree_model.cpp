#include "views/steps/step_tree_model.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "core/ops/labels.h"
#include "core/tensor/printing.h"
#include "views/controls/icons.h"
#include "views/controls/markup.h"
#include "views/controls/row_roles.h"

namespace traceglass {
namespace {

std::string rangeText(StepId begin, StepId end) {
    const int last = end.index - 1;
    return begin.index == last ? std::to_string(last) : fmt::format("{}–{}", begin.index, last);
}

}  // namespace

void StepTreeModel::setDocument(std::shared_ptr<const Document> document) {
    beginResetModel();
    document_ = std::move(document);
    root_ = std::make_unique<Branch>();
    if (document_) {
        root_->rows = rowsIn({}, StepId(0), StepId(document_->trace().steps.size()));
    }
    endResetModel();
}

std::optional<Selection> StepTreeModel::selectionAt(const QModelIndex& index) const {
    const Row& row = rowAt(index);
    if (row.scope) {
        return Selection::ofScope(*document_, row.scope);
    }
    if (row.isStep()) {
        return Selection::ofStep(*document_, row.begin);
    }
    return std::nullopt;
}

QModelIndex StepTreeModel::indexOf(const Selection& selection) const {
    QModelIndex found;
    while (selection.step && hasChildren(found)) {
        const std::vector<Row>& rows = branchOf(found).rows;
        const auto row = std::ranges::upper_bound(rows, selection.step, {}, &Row::end);
        found = index(static_cast<int>(row - rows.begin()), 0, found);
        if (!found.isValid() || (selection.scope && row->scope == selection.scope)) {
            break;
        }
    }
    return found;
}

QModelIndex StepTreeModel::index(int row, int column, const QModelIndex& parent) const {
    return hasIndex(row, column, parent) ? createIndex(row, column, &branchOf(parent))
                                         : QModelIndex();
}

QModelIndex StepTreeModel::parent(const QModelIndex& index) const {
    const auto* branch = static_cast<const Branch*>(index.internalPointer());
    return branch && branch->parent ? createIndex(branch->position, 0, branch->parent)
                                    : QModelIndex();
}

bool StepTreeModel::hasChildren(const QModelIndex& parent) const {
    return parent.isValid() ? !rowAt(parent).isStep() : !root_->rows.empty();
}

int StepTreeModel::rowCount(const QModelIndex& parent) const {
    return hasChildren(parent) ? static_cast<int>(branchOf(parent).rows.size()) : 0;
}

QVariant StepTreeModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) {
        return {};
    }
    const Row& row = rowAt(index);
    switch (role) {
    case Qt::DisplayRole:
        return QString::fromStdString(nameOf(row));
    case kNoteRole:
    case Qt::AccessibleDescriptionRole:
        return QString::fromStdString(noteOf(row));
    case Qt::ToolTipRole:
        return markup::toolTip(toolTipOf(row));
    case Qt::DecorationRole:
        return iconOf(row);
    case Qt::ForegroundRole:
        if (row.begin > current_) {
            return theme().colors().faintText;
        }
        return row.isStep() && severityOf(row) ? severityTone(severityOf(row)).text : QVariant();
    default:
        return {};
    }
}

const StepTreeModel::Row& StepTreeModel::rowAt(const QModelIndex& index) {
    return static_cast<const Branch*>(index.internalPointer())->rows[index.row()];
}

StepTreeModel::Branch& StepTreeModel::branchOf(const QModelIndex& index) const {
    if (!index.isValid()) {
        return *root_;
    }
    auto* parent = static_cast<Branch*>(index.internalPointer());
    std::unique_ptr<Branch>& branch = parent->branches[index.row()];
    if (!branch) {
        const Row& row = rowAt(index);
        const ScopeId scope = row.scope ? row.scope : parent->scope;
        branch = std::make_unique<Branch>(
            Branch{parent, index.row(), scope, rowsIn(scope, row.begin, row.end)});
    }
    return *branch;
}

std::vector<StepTreeModel::Row> StepTreeModel::rowsIn(ScopeId scope, StepId begin,
                                                      StepId end) const {
    const Trace& trace = document_->trace();
    std::vector<Row> rows;
    for (StepId step = begin; step < end; step = rows.back().end) {
        // A scope is entered after those around it, so theirs are the lower ids.
        ScopeId inner;
        for (ScopeId at = trace.steps[step].scope; at > scope; at = trace.scopes[at].parent) {
            inner = at;
        }
        const StepId next(step.index + 1);
        rows.push_back(
            {inner, step, inner ? std::clamp(trace.scopes[inner].end, next, end) : next});
    }
    while (rows.size() > kMostRows) {
        std::vector<Row> ranges;
        for (std::size_t first = 0; first < rows.size(); first += kMostRows) {
            const std::size_t last = std::min(first + kMostRows, rows.size()) - 1;
            ranges.push_back(first == last ? rows[first]
                                           : Row{{}, rows[first].begin, rows[last].end});
        }
        rows = std::move(ranges);
    }
    return rows;
}

std::optional<Severity> StepTreeModel::severityOf(const Row& row) const {
    for (const Finding& finding : document_->analysis.findings) {
        const auto repeat = std::ranges::lower_bound(finding.repeats, row.begin);
        if ((row.begin <= finding.step && finding.step < row.end) ||
            (repeat != finding.repeats.end() && *repeat < row.end)) {
            return finding.severity;
        }
    }
    return std::nullopt;
}

std::string StepTreeModel::nameOf(const Row& row) const {
    const Trace& trace = document_->trace();
    if (row.scope) {
        return std::string(local_name(trace, row.scope));
    }
    return row.isStep() ? label(trace.call(row.begin)) : "Steps " + rangeText(row.begin, row.end);
}

std::string StepTreeModel::noteOf(const Row& row) const {
    const Trace& trace = document_->trace();
    if (!row.isStep()) {
        return row.scope ? rangeText(row.begin, row.end) : "";
    }
    if (!trace.call(row.begin).error.empty()) {
        return "raised";
    }
    if (const auto results = trace.results(row.begin); !results.empty()) {
        // A length alone would read like the number of a step.
        const Window& window = trace.window(results.front());
        return window.rank() == 1 ? fmt::format("{} {}", window.sizes[0], dtype_name(window.dtype))
                                  : shape_text(window.sizes);
    }
    const FrameId line = trace.line_of(row.begin);
    return line ? short_location(trace.frames[line]) : "";
}

std::string StepTreeModel::toolTipOf(const Row& row) const {
    const Trace& trace = document_->trace();
    if (row.isStep()) {
        const Call& call = trace.call(row.begin);
        return fmt::format("Step {}: {}\n{}", row.begin.index, qualified_name(call),
                           settings_text(call));
    }
    std::string count = count_text(row.end.index - row.begin.index, "step");
    if (!row.scope) {
        return count;
    }
    const Scope& scope = trace.scopes[row.scope];
    return fmt::format("{}\n{}\n{}", scope.name, count, scope.type);
}

QIcon StepTreeModel::iconOf(const Row& row) const {
    const auto severity = severityOf(row);
    if (!row.isStep()) {
        return icon("scope", severity ? theme().tone(*severity).text : theme().colors().faintText);
    }
    if (severity) {
        return severityIcon(severity);
    }
    if (row.begin == current_) {
        return icon("current", theme().colors().accent.text);
    }
    return icon("category", theme().color(category(document_->trace().call(row.begin))));
}

}  // namespace traceglass
