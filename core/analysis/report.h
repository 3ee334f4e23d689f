// An analysis as text for people and as JSON for programs.
#pragma once

#include <string>

#include "core/analysis/analysis.h"

namespace traceglass {

/// What `traceglass check` prints: each finding like a compiler's diagnostic, then the verdict.
std::string report_text(const TraceFile& file, const Analysis& analysis);
std::string report_json(const TraceFile& file, const Analysis& analysis);

/// What `traceglass info` prints: what was recorded, and the inputs and outputs.
std::string info_text(const TraceFile& file, const Analysis& analysis);
std::string info_json(const TraceFile& file, const Analysis& analysis);

}  // namespace traceglass
