// NumPy arrays of any number type, byte order and memory order, returned in C order. All throw InputError.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include "core/base/complex.hpp"
#include "core/io/read/bulk.hpp"

namespace holosum {

struct RealArray {
  std::vector<int64_t> shape;
  Bulk<double> values;
};

/// A field of one or more colours.
struct ComplexArray {
  int64_t channels = 0, height = 0, width = 0;
  Bulk<Complex> values;  ///< [channel][row][column], all finite.
};

RealArray read_real_npy(const std::filesystem::path& path);

/// A complex array of shape (H, W) or (colours, H, W).
ComplexArray read_complex_npy(const std::filesystem::path& path);
ComplexArray decode_complex_npy(std::string_view bytes);

}  // namespace holosum
