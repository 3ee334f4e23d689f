// Where and how a tensor is held: devices, layouts, options, and the names of tensor types.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/tensor/enum_names.h"
#include "core/tensor/scalar_type.h"

namespace traceglass {

enum class DeviceKind : std::uint8_t { CPU, CUDA, MPS, XPU, XLA, Meta, Other };
inline constexpr auto kDeviceKindNames =
    enum_names<DeviceKind>("cpu", "cuda", "mps", "xpu", "xla", "meta", "other");

struct Device {
    DeviceKind kind = DeviceKind::CPU;
    int index = -1;  ///< -1 is the current device of its kind.

    bool operator==(const Device&) const = default;
};

/// PyTorch's spelling: `cpu`, `cuda:1`.
std::string device_name(Device device);

/// ATen's spelling: `CPU`, `CUDA:1`.
std::string backend_name(Device device);

/// The inverse of `device_name`. A kind that is not listed becomes `Other`.
Device parse_device(std::string_view name);

/// Only strided tensors have contents in a trace.
enum class Layout : std::uint8_t { Strided, Sparse, SparseCsr, Mkldnn, Nested };
inline constexpr auto kLayoutNames =
    enum_names<Layout>("Strided", "Sparse", "SparseCsr", "Mkldnn", "Nested");

/// A dtype, a device and a layout. Each remembers whether it was set.
class TensorOptions {
public:
    TensorOptions() = default;
    TensorOptions(ScalarType dtype) : dtype_(dtype) {}

    ScalarType dtype() const { return dtype_.value_or(ScalarType::Float); }
    Device device() const { return device_.value_or(Device{}); }
    Layout layout() const { return layout_.value_or(Layout::Strided); }

    bool has_dtype() const { return dtype_.has_value(); }
    bool has_device() const { return device_.has_value(); }
    bool has_layout() const { return layout_.has_value(); }

    /// Each returns a copy with one field set.
    [[nodiscard]] TensorOptions dtype(ScalarType dtype) const;
    [[nodiscard]] TensorOptions device(Device device) const;
    [[nodiscard]] TensorOptions layout(Layout layout) const;

    /// A copy in which the fields that are set in `other` replace these.
    [[nodiscard]] TensorOptions merge_in(const TensorOptions& other) const;

    bool operator==(const TensorOptions&) const = default;

private:
    std::optional<ScalarType> dtype_;
    std::optional<Device> device_;
    std::optional<Layout> layout_;
};

/// A backend: a kind of device and a layout. It knows no dtype.
struct Type {
    DeviceKind device_kind = DeviceKind::CPU;
    Layout layout = Layout::Strided;

    /// Options with every field set: the dtype from the argument, the rest from this type.
    TensorOptions options(ScalarType dtype, int device_index = -1) const;

    /// As above. Throws if `device` is of another kind.
    TensorOptions options(ScalarType dtype, std::optional<Device> device) const;

    /// `CPUFloatType`, `CUDAHalfType`, `SparseCPUFloatType`.
    std::string toString(ScalarType dtype) const;

    bool operator==(const Type&) const = default;
};

}  // namespace traceglass
