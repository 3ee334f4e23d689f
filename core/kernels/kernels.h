// Running one ATen call on CPU tensors, with PyTorch's semantics.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/tensor/tensor.h"
#include "core/trace/call.h"

namespace traceglass::kernels {

struct Results {
    std::vector<Tensor> tensors;  ///< What ATen returns, flattened, without undefined tensors.
    Literal returned;             ///< A result that is no tensor, as of `equal`.
    /// ATen may return more tensors after these: what one backend keeps for its own backward step.
    bool partial = false;
};

/// Whether the engine can run `call` on operands like these. If so, `run` gives PyTorch's result,
/// or throws where PyTorch would.
bool supports(const Call& call, std::span<const Window* const> operands);

/// Runs `call`. In-place and `out=` forms write their operands, resize them if need be, and return
/// those same handles; views share their operand's storage. Bad arguments throw an error that names
/// the operator and the operands.
Results run(const Call& call, std::span<const Tensor> operands);

struct Overload;

/// A call whose kernel is looked up once, to be run many times. The call must outlive it.
class Prepared {
public:
    explicit Prepared(const Call& call);

    /// As the function above.
    Results run(std::span<const Tensor> operands) const;

private:
    const Call* call_;
    std::shared_ptr<const Overload> overload_;
};

/// The windows of the tensors that `run` would return, without reading or computing any element.
/// Throws as `run` does for bad shapes, and if the result's shape depends on elements.
std::vector<Window> infer(const Call& call, std::span<const Window* const> operands);

/// Copies `source` into `destination`, with broadcasting and conversion, as `copy_` does.
void copy(const Tensor& destination, const Tensor& source);

/// Sets how many threads kernels may use. The default is the number of cores.
void set_threads(int count);

/// Restarts the generator that all random operators share. Its draws are not PyTorch's.
void set_seed(std::uint64_t seed);

/// One definition in the table. Its in-place, `out=` and scalar overloads follow from it.
struct Listing {
    std::string family;
    std::string name;        ///< Without `aten::`.
    std::string parameters;  ///< `self other alpha=1`.
    std::string limits;      ///< What it refuses; empty if nothing.
    bool partial = false;    ///< As in `Results`.
};

/// Every definition, ordered by family and name.
std::vector<Listing> list_operators();

}  // namespace traceglass::kernels
