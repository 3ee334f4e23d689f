#include "app/python/native/tensor_reader.h"

namespace traceglass {
namespace {

/// Interned once and never freed, because each step looks up some thirty attributes.
struct Attributes {
    PyObject* layout = PyUnicode_InternFromString("layout");
    PyObject* dtype = PyUnicode_InternFromString("dtype");
    PyObject* shape = PyUnicode_InternFromString("shape");
    PyObject* stride = PyUnicode_InternFromString("stride");
    PyObject* storage_offset = PyUnicode_InternFromString("storage_offset");
    PyObject* is_cpu = PyUnicode_InternFromString("is_cpu");
    PyObject* is_conj = PyUnicode_InternFromString("is_conj");
    PyObject* is_neg = PyUnicode_InternFromString("is_neg");
    PyObject* untyped_storage = PyUnicode_InternFromString("untyped_storage");
    PyObject* data_ptr = PyUnicode_InternFromString("data_ptr");
    PyObject* nbytes = PyUnicode_InternFromString("nbytes");
};

const Attributes& names() {
    static const Attributes attributes;
    return attributes;
}

nb::object get(nb::handle object, PyObject* name) {
    return checked(PyObject_GetAttr(object.ptr(), name));
}

nb::object call(nb::handle object, PyObject* name) {
    return checked(PyObject_CallMethodNoArgs(object.ptr(), name));
}

/// A symbolic size is refused, since asking for its value would add a guard to the program.
std::int64_t integer(nb::handle number) {
    if (PyLong_Check(number.ptr()) == 0) {
        PyErr_SetString(PyExc_TypeError, "a size is not a plain integer");
        throw nb::python_error();
    }
    return PyLong_AsLongLong(number.ptr());
}

Dims integers(nb::handle tuple) {
    Dims dims;
    for (const nb::handle item : nb::borrow<nb::tuple>(tuple)) {
        dims.push_back(integer(item));
    }
    return dims;
}

const std::byte* address_of(nb::handle storage) {
    return static_cast<const std::byte*>(PyLong_AsVoidPtr(call(storage, names().data_ptr).ptr()));
}

/// `float32` for `torch.float32`.
std::string option_name(nb::handle object) {
    const std::string name = to_text(object);
    return name.substr(name.rfind('.') + 1);
}

Layout layout_named(std::string_view name) {
    return name == "strided"      ? Layout::Strided
           : name == "sparse_coo" ? Layout::Sparse
           : name == "_mkldnn"    ? Layout::Mkldnn
           : name == "jagged"     ? Layout::Nested
                                  : Layout::SparseCsr;
}

}  // namespace

TensorReader::TensorReader(nb::handle torch, Recorder& recorder)
    : recorder_(recorder),
      torch_(nb::borrow(torch)),
      tensor_type_(torch.attr("Tensor")),
      parameter_type_(torch.attr("nn").attr("Parameter")),
      strided_(torch.attr("strided")),
      on_death_(nb::cpp_function([this](nb::handle reference) {
          if (const auto entry = watched_.extract(reference.ptr())) {
              recorder_.forget_storage(entry.mapped().second);
          }
      })) {}

ObjectKey TensorReader::watch(nb::handle storage) {
    if (!recorder_.knows_storage(storage.ptr())) {
        nb::object reference = checked(PyWeakref_NewRef(storage.ptr(), on_death_.ptr()));
        PyObject* address = reference.ptr();
        watched_.try_emplace(address, std::move(reference), storage.ptr());
    }
    return storage.ptr();
}

ScalarType TensorReader::scalar_type(nb::handle dtype) {
    // Each dtype is one object that lives as long as PyTorch.
    const auto [entry, is_new] = dtypes_.try_emplace(dtype.ptr());
    if (is_new) {
        entry->second = parse_dtype(option_name(dtype)).value_or(ScalarType::Unknown);
    }
    return entry->second;
}

void TensorReader::read_storage(nb::handle tensor, LiveTensor& live) {
    Window& window = live.window;
    window.strides = integers(call(tensor, names().stride));
    window.offset = integer(call(tensor, names().storage_offset));
    window.negative = call(tensor, names().is_neg).is(Py_True);
    window.conjugate = scalar_kind(window.dtype) == ScalarKind::Complex &&
                       call(tensor, names().is_conj).is(Py_True);
    const nb::object storage = call(tensor, names().untyped_storage);
    live.storage = watch(storage);
    live.storage_size = integer(call(storage, names().nbytes));
    if (window.device.kind == DeviceKind::CPU) {
        live.data = address_of(storage);
    }
}

LiveTensor TensorReader::describe_plain(nb::handle tensor) {
    LiveTensor live{.tensor = tensor.ptr()};
    Window& window = live.window;
    try {
        window.dtype = scalar_type(get(tensor, names().dtype));
        if (!get(tensor, names().is_cpu).is(Py_True)) {
            window.device = parse_device(to_text(tensor.attr("device")));
        }
        if (const nb::object layout = get(tensor, names().layout); !layout.is(strided_)) {
            window.layout = layout_named(option_name(layout));
        }
        window.sizes = integers(get(tensor, names().shape));
        if (window.layout == Layout::Strided) {
            read_storage(tensor, live);
        }
    } catch (const nb::python_error& error) {
        rethrow_interrupt(error);
        // A nested tensor has no sizes, and a subclass that wraps others has no bytes of its own.
        if (live.storage == nullptr && window.layout == Layout::Strided) {
            window.layout = Layout::Nested;
        }
    }
    if (live.storage == nullptr) {
        live.storage = watch(tensor);
        window.strides.assign(window.sizes.size(), 0);
    }
    return live;
}

LiveTensor TensorReader::describe(nb::handle tensor) {
    if (tensor.type().is(tensor_type_) || tensor.type().is(parameter_type_)) {
        return describe_plain(tensor);
    }
    // A subclass may answer, or count, every method call.
    const nb::object guard = torch_.attr("_C").attr("DisableTorchFunction")();
    guard.attr("__enter__")();
    LiveTensor live = describe_plain(tensor);
    guard.attr("__exit__")(nb::none(), nb::none(), nb::none());
    return live;
}

bool TensorReader::is_borrowed(const LiveTensor& live) {
    const nb::handle storage(static_cast<PyObject*>(const_cast<void*>(live.storage)));
    return live.data != nullptr && storage.attr("resizable")().is(Py_False);
}

std::vector<LiveTensor> TensorReader::host_storages() const {
    // Calling into Python may free storages, which changes `watched_`.
    std::vector<nb::object> references;
    references.reserve(watched_.size());
    for (const auto& entry : watched_) {
        references.push_back(entry.second.first);
    }
    std::vector<LiveTensor> storages;
    for (const nb::object& reference : references) {
        const nb::object storage = reference();
        if (storage.is_none() || is_tensor(storage) || to_text(storage.attr("device")) != "cpu") {
            continue;
        }
        try {
            storages.push_back({.storage = storage.ptr(),
                                .data = address_of(storage),
                                .storage_size = integer(call(storage, names().nbytes))});
        } catch (const nb::python_error& error) {
            // Otherwise it has no bytes to watch.
            rethrow_interrupt(error);
        }
    }
    return storages;
}

Literal TensorReader::describe_option(nb::handle object) {
    const std::string_view type = Py_TYPE(object.ptr())->tp_name;
    if (type == "torch.dtype") {
        return scalar_type(object);
    }
    if (type == "torch.device") {
        return parse_device(to_text(object));
    }
    if (type == "torch.layout") {
        return layout_named(option_name(object));
    }
    if (type == "torch.memory_format") {
        if (const auto format = kMemoryFormatNames.parse(option_name(object))) {
            return *format;
        }
    }
    return Opaque{std::string(type)};
}

}  // namespace traceglass
