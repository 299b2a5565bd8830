// NumPy arrays of any number type, byte order and memory order, returned in C order. All throw InputError.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include "core/data/complex_array.hpp"

namespace holosum {

struct RealArray {
  std::vector<int64_t> shape;
  Bulk<double> values;
};

RealArray read_real_npy(const std::filesystem::path& path);

/// A complex array of shape (H, W) or (colours, H, W).
ComplexArray read_complex_npy(const std::filesystem::path& path);
ComplexArray decode_complex_npy(std::string_view bytes);

}  // namespace holosum
