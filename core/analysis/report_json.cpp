#include "core/analysis/json.h"
#include "core/analysis/report.h"

namespace traceglass {
namespace {

Json finding_json(const Trace& trace, const Finding& finding) {
    Json json = {
        {"kind", kFindingKindNames[finding.kind]},
        {"severity", kSeverityNames[finding.severity]},
        {"message", finding.kind == FindingKind::Exception ? finding.message + ". " + finding.detail
                                                           : finding.message},
        {"output", finding.output.empty() ? Json() : Json(finding.output)}};
    set_location(json, trace, finding.step);
    json["cause"] = nullptr;
    if (const auto& cause = finding.cause) {
        set_location(json["cause"], trace, cause->step);
        json["cause"]["kind"] = kCauseKindNames[cause->kind];
        json["cause"]["certain"] = cause->certain;
        json["cause"]["message"] = cause->message;
    }
    json["count"] = finding.count;
    json["detail"] = finding.detail;
    json["help"] = finding.help;
    return json;
}

}  // namespace

Json outputs_json(const Trace& trace, const std::vector<Output>& outputs) {
    Json list = Json::array();
    for (const Output& output : outputs) {
        list.push_back({{"path", output.path},
                        {"type", type_name(trace.window(output.value))},
                        {"depends", kDependsNames[output.depends]},
                        {"inputs", output.inputs}});
    }
    return list;
}

void set_location(Json& object, const Trace& trace, StepId step) {
    const FrameId frame = trace.line_of(step);
    object["step"] = step ? Json(step.index) : Json();
    object["file"] = frame ? Json(trace.frames[frame].file) : Json();
    object["line"] = frame ? Json(trace.frames[frame].line) : Json();
}

std::string json_text(const Json& json) {
    return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

std::string report_json(const TraceFile& file, const Analysis& analysis) {
    const Trace& trace = file.trace();
    Json findings = Json::array();
    for (const Finding& finding : analysis.findings) {
        findings.push_back(finding_json(trace, finding));
    }
    return json_text({{"complete", trace.run.ending != Ending::Unfinished},
                      {"steps", trace.steps.size()},
                      {"outputs", outputs_json(trace, analysis.outputs)},
                      {"findings", std::move(findings)},
                      {"path", file.path().string()}});
}

}  // namespace traceglass
