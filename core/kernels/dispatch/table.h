// The table of operators. One definition serves an operator's in-place, `out=` and scalar
// overloads.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/kernels/dispatch/arguments.h"
#include "core/kernels/kernels.h"

namespace traceglass::kernels {

/// What a kernel gives back: arrays, or a result that is no tensor.
struct Returns {
    Returns(const Array& array);
    Returns(Array&& array);
    Returns(std::initializer_list<Array> list);
    Returns(std::vector<Array> list);
    explicit Returns(Literal value);
    Returns(Returns&& other) noexcept;
    ~Returns();

    boost::container::small_vector<Array, 1> arrays;
    Literal literal;
};

/// Checks its arguments and computes new arrays. It also serves inference, so it may touch elements
/// only inside the loops of array/, or after `require_elements`.
using Kernel = std::function<Returns(const Arguments&)>;

/// Thrown by a kernel, before it reads any element, for arguments that only PyTorch implements.
class Refusal : public Error {
public:
    using Error::Error;
};

/// Throws a `Refusal` if `condition` holds.
void refuse_if(bool condition, std::string_view what);

struct Definition {
    std::string_view family;
    std::string signature;
    std::vector<Parameter> parameters;
    Kernel kernel;
    bool is_view = false;
    bool partial = false;  ///< As in `Results`.
    /// For users, what it throws a `Refusal` for. Only a definition that says so may throw one.
    std::string_view limits;
};

class Table {
public:
    /// The table of all families.
    static const Table& instance();

    /// `signature` lists ATen's names for the parameters, with defaults: `self dim=-1
    /// keepdim=False`. A name may have several definitions; a call gets the first that its
    /// arguments fit.
    Definition& add(std::string_view name, std::string_view signature, Kernel kernel);

    /// For a kernel that returns views. Its in-place form changes the operand's window, and a form
    /// `<name>_copy` copies.
    Definition& add_view(std::string_view name, std::string_view signature, Kernel kernel);

    /// For a kernel that leaves out the results that one backend keeps for its own backward step.
    Definition& add_partial(std::string_view name, std::string_view signature, Kernel kernel);

    /// The definitions with this name, if any.
    std::span<const Definition> find(std::string_view name) const;

    std::vector<Listing> list() const;

private:
    // FNV-1a, which is quicker than the standard hash on such short names.
    struct NameHash {
        using is_transparent = void;
        std::size_t operator()(std::string_view name) const;
    };

    Table();

    std::unordered_map<std::string, std::vector<Definition>, NameHash, std::equal_to<>>
        definitions_;
    std::string_view family_;
};

}  // namespace traceglass::kernels
