// The findings that a user has accepted, which are then left out.
#pragma once

#include <string>
#include <string_view>

#include "core/analysis/finding.h"

namespace traceglass {

class Acceptance {
public:
    /// Reads `KIND[:FILE[:LINE]]`, where FILE is a file's name or the end of its path. Throws for
    /// an unknown kind.
    explicit Acceptance(std::string_view text);

    bool covers(const Trace& trace, const Finding& finding) const;

private:
    FindingKind kind_;
    std::string file_;
    int line_ = 0;  ///< 0 stands for any.
};

}  // namespace traceglass
