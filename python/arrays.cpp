#include "python/arrays.hpp"

#include <algorithm>
#include <array>

namespace holosum::python {
namespace {

struct Dtype {
  api::Type type;
  nb::dlpack::dtype dlpack;
  const char* name;
};

constexpr std::array kDtypes{
    Dtype{api::Type::kUint8, nb::dtype<uint8_t>(), "uint8"}, Dtype{api::Type::kUint16, nb::dtype<uint16_t>(), "uint16"},
    Dtype{api::Type::kFloat32, nb::dtype<float>(), "float32"},
    Dtype{api::Type::kFloat64, nb::dtype<double>(), "float64"},
    Dtype{api::Type::kComplex64, {uint8_t(nb::dlpack::dtype_code::Complex), 64, 1}, "complex64"}};

const Dtype& dtype_of(api::Type type) { return *std::ranges::find(kDtypes, type, &Dtype::type); }

template <class View, class Array>
View view_of(const Array& array) {
  const auto dtype = std::ranges::find(kDtypes, array.dtype(), &Dtype::dlpack);
  if (dtype == kDtypes.end()) throw nb::type_error("holosum cannot use an array of this dtype");
  View view(array.data(), dtype->type, static_cast<int64_t>(array.size()));
  const int device = array.device_type();
  if (device == nb::device::cuda::value || device == nb::device::cuda_managed::value) {
    view.gpu = array.device_id();
  } else if (device != nb::device::cpu::value && device != nb::device::cuda_host::value) {
    throw nb::type_error("holosum takes arrays on the CPU or on a CUDA device");
  }
  return view;
}

}  // namespace

api::Input input_of(const std::optional<Readable>& array) { return array ? view_of<api::Input>(*array) : api::Input{}; }

api::Pixels pixels_of(const std::optional<Readable>& array) {
  return array ? api::Pixels{input_of(array), {array->shape_ptr(), array->shape_ptr() + array->ndim()}} : api::Pixels{};
}

api::Output output_of(const std::optional<Writable>& array) {
  return array ? view_of<api::Output>(*array) : api::Output{};
}

nb::object to_numpy(const api::Input& view, size_t columns, nb::handle owner) {
  if (view.count == 0) return nb::none();
  const std::array shape{static_cast<size_t>(view.count) / columns, columns};
  return nb::ndarray<nb::numpy, nb::ro>(view.data, columns == 1 ? 1 : 2, shape.data(), owner, nullptr,
                                        dtype_of(view.type).dlpack)
      .cast();
}

const char* dtype_name(api::Type type) { return dtype_of(type).name; }

}  // namespace holosum::python
