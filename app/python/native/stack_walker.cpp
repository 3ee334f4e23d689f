#include "app/python/native/stack_walker.h"

#include <algorithm>

namespace traceglass {

StackWalker::StackWalker(nb::handle source, Recorder& recorder)
    : source_(nb::borrow(source)), recorder_(recorder), nodes_(1) {}

StackWalker::Code& StackWalker::describe(PyObject* code) {
    if (const auto known = codes_.find(code); known != codes_.end()) {
        return known->second;
    }
    const nb::handle object(code);
    const std::string owner = to_text(source_.attr("owner_of")(object.attr("co_filename")));
    return codes_[code] = {.object = nb::borrow(object),
                           .function = to_text(object.attr("co_name")),
                           .file = to_text(object.attr("co_filename")),
                           .is_own = owner == "traceglass",
                           .is_library = owner != "user",
                           .is_torch = owner == "torch"};
}

StackNode& StackWalker::callee(StackNode& caller, Site site) {
    if (const auto known = caller.callees.find(site); known != caller.callees.end()) {
        return *known->second;
    }
    Code& code = describe(site.first);
    if (code.is_own) {
        return *(caller.callees[site] = &caller);
    }
    if (!code.has_source) {
        for (const nb::handle line : source_.attr("lines_to_keep")(code.object, site.second)) {
            recorder_.add_source({code.file, nb::cast<int>(line[0]), to_text(line[1])});
        }
        code.has_source = code.function != "<module>";
    }
    const int line = PyCode_Addr2Line(reinterpret_cast<PyCodeObject*>(site.first), site.second);
    const FrameId frame =
        recorder_.add_frame({caller.frame, code.function, code.file, line, code.is_library});
    nodes_.push_back({frame, &caller, code.is_library, code.is_torch});
    return *(caller.callees[site] = &nodes_.back());
}

StackNode& StackWalker::intern(std::span<const Site> sites) {
    StackNode* node = &nodes_.front();
    for (std::size_t depth = 0; depth < sites.size(); ++depth) {
        if (depth >= previous_.size() || previous_[depth].first != sites[depth]) {
            StackNode& next = callee(*node, sites[depth]);
            previous_.resize(depth);
            previous_.emplace_back(sites[depth], &next);
        }
        node = previous_[depth].second;
    }
    return *node;
}

StackNode& StackWalker::current() {
    boost::container::small_vector<Site, 128> sites;
    // The running frames keep themselves and their code alive.
    for (PyFrameObject* frame = PyEval_GetFrame(); frame != nullptr;) {
        PyCodeObject* code = PyFrame_GetCode(frame);
        sites.emplace_back(reinterpret_cast<PyObject*>(code), PyFrame_GetLasti(frame));
        Py_DECREF(code);
        frame = PyFrame_GetBack(frame);
        Py_XDECREF(frame);
    }
    std::ranges::reverse(sites);
    return intern({sites.data(), sites.size()});
}

}  // namespace traceglass
