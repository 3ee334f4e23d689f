#include "core/tensor/printing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ostream>

#include <fmt/format.h>

namespace traceglass {
namespace {

/// Spells an element, with `real_text` for each floating-point part.
template <typename RealText>
std::string element_text(const Element& element, RealText real_text) {
    const auto part = [&](double real) { return std::isnan(real) ? "nan" : real_text(real); };
    if (const auto* real = std::get_if<double>(&element)) {
        return part(*real);
    }
    if (const auto* complex = std::get_if<std::complex<double>>(&element)) {
        return fmt::format("{}{}{}j", part(complex->real()), complex->imag() < 0 ? '-' : '+',
                           part(std::abs(complex->imag())));
    }
    if (const auto* truth = std::get_if<bool>(&element)) {
        return *truth ? "True" : "False";
    }
    if (const auto* integer = std::get_if<std::int64_t>(&element)) {
        return fmt::to_string(*integer);
    }
    return fmt::to_string(std::get<std::uint64_t>(element));
}

/// Writes nested rows, keeping `edge` entries at each end of a dimension that has more.
class RowWriter {
public:
    RowWriter(const Tensor& tensor, std::int64_t edge) : tensor_(tensor), edge_(edge) {}

    std::string text() {
        // The first pass finds the widest cell.
        write();
        text_.clear();
        write();
        return text_;
    }

private:
    void write() {
        const auto dim = std::ssize(index_);
        if (dim == tensor_.rank()) {
            const std::string cell = short_text(element_at(tensor_, index_));
            width_ = std::max(width_, cell.size());
            text_ += fmt::format("{:>{}}", cell, width_);
            return;
        }
        const std::int64_t inner = tensor_.rank() - dim - 1;
        const std::string separator =
            inner == 0 ? ", " : fmt::format("{}{:{}}", inner == 1 ? ",\n" : ",\n\n", "", dim + 1);
        const std::int64_t size = tensor_.sizes()[dim];
        text_ += '[';
        for (std::int64_t i = 0; i < size; ++i) {
            text_ += i > 0 ? separator : "";
            if (i == edge_ && size > 2 * edge_) {
                text_ += "..." + separator;
                i = size - edge_;
            }
            index_.push_back(i);
            write();
            index_.pop_back();
        }
        text_ += ']';
    }

    const Tensor& tensor_;
    std::int64_t edge_;
    Dims index_;
    std::size_t width_ = 0;
    std::string text_;
};

}  // namespace

std::string exact_text(const Element& element, ScalarType dtype) {
    const bool is_double = dtype == ScalarType::Double || dtype == ScalarType::ComplexDouble;
    return element_text(element, [&](double real) {
        return is_double ? fmt::to_string(real) : fmt::to_string(static_cast<float>(real));
    });
}

std::string short_text(const Element& element) {
    return element_text(element, [](double real) {
        const double size = std::abs(real);
        const bool is_plain = size == 0 || (size >= 1e-3 && size < 1e5);
        return is_plain ? fmt::format("{:.4f}", real) : fmt::format("{:.3e}", real);
    });
}

std::string tensor_text(const Tensor& tensor) {
    constexpr std::int64_t kMostPrinted = 256;
    if (!tensor.defined()) {
        return "[ UndefinedType ]";
    }
    const std::int64_t edge = tensor.numel() <= kMostPrinted ? kMostPrinted : 3;
    return fmt::format("{}\n[ {} ]", tensor.numel() == 0 ? "[]" : RowWriter(tensor, edge).text(),
                       type_name(tensor.window()));
}

std::string tensor_preview(const Tensor& tensor) {
    const std::int64_t shown = tensor.numel() <= 8 ? tensor.numel() : 4;
    const std::int64_t rank = tensor.rank();
    std::string text(rank, '[');
    Dims index(rank, 0);
    for (std::int64_t i = 0; i < shown; ++i) {
        text += short_text(element_at(tensor, index));
        std::int64_t finished = 0;
        while (finished < rank &&
               ++index[rank - 1 - finished] == tensor.sizes()[rank - 1 - finished]) {
            index[rank - ++finished] = 0;
        }
        if (i + 1 < shown) {
            text += std::string(finished, ']') + ", " + std::string(finished, '[');
        }
    }
    return fmt::format("{}{}{}  [ {} ]", text, shown < tensor.numel() ? ", ..." : "",
                       std::string(rank, ']'), type_name(tensor.window()));
}

std::ostream& operator<<(std::ostream& out, const Tensor& tensor) {
    return out << tensor_text(tensor);
}

std::string bytes_text(std::int64_t bytes) {
    constexpr std::array kUnits = {"B", "KiB", "MiB", "GiB", "TiB"};
    auto size = static_cast<double>(bytes);
    std::size_t unit = 0;
    for (; size >= 1024 && unit + 1 < kUnits.size(); ++unit) {
        size /= 1024;
    }
    const int decimals = size < 10 && size != std::floor(size) ? 1 : 0;
    return fmt::format("{:.{}f} {}", size, decimals, kUnits[unit]);
}

std::string count_text(std::int64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace traceglass
