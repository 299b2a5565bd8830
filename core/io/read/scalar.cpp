#include "core/io/read/scalar.hpp"

#include <cmath>
#include <limits>

namespace holosum {
namespace {

struct Half {
  uint16_t bits;

  explicit operator double() const {
    const int exponent = (bits >> 10) & 31;
    const int mantissa = bits & 1023;
    if (exponent == 31) return std::numeric_limits<double>::quiet_NaN();
    const double size = exponent == 0 ? std::ldexp(mantissa, -24) : std::ldexp(mantissa + 1024, exponent - 25);
    return (bits >> 15) != 0 ? -size : size;
  }
};

template <typename T>
void gather_as(const Strided& from, int64_t first, std::span<double> values) {
  const char* const start = from.start + first * from.stride;
  const int64_t stride = from.stride;
  const int64_t count = std::ssize(values);
  if (from.big_endian) {
    for (int64_t i = 0; i < count; ++i) values[i] = static_cast<double>(load<T, true>(start + i * stride));
  } else {
    for (int64_t i = 0; i < count; ++i) values[i] = static_cast<double>(load<T>(start + i * stride));
  }
}

}  // namespace

std::optional<Scalar> scalar_of(char kind, int64_t size) {
  constexpr std::array kKinds{'i', 'u', 'i', 'u', 'i', 'u', 'i', 'u', 'f', 'f', 'f'};
  for (size_t index = 0; index < kKinds.size(); ++index) {
    const auto type = static_cast<Scalar>(index);
    if (kKinds[index] == kind && size_of(type) == size) return type;
  }
  return std::nullopt;
}

void Strided::gather(int64_t first, std::span<double> values) const {
  static constexpr std::array kByType{gather_as<int8_t>,  gather_as<uint8_t>,  gather_as<int16_t>, gather_as<uint16_t>,
                                      gather_as<int32_t>, gather_as<uint32_t>, gather_as<int64_t>, gather_as<uint64_t>,
                                      gather_as<Half>,    gather_as<float>,    gather_as<double>};
  kByType[static_cast<size_t>(type)](*this, first, values);
}

}  // namespace holosum
