#include <cstdlib>
#include <string_view>

#include "core/kernels/simd/routines.h"

namespace traceglass::kernels::simd {

namespace baseline {
extern const Routines kRoutines;
}
namespace avx2 {
extern const Routines kRoutines;
}
namespace avx512 {
extern const Routines kRoutines;
}

namespace {

const Routines& choose() {
#ifdef __x86_64__
    const char* setting = std::getenv("TRACEGLASS_CPU");
    const std::string_view limit = setting != nullptr ? setting : "";
    if (limit != "baseline" && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("f16c")) {
        return limit != "avx2" && __builtin_cpu_supports("avx512f") ? avx512::kRoutines
                                                                    : avx2::kRoutines;
    }
#endif
    return baseline::kRoutines;
}

}  // namespace

const Routines& routines() {
    static const Routines& chosen = choose();
    return chosen;
}

bool has_avx2() {
    return &routines() != &baseline::kRoutines;
}

}  // namespace traceglass::kernels::simd
