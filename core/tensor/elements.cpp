#include "core/tensor/elements.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/tensor/error.h"

namespace traceglass {
namespace {

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

/// Which bit patterns of a small floating-point format are not numbers.
enum class Specials : std::uint8_t { Ieee, AllOnesIsNan, NegativeZeroIsNan };

float decode_small_float(unsigned bits, int exponent_bits, int mantissa_bits, Specials specials) {
    const unsigned sign_bit = 1U << (exponent_bits + mantissa_bits);
    const unsigned magnitude = bits & (sign_bit - 1);
    const int exponent = static_cast<int>(magnitude >> mantissa_bits);
    const unsigned mantissa = magnitude & ((1U << mantissa_bits) - 1);
    const float sign = (bits & sign_bit) != 0 ? -1.0F : 1.0F;
    if (specials == Specials::Ieee && exponent == (1 << exponent_bits) - 1) {
        return mantissa == 0 ? sign * std::numeric_limits<float>::infinity() : kNan;
    }
    if ((specials == Specials::AllOnesIsNan && magnitude == sign_bit - 1) ||
        (specials == Specials::NegativeZeroIsNan && bits == sign_bit)) {
        return kNan;
    }
    const int bias = (1 << (exponent_bits - 1)) - (specials == Specials::NegativeZeroIsNan ? 0 : 1);
    const unsigned significand = exponent == 0 ? mantissa : mantissa | (1U << mantissa_bits);
    return sign * std::ldexp(static_cast<float>(significand),
                             std::max(exponent, 1) - bias - mantissa_bits);
}

template <typename T>
T load(const std::byte* at) {
    T value;
    std::memcpy(&value, at, sizeof value);
    return value;
}

/// Returns a function from an element's address to its value.
template <typename Bits, int ExponentBits, int MantissaBits, Specials Kind>
auto small_float_reader() {
    static const std::vector<float> table = [] {
        std::vector<float> values(std::size_t{1} << (8 * sizeof(Bits)));
        for (unsigned bits = 0; bits < values.size(); ++bits) {
            values[bits] = decode_small_float(bits, ExponentBits, MantissaBits, Kind);
        }
        return values;
    }();
    return
        [values = table.data()](const std::byte* at) -> double { return values[load<Bits>(at)]; };
}

template <typename Stored, typename Wide>
auto reader() {
    return [](const std::byte* at) { return static_cast<Wide>(load<Stored>(at)); };
}

template <typename Read>
auto complex_reader(Read read, int part_size) {
    return [=](const std::byte* at) { return std::complex(read(at), read(at + part_size)); };
}

/// Calls `use` with a function from an element's address to one of the types of `Element`.
template <typename Use>
auto with_reader(ScalarType dtype, Use&& use) {
    using enum ScalarType;
    using std::uint16_t;
    using std::uint8_t;
    switch (dtype) {
    case Float:
        return use(reader<float, double>());
    case Double:
        return use(reader<double, double>());
    case Half:
        return use(small_float_reader<uint16_t, 5, 10, Specials::Ieee>());
    case BFloat16:
        return use([](const std::byte* at) -> double {
            return std::bit_cast<float>(std::uint32_t{load<uint16_t>(at)} << 16U);
        });
    case Long:
        return use(reader<std::int64_t, std::int64_t>());
    case Int:
        return use(reader<std::int32_t, std::int64_t>());
    case Short:
        return use(reader<std::int16_t, std::int64_t>());
    case Char:
        return use(reader<std::int8_t, std::int64_t>());
    case Byte:
        return use(reader<uint8_t, std::int64_t>());
    case Bool:
        return use(reader<uint8_t, bool>());
    case UInt16:
        return use(reader<uint16_t, std::int64_t>());
    case UInt32:
        return use(reader<std::uint32_t, std::int64_t>());
    case UInt64:
        return use(reader<std::uint64_t, std::uint64_t>());
    case ComplexHalf:
        return use(complex_reader(small_float_reader<uint16_t, 5, 10, Specials::Ieee>(), 2));
    case ComplexFloat:
        return use(complex_reader(reader<float, double>(), 4));
    case ComplexDouble:
        return use(complex_reader(reader<double, double>(), 8));
    case Float8_e4m3fn:
        return use(small_float_reader<uint8_t, 4, 3, Specials::AllOnesIsNan>());
    case Float8_e4m3fnuz:
        return use(small_float_reader<uint8_t, 4, 3, Specials::NegativeZeroIsNan>());
    case Float8_e5m2:
        return use(small_float_reader<uint8_t, 5, 2, Specials::Ieee>());
    case Float8_e5m2fnuz:
        return use(small_float_reader<uint8_t, 5, 2, Specials::NegativeZeroIsNan>());
    case Float8_e8m0fnu:
        return use([](const std::byte* at) -> double {
            const int exponent = load<uint8_t>(at);
            return exponent == 255 ? kNan : std::ldexp(1.0, exponent - 127);
        });
    case Unknown:
        break;
    }
    throw Error("the elements of a quantized or bit-packed tensor cannot be read");
}

template <typename Number>
double as_double(Number number) {
    if constexpr (std::is_same_v<Number, std::complex<double>>) {
        return std::isnan(number.real()) || std::isnan(number.imag()) ? kNan : std::abs(number);
    } else {
        return static_cast<double>(number);
    }
}

/// Negates the little-endian number of `size` bytes at `at`.
void negate(std::byte* at, std::int64_t size, ScalarKind kind) {
    if (kind == ScalarKind::Floating || kind == ScalarKind::Complex) {
        at[size - 1] ^= std::byte{0x80};
        return;
    }
    std::uint64_t bits = 0;
    std::memcpy(&bits, at, size);
    bits = 0 - bits;
    std::memcpy(at, &bits, size);
}

/// Applies the conjugate and negative flags of `flags` to the contiguous `tensor`.
void resolve_flags(const Tensor& tensor, const Window& flags) {
    const ScalarKind kind = scalar_kind(tensor.dtype());
    const int parts = kind == ScalarKind::Complex ? 2 : 1;
    const std::int64_t part_size = element_size(tensor.dtype()) / parts;
    for (std::int64_t part = 0; part < tensor.numel() * parts; ++part) {
        if (flags.negative != (flags.conjugate && part % parts == 1)) {
            negate(tensor.bytes() + part * part_size, part_size, kind);
        }
    }
}

Tensor with_flags_resolved(const Tensor& tensor) {
    const Window& window = tensor.window();
    return window.conjugate || window.negative ? contiguous_copy(tensor) : tensor;
}

}  // namespace

void for_each_row(const Window& window,
                  const std::function<void(std::int64_t, std::int64_t, std::int64_t)>& visit) {
    if (window.numel() == 0) {
        return;
    }
    std::int64_t outer = window.rank();
    std::int64_t count = 1;
    std::int64_t stride = 1;
    for (; outer > 0; --outer) {
        const std::int64_t size = window.sizes[outer - 1];
        if (count == 1) {
            stride = window.strides[outer - 1];
        } else if (size != 1 && window.strides[outer - 1] != count * stride) {
            break;
        }
        count *= size;
    }

    Dims index(outer, 0);
    std::int64_t offset = window.offset;
    for (std::int64_t row = window.numel() / count; row > 0; --row) {
        visit(offset, count, stride);
        for (std::int64_t dim = outer; dim-- > 0;) {
            offset += window.strides[dim];
            if (++index[dim] < window.sizes[dim]) {
                break;
            }
            offset -= window.strides[dim] * window.sizes[dim];
            index[dim] = 0;
        }
    }
}

Element element_at(const Tensor& tensor, const Dims& index) {
    const auto in_range = [](std::int64_t at, std::int64_t size) { return 0 <= at && at < size; };
    if (!std::ranges::equal(index, tensor.sizes(), in_range)) {
        throw Error("{} has no element [{}]", type_name(tensor.window()), fmt::join(index, ", "));
    }
    Window window = tensor.window();
    for (const std::int64_t position : index) {
        window = window.select(0, position);
    }
    const Tensor one = with_flags_resolved(tensor.with_window(std::move(window)));
    return with_reader(one.dtype(), [&](auto read) { return Element(read(one.bytes())); });
}

double to_double(const Element& element) {
    return std::visit([](auto number) { return as_double(number); }, element);
}

void for_each_block(const Tensor& tensor,
                    const std::function<void(std::span<const double>)>& visit) {
    const Tensor plain = with_flags_resolved(tensor);
    const std::byte* base = plain.storage()->data();
    const std::int64_t size = element_size(plain.dtype());
    std::array<double, 1024> block;
    std::int64_t filled = 0;
    with_reader(plain.dtype(), [&](auto read) {
        for_each_row(plain.window(), [&](std::int64_t at, std::int64_t left, std::int64_t stride) {
            while (left > 0) {
                const std::int64_t count = std::min(left, std::ssize(block) - filled);
                for (std::int64_t i = 0; i < count; ++i) {
                    block[filled + i] = as_double(read(base + (at + i * stride) * size));
                }
                at += count * stride;
                left -= count;
                filled += count;
                if (filled == std::ssize(block)) {
                    visit(block);
                    filled = 0;
                }
            }
        });
    });
    if (filled > 0) {
        visit(std::span(block).first(filled));
    }
}

std::vector<double> to_doubles(const Tensor& tensor) {
    std::vector<double> numbers;
    numbers.reserve(tensor.numel());
    for_each_block(tensor, [&](std::span<const double> block) {
        numbers.insert(numbers.end(), block.begin(), block.end());
    });
    return numbers;
}

Tensor contiguous_copy(const Tensor& tensor) {
    Tensor copy = Tensor::allocate(tensor.dtype(), tensor.sizes());
    const std::int64_t size = element_size(tensor.dtype());
    const std::byte* base = tensor.storage()->data();
    std::byte* to = copy.bytes();
    for_each_row(tensor.window(), [&](std::int64_t at, std::int64_t count, std::int64_t stride) {
        const std::int64_t run = stride == 1 ? count : 1;
        for (std::int64_t i = 0; i < count; i += run) {
            std::memcpy(to, base + (at + i * stride) * size, run * size);
            to += run * size;
        }
    });
    if (tensor.window().conjugate || tensor.window().negative) {
        resolve_flags(copy, tensor.window());
    }
    return copy;
}

Tensor numpy_copy(const Tensor& tensor) {
    Tensor copy = contiguous_copy(tensor);
    const ScalarType dtype = tensor.dtype();
    const bool is_complex = dtype == ScalarType::ComplexHalf;
    const bool is_float8 = is_floating(dtype) && element_size(dtype) == 1;
    if (!is_complex && !is_float8 && dtype != ScalarType::BFloat16) {
        return copy;
    }
    Tensor wide =
        Tensor::allocate(is_complex ? ScalarType::ComplexFloat : ScalarType::Float, tensor.sizes());
    if (is_complex) {
        copy = copy.with_window(Window::contiguous(ScalarType::Half, {2 * tensor.numel()}));
    }
    auto* to = reinterpret_cast<float*>(wide.bytes());
    for_each_block(copy,
                   [&](std::span<const double> block) { to = std::ranges::copy(block, to).out; });
    return wide;
}

}  // namespace traceglass
