// Python's arrays, from the buffer protocol or DLPack, as the library's views.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <optional>

#include "include/holosum/holosum.hpp"

namespace holosum::python {

namespace nb = nanobind;

using Readable = nb::ndarray<nb::ro, nb::c_contig>;
using Writable = nb::ndarray<nb::c_contig>;

api::Input input_of(const std::optional<Readable>& array);
api::Pixels pixels_of(const std::optional<Readable>& array);
api::Output output_of(const std::optional<Writable>& array);

/// A read-only NumPy array of `columns` columns, or a vector for 1, that keeps `owner` alive. None if it is empty.
nb::object to_numpy(const api::Input& view, size_t columns, nb::handle owner);

/// As NumPy, CuPy and PyTorch all spell it.
const char* dtype_name(api::Type type);

}  // namespace holosum::python
