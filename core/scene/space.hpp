// Vectors and boxes, for the host and the device.
#pragma once

#include <algorithm>
#include <array>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>
#include <glm/matrix.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <limits>

#include "core/base/portable.hpp"

namespace holosum {

using glm::dmat3;
using glm::dvec2;
using glm::dvec3;
using glm::mat3;
using glm::vec2;
using glm::vec3;

template <class T>
HOLOSUM_HD glm::vec<3, T> to_vector(const std::array<T, 3>& values) {
  return {values[0], values[1], values[2]};
}

// fmaxf and fminf are calls into libm on the host, and std::max cannot take a constant's address on the device.
HOLOSUM_HD inline float larger(float a, float b) { return a > b ? a : b; }
HOLOSUM_HD inline float smaller(float a, float b) { return a < b ? a : b; }

template <class T>
HOLOSUM_HD T largest(const glm::vec<3, T>& v) {
  return std::max(v.x, std::max(v.y, v.z));
}

template <class T>
struct Box {
  using Point = glm::vec<3, T>;
  Point min, max;

  HOLOSUM_HD static Box empty() {
    constexpr T kHuge = std::numeric_limits<T>::max();
    return {Point(kHuge), Point(-kHuge)};
  }
  [[nodiscard]] HOLOSUM_HD Point size() const { return max - min; }
  [[nodiscard]] HOLOSUM_HD Point centre() const { return T(0.5) * min + T(0.5) * max; }
  [[nodiscard]] HOLOSUM_HD bool holds(const Point& p) const {
    return p.x >= min.x && p.x <= max.x && p.y >= min.y && p.y <= max.y && p.z >= min.z && p.z <= max.z;
  }
  HOLOSUM_HD Box operator+(const Box& other) const {
    return {{std::min(min.x, other.min.x), std::min(min.y, other.min.y), std::min(min.z, other.min.z)},
            {std::max(max.x, other.max.x), std::max(max.y, other.max.y), std::max(max.z, other.max.z)}};
  }
};

/// The box around a turned box.
inline Box<float> operator*(const mat3& turn, const Box<float>& box) {
  const vec3 half = mat3(glm::abs(turn[0]), glm::abs(turn[1]), glm::abs(turn[2])) * (0.5F * box.size());
  return {turn * box.centre() - half, turn * box.centre() + half};
}

/// Combines the terms of an executor's reduce() with +.
struct Add {
  template <class T>
  HOLOSUM_HD T operator()(const T& a, const T& b) const {
    return a + b;
  }
};

}  // namespace holosum
