#include "core/engine/thrown.h"

#include <mutex>
#include <typeinfo>
#include <unordered_map>
#include <utility>

#include <boost/core/demangle.hpp>
#include <cxxabi.h>
#include <dlfcn.h>

namespace traceglass::engine {
namespace {

using Destructor = void (*)(void*);

thread_local ThrowWatch* watch = nullptr;

/// The notes on exceptions that are alive. An exception may end its life on another thread.
struct Notes {
    std::mutex mutex;
    std::unordered_map<void*, std::pair<std::shared_ptr<Thrown>, Destructor>> by_object;
};

Notes& notes() {
    static Notes& all = *new Notes;  // Static objects may hold exceptions beyond `main`.
    return all;
}

std::string describe(const std::type_info& type, const std::exception* exception) {
    const std::string name = boost::core::demangle(type.name());
    return name + ": " + (exception ? exception->what() : "it is not a std::exception");
}

void destroy_with_note(void* object) {
    std::unique_lock lock(notes().mutex);
    const Destructor destructor = notes().by_object.extract(object).mapped().second;
    lock.unlock();
    if (destructor) {
        destructor(object);
    }
}

// Returns the destructor with which to throw `object`.
Destructor take_note(void* object, const std::type_info& type, Destructor destructor) {
    if (!watch || watch->is_unwinding()) {
        return destructor;
    }
    // Running out of memory in here throws, and must not come back.
    ThrowWatch* const paused = std::exchange(watch, nullptr);
    void* base = object;
    const bool is_standard = typeid(std::exception).__do_catch(&type, &base, 1);
    auto thrown = std::make_shared<Thrown>(
        Thrown{describe(type, is_standard ? static_cast<std::exception*>(base) : nullptr),
               capture_stack()});
    paused->note(thrown);
    const std::scoped_lock lock(notes().mutex);
    notes().by_object[object] = {std::move(thrown), destructor};
    watch = paused;
    return destroy_with_note;
}

}  // namespace

ThrowWatch::ThrowWatch() {
    watch = this;
}

ThrowWatch::~ThrowWatch() {
    watch = nullptr;
}

std::string current_exception_text() {
    try {
        throw;
    } catch (const std::exception& exception) {
        return describe(typeid(exception), &exception);
    } catch (...) {
        return describe(*abi::__cxa_current_exception_type(), nullptr);
    }
}

}  // namespace traceglass::engine

// Every `throw` calls this function of the C++ runtime. Defining it here puts ours first; it is
// weak so that a program that links its runtime statically still links.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
[[gnu::weak]] void __cxxabiv1::__cxa_throw(void* object, std::type_info* type,
                                           void (*destructor)(void*)) {
    static const auto next = reinterpret_cast<decltype(&__cxa_throw)>(dlsym(RTLD_NEXT, __func__));
    next(object, type, traceglass::engine::take_note(object, *type, destructor));
    std::terminate();
}
