#include <cstdlib>
#include <string_view>

#include "core/kernels/simd/routines.h"

namespace traceglass::kernels::simd {
namespace {

const Routines& choose() {
#ifdef __x86_64__
    const char* setting = std::getenv("TRACEGLASS_CPU");
    const std::string_view limit = setting != nullptr ? setting : "";
    if (limit != "baseline" && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        return limit != "avx2" && __builtin_cpu_supports("avx512f") ? kAvx512 : kAvx2;
    }
#endif
    return kBaseline;
}

}  // namespace

const Routines& routines() {
    static const Routines& chosen = choose();
    return chosen;
}

}  // namespace traceglass::kernels::simd
