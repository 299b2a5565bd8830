// What the engines are measured against.
#pragma once

#include "core/engine/work/pass.hpp"

namespace holosum::engine {

/// The definition, with its distances and totals in double. A unit adds one run of sources to the totals of up to 256
/// sampled texels.
struct ReferenceWork {
  static constexpr const char* kName = "reference";
  static constexpr int kRun = 256;
  struct Total {
    double re, im, power;

    HOLOSUM_HD void add(double amplitude, Complex turn) {
      re += amplitude * turn.re;
      im += amplitude * turn.im;
      power += amplitude * amplitude;
    }
  };
  struct Term {
    double amplitude;
    float turns;
  };
  struct Unit {
    int64_t first_source, end_source, first_texel, first_total;
    int texels;
  };

  Space space;
  const Source* sources;
  int64_t source_count;
  const int64_t* texels;
  int64_t texel_count;
  Total* totals;  ///< [run][texel]

  [[nodiscard]] HOLOSUM_HD Unit locate(int64_t unit) const {
    const int64_t per_run = ceil_div<int64_t>(texel_count, kLanes);
    const int64_t run = unit / per_run;
    const int64_t first = unit % per_run * kLanes;
    return {run * kRun, std::min(source_count, (run + 1) * kRun), first, run * texel_count + first,
            static_cast<int>(std::min<int64_t>(texel_count - first, int{kLanes}))};
  }
  [[nodiscard]] HOLOSUM_HD double position(int axis, int64_t sample) const {
    const int64_t index = axis == 0 ? texels[sample] % space.axis[0].texels : texels[sample] / space.axis[0].texels;
    return static_cast<double>(index) * space.axis[axis].step;
  }
  [[nodiscard]] HOLOSUM_HD bool counts(const Source& source) const {
    return source.amplitude != 0 && std::abs(source.z) >= space.near_z;
  }
  [[nodiscard]] HOLOSUM_HD Term term(const Source& source, double x, double y) const {
    const Wave wave = space.wave(source, 1);
    const double dx = x - wave.at[0];
    const double dy = y - wave.at[1];
    const float per_depth = reciprocal(static_cast<float>(wave.depth));
    const auto weight = [&](double offset, const Axis& axis) {
      return edge_weight(static_cast<float>(wave.depth * axis.tangent - std::abs(offset)) * per_depth *
                         axis.edges_per_slope);
    };
    const double r2 = dx * dx + dy * dy + wave.depth * wave.depth;
    const double inverse_r = std::copysign(inverse_root(r2), -source.z);
    return {source.amplitude * space.per_metre * inverse_r * (weight(dx, space.axis[0]) * weight(dy, space.axis[1])),
            fraction_of_turn(r2 * inverse_r + source.phase * (1 / kTwoPi))};
  }

  HOLOSUM_HD void operator()(int64_t unit, int lane) const {
    const Unit part = locate(unit);
    if (lane >= part.texels) return;
    const double x = position(0, part.first_texel + lane);
    const double y = position(1, part.first_texel + lane);
    Total total = totals[part.first_total + lane];
    for (int64_t i = part.first_source; i < part.end_source; ++i) {
      if (!counts(sources[i])) continue;
      const Term added = term(sources[i], x, y);
      total.add(added.amplitude, phasor(added.turns));
    }
    totals[part.first_total + lane] = total;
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
