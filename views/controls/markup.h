// Rich text with the theme's styles and with links into a trace. Whatever comes from a trace enters
// through `text`, so that it stays text.
#pragma once

#include <QString>
#include <optional>
#include <string>
#include <string_view>

#include "views/workspace/workspace.h"

class QTextDocument;

namespace traceglass::markup {

/// Separates the parts of one line.
inline constexpr const char* kDot = "<span class='muted'> · </span>";

/// Escapes plain text, and cuts it short with an ellipsis after `limit` characters.
std::string text(std::string_view plain, int limit = 2000);

/// As `text`, with a capital first letter.
std::string sentence(std::string_view plain);

/// `styles` lists any of: muted, strong, title, small, code, error, warning, note, success, nan and
/// infinity.
std::string styled(std::string_view styles, std::string_view html);

/// The style of a severity, or of success if there is none.
std::string_view styleOf(std::optional<Severity> severity);

std::string paragraph(std::string_view html);

std::string stepLink(StepId step, std::string_view html);
std::string scopeLink(ScopeId scope, std::string_view html);

/// Shows one of the tensors of the selected step, which stays selected.
std::string operandLink(ValueId value, std::string_view html);

/// The step's `file:line`, or its number if it has no line.
std::string lineLink(const Trace& trace, StepId step);

/// Selects what a link made above points to.
void follow(Workspace& workspace, const QString& link);

/// Fills `document` with `html` in the present theme.
void render(QTextDocument& document, const std::string& html);

/// A tool tip that shows `plain` as it is.
QString toolTip(std::string_view plain);

}  // namespace traceglass::markup
