#include "views/findings/findings_model.h"

#include <utility>

#include <fmt/core.h>

#include "views/controls/icons.h"
#include "views/controls/markup.h"

namespace traceglass {
namespace {

using namespace markup;

std::string place(const Trace& trace, const Finding& finding) {
    std::string html = lineLink(trace, finding.step);
    if (trace.line_of(finding.step)) {
        html += kDot + styled("muted", fmt::format("step {}", finding.step.index));
    }
    if (finding.count > 1) {
        html += kDot + styled("muted", fmt::format("{} times", finding.count));
    }
    return html;
}

std::string card(const Trace& trace, const Finding& finding, bool expanded) {
    std::string html =
        paragraph(styled(styleOf(finding.severity), styled("strong", text(finding.message, 200))));
    const auto addLine = [&html](const std::string& line) {
        html += paragraph(styled("small", line));
    };
    if (expanded && !finding.detail.empty()) {
        addLine(text(finding.detail, 320));
    }
    if (finding.step) {
        addLine(place(trace, finding));
    }
    if (expanded && finding.cause) {
        const StepId step = finding.cause->step;
        addLine(styled("muted", "Cause: ") + text(finding.cause->message) +
                (step ? " at " + lineLink(trace, step) : ""));
    }
    if (expanded && !finding.help.empty()) {
        addLine(styled("muted", "Help: ") + text(finding.help));
    }
    return html;
}

}  // namespace

void FindingsModel::setDocument(std::shared_ptr<const Document> document) {
    beginResetModel();
    document_ = std::move(document);
    expanded_ = 0;
    endResetModel();
}

void FindingsModel::setExpanded(int row) {
    for (const int changed : {std::exchange(expanded_, row), row}) {
        emit dataChanged(index(changed), index(changed));
    }
}

int FindingsModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() || !document_ ? 0
                                          : static_cast<int>(document_->analysis.findings.size());
}

QVariant FindingsModel::data(const QModelIndex& index, int role) const {
    const Finding& finding = document_->analysis.findings[index.row()];
    switch (role) {
    case Qt::DisplayRole:
        return QString::fromStdString(finding.message);
    case Qt::DecorationRole:
        return severityIcon(finding.severity);
    case kCardRole:
        return QString::fromStdString(card(document_->trace(), finding, index.row() == expanded_));
    default:
        return {};
    }
}

}  // namespace traceglass
