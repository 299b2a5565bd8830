// What code that is written once for the host and the device needs.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#ifdef __CUDACC__
#define HOLOSUM_HD __host__ __device__
#else
#define HOLOSUM_HD
#endif

namespace holosum {

using std::int64_t;
using std::size_t;
using std::uint16_t;
using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

inline constexpr double kPi = std::numbers::pi;
inline constexpr double kTwoPi = 2 * std::numbers::pi;

template <class T>
HOLOSUM_HD constexpr T square(T x) {
  return x * x;
}

template <class T>
HOLOSUM_HD constexpr T ceil_div(T count, T step) {
  return (count + step - 1) / step;
}

}  // namespace holosum
