#include "views/tensor/descriptions.h"

#include <QLocale>
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/ops/labels.h"
#include "core/tensor/printing.h"
#include "views/controls/markup.h"

namespace traceglass {
namespace {

using namespace markup;

/// The most tensors that are listed for one argument, or as results.
constexpr std::size_t kMostListed = 12;

std::string heading(const std::string& title, const std::string& note) {
    return paragraph(styled("title", title) + "&nbsp; " + note);
}

std::string field(std::string_view name, const std::string& html) {
    return fmt::format(
        "<tr><td style='padding: 1px 10px 1px 0; white-space: pre'>{}</td>"
        "<td width='100%' style='padding: 1px 0'>{}</td></tr>",
        styled("muted small", text(name, 24)), styled("small", html));
}

/// A value's name, without the path of the step's scope if it begins with that.
std::string nameWithin(const Document& document, StepId step, ValueId value) {
    const std::string name = document.names.name(value);
    const ScopeId scope = document.trace().steps[step].scope;
    const std::string path = scope ? document.trace().scopes[scope].name : "";
    return scope && name.starts_with(path + '.') ? name.substr(path.size()) : name;
}

std::string tensorList(const Document& document, const std::vector<ValueId>& values,
                       const Selection& selection) {
    std::string html;
    for (std::size_t i = 0; i < std::min(values.size(), kMostListed); ++i) {
        const Window& window = document.trace().window(values[i]);
        const std::string name = text(nameWithin(document, selection.step, values[i]), 80);
        html +=
            (i > 0 ? "<br>" : "") +
            (values[i] == selection.value ? styled("strong", name) : operandLink(values[i], name)) +
            styled("muted", fmt::format("&nbsp; {}&nbsp;{}", shape_text(window.sizes),
                                        dtype_name(window.dtype)));
    }
    if (values.size() > kMostListed) {
        html += styled("muted", fmt::format("<br>and {} more", values.size() - kMostListed));
    }
    return html;
}

std::string describeStep(const Document& document, const Selection& selection) {
    const Trace& trace = document.trace();
    const StepId step = selection.step;
    const Call& call = trace.call(step);
    std::string place = styled("muted", text(qualified_name(call), 120));
    if (const ScopeId scope = trace.steps[step].scope) {
        place += styled("muted", " in ") + scopeLink(scope, text(trace.scopes[scope].name, 120));
    }
    std::string fields;
    for (const Argument& argument : call.arguments) {
        std::vector<ValueId> operands;
        for_each_slot(argument.value,
                      [&](Slot slot) { operands.push_back(trace.operands(step)[slot.index]); });
        if (!operands.empty()) {
            fields += field(argument.name, tensorList(document, operands, selection));
        }
    }
    if (const std::string settings = settings_text(call); !settings.empty()) {
        fields += field("with", text(settings, 400));
    }
    if (const std::string options = destination_options_text(trace, step); !options.empty()) {
        fields += field("options", text(options));
    }
    if (const auto results = trace.results(step); !results.empty()) {
        fields += field(results.size() > 1 ? "→ results" : "→ result",
                        tensorList(document, {results.begin(), results.end()}, selection));
    } else if (!call.returned.is_none()) {
        fields += field("→ result", text(literal_text(call.returned), 120));
    }
    return heading(text(label(call), 80), styled("muted", fmt::format("step {}", step.index))) +
           paragraph(styled("small", place)) +
           (fields.empty() ? "" : "<table cellspacing='0' width='100%'>" + fields + "</table>");
}

std::string describeScope(const Trace& trace, const Scope& scope) {
    const int count = scope.end.index - scope.begin.index;
    std::string steps = styled("muted", count_text(count, "step"));
    if (count > 0) {
        const auto named = [&](StepId step) {
            return stepLink(step,
                            fmt::format("{} ({})", text(label(trace.call(step))), step.index));
        };
        steps += styled("muted", ": ") + named(scope.begin);
        steps += count > 1 ? styled("muted", " to ") + named(StepId(scope.end.index - 1)) : "";
    }
    return heading(text(scope.name, 120), styled("muted", text(scope.type, 80))) +
           paragraph(styled("small", steps));
}

std::string dependenceText(Depends depends, bool isOutput) {
    const char* style = isOutput ? "error strong" : "";
    switch (depends) {
    case Depends::Input:
        return "depends on " + styled("success strong", "the inputs");
    case Depends::Unknown:
        return "depends on " + styled("warning strong", "work that was not recorded");
    case Depends::Random:
        return "depends on " + styled(style, "random numbers, not on an input");
    case Depends::Parameter:
        return "depends on " + styled(style, "parameters only");
    case Depends::Shape:
        return "depends on " + styled(style, "an input's shape only");
    case Depends::Constant:
        break;
    }
    return "depends on " + styled(style, "no input");
}

std::string originText(const Document& document, const Selection& selection) {
    const Trace& trace = document.trace();
    const ValueId value = selection.value;
    const Binding* binding =
        selection.binding >= 0 ? &trace.bindings[selection.binding] : document.names.binding(value);
    const bool isOutput = binding && binding->role == Role::Output;
    const std::string dependence =
        kDot + dependenceText(document.analysis.depends[value], isOutput);
    if (const StepId step = trace.producer(value)) {
        const bool written = trace.version(value).step == step && trace.version(value).parent;
        return (written ? "Written by " : "Made by ") +
               stepLink(step,
                        fmt::format("{}, step {}", text(label(trace.call(step)), 80), step.index)) +
               dependence;
    }
    if (binding && !isOutput) {
        return sentence(kRoleNames[binding->role]) + " of the program";
    }
    return "From outside the trace" + dependence;
}

std::string sourceText(ElementSource source) {
    switch (source) {
    case ElementSource::Recorded:
        return styled("muted small", "as recorded");
    case ElementSource::Reexecuted:
        return styled("success small strong", "re-executed");
    case ElementSource::Differing:
        return styled("error small strong", "re-executed, unlike the recording");
    case ElementSource::Absent:
        break;
    }
    return "";
}

std::string countText(std::int64_t count, const char* noun, std::string_view styleIfAny) {
    const std::string number = QLocale(QLocale::English).toString(count).toStdString();
    return styled(count > 0 ? styleIfAny : "muted", number + "&nbsp;" + noun);
}

}  // namespace

std::string describeCall(const Document& document, const Selection& selection) {
    if (selection.kind == Selection::Kind::Scope) {
        return describeScope(document.trace(), document.trace().scopes[selection.scope]);
    }
    return selection.kind == Selection::Kind::Step ? describeStep(document, selection) : "";
}

std::string describeValue(const Document& document, const Selection& selection,
                          ElementSource source) {
    const Trace& trace = document.trace();
    const Window& window = trace.window(selection.value);
    const std::string name = selection.binding >= 0 ? trace.bindings[selection.binding].name
                                                    : document.names.name(selection.value);
    std::string type = text(type_name(window));
    if (window.is_addressable()) {
        type += " · " + bytes_text(window.numel() * element_size(window.dtype));
    }
    return heading(text(name, 160), sourceText(source)) + paragraph(styled("muted code", type)) +
           paragraph(styled("small", originText(document, selection)));
}

std::string describeStatistics(const Statistics& statistics, ScalarType dtype) {
    std::string html;
    if (!std::isnan(statistics.min)) {
        const std::pair<const char*, double> figures[] = {{"min", statistics.min},
                                                          {"max", statistics.max},
                                                          {"mean", statistics.mean},
                                                          {"std", statistics.deviation}};
        html = "<table cellspacing='0' width='100%' style='margin-bottom: 4px'><tr>";
        for (const auto& [name, figure] : figures) {
            html += fmt::format("<td width='25%'>{}<br>{}</td>", styled("muted small", name),
                                styled("code", briefNumber(figure).toStdString()));
        }
        html += "</tr></table>";
    }
    std::string counts =
        countText(statistics.count, "elements", "muted") + kDot +
        countText(statistics.zeros, statistics.zeros == 1 ? "zero" : "zeros", "muted");
    const ScalarKind kind = scalar_kind(dtype);
    if (kind == ScalarKind::Floating || kind == ScalarKind::Complex) {
        counts += kDot + countText(statistics.nans, "NaN", "nan strong") + kDot +
                  countText(statistics.infinities, "Inf", "infinity strong");
    }
    if (kind == ScalarKind::Complex) {
        counts += kDot + styled("muted", "by magnitude");
    }
    return html + styled("small", counts);
}

std::string describeSoleElement(const Tensor& tensor) {
    const Element element = element_at(tensor, Dims(tensor.rank(), 0));
    return paragraph(styled("muted small", "value")) +
           paragraph(styled("title", exact_text(element, tensor.dtype())));
}

QString briefNumber(double number) {
    const double size = std::abs(number);
    if (size < 1e8 && (size >= 1000 || number == std::trunc(number))) {
        return QString::number(number, 'f', 0);
    }
    return QString::number(number, 'g', size < 1e-3 || size >= 1e8 ? 3 : 4);
}

}  // namespace traceglass
