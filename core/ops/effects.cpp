#include "core/ops/effects.h"

#include <algorithm>
#include <initializer_list>
#include <string_view>
#include <unordered_map>

#include "core/ops/name_list.h"

namespace traceglass {
namespace {

/// Ways in which an operator departs from its schema. One operator may have several.
enum Effect : std::uint16_t {
    kOverwritesSelf = 1U << 0,
    kShapeOfSelf = 1U << 1,
    kShapeOfOther = 1U << 2,
    kChangesView = 1U << 3,
    kUninitialized = 1U << 4,
    kRunningStatistics = 1U << 5,
    kTestsData = 1U << 6,
    kEscapes = 1U << 7,
    kRandom = 1U << 8,
    kDynamicShape = 1U << 9,
    kDynamicIfMasked = 1U << 10,
    kScaledByBeta = 1U << 11,
    kWritesNoise = 1U << 12,
};

const std::unordered_map<std::string_view, std::uint16_t>& effects_by_name() {
    static const auto table = [] {
        std::unordered_map<std::string_view, std::uint16_t> effects;
        const auto give = [&](Effect effect, std::string_view names) {
            for_each_name(names, [&](std::string_view name) { effects[name] |= effect; });
        };
        give(kOverwritesSelf,
             "copy_ fill_ zero_ normal_ uniform_ random_ bernoulli_ exponential_ cauchy_ "
             "log_normal_ "
             "geometric_ _foreach_copy_ _foreach_zero_");
        give(
            kShapeOfSelf,
            "zeros_like ones_like full_like empty_like rand_like randn_like randint_like new_zeros "
            "new_ones new_full new_empty new_empty_strided copy fill zero is_same_size is_pinned "
            "is_set_to sym_size sym_stride sym_numel sym_storage_offset size stride is_contiguous "
            "_assert_tensor_metadata");
        give(kShapeOfOther, "expand_as view_as reshape_as type_as to is_same_size");
        give(kChangesView,
             "t_ transpose_ squeeze_ unsqueeze_ as_strided_ resize_ resize_as_ set_ detach_ "
             "swapaxes_ "
             "swapdims_ record_stream");
        give(kUninitialized,
             "empty empty_like empty_strided empty_permuted new_empty new_empty_strided");
        give(kRunningStatistics,
             "native_batch_norm cudnn_batch_norm miopen_batch_norm batch_norm "
             "_batch_norm_impl_index "
             "instance_norm batch_norm_update_stats batch_norm_gather_stats "
             "batch_norm_gather_stats_with_counts");
        give(kTestsData, "equal allclose is_nonzero");
        give(kEscapes, "_local_scalar_dense item");
        give(
            kRandom,
            "rand randn randint randperm rand_like randn_like randint_like normal normal_ uniform_ "
            "random_ bernoulli bernoulli_ multinomial exponential_");
        give(kDynamicShape, "nonzero masked_select unique_dim _unique2 bincount");
        give(kWritesNoise, "rrelu_with_noise rrelu_with_noise_");
        give(kDynamicIfMasked, "index");
        give(kScaledByBeta, "addmm addmm_ addmv addmv_ baddbmm baddbmm_ addbmm addbmm_ addr addr_");
        return effects;
    }();
    return table;
}

/// Whether an argument with one of these names is false or zero.
bool is_off(const Call& call, std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(names, [&](std::string_view name) {
        const Argument* argument = call.find(name);
        return argument != nullptr &&
               (argument->value == Literal(false) || argument->value == Literal(0.0) ||
                argument->value == Literal(std::int64_t{0}));
    });
}

/// Attention, dropout and recurrent layers are declared random whatever their arguments.
bool draws_nothing(const Call& call) {
    const bool is_attention = call.op.find("attention") != std::string::npos;
    const bool is_dropout = call.op.find("dropout") != std::string::npos;
    return is_off(call, {"dropout_p", "dropout", "train", "training"}) ||
           (is_attention && call.find("dropout_p") == nullptr) ||
           (is_dropout && is_off(call, {"p"})) ||
           (call.op.starts_with("aten::rrelu") && call.find("training") == nullptr);
}

bool has_mask_index(const Call& call, std::span<const Window* const> operands) {
    bool found = false;
    for_each_operand(call, [&](std::size_t slot, const Argument& argument) {
        const ScalarType dtype = operands[slot]->dtype;
        found = found || (argument.name == "indices" &&
                          (dtype == ScalarType::Bool || dtype == ScalarType::Byte));
    });
    return found;
}

Access refined_access(const Call& call, const Argument& argument, std::uint16_t effects) {
    const bool is_self = &argument == call.arguments.data();
    if (is_self && (effects & kOverwritesSelf) != 0) {
        return Access::Write;
    }
    if (is_self && (effects & kScaledByBeta) != 0 && is_off(call, {"beta"})) {
        return is_written(argument.access) ? Access::Write : Access::Shape;
    }
    if ((effects & kWritesNoise) != 0 && argument.name == "noise") {
        return call.traits.random ? Access::Write : Access::Shape;
    }
    if ((effects & kChangesView) != 0) {
        return argument.name == "the_template" ? Access::Shape : Access::View;
    }
    if ((is_self && (effects & kShapeOfSelf) != 0) ||
        (argument.name == "other" && (effects & kShapeOfOther) != 0)) {
        return Access::Shape;
    }
    if ((effects & kRunningStatistics) != 0 && argument.name.starts_with("running_") &&
        !is_off(call, {"training", "use_input_stats"})) {
        return Access::Update;
    }
    return argument.access;
}

/// The schemas of collectives mark no writes.
void refine_collective(Call& call) {
    const std::string_view name = std::string_view(call.op).substr(call.op.find("::") + 2);
    const bool is_functional = !call.op.starts_with("c10d::");
    const bool passes_on = name == "wait_tensor" || name.starts_with("_wrap");
    call.traits.remote = !passes_on;
    for (Argument& argument : call.arguments) {
        if (has_tensors(argument) && passes_on) {
            argument.access = Access::View;
        } else if (has_tensors(argument) && !is_functional && name != "send" &&
                   (argument.name == "tensors" || argument.name.starts_with("output"))) {
            argument.access = Access::Update;
        }
    }
}

}  // namespace

void refine_effects(Call& call, std::span<const Window* const> operands) {
    constexpr std::string_view kNamespace = "aten::";
    if (!call.op.starts_with(kNamespace)) {
        if (call.op.starts_with("c10d::") || call.op.starts_with("_c10d_functional")) {
            refine_collective(call);
        }
        return;
    }
    if (call.traits.random && draws_nothing(call)) {
        call.traits.random = false;
    }
    const auto found = effects_by_name().find(std::string_view(call.op).substr(kNamespace.size()));
    if (found == effects_by_name().end()) {
        return;
    }
    const std::uint16_t effects = found->second;
    for (Argument& argument : call.arguments) {
        if (has_tensors(argument)) {
            argument.access = refined_access(call, argument, effects);
        }
    }
    call.traits.uninitialized = (effects & kUninitialized) != 0;
    call.traits.random = call.traits.random || (effects & kRandom) != 0;
    call.traits.dynamic_shape = call.traits.dynamic_shape || (effects & kDynamicShape) != 0;
    if ((effects & kDynamicIfMasked) != 0) {
        call.traits.dynamic_shape = has_mask_index(call, operands);
    }
    if (call.kind == StepKind::Operator && (effects & (kTestsData | kEscapes)) != 0) {
        call.kind = (effects & kTestsData) != 0 ? StepKind::Branch : StepKind::Escape;
    }
}

}  // namespace traceglass
