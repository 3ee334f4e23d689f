#include "core/analysis/sources.h"

#include <algorithm>
#include <bit>

namespace traceglass {
namespace {

constexpr std::size_t kWordBits = 64;

constexpr std::uint64_t bit_of(Depends kind) {
    return std::uint64_t{1} << static_cast<unsigned>(kind);
}

}  // namespace

SourceSets::SourceSets() {
    of(Depends::Constant);
}

Sources SourceSets::intern(Bits bits) {
    // Every set holds the last kind, so that the first one is always defined.
    bits.front() |= bit_of(Depends::Constant);
    const auto [entry, is_new] = ids_.try_emplace(std::move(bits), sets_.size());
    if (is_new) {
        sets_.push_back(&entry->first);
        verdicts_.push_back(static_cast<Depends>(std::countr_zero(entry->first.front())));
    }
    return entry->second;
}

Sources SourceSets::of(Depends kind) {
    return intern({bit_of(kind)});
}

Sources SourceSets::of_input(std::size_t binding) {
    Bits bits(2 + binding / kWordBits);
    bits.front() = bit_of(Depends::Input);
    bits.back() = std::uint64_t{1} << (binding % kWordBits);
    return intern(std::move(bits));
}

Sources SourceSets::join_distinct(Sources a, Sources b) {
    const std::uint64_t pair = (std::uint64_t{std::min(a, b)} << 32U) | std::max(a, b);
    if (const auto known = joins_.find(pair); known != joins_.end()) {
        return known->second;
    }
    Bits bits = *sets_[a];
    const Bits& other = *sets_[b];
    bits.resize(std::max(bits.size(), other.size()));
    for (std::size_t word = 0; word < other.size(); ++word) {
        bits[word] |= other[word];
    }
    return joins_[pair] = intern(std::move(bits));
}

bool SourceSets::has(Sources sources, Depends kind) const {
    return (sets_[sources]->front() & bit_of(kind)) != 0;
}

std::vector<std::size_t> SourceSets::inputs(Sources sources) const {
    std::vector<std::size_t> found;
    const Bits& bits = *sets_[sources];
    for (std::size_t word = 1; word < bits.size(); ++word) {
        for (std::uint64_t rest = bits[word]; rest != 0; rest &= rest - 1) {
            found.push_back((word - 1) * kWordBits + std::countr_zero(rest));
        }
    }
    return found;
}

}  // namespace traceglass
