#include "views/tensor/slice.h"

#include <QStringList>
#include <algorithm>

#include <fmt/ranges.h>

#include "core/tensor/error.h"

namespace traceglass {
namespace {

std::int64_t parseIndex(const QString& text, std::int64_t size) {
    bool valid = false;
    const std::int64_t index = text.toLongLong(&valid);
    if (!valid) {
        throw Error("expected a whole number or a range such as 2:8, not \"{}\"",
                    text.toStdString());
    }
    return index < 0 ? index + size : index;
}

TensorSlice::Axis parseAxis(const QString& text, std::size_t dim, std::int64_t size) {
    const QStringList bounds = text.split(':');
    if (bounds.size() == 1) {
        const std::int64_t index = parseIndex(text, size);
        if (index < 0 || index >= size) {
            throw Error("index {} is outside dimension {}, whose size is {}", text.toStdString(),
                        dim, size);
        }
        return {.start = index};
    }
    if (bounds.size() > 2) {
        throw Error("expected a range without a step, not \"{}\"", text.toStdString());
    }
    const auto bound = [size](const QString& part, std::int64_t missing) {
        return part.isEmpty() ? missing : std::clamp<std::int64_t>(parseIndex(part, size), 0, size);
    };
    const std::int64_t start = bound(bounds[0], 0);
    const std::int64_t length = bound(bounds[1], size) - start;
    if (length <= 0) {
        throw Error("the range {} is empty", text.toStdString());
    }
    return {true, start, std::min(length, TensorSlice::kLongest)};
}

int nextKept(const std::vector<TensorSlice::Axis>& axes, int from) {
    for (int dim = from; dim < std::ssize(axes); ++dim) {
        if (axes[dim].kept) {
            return dim;
        }
    }
    return -1;
}

}  // namespace

TensorSlice TensorSlice::initial(const Dims& sizes) {
    TensorSlice slice{std::vector<Axis>(sizes.size())};
    int kept = 0;
    for (auto dim = std::ssize(sizes) - 1; dim >= 0 && kept < 2; --dim) {
        if (sizes[dim] > 1) {
            slice.axes[dim] = {true, 0, std::min(sizes[dim], kLongest)};
            ++kept;
        }
    }
    return slice;
}

TensorSlice TensorSlice::parse(std::string_view text, const Dims& sizes) {
    QStringList parts = QString::fromUtf8(text).remove('[').remove(']').remove(' ').split(',');
    if (parts.last().isEmpty()) {
        parts.removeLast();
    }
    const qsizetype ellipsis = parts.contains("...") ? parts.indexOf("...") : parts.size();
    parts.removeOne("...");
    if (parts.size() > std::ssize(sizes)) {
        throw Error("expected at most {} indices, not {}", sizes.size(), parts.size());
    }
    parts.insert(ellipsis, std::ssize(sizes) - parts.size(), ":");
    TensorSlice slice;
    for (std::size_t dim = 0; dim < sizes.size(); ++dim) {
        slice.axes.push_back(parseAxis(parts[dim], dim, sizes[dim]));
    }
    auto kept = std::ranges::count(slice.axes, true, &Axis::kept);
    for (Axis& axis : slice.axes) {
        if (kept > 2 && axis.kept && axis.length == 1) {
            axis.kept = false;
            --kept;
        }
    }
    if (kept > 2) {
        throw Error("expected at most two ranges, not {}: give the rest an index", kept);
    }
    return slice;
}

std::string TensorSlice::text(const Dims& sizes) const {
    std::vector<std::string> parts;
    for (std::size_t dim = 0; dim < axes.size(); ++dim) {
        const auto [kept, start, length] = axes[dim];
        if (!kept) {
            parts.push_back(std::to_string(start));
        } else {
            parts.push_back(length == sizes[dim] ? ":"
                                                 : fmt::format("{}:{}", start, start + length));
        }
    }
    return fmt::format("[{}]", fmt::join(parts, ", "));
}

int TensorSlice::rowAxis() const {
    return nextKept(axes, 0);
}

int TensorSlice::columnAxis() const {
    return nextKept(axes, rowAxis() + 1);
}

Dims TensorSlice::indexOf(std::int64_t row, std::int64_t column) const {
    Dims index;
    for (int dim = 0; dim < std::ssize(axes); ++dim) {
        const std::int64_t along = dim == rowAxis() ? row : column;
        index.push_back(axes[dim].start + (axes[dim].kept ? along : 0));
    }
    return index;
}

Window TensorSlice::plane(const Window& window) const {
    Window plane = window;
    for (auto dim = std::ssize(axes) - 1; dim >= 0; --dim) {
        const auto [kept, start, length] = axes[dim];
        plane = kept ? plane.narrow(dim, start, length) : plane.select(dim, start);
    }
    plane.sizes.resize(2, 1);
    plane.strides.resize(2, 1);
    return plane;
}

}  // namespace traceglass
