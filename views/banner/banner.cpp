#include "views/banner/banner.h"

#include "views/controls/markup.h"

namespace traceglass {

Banner::Banner(Workspace& workspace) : Callout(Shape::Bar, tr("Verdict"), &workspace) {
    connect(&workspace, &Workspace::documentChanged, this, [this, &workspace] {
        if (workspace.document()) {
            showVerdict(*workspace.document());
        }
    });
}

void Banner::showVerdict(const Document& document) {
    using namespace markup;
    const Verdict& verdict = document.analysis.verdict;
    const std::string detail = verdict.detail.substr(0, verdict.detail.find('\n'));
    std::string html =
        styled(styleOf(verdict.severity),
               styled("strong", text(verdict.headline, 160) + (detail.empty() ? "" : ": ")));
    html += text(detail, 240);
    if (verdict.step) {
        html += " at " + lineLink(document.trace(), verdict.step);
    }
    display(verdict.severity, html);
}

}  // namespace traceglass
