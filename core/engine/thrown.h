// Seeing an exception where it is thrown. A destructor that runs while the stack unwinds can learn
// neither the exception's message nor its line in any other way.
#pragma once

#include <exception>
#include <memory>
#include <string>

#include "core/engine/backtraces.h"

namespace traceglass::engine {

/// What is known of one exception.
struct Thrown {
    std::string text;  ///< `std::out_of_range: the message`.
    Stack stack;
    StepId step;             ///< The step that it ended, if any.
    bool has_scope = false;  ///< The recorder has been told in which scope it was thrown.
};

/// While one lives, it notes the exceptions that its thread throws. One per thread.
class ThrowWatch {
public:
    ThrowWatch();
    ThrowWatch(const ThrowWatch&) = delete;
    ThrowWatch& operator=(const ThrowWatch&) = delete;
    ~ThrowWatch();

    /// Whether an exception that is younger than this object is unwinding the stack.
    bool is_unwinding() const { return std::uncaught_exceptions() > uncaught_; }

    /// The latest exception, or null if that has been caught and is gone.
    std::shared_ptr<Thrown> latest() const { return latest_.lock(); }

    void note(std::weak_ptr<Thrown> thrown) { latest_ = std::move(thrown); }

private:
    int uncaught_ = std::uncaught_exceptions();
    std::weak_ptr<Thrown> latest_;
};

/// The exception that is being handled, as `Type: message`.
std::string current_exception_text();

}  // namespace traceglass::engine
