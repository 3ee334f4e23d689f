// Interns Python's backtraces as frames of the trace.
#pragma once

#include <deque>
#include <span>
#include <unordered_map>
#include <vector>

#include <boost/container_hash/hash.hpp>

#include "app/python/native/python.h"
#include "core/record/recorder.h"

namespace traceglass {

/// An instruction that is running: its code object and its offset there.
using Site = std::pair<PyObject*, int>;

/// One site under one chain of callers. Traceglass's own frames have none.
struct StackNode {
    FrameId frame;
    StackNode* caller = nullptr;
    bool is_library = false;
    bool is_torch = false;
    /// The tensor that this instruction last gave its frame, as far as that is known.
    ValueId result;
    std::unordered_map<Site, StackNode*, boost::hash<Site>> callees;
};

class StackWalker {
public:
    /// `source` is the module `traceglass._source`. `recorder` must outlive the walker.
    StackWalker(nb::handle source, Recorder& recorder);

    /// The node of the running thread's innermost frame.
    StackNode& current();

    /// The node of a stack that is given outermost first.
    StackNode& intern(std::span<const Site> sites);

private:
    struct Code {
        nb::object object;
        std::string function;
        std::string file;
        bool is_own = false;
        bool is_library = false;
        bool is_torch = false;
        bool has_source = false;  ///< All that the trace will hold of it has been stored.
    };

    Code& describe(PyObject* code);
    StackNode& callee(StackNode& caller, Site site);

    nb::object source_;
    Recorder& recorder_;
    std::unordered_map<PyObject*, Code> codes_;
    std::deque<StackNode> nodes_;  ///< The first is the root, which has no frame.
    /// The last stack, whose outer part the next one usually shares.
    std::vector<std::pair<Site, StackNode*>> previous_;
};

}  // namespace traceglass
