#include "core/analysis/report.h"

#include <ranges>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/ops/labels.h"
#include "core/tensor/printing.h"
#include "core/trace/names.h"
#include "core/trace/printable.h"

namespace traceglass {
namespace {

/// Beyond this many, the warnings of one kind get a line each, as notes do.
constexpr int kMostInFull = 5;

constexpr int kMostFrames = 20;

/// Frames of installed packages say little, except for the one that did the thing.
bool is_folded(const Frame& frame) {
    return frame.library || frame.file.find("-packages/") != std::string::npos;
}

class ReportWriter {
public:
    explicit ReportWriter(const TraceFile& file) : file_(file), trace_(file.trace()) {}

    void write_brief(const Finding& finding) {
        const FrameId frame = trace_.line_of(finding.step);
        line("{}: {}{}", kSeverityNames[finding.severity], finding.message,
             frame ? " at " + short_location(trace_.frames[frame]) : "");
    }

    void write_full(const Finding& finding) {
        line("{}: {}{}", kSeverityNames[finding.severity], finding.message,
             finding.count > 1 ? fmt::format(" ({} times)", finding.count) : "");
        write_location(finding.step);
        if (finding.cause) {
            line("  cause: {}", finding.cause->message);
            if (finding.cause->step != finding.step) {
                write_location(finding.cause->step);
            }
        }
        if (finding.kind == FindingKind::Exception) {
            write_failure(finding);
        } else if (finding.value) {
            line("  value: {}", contents(finding.value));
        }
        write_element(finding);
        write_backtrace(finding.step);
        line("  help: {}", finding.help);
        line("");
    }

    void write_verdict(const Analysis& analysis) {
        const Verdict& verdict = analysis.verdict;
        const FrameId frame = trace_.line_of(verdict.step);
        line("{}: {}{}.", verdict.headline, verdict.detail,
             frame ? " at " + short_location(trace_.frames[frame]) : "");
    }

    std::string text() && { return std::move(text_); }

private:
    template <typename... Args>
    void line(fmt::format_string<Args...> format, Args&&... args) {
        text_ += printable(fmt::format(format, std::forward<Args>(args)...));
        text_ += '\n';
    }

    void write_location(StepId step) {
        if (const FrameId frame = trace_.line_of(step)) {
            const std::string source = file_.source_line(frame);
            line("  --> {}{}{}", short_location(trace_.frames[frame]), source.empty() ? "" : "  ",
                 source);
        } else if (step) {
            line("  --> step {}", step.index);
        }
    }

    std::string contents(ValueId value) const {
        if (const auto tensor = file_.read(value)) {
            return tensor_preview(*tensor);
        }
        return fmt::format("not recorded  [ {} ]", type_name(trace_.window(value)));
    }

    void write_element(const Finding& finding) {
        if (const auto tensor = finding.element ? file_.read(finding.value) : std::nullopt) {
            line("  element [{}] of %{} is {}", fmt::join(*finding.element, ", "),
                 finding.value.index, short_text(element_at(*tensor, *finding.element)));
        }
    }

    void write_failure(const Finding& finding) {
        for (const auto part : std::views::split(finding.detail, '\n')) {
            line("  {}", std::string_view(part.begin(), part.end()));
        }
        const Call& call = trace_.call(finding.step);
        const ValueNames names(trace_);
        for_each_operand(call, [&](std::size_t slot, const Argument& argument) {
            const ValueId operand = trace_.operands(finding.step)[slot];
            line("  {} = {}: {}", argument.name, names.name(operand), contents(operand));
        });
        if (const std::string settings = settings_text(call); !settings.empty()) {
            line("  {}", settings);
        }
    }

    void write_backtrace(StepId step) {
        const FrameId first = trace_.line_of(step);
        if (!first) {
            return;
        }
        line("  backtrace:");
        int folded = 0;
        int shown = 0;
        for (FrameId id = first; id; id = trace_.frames[id].parent) {
            const Frame& frame = trace_.frames[id];
            if (id != first && is_folded(frame)) {
                ++folded;
                continue;
            }
            if (++shown > kMostFrames) {
                line("    ...");
                return;
            }
            if (folded > 0) {
                line("    ({} in libraries)", count_text(std::exchange(folded, 0), "frame"));
            }
            line("    {} at {}:{}", frame.function, frame.file, frame.line);
        }
    }

    const TraceFile& file_;
    const Trace& trace_;
    std::string text_;
};

}  // namespace

std::string report_text(const TraceFile& file, const Analysis& analysis) {
    ReportWriter writer(file);
    int alike = 0;
    for (std::size_t i = 0; i < analysis.findings.size(); ++i) {
        const Finding& finding = analysis.findings[i];
        alike = i > 0 && analysis.findings[i - 1].kind == finding.kind ? alike + 1 : 0;
        if (finding.severity == Severity::Error ||
            (finding.severity == Severity::Warning && alike < kMostInFull)) {
            writer.write_full(finding);
        } else {
            writer.write_brief(finding);
        }
    }
    writer.write_verdict(analysis);
    return std::move(writer).text();
}

}  // namespace traceglass
