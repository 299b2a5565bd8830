// What the engines are measured against.
#pragma once

#include "core/engine/work/pass.hpp"

namespace holosum::engine {

/// The definition, in double. A lane adds one run of sources to one sampled texel's total.
struct ReferenceWork {
  static constexpr const char* kName = "reference";
  static constexpr int kRun = 256;
  struct Total {
    double re, im, power;
  };
  Space space;
  const Source* sources;
  int64_t source_count;
  const int64_t* texels;
  int64_t texel_count;
  Total* totals;  ///< [run][texel]

  HOLOSUM_HD void operator()(int64_t unit, int lane) const {
    const int64_t run = (unit * kLanes + lane) / texel_count;
    if (run * kRun >= source_count) return;
    const int64_t texel = texels[(unit * kLanes + lane) % texel_count];
    const int64_t row = texel / space.axis[0].texels;
    const double x = static_cast<double>(texel % space.axis[0].texels) * space.axis[0].step;
    const double y = static_cast<double>(row) * space.axis[1].step;
    Total total = totals[unit * kLanes + lane];
    for (int64_t i = run * kRun; i < std::min(source_count, (run + 1) * kRun); ++i) {
      const Source& source = sources[i];
      if (source.amplitude == 0 || std::abs(source.z) < space.near_z) continue;
      const Wave wave = space.wave(source, 1);
      const double offset[2] = {x - wave.at[0], y - wave.at[1]};
      const double reach[2] = {wave.depth * space.axis[0].tangent, wave.depth * space.axis[1].tangent};
      if (std::abs(offset[0]) >= reach[0] || std::abs(offset[1]) >= reach[1]) continue;
      const double r = std::copysign(std::sqrt(square(offset[0]) + square(offset[1]) + square(wave.depth)), -source.z);
      const double amplitude = source.amplitude * space.per_metre / r * footprint_weight(offset[0], reach[0]) *
                               footprint_weight(offset[1], reach[1]);
      const Complex turn = phasor(fraction_of_turn(r + source.phase * (1 / kTwoPi)));
      total = {total.re + amplitude * turn.re, total.im + amplitude * turn.im, total.power + square(amplitude)};
    }
    totals[unit * kLanes + lane] = total;
  }
};

/// Reads a field at sampled texels.
struct PickWork {
  static constexpr const char* kName = "pick";
  const Complex* field;
  const int64_t* texels;
  int64_t count;
  Complex* values;

  HOLOSUM_HD void operator()(int64_t unit, int lane) const {
    if (const int64_t i = unit * kLanes + lane; i < count) values[i] = field[texels[i]];
  }
};

/// The kernel that textbooks give: a lane per texel, every source, all in float, and no band limit.
struct TextbookWork {
  static constexpr const char* kName = "textbook";
  struct alignas(16) Point {
    float x, y, z, amplitude, phase;
  };
  Grid grid;
  float wavenumber;
  const Point* points;
  int count;
  Complex* field;

  HOLOSUM_HD void operator()(int64_t unit, int lane) const {
    const int64_t texel = unit * kLanes + lane;
    if (texel >= grid.texels()) return;
    const int64_t row = texel / grid.width;
    const auto x = static_cast<float>(grid.x(static_cast<double>(texel % grid.width)));
    const auto y = static_cast<float>(grid.y(static_cast<double>(row)));
    Complex total = field[texel];
    for (int i = 0; i < count; ++i) {
      const Point point = points[i];
      const float r = copysignf(sqrtf(square(x - point.x) + square(y - point.y) + square(point.z)), -point.z);
      const float phase = wavenumber * r + point.phase;
#ifdef __CUDA_ARCH__
      total = total + Complex{__cosf(phase), __sinf(phase)} * __fdividef(point.amplitude, r);
#else
      total = total + Complex{std::cos(phase), std::sin(phase)} * (point.amplitude / r);
#endif
    }
    field[texel] = total;
  }
};

}  // namespace holosum::engine
