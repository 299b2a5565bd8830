// NPY and MAT files, written byte by byte.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <vector>

namespace holosum::test {

template <typename Number>
std::string bytes_of(const std::vector<Number>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Number)};
}

inline std::string npy(std::string_view type, std::string_view shape, const std::string& data, bool fortran = false) {
  const std::string header =
      fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}   \n", type, fortran ? "True" : "False", shape);
  return std::string("\x93NUMPY\1\0", 8) + bytes_of<uint16_t>({static_cast<uint16_t>(header.size())}) + header + data;
}

inline std::string mat_element(uint32_t type, const std::string& data) {
  return bytes_of<uint32_t>({type, static_cast<uint32_t>(data.size())}) + data + std::string(-data.size() % 8, '\0');
}

inline std::string mat_array(uint32_t flags, const std::string& name, const std::vector<int>& shape,
                             const std::string& contents) {
  return mat_element(14, mat_element(6, bytes_of<uint32_t>({flags, 0})) + mat_element(5, bytes_of(shape)) +
                             mat_element(1, name) + contents);
}

/// Of doubles, column after column.
inline std::string mat_variable(const std::string& name, const std::vector<int>& shape, const std::vector<double>& real,
                                const std::vector<double>& imaginary = {}) {
  if (imaginary.empty()) return mat_array(6, name, shape, mat_element(9, bytes_of(real)));
  return mat_array(0x806, name, shape, mat_element(9, bytes_of(real)) + mat_element(9, bytes_of(imaginary)));
}

inline std::string mat(const std::string& variables) {
  return fmt::format("{:124}", "MATLAB 5.0 MAT-file") + std::string("\0\1IM", 4) + variables;
}

}  // namespace holosum::test
