#include "core/ops/labels.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/ops/name_list.h"

namespace traceglass {
namespace {

/// The operator's name without its namespace and the marks of ATen's internal variants.
std::string_view bare_name(std::string_view name) {
    if (!name.starts_with("aten::")) {
        return name;
    }
    for (const std::string_view prefix : {"aten::", "_", "native_"}) {
        name.remove_prefix(name.starts_with(prefix) ? prefix.size() : 0);
    }
    for (const std::string_view suffix : {"_for_cpu", "_with_indices"}) {
        name.remove_suffix(name.ends_with(suffix) ? suffix.size() : 0);
    }
    return name;
}

/// Words that mark a family when they stand between underscores in a name. The first match wins.
constexpr auto kFamilies = std::to_array<std::pair<Category, std::string_view>>({
    {Category::Attention, "attention transformer"},
    {Category::Factory,
     "zeros ones full empty eye arange linspace rand randn randint randperm zero fill normal "
     "uniform bernoulli scalar"},
    {Category::Linear,
     "mm addmm bmm baddbmm matmul linear convolution conv1d conv2d conv3d mv dot einsum rnn lstm "
     "gru"},
    {Category::Normalization, "norm"},
    {Category::Activation,
     "relu relu6 gelu silu sigmoid tanh softmax hardswish hardsigmoid hardtanh elu mish softplus "
     "glu threshold dropout"},
    {Category::Pooling, "pool1d pool2d pool3d upsample"},
    {Category::Reduction,
     "sum mean max min amax amin argmax argmin all any var std prod cumsum cumprod logsumexp sort "
     "topk loss"},
    {Category::Indexing, "embedding index gather scatter masked take nonzero where"},
    {Category::Movement,
     "view reshape t transpose permute expand squeeze unsqueeze select slice split unbind cat "
     "stack clone copy to contiguous detach alias strided repeat pad roll flip flatten chunk"},
});

bool has_word_from(std::string_view name, std::string_view words) {
    bool found = false;
    for_each_name(
        name, [&](std::string_view word) { found = found || has_name(words, word); }, '_');
    return found;
}

std::string real_text(double real) {
    const std::string text = fmt::to_string(real);
    return std::isfinite(real) && text.find_first_of(".e") == std::string::npos ? text + ".0"
                                                                                : text;
}

struct LiteralSpeller {
    const std::function<std::string(Slot)>& slot_text;

    std::string operator()(std::monostate) const { return "None"; }
    std::string operator()(bool truth) const { return truth ? "True" : "False"; }
    std::string operator()(std::int64_t integer) const { return fmt::to_string(integer); }
    std::string operator()(double real) const { return real_text(real); }
    std::string operator()(std::complex<double> number) const {
        return fmt::format("({}{:+}j)", number.real(), number.imag());
    }
    std::string operator()(const std::string& text) const { return fmt::format("'{}'", text); }
    std::string operator()(ScalarType dtype) const { return std::string(scalar_name(dtype)); }
    std::string operator()(Device device) const { return backend_name(device); }
    std::string operator()(Layout layout) const { return std::string(kLayoutNames[layout]); }
    std::string operator()(MemoryFormat format) const {
        return std::string(kMemoryFormatNames[format]);
    }
    std::string operator()(Slot slot) const { return slot_text ? slot_text(slot) : "tensor"; }
    std::string operator()(const Opaque& opaque) const { return fmt::format("<{}>", opaque.type); }
    std::string operator()(const LiteralList& list) const {
        std::vector<std::string> items;
        items.reserve(list.size());
        for (const Literal& item : list) {
            items.push_back(item.visit(*this));
        }
        return fmt::format("[{}]", fmt::join(items, ", "));
    }
};

}  // namespace

Category category(const Call& call) {
    if (call.kind == StepKind::Constant) {
        return Category::Factory;
    }
    if (call.kind != StepKind::Operator && call.kind != StepKind::Raise) {
        return Category::Escape;
    }
    const std::string_view name = bare_name(call.op);
    if (name.starts_with("masked_")) {
        return Category::Indexing;
    }
    for (const auto& [family, words] : kFamilies) {
        if (has_word_from(name, words)) {
            return family;
        }
    }
    return Category::Arithmetic;
}

std::string label(const Call& call) {
    constexpr std::string_view kMethod = "Tensor.";
    if (call.op == "aten::_local_scalar_dense") {
        return call.kind == StepKind::Branch ? "bool()" : "item()";
    }
    if (call.op == "Tensor.__reduce_ex__") {
        return "pickle";
    }
    if (call.op == "Tensor.memory") {
        return "shared memory";
    }
    if (call.op == "Tensor.data") {
        return ".data =";
    }
    if (call.kind == StepKind::Constant) {
        return call.find("shared") != nullptr ? "from_numpy" : "tensor";
    }
    if (call.kind == StepKind::ExternalWrite) {
        return call.traits.unseen ? "write by another thread" : "external write";
    }
    std::string_view name = bare_name(call.op);
    if (name.starts_with(kMethod)) {
        name.remove_prefix(kMethod.size());
        if (name.size() > 4 && name.starts_with("__") && name.ends_with("__")) {
            name = name.substr(2, name.size() - 4);
        }
    }
    if (call.kind == StepKind::Escape || call.kind == StepKind::Branch) {
        return fmt::format("{}()", name);
    }
    if (name.starts_with("scaled_dot_product") && !name.ends_with("backward")) {
        return "attention";
    }
    const Argument* out = call.find("out");
    return fmt::format("{}{}", name, out != nullptr && is_written(out->access) ? " out=" : "");
}

std::string qualified_name(const Call& call) {
    return call.overload.empty() ? call.op : fmt::format("{}.{}", call.op, call.overload);
}

std::string literal_text(const Literal& literal,
                         const std::function<std::string(Slot)>& slot_text) {
    return literal.visit(LiteralSpeller{slot_text});
}

std::string settings_text(const Call& call) {
    std::vector<std::string> settings;
    for (const Argument& argument : call.arguments) {
        if (!has_tensors(argument) && !argument.value.is_none()) {
            settings.push_back(fmt::format("{}={}", argument.name, literal_text(argument.value)));
        }
    }
    return fmt::format("{}", fmt::join(settings, ", "));
}

std::string destination_options_text(const Trace& trace, StepId step) {
    const Call& call = trace.call(step);
    const Argument* out = call.find("out");
    if (out == nullptr || !is_written(out->access) || trace.operands(step).size() != 1 ||
        category(call) != Category::Factory) {
        return {};
    }
    const Window& window = trace.window(trace.operands(step).front());
    return fmt::format("dtype={}, device={}, layout={} (from out=)", scalar_name(window.dtype),
                       backend_name(window.device), kLayoutNames[window.layout]);
}

}  // namespace traceglass
