#include "views/controls/markup.h"

#include <QTextDocument>
#include <QTextOption>

#include <fmt/core.h>

#include "views/theme/theme.h"

namespace traceglass::markup {
namespace {

std::string link(std::string_view kind, int index, std::string_view html) {
    return fmt::format("<a href='{}:{}'>{}</a>", kind, index, html);
}

QString styleSheet() {
    const Colors& colors = theme().colors();
    const std::pair<QString, QColor> inks[] = {
        {"body", colors.text},
        {"a", colors.accent.text},
        {".muted", colors.mutedText},
        {".error", colors.error.text},
        {".warning", colors.warning.text},
        {".note", colors.accent.text},
        {".success", colors.success.text},
        {".nan", colors.nan},
        {".infinity", colors.infinity},
    };
    QString sheet =
        "a { text-decoration: none } p { margin: 0 0 3px 0 } .strong { font-weight: 600 }"
        ".title { font-size: 16px; font-weight: 600 } .small { font-size: 12px }"
        ".code { font-size: 12px; font-family: '" +
        Theme::monospace().families().join("', '") + "' }";
    for (const auto& [selector, color] : inks) {
        sheet += selector + " { color: " + color.name() + " }";
    }
    return sheet;
}

}  // namespace

std::string text(std::string_view plain, int limit) {
    QString shown = QString::fromUtf8(plain).trimmed();
    if (shown.size() > limit) {
        shown = shown.left(limit) + "…";
    }
    return shown.toHtmlEscaped().replace('\n', "<br>").toStdString();
}

std::string sentence(std::string_view plain) {
    QString shown = QString::fromUtf8(plain);
    return text(shown.replace(0, 1, shown.left(1).toUpper()).toStdString());
}

std::string styled(std::string_view styles, std::string_view html) {
    return fmt::format("<span class='{}'>{}</span>", styles, html);
}

std::string_view styleOf(std::optional<Severity> severity) {
    return severity ? kSeverityNames[*severity] : "success";
}

std::string paragraph(std::string_view html) {
    return fmt::format("<p>{}</p>", html);
}

std::string stepLink(StepId step, std::string_view html) {
    return link("step", step.index, html);
}

std::string scopeLink(ScopeId scope, std::string_view html) {
    return link("scope", scope.index, html);
}

std::string operandLink(ValueId value, std::string_view html) {
    return link("operand", value.index, html);
}

std::string lineLink(const Trace& trace, StepId step) {
    const FrameId frame = trace.line_of(step);
    return stepLink(step, frame ? text(short_location(trace.frames[frame]))
                                : fmt::format("step {}", step.index));
}

void follow(Workspace& workspace, const QString& link) {
    const Document& document = *workspace.document();
    const QString kind = link.section(':', 0, 0);
    const int index = link.section(':', 1).toInt();
    if (kind == "step") {
        workspace.select(Selection::ofStep(document, StepId(index)));
    } else if (kind == "scope") {
        workspace.select(Selection::ofScope(document, ScopeId(index)));
    } else if (kind == "operand") {
        Selection selection = workspace.selection();
        selection.value = ValueId(index);
        workspace.select(selection);
    }
}

void render(QTextDocument& document, const std::string& html) {
    QTextOption option;
    option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    document.setDefaultTextOption(option);
    document.setDefaultFont(Theme::font());
    document.setDefaultStyleSheet(styleSheet());
    document.setHtml(QString::fromStdString("<body>" + html + "</body>"));
    document.setDocumentMargin(0);
}

QString toolTip(std::string_view plain) {
    const char* wrapping = plain.size() > 120 ? "pre-wrap" : "pre";
    return QString::fromStdString(
        fmt::format("<p style='white-space: {}'>{}</p>", wrapping, text(plain)));
}

}  // namespace traceglass::markup
