find_package(Eigen3 3.4 CONFIG REQUIRED)

traceglass_library(kernels
    SOURCES
        array/array.cpp
        array/convert.cpp
        array/dtypes.cpp
        array/elementwise.cpp
        array/execution.cpp
        array/gemm.cpp
        array/iterator.cpp
        array/lines.cpp
        array/shapes.cpp
        dispatch/arguments.cpp
        dispatch/lists.cpp
        dispatch/overloads.cpp
        dispatch/table.cpp
        kernels.cpp
        operators/activations.cpp
        operators/arithmetic.cpp
        operators/attention.cpp
        operators/comparison.cpp
        operators/convolution.cpp
        operators/copies.cpp
        operators/embeddings.cpp
        operators/factories.cpp
        operators/gathering.cpp
        operators/indexing.cpp
        operators/losses.cpp
        operators/normalization.cpp
        operators/ordering.cpp
        operators/padding.cpp
        operators/pointwise.cpp
        operators/pooling.cpp
        operators/products.cpp
        operators/random.cpp
        operators/recurrent.cpp
        operators/reductions.cpp
        operators/resampling.cpp
        operators/separable.cpp
        operators/softmax.cpp
        operators/sweep.cpp
        operators/unary.cpp
        operators/views.cpp
        simd/choice.cpp
    PUBLIC traceglass::trace
    PRIVATE Eigen3::Eigen Threads::Threads)

# Integers wrap around as in PyTorch. The other flags let loops be vectorized, and change no result.
target_compile_options(traceglass_kernels PRIVATE
    -fwrapv -ftree-vectorize -fno-math-errno -fno-trapping-math)

# GCC cannot see that a small_vector never holds more than fits in place, and warns when one moves.
target_compile_options(traceglass_kernels PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overread>)

# Compiles the vector routines with the given flags, in the namespace <name>.
function(traceglass_routines name)
    set(target traceglass_routines_${name})
    add_library(${target} OBJECT simd/routines.cpp)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
    target_compile_definitions(${target} PRIVATE TRACEGLASS_BUILD=${name})
    target_compile_options(${target} PRIVATE -ffp-contract=fast ${ARGN})
    target_sources(traceglass_kernels PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

traceglass_routines(baseline)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    traceglass_routines(avx2 -mavx2 -mfma)
    traceglass_routines(avx512 -mavx512f -mfma)
endif()
