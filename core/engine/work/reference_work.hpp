// What the engines are measured against.
#pragma once

#include "core/engine/work/pass.hpp"

namespace holosum::engine {

/// The definition, with its distances and totals in double. A unit adds one run of sources to the totals of up to 256
/// sampled texels.
struct ReferenceWork {
  static constexpr const char* kName = "reference";
  static constexpr int kRun = 256;
  struct Term {
    double amplitude;
    Complex turn;

    [[nodiscard]] HOLOSUM_HD Term times(float weight) const { return {amplitude * weight, turn}; }
  };

  struct Total {
    double re, im, power;

    HOLOSUM_HD void add(const Term& term) {
      re += term.amplitude * term.turn.re;
      im += term.amplitude * term.turn.im;
      power += term.amplitude * term.amplitude;
    }
    Total operator+(const Total& other) const { return {re + other.re, im + other.im, power + other.power}; }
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
    const Wave wave = space.wave(source);
    const double dx = x - wave.at[0];
    const double dy = y - wave.at[1];
    const float per_depth = reciprocal(static_cast<float>(wave.depth));
    const auto weight = [&](double offset, const Axis& axis) {
      return edge_weight(static_cast<float>(wave.depth * axis.tangent - std::abs(offset)) * per_depth *
                         axis.edges_per_slope);
    };
    const double r2 = dx * dx + dy * dy + wave.depth * wave.depth;
    const double inverse_r = std::copysign(inverse_root(r2), -source.z);
    const double turns = r2 * inverse_r + source.phase * (1 / kTwoPi);
    const double halves = rint(2 * turns);
    const double sign = 1 - 4 * fabs(0.5 * halves - rint(0.5 * halves));
    return {
        sign * source.amplitude * space.per_metre * inverse_r * (weight(dx, space.axis[0]) * weight(dy, space.axis[1])),
        small_phasor(static_cast<float>(kTwoPi * (turns - 0.5 * halves)))};
  }

  /// What the term of a source that has weights is multiplied by.
  [[nodiscard]] HOLOSUM_HD float seen(int64_t index, double x, double y) const {
    const Visibility& visibility = space.visibility;
    const Wave wave = space.wave(sources[index]);
    const double per_depth = std::copysign(1 / wave.depth, -sources[index].z);
    const auto pair = [&](int a, double tangent) {
      return ViewPair(visibility.views.place(a, static_cast<float>(tangent)), visibility.views.count);
    };
    return view_weight(visibility.weights_of(index), visibility.views.count, pair(0, (x - wave.at[0]) * per_depth),
                       pair(1, (wave.at[1] - y) * per_depth));
  }

  /// exp(i angle) within a quarter turn of 0, by Taylor's series: to a float's rounding, which the engines' sines are
  /// not.
  HOLOSUM_HD static Complex small_phasor(float angle) {
    const float a2 = angle * angle;
    const auto next = [a2](float after, float n) { return 1 - a2 * (1 / (n * (n - 1))) * after; };
    return {next(next(next(next(next(next(1, 12), 10), 8), 6), 4), 2),
            angle * next(next(next(next(next(next(1, 13), 11), 9), 7), 5), 3)};
  }

  HOLOSUM_HD void operator()(int64_t unit, int lane) const {
    const Unit part = locate(unit);
    if (lane >= part.texels) return;
    const double x = position(0, part.first_texel + lane);
    const double y = position(1, part.first_texel + lane);
    Total total = totals[part.first_total + lane];
    for (int64_t i = part.first_source; i < part.end_source; ++i) {
      if (!counts(sources[i])) continue;
      total.add(term(sources[i], x, y).times(space.visibility.veils(i) ? seen(i, x, y) : 1));
    }
    totals[part.first_total + lane] = total;
  }
};

/// The adjoint's definition, likewise. A unit adds one slice of one chosen source's footprint to its lanes' totals.
struct ReferenceAdjointWork {
  static constexpr const char* kName = "reference_adjoint";
  static constexpr int64_t kSliceTexels = 64 * kLanes;

  ReferenceWork definition;  ///< For its space and its sources.
  const int64_t* chosen;
  const Complex* field;
  int64_t first_slice, slices;
  ReferenceWork::Total* totals;  ///< [chosen source][slice][lane]

  HOLOSUM_HD void operator()(int64_t unit, int lane) const {
    const int64_t index = chosen[unit / slices];
    Source source = definition.sources[index];
    if (!definition.counts(source)) return;
    source.amplitude = 1;
    source.phase = 0;
    const Wave wave = definition.space.wave(source);
    const Axis(&axes)[2] = definition.space.axis;
    int64_t first[2], length[2];
    for (int a = 0; a < 2; ++a) {
      const auto texel = [&](double at) {
        return static_cast<int64_t>(fmin(fmax(ceil(at / axes[a].step), 0.0), 1.0 * axes[a].texels));
      };
      first[a] = texel(wave.at[a] - wave.depth * axes[a].tangent);
      length[a] = texel(wave.at[a] + wave.depth * axes[a].tangent) - first[a];
    }
    const int64_t begin = (first_slice + unit % slices) * kSliceTexels;
    ReferenceWork::Total& total = totals[unit * kLanes + lane];
    for (int64_t i = begin + lane; i < std::min(begin + kSliceTexels, length[0] * length[1]); i += kLanes) {
      const int64_t column = first[0] + i % length[0], row = first[1] + i / length[0];
      const double x = static_cast<double>(column) * axes[0].step, y = static_cast<double>(row) * axes[1].step;
      const ReferenceWork::Term term =
          definition.term(source, x, y)
              .times(definition.space.visibility.veils(index) ? definition.seen(index, x, y) : 1);
      const Complex value = field[row * axes[0].texels + column];
      const double re = term.amplitude * value.re, im = term.amplitude * value.im;
      total = {total.re + re * term.turn.re + im * term.turn.im, total.im + im * term.turn.re - re * term.turn.im,
               total.power + re * re + im * im};
    }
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
