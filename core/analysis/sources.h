// Sets of the things that a byte can be computed from, interned as small numbers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "core/analysis/finding.h"
#include "core/tensor/byte_map.h"

namespace traceglass {

/// A set of sources. 0 is the empty set, which is what a constant has.
using Sources = ByteMap::Label;
inline constexpr Sources kNoSources = 0;

class SourceSets {
public:
    SourceSets();

    /// The set of one kind of source other than an input.
    Sources of(Depends kind);

    /// The set of one input, known by its position in `Trace::bindings`.
    Sources of_input(std::size_t binding);

    Sources join(Sources a, Sources b) {
        return a == b || b == kNoSources ? a : a == kNoSources ? b : join_distinct(a, b);
    }

    /// The first kind of source in the set.
    Depends verdict(Sources sources) const { return verdicts_[sources]; }

    bool has_input(Sources sources) const { return verdict(sources) == Depends::Input; }
    bool has(Sources sources, Depends kind) const;

    /// The positions of its inputs in `Trace::bindings`, in order.
    std::vector<std::size_t> inputs(Sources sources) const;

private:
    /// A bit for each kind of source, and then one for each input.
    using Bits = std::vector<std::uint64_t>;

    Sources intern(Bits bits);
    Sources join_distinct(Sources a, Sources b);

    std::vector<const Bits*> sets_;
    std::vector<Depends> verdicts_;
    std::map<Bits, Sources> ids_;
    std::unordered_map<std::uint64_t, Sources> joins_;
};

}  // namespace traceglass
