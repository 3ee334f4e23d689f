#include "core/kernels/dispatch/table.h"

#include <algorithm>
#include <charconv>
#include <tuple>

#include "core/kernels/operators/families.h"

namespace traceglass::kernels {
namespace {

template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
    Number number{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    return error == std::errc{} && end == text.end() ? std::optional(number) : std::nullopt;
}

Literal parse_default(std::string_view text) {
    if (text == "None") {
        return {};
    }
    if (text == "True" || text == "False") {
        return text == "True";
    }
    if (const auto integer = parse_number<Index>(text)) {
        return *integer;
    }
    if (const auto real = parse_number<double>(text)) {
        return *real;
    }
    return std::string(text);
}

std::vector<Parameter> parse_signature(std::string_view signature) {
    std::vector<Parameter> parameters;
    while (!signature.empty()) {
        const std::string_view word = signature.substr(0, signature.find(' '));
        signature.remove_prefix(std::min(word.size() + 1, signature.size()));
        const std::size_t equals = word.find('=');
        Parameter& parameter = parameters.emplace_back();
        parameter.name = word.substr(0, equals);
        if (equals != std::string_view::npos) {
            parameter.fallback = parse_default(word.substr(equals + 1));
        }
    }
    if (parameters.size() > Binding::kMostParameters) {
        throw Error("a definition has {} parameters, which is too many", parameters.size());
    }
    return parameters;
}

}  // namespace

Returns::Returns(const Array& array) : Returns(Array(array)) {}

Returns::Returns(Array&& array) {
    arrays.push_back(std::move(array));
}

Returns::Returns(std::initializer_list<Array> list) : arrays(list) {}
Returns::Returns(std::vector<Array> list)
    : arrays(std::make_move_iterator(list.begin()), std::make_move_iterator(list.end())) {}
Returns::Returns(Literal value) : literal(std::move(value)) {}
Returns::Returns(Returns&& other) noexcept = default;
Returns::~Returns() = default;

void refuse_if(bool condition, std::string_view what) {
    if (condition) {
        throw Refusal("the engine does not implement {}", what);
    }
}

Table::Table() {
    for (const Family& family : kFamilies) {
        family_ = family.title;
        family.define(*this);
    }
}

const Table& Table::instance() {
    static const Table table;
    return table;
}

Definition& Table::add(std::string_view name, std::string_view signature, Kernel kernel) {
    return definitions_[std::string(name)].emplace_back(
        Definition{family_, std::string(signature), parse_signature(signature), std::move(kernel)});
}

Definition& Table::add_view(std::string_view name, std::string_view signature, Kernel kernel) {
    Definition& definition = add(name, signature, std::move(kernel));
    definition.is_view = true;
    return definition;
}

Definition& Table::add_partial(std::string_view name, std::string_view signature, Kernel kernel) {
    Definition& definition = add(name, signature, std::move(kernel));
    definition.partial = true;
    return definition;
}

std::size_t Table::NameHash::operator()(std::string_view name) const {
    std::size_t hash = 0xcbf29ce484222325;
    for (const char letter : name) {
        hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
    }
    return hash;
}

std::span<const Definition> Table::find(std::string_view name) const {
    const auto found = definitions_.find(name);
    return found == definitions_.end() ? std::span<const Definition>() : found->second;
}

std::vector<Listing> Table::list() const {
    std::vector<Listing> listings;
    for (const auto& [name, definitions] : definitions_) {
        for (const Definition& definition : definitions) {
            listings.push_back({std::string(definition.family), name, definition.signature,
                                std::string(definition.limits), definition.partial});
        }
    }
    std::ranges::sort(listings, {}, [](const Listing& listing) {
        return std::tie(listing.family, listing.name, listing.parameters);
    });
    return listings;
}

}  // namespace traceglass::kernels
