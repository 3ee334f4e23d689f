#include "core/tensor/npy.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <fstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/tensor/elements.h"
#include "core/tensor/error.h"

namespace traceglass {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

constexpr auto kCodes = std::to_array<std::pair<ScalarType, std::string_view>>({
    {ScalarType::Float, "f4"},
    {ScalarType::Double, "f8"},
    {ScalarType::Half, "f2"},
    {ScalarType::Long, "i8"},
    {ScalarType::Int, "i4"},
    {ScalarType::Short, "i2"},
    {ScalarType::Char, "i1"},
    {ScalarType::Byte, "u1"},
    {ScalarType::Bool, "b1"},
    {ScalarType::UInt16, "u2"},
    {ScalarType::UInt32, "u4"},
    {ScalarType::UInt64, "u8"},
    {ScalarType::ComplexFloat, "c8"},
    {ScalarType::ComplexDouble, "c16"},
});

/// Reads up to `count` bytes.
std::string read_text(std::istream& in, std::size_t count) {
    std::string text(count, '\0');
    in.read(text.data(), std::ssize(text));
    text.resize(in.gcount());
    return text;
}

/// The text of the header's dictionary. Leaves `in` at the first element.
std::string read_header(std::istream& in) {
    constexpr std::uint32_t kLongestHeader = 1U << 20;
    if (read_text(in, kMagic.size()) != kMagic) {
        throw Error("it is not a .npy file; numpy.save writes one");
    }
    const bool is_version_1 = read_text(in, 2).starts_with('\1');
    std::uint32_t length = 0;
    in.read(reinterpret_cast<char*>(&length), is_version_1 ? 2 : 4);
    if (!in || length > kLongestHeader) {
        throw Error("its header is damaged");
    }
    return read_text(in, length);
}

/// What follows `key` and its colon in the header.
std::string_view field(std::string_view header, std::string_view key) {
    const std::size_t colon = header.find(':', header.find(key));
    const std::size_t start = header.find_first_not_of(": ", colon);
    if (start == std::string_view::npos) {
        throw Error("its header has no {}", key);
    }
    return header.substr(start);
}

Dims parse_shape(std::string_view text) {
    Dims sizes;
    text = text.substr(0, text.find(')'));
    for (std::size_t at = 0; (at = text.find_first_not_of("(, L", at)) != std::string_view::npos;) {
        const auto [end, error] =
            std::from_chars(text.data() + at, text.data() + text.size(), sizes.emplace_back());
        if (error != std::errc()) {
            throw Error("its shape is damaged");
        }
        at = end - text.data();
    }
    return sizes;
}

ScalarType parse_descr(std::string_view text) {
    if (text.starts_with('[')) {
        throw Error("it holds a structured array, not numbers");
    }
    const std::string_view descr = text.substr(1, text.find(text.front(), 1) - 1);
    if (descr.ends_with('O')) {
        throw Error("it holds pickled Python objects, not numbers");
    }
    for (const auto& [dtype, code] : kCodes) {
        if (!descr.empty() && descr.substr(1) == code) {
            return dtype;
        }
    }
    throw Error("its dtype {} is not a type of number that a tensor can have", descr);
}

void swap_byte_order(const Tensor& tensor) {
    const std::int64_t size =
        element_size(tensor.dtype()) / (scalar_kind(tensor.dtype()) == ScalarKind::Complex ? 2 : 1);
    for (std::int64_t at = 0; at < tensor.storage()->size(); at += size) {
        std::reverse(tensor.bytes() + at, tensor.bytes() + at + size);
    }
}

Tensor read_npy(std::istream& in, std::int64_t file_size) {
    const std::string header = read_header(in);
    const std::string_view descr = field(header, "descr");
    const ScalarType dtype = parse_descr(descr);
    const bool is_fortran = field(header, "fortran_order").starts_with("True");
    Dims sizes = parse_shape(field(header, "shape"));
    if (is_fortran) {
        std::ranges::reverse(sizes);
    }

    Window window = Window::contiguous(dtype, sizes);
    if (!in || window.end_byte() > file_size - in.tellg()) {
        throw Error("it is cut short: {} needs {} bytes", type_name(window), window.end_byte());
    }
    Tensor tensor = Tensor::allocate(dtype, sizes);
    if (!in.read(reinterpret_cast<char*>(tensor.bytes()), window.end_byte())) {
        throw Error("{}", std::strerror(errno));
    }
    if (descr[1] == '>') {
        swap_byte_order(tensor);
    }
    if (!is_fortran) {
        return tensor;
    }
    std::ranges::reverse(window.sizes);
    std::ranges::reverse(window.strides);
    return contiguous_copy(tensor.with_window(window));
}

bool holds_other_data(const std::filesystem::path& path) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored)) {
        return false;
    }
    std::ifstream in(path, std::ios::binary);
    const std::string start = read_text(in, kMagic.size());
    return !start.empty() && start != kMagic;
}

}  // namespace

std::string numpy_descr(ScalarType dtype) {
    for (const auto& [each, code] : kCodes) {
        if (each == dtype) {
            return fmt::format("{}{}", element_size(dtype) == 1 ? '|' : '<', code);
        }
    }
    throw Error("NumPy has no dtype {}", dtype_name(dtype));
}

void save_npy(const Tensor& tensor, const std::filesystem::path& path) {
    if (holds_other_data(path)) {
        throw Error("{} exists and is not a .npy file; choose another name", path.string());
    }
    const Tensor array = numpy_copy(tensor);
    std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                     numpy_descr(array.dtype()), fmt::join(array.sizes(), ", "),
                                     array.rank() == 1 ? "," : "");
    // The elements start at a multiple of 64 bytes, after the magic, a version and a length.
    header.append(63 - (kMagic.size() + 4 + header.size()) % 64, ' ').push_back('\n');
    const auto length = static_cast<std::uint16_t>(header.size());

    std::ofstream out(path, std::ios::binary);
    out << kMagic << '\1' << '\0';
    out.write(reinterpret_cast<const char*>(&length), sizeof length) << header;
    out.write(reinterpret_cast<const char*>(array.bytes()), array.window().end_byte());
    out.close();
    if (!out) {
        throw Error("cannot write {}: {}", path.string(), std::strerror(errno));
    }
}

Tensor load_npy(const std::filesystem::path& path) {
    try {
        std::error_code error;
        const auto size = static_cast<std::int64_t>(std::filesystem::file_size(path, error));
        if (error) {
            throw Error("{}", error.message());
        }
        std::ifstream in(path, std::ios::binary);
        if (!in) {
            throw Error("{}", std::strerror(errno));
        }
        return read_npy(in, size);
    } catch (const Error& error) {
        throw Error("cannot read {}: {}", path.string(), error.what());
    }
}

}  // namespace traceglass
