#pragma once

#include <fmt/format.h>

#include "tests/readers/files.hpp"

namespace holosum::test {

inline std::string npy(std::string_view type, std::string_view shape, const std::string& data, bool fortran = false) {
  const std::string header =
      fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}   \n", type, fortran ? "True" : "False", shape);
  return std::string("\x93NUMPY\1\0", 8) + little(static_cast<uint16_t>(header.size())) + header + data;
}

template <typename Number>
std::string bytes_of(const std::vector<Number>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Number)};
}

}  // namespace holosum::test
