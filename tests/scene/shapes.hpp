// Clouds whose right answers are known.
#pragma once

#include <cmath>
#include <functional>

#include "core/base/random.hpp"
#include "core/data/cloud.hpp"

namespace holosum::test {

inline Cloud cloud_of(std::initializer_list<Cloud::Position> positions) {
  Cloud cloud;
  cloud.positions.assign(positions);
  return cloud;
}

/// `shape` turns three numbers, uniform in [-1, 1), into a position.
inline Cloud scattered(int64_t count, const std::function<Cloud::Position(double, double, double)>& shape) {
  Cloud cloud;
  for (int64_t i = 0; i < count; ++i) {
    const auto uniform = [&](int axis) { return 2.0 * random_unit(axis + 1, i) - 1; };
    cloud.positions.push_back(shape(uniform(0), uniform(1), uniform(2)));
  }
  return cloud;
}

inline Cloud::Position in_cube(double u, double v, double w) { return {u, v, w}; }

inline Cloud::Position on_sphere(double u, double v, double /*w*/) {
  const double ring = std::sqrt(1 - u * u);
  return {ring * std::cos(kPi * v), ring * std::sin(kPi * v), u};
}

/// As a scanner sees it: the radius spans four decades, with as many points in each.
inline Cloud::Position in_clump(double u, double v, double w) {
  const double radius = std::pow(10.0, 2 * (w - 1));
  const auto [x, y, z] = on_sphere(u, v, 0);
  return {radius * x, radius * y, radius * z};
}

/// Two triangles, from (-half, -half) to (half, half), with the whole of a texture upright on them.
inline void add_square(Cloud& mesh, double half, double z) {
  const auto first = static_cast<uint32_t>(mesh.size());
  mesh.positions.insert(mesh.positions.end(), {{-half, half, z}, {half, half, z}, {half, -half, z}, {-half, -half, z}});
  mesh.uvs.insert(mesh.uvs.end(), {{0, 0}, {1, 0}, {1, 1}, {0, 1}});
  mesh.triangles.insert(mesh.triangles.end(), {{first, first + 2, first + 1}, {first, first + 3, first + 2}});
}

/// A sphere of radius 1.
inline Cloud globe(uint32_t rings) {
  Cloud mesh;
  const uint32_t around = 2 * rings;
  for (uint32_t ring = 0; ring <= rings; ++ring) {
    for (uint32_t i = 0; i < around; ++i) {
      mesh.positions.push_back(on_sphere(std::cos(kPi * ring / rings), 2.0 * i / around, 0));
      const uint32_t here = ring * around + i, next = ring * around + (i + 1) % around;
      if (ring == rings) continue;
      mesh.triangles.insert(mesh.triangles.end(), {{here, here + around, next}, {next, here + around, next + around}});
    }
  }
  return mesh;
}

}  // namespace holosum::test
