// Describes PyTorch's tensors to the recorder, through Python, so that one build serves any
// PyTorch.
#pragma once

#include <unordered_map>
#include <vector>

#include "app/python/native/python.h"
#include "core/record/recorder.h"

namespace traceglass {

class TensorReader {
public:
    /// `recorder` must outlive it.
    TensorReader(nb::handle torch, Recorder& recorder);

    bool is_tensor(nb::handle object) const { return is_instance(object, tensor_type_); }
    bool is_parameter(nb::handle object) const { return is_instance(object, parameter_type_); }

    /// Changes nothing about the tensor, and runs none of the program's own code. A tensor whose
    /// layout cannot be read is its own storage, with no bytes.
    LiveTensor describe(nb::handle tensor);

    /// Whether a live tensor's memory is the host's and belongs to something else, such as a NumPy
    /// array.
    static bool is_borrowed(const LiveTensor& live);

    /// One tensor, without a window, for each live storage that was seen and is in host memory.
    std::vector<LiveTensor> host_storages() const;

    /// A dtype, device, layout or memory format as a literal, and anything else as `Opaque`.
    Literal describe_option(nb::handle object);

private:
    static bool is_instance(nb::handle object, nb::handle type) {
        return PyObject_TypeCheck(object.ptr(), reinterpret_cast<PyTypeObject*>(type.ptr())) != 0;
    }

    LiveTensor describe_plain(nb::handle tensor);
    void read_storage(nb::handle tensor, LiveTensor& live);
    ScalarType scalar_type(nb::handle dtype);

    /// Has the recorder forget `storage` when that object dies.
    ObjectKey watch(nb::handle storage);

    Recorder& recorder_;
    nb::object torch_;
    nb::object tensor_type_;
    nb::object parameter_type_;
    nb::object strided_;
    nb::object on_death_;
    std::unordered_map<PyObject*, ScalarType> dtypes_;
    /// By the address of each weak reference: the reference, and the key of what it watches.
    std::unordered_map<PyObject*, std::pair<nb::object, ObjectKey>> watched_;
};

}  // namespace traceglass
