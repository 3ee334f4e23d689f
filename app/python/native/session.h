// One recording of a PyTorch program: what the Python hooks report, passed on to the recorder.
#pragma once

#include <filesystem>
#include <string>
#include <unordered_map>
#include <vector>

#include "app/python/native/call_reader.h"
#include "app/python/native/gradient_links.h"
#include "app/python/native/stack_walker.h"
#include "app/python/native/tensor_reader.h"

namespace traceglass {

/// How a method of `torch.Tensor` lets data out.
enum class Exit : std::uint8_t {
    Number,
    Truth,
    List,
    Array,    ///< The program can write the tensor through it.
    Pointer,  ///< Likewise, but PyTorch also asks for pointers just to compare them.
    Save,     ///< For pickling, which is no finding.
    Display,  ///< For printing, which is no escape.
};

/// Every method needs the GIL. They are described in `_native.pyi`.
class Session {
public:
    Session(const std::filesystem::path& path, const Run& run);

    /// `describe` turns what the dispatch mode is called with into an `Operator`.
    void set_describer(nb::object describe) { describe_operator_ = std::move(describe); }

    nb::object dispatch(nb::handle func, nb::handle args, nb::handle kwargs);
    nb::object escape(Exit exit, std::string op, nb::handle tensor, nb::handle method,
                      nb::handle args, nb::handle kwargs);

    void bind(Role role, const std::string& name, nb::handle tensor);
    void name_state(Role role, std::string name, nb::handle tensor);
    void enter_scope(std::string name, std::string type);
    void leave_scope(nb::handle result);
    void note_unwinding() { recorder_.note_unwinding(); }
    void note_unseen_work() { recorder_.note_unseen_work(); }

    void count_script_calls(int change) { script_depth_ += change; }
    void hand_to_thread();
    void add_caveat(const std::string& text) { recorder_.add_caveat(text); }
    std::int64_t step_count() const { return recorder_.step_count(); }

    nb::object last_error() const { return last_error_; }
    void add_raise(nb::handle stack, std::string op, nb::handle operands, nb::handle error);
    void finish(bool raised);

private:
    using LiveTensors = boost::container::small_vector<LiveTensor, 4>;

    /// A parameter or buffer. It is bound when it is first used, so the unused ones are not stored.
    struct State {
        nb::object tensor;
        std::vector<std::pair<Role, std::string>> unbound_names;
    };

    const Schema& schema_of(nb::handle func);
    void bind_state(nb::handle tensor, const LiveTensor& live);
    void watch_if_shared(const LiveTensor& live, bool may_be_alias);
    LiveTensors describe(const Handles& tensors);
    OpenStep begin(Call call, const Handles& operands, const StackNode& node);

    /// Calls `function`, and records `step` as failed if it raises.
    nb::object run(OpenStep& step, nb::handle function, nb::handle args, nb::handle kwargs);
    nb::object add_constant(const Schema& schema, nb::handle args, StackNode& node);
    void classify(Call& call, const StackNode& node, const Handles& operands,
                  const Handles& returned);
    void note_result(StackNode& node, nb::handle tensor);

    Recorder recorder_;
    TensorReader reader_;
    StackWalker walker_;
    GradientLinks gradients_;
    nb::object describe_operator_;
    std::unordered_map<PyObject*, std::pair<nb::object, Schema>> schemas_;
    std::unordered_map<PyObject*, State> state_;

    // The tensors here are only compared, and may be gone.
    const void* latest_tensor_ = nullptr;
    const StackNode* latest_node_ = nullptr;
    std::vector<const void*> made_at_node_;  ///< By the last step there that made any.
    int script_depth_ = 0;
    nb::object last_error_ = nb::none();
    StepId last_failure_;
};

}  // namespace traceglass
