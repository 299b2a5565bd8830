// Seeded geometries, for the sweeps of the sum and of its adjoint.
#pragma once

#include <fmt/format.h>

#include "tests/engine/exact_sum.hpp"

namespace holosum::test {

struct Case {
  Sum sum;
  double z;  // The nearest source's.
  double tolerance;

  [[nodiscard]] std::string describe() const {
    return fmt::format("{}x{} pitch {:.3g},{:.3g} wavelength {:.3g} limit {:.2},{:.2} z {:.4g} tolerance {:.2g}",
                       sum.grid.width, sum.grid.height, sum.grid.pitch_x, sum.grid.pitch_y, sum.wavelength,
                       sum.band_limit ? sum.band_limit->x : 0, sum.band_limit ? sum.band_limit->y : 0, z, tolerance);
  }
};

inline Case draw_case(Draw& draw, double longest_side) {
  Case drawn{};
  Grid& grid = drawn.sum.grid;
  const auto side = [&] { return static_cast<int64_t>(draw.spread(draw.chance(0.2) ? 1 : 100, longest_side)); };
  grid = {side(), side(), draw.spread(0.5e-6, 20e-6)};
  grid.pitch_y = draw.chance(0.6) ? grid.pitch_x : std::clamp(grid.pitch_x * draw.spread(0.4, 2.5), 0.5e-6, 20e-6);
  drawn.sum.wavelength = draw.spread(400e-9, 1600e-9);
  if (draw.chance(0.25)) {
    drawn.sum.band_limit.reset();
  } else if (draw.chance(0.5)) {
    drawn.sum.band_limit = {draw.uniform(0.2, 1), draw.uniform(0.2, 1)};
  }
  const double near = near_depth(grid, drawn.sum.wavelength, drawn.sum.band_limit);
  drawn.z = draw.spread(std::max(1e-3, 1.01 * near), std::max(3 * near, draw.chance(0.8) ? 0.5 : 10)) *
            (draw.chance(0.5) ? 1 : -1);
  drawn.tolerance = draw.chance(0.6) ? 1e-3 : draw.spread(1e-4, 1e-1);
  return drawn;
}

// A crowd of all but dark sources makes the planner choose large tiles, and one bright source carries the whole error.
// It stands at a corner of the crowd's bounds, and so at the corner of a pencil and the edge of a tier.
inline std::pair<std::vector<Source>, Source> crowd_with_bright_corner(Draw& draw, const Case& drawn, int count) {
  const Grid& grid = drawn.sum.grid;
  const double fill = draw.chance(0.5) ? draw.uniform(0.1, 1) : draw.spread(0.05, 3);
  const double far = drawn.z * (draw.chance(0.2) ? 1 : draw.spread(1, 1.5));
  auto sources = draw.cloud(count, grid, fill, drawn.z, far);
  for (Source& source : sources) source.amplitude = 1e-20F;
  const auto rim = [&](int64_t texels, double pitch) {
    return (draw.chance(0.5) ? 0.5 : -0.5) * fill * static_cast<double>(texels) * pitch;
  };
  sources.push_back(
      {rim(grid.width, grid.pitch_x), rim(grid.height, grid.pitch_y), draw.chance(0.7) ? drawn.z : far, 1, 0});
  return {sources, sources.back()};
}

inline bool misses(const Source& source, const Sum& sum) {
  return exact_error({source}, sum, std::vector<Complex>(sum.grid.texels())) == 0;
}

class Sweep : public EngineTest {
 protected:
  void expect_error(double error, double tolerance) {
    EXPECT_LE(error, tolerance);
    worst_ = std::max(worst_, error / tolerance);
  }

  void TearDown() override {
    if (worst_ > 0) fmt::print("largest error: {:.2f} of the tolerance\n", worst_);
  }

 private:
  double worst_ = 0;
};

}  // namespace holosum::test
