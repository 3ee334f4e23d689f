#include "core/tensor/options.h"

#include <charconv>

#include "core/tensor/error.h"

namespace traceglass {
namespace {

constexpr auto kBackendNames =
    enum_names<DeviceKind>("CPU", "CUDA", "MPS", "XPU", "XLA", "Meta", "Other");

std::string with_index(std::string_view kind, int index) {
    return index < 0 ? std::string(kind) : fmt::format("{}:{}", kind, index);
}

}  // namespace

std::string device_name(Device device) {
    return with_index(kDeviceKindNames[device.kind], device.index);
}

std::string backend_name(Device device) {
    return with_index(kBackendNames[device.kind], device.index);
}

Device parse_device(std::string_view name) {
    const auto colon = name.find(':');
    Device device{kDeviceKindNames.parse(name.substr(0, colon)).value_or(DeviceKind::Other)};
    if (colon != std::string_view::npos) {
        std::from_chars(name.data() + colon + 1, name.data() + name.size(), device.index);
    }
    return device;
}

TensorOptions TensorOptions::dtype(ScalarType dtype) const {
    TensorOptions copy = *this;
    copy.dtype_ = dtype;
    return copy;
}

TensorOptions TensorOptions::device(Device device) const {
    TensorOptions copy = *this;
    copy.device_ = device;
    return copy;
}

TensorOptions TensorOptions::layout(Layout layout) const {
    TensorOptions copy = *this;
    copy.layout_ = layout;
    return copy;
}

TensorOptions TensorOptions::merge_in(const TensorOptions& other) const {
    TensorOptions merged;
    merged.dtype_ = other.dtype_ ? other.dtype_ : dtype_;
    merged.device_ = other.device_ ? other.device_ : device_;
    merged.layout_ = other.layout_ ? other.layout_ : layout_;
    return merged;
}

TensorOptions Type::options(ScalarType dtype, int device_index) const {
    return TensorOptions(dtype).device({device_kind, device_index}).layout(layout);
}

TensorOptions Type::options(ScalarType dtype, std::optional<Device> device) const {
    if (device && device->kind != device_kind) {
        throw Error("{} cannot be on the device {}", toString(dtype), device_name(*device));
    }
    return options(dtype, device ? device->index : -1);
}

std::string Type::toString(ScalarType dtype) const {
    return fmt::format("{}{}{}Type", layout == Layout::Strided ? "" : kLayoutNames[layout],
                       kBackendNames[device_kind], scalar_name(dtype));
}

}  // namespace traceglass
