// Numbers in binary files.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <span>

namespace holosum {

static_assert(std::endian::native == std::endian::little);

/// The most bytes that one of Deflate's can stand for.
inline constexpr int64_t kBestDeflateRatio = 1032;

enum class Scalar { kInt8, kUint8, kInt16, kUint16, kInt32, kUint32, kInt64, kUint64, kHalf, kFloat, kDouble };

constexpr int64_t size_of(Scalar type) {
  return std::array{1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8}[static_cast<size_t>(type)];
}

constexpr bool is_integer(Scalar type) { return type < Scalar::kHalf; }

/// The type that NumPy and PCD spell as a letter, 'i', 'u' or 'f', and a size in bytes.
std::optional<Scalar> scalar_of(char kind, int64_t size);

inline bool fits_float(double value) { return std::abs(value) <= std::numeric_limits<float>::max(); }
inline float float_or_zero(double value) { return fits_float(value) ? static_cast<float>(value) : 0; }
inline float float_or_nan(double value) {
  return fits_float(value) ? static_cast<float>(value) : std::numeric_limits<float>::quiet_NaN();
}

template <typename T, bool kBigEndian = false>
T load(const char* bytes) {
  std::array<char, sizeof(T)> copy;
  std::memcpy(copy.data(), bytes, sizeof(T));
  if constexpr (kBigEndian) std::reverse(copy.begin(), copy.end());
  return std::bit_cast<T>(copy);
}

/// Evenly spaced numbers: a field of an array of records, or a row or column of a matrix.
struct Strided {
  const char* start = nullptr;
  int64_t stride = 0;
  Scalar type = Scalar::kUint8;
  bool big_endian = false;

  /// Converts as many as `values` holds, from index `first` on.
  void gather(int64_t first, std::span<double> values) const;

  double operator[](int64_t index) const {
    double value = 0;
    gather(index, {&value, 1});
    return value;
  }
};

}  // namespace holosum
