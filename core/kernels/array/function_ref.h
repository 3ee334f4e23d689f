// A reference to a callable, for callbacks that must not allocate.
#pragma once

#include <type_traits>
#include <utility>

namespace traceglass::kernels {

template <typename Signature>
class FunctionRef;

/// Must not outlive the callable, so use it for parameters only.
template <typename Result, typename... Parameters>
class FunctionRef<Result(Parameters...)> {
public:
    template <typename Callable>
        requires(!std::is_same_v<Callable, FunctionRef>)
    FunctionRef(const Callable& callable)
        : callable_(&callable), invoke_([](const void* erased, Parameters... parameters) {
              return (*static_cast<const Callable*>(erased))(
                  std::forward<Parameters>(parameters)...);
          }) {}

    Result operator()(Parameters... parameters) const {
        return invoke_(callable_, std::forward<Parameters>(parameters)...);
    }

private:
    const void* callable_;
    Result (*invoke_)(const void*, Parameters...);
};

}  // namespace traceglass::kernels
