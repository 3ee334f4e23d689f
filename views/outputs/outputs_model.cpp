#include "views/outputs/outputs_model.h"

#include <algorithm>
#include <utility>

#include <fmt/ranges.h>

#include "views/controls/icons.h"
#include "views/controls/markup.h"
#include "views/controls/row_roles.h"

namespace traceglass {
namespace {

std::string verdictText(const Output& output) {
    return output.inputs.empty() ? std::string(kDependsNames[output.depends])
                                 : fmt::format("← {}", fmt::join(output.inputs, ", "));
}

}  // namespace

void OutputsModel::setDocument(std::shared_ptr<const Document> document) {
    beginResetModel();
    document_ = std::move(document);
    endResetModel();
}

Selection OutputsModel::selectionAt(const QModelIndex& index) const {
    return Selection::ofRef(*document_, outputs()[index.row()].path);
}

QModelIndex OutputsModel::indexOf(const Selection& selection) const {
    if (selection.kind != Selection::Kind::Binding) {
        return {};
    }
    const std::string& name = document_->trace().bindings[selection.binding].name;
    return index(std::ranges::find(outputs(), name, &Output::path) - outputs().begin());
}

int OutputsModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() || !document_ ? 0 : static_cast<int>(outputs().size());
}

QVariant OutputsModel::data(const QModelIndex& index, int role) const {
    const Output& output = outputs()[index.row()];
    switch (role) {
    case Qt::DisplayRole:
        return QString::fromStdString(output.path);
    case kNoteRole:
    case Qt::AccessibleDescriptionRole:
        return QString::fromStdString(verdictText(output));
    case Qt::DecorationRole:
        return severityIcon(severityAt(index));
    case Qt::ForegroundRole:
        return severityAt(index) ? severityTone(severityAt(index)).text : QVariant();
    case Qt::ToolTipRole:
        return markup::toolTip(fmt::format("{}\n{}\n{}", output.path,
                                           type_name(document_->trace().window(output.value)),
                                           verdictText(output)));
    default:
        return {};
    }
}

std::optional<Severity> OutputsModel::severityAt(const QModelIndex& index) const {
    if (const int finding = selectionAt(index).finding; finding >= 0) {
        return document_->analysis.findings[finding].severity;
    }
    if (outputs()[index.row()].depends != Depends::Input) {
        return Severity::Note;
    }
    return std::nullopt;
}

}  // namespace traceglass
