#include "core/engine/trace_cache.h"

#include <algorithm>
#include <cstring>
#include <tuple>
#include <utility>

#include "core/engine/program.h"

namespace traceglass {
namespace {

using engine::Program;

std::size_t structure_hash(const Trace& trace) {
    std::size_t hash = boost::hash_range(trace.calls.begin(), trace.calls.end());
    boost::hash_range(hash, trace.windows.begin(), trace.windows.end());
    for (const ValueId link : trace.links) {
        boost::hash_combine(hash, link.index);
    }
    return hash;
}

// Rows are numbered in the order of their first use, so equal structures have equal tables.
bool has_same_structure(const Program& one, const Program& other) {
    const Trace& a = one.trace();
    const Trace& b = other.trace();
    const auto same = [](const auto& left, const auto& right, auto key) {
        return std::ranges::equal(left, right, {}, key, key);
    };
    return one.inputs() == other.inputs() && one.outputs() == other.outputs() &&
           a.links == b.links && std::ranges::equal(a.calls, b.calls) &&
           std::ranges::equal(a.windows, b.windows) &&
           same(a.steps, b.steps,
                [](const Step& row) { return std::tie(row.call, row.first_link); }) &&
           same(a.values, b.values,
                [](const Value& row) { return std::tie(row.version, row.window); }) &&
           same(a.versions, b.versions,
                [](const Version& row) { return std::tie(row.parent, row.size); });
}

bool has_same_bytes(const std::shared_ptr<Storage>& one, const std::shared_ptr<Storage>& other) {
    return one->data() == other->data() ||
           std::memcmp(one->data(), other->data(), one->size()) == 0;
}

ExplicitTrace promote(const Program& program, const std::vector<bool>& is_promoted) {
    const Trace& trace = program.trace();
    Table<VersionId, Cut> cuts(trace.versions.size());
    Table<VersionId, std::shared_ptr<Storage>> contents(trace.versions.size());
    std::vector<ValueId> inputs = program.inputs();
    for (std::size_t place = 0; place < is_promoted.size(); ++place) {
        const ValueId value = program.constant_values()[place];
        cuts[trace.values[value].version] = Cut::Constant;
        contents[trace.values[value].version] = program.constants()[place];
        if (is_promoted[place]) {
            inputs.push_back(value);
        }
    }
    for (const ValueId input : inputs) {
        cuts[trace.values[input].version] = Cut::Input;
    }
    const CutOf cut_of = [&](VersionId version) { return cuts[version]; };
    Slice slice = copy_slice(trace, ancestors(trace, program.outputs(), cut_of), inputs,
                             program.outputs(), cut_of);
    std::vector<std::shared_ptr<Storage>> constants;
    constants.reserve(slice.constants.size());
    for (const Leaf& leaf : slice.constants) {
        constants.push_back(contents[leaf.source]);
    }
    return ExplicitTrace({engine::bound_in_order(std::move(slice)), std::move(constants)});
}

}  // namespace

BoundTrace TraceCache::look_up(BoundTrace bound) {
    const Program& program = bound.trace.program();
    const std::size_t hash = structure_hash(program.trace());
    const std::scoped_lock lock(mutex_);
    const auto entry = std::ranges::find_if(entries_, [&](const Entry& cached) {
        const Program& first = cached.first.program();
        return cached.hash == hash && has_same_structure(first, program) &&
               (promotes_ ||
                std::ranges::equal(first.constants(), program.constants(), has_same_bytes));
    });
    if (entry == entries_.end()) {
        add(bound.trace, hash);
        return bound;
    }
    entries_.splice(entries_.begin(), entries_, entry);
    if (!promotes_) {
        return {entry->first, std::move(bound.inputs)};
    }
    std::vector<bool> is_promoted = entry->is_promoted;
    for (std::size_t place = 0; place < is_promoted.size(); ++place) {
        const std::shared_ptr<Storage>& constant = program.constants()[place];
        if (is_promoted[place] ||
            !has_same_bytes(constant, entry->first.program().constants()[place])) {
            is_promoted[place] = true;
            bound.inputs.emplace_back(constant->snapshot(),
                                      program.trace().window(program.constant_values()[place]));
        }
    }
    if (is_promoted != entry->is_promoted) {
        entry->current = promote(entry->first.program(), is_promoted);
        entry->is_promoted = std::move(is_promoted);
    }
    return {entry->current, std::move(bound.inputs)};
}

void TraceCache::set_promotion(bool promotes) {
    const std::scoped_lock lock(mutex_);
    promotes_ = promotes;
}

std::size_t TraceCache::size() const {
    const std::scoped_lock lock(mutex_);
    return entries_.size();
}

void TraceCache::clear() {
    const std::scoped_lock lock(mutex_);
    entries_.clear();
    bytes_ = 0;
}

void TraceCache::add(const ExplicitTrace& trace, std::size_t hash) {
    const auto& constants = trace.program().constants();
    std::int64_t bytes = trace.node_count() * engine::kBytesPerStep;
    for (const std::shared_ptr<Storage>& constant : constants) {
        bytes += constant->size();
    }
    if (bytes > limits_.bytes) {
        return;
    }
    entries_.push_front({hash, bytes, trace, trace, std::vector<bool>(constants.size())});
    bytes_ += bytes;
    while (entries_.size() > limits_.traces || bytes_ > limits_.bytes) {
        bytes_ -= entries_.back().bytes;
        entries_.pop_back();
    }
}

TraceCache& trace_cache() {
    static TraceCache cache;
    return cache;
}

}  // namespace traceglass
