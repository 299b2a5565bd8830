// The fields that a shape's frames start from.
#pragma once

#include <functional>

#include "core/base/random.hpp"
#include "core/optics/pixels.hpp"
#include "core/optics/setup.hpp"
#include "core/solve/picture/shape_target.hpp"
#include "core/solve/picture/transport.hpp"

namespace holosum::picture {

/// The beam's power and its moments, in texels from the middle.
struct Moments {
  float power = 0, x = 0, y = 0, xx = 0, yy = 0, squared = 0;
  Span span;

  HOLOSUM_HD Moments operator+(const Moments& other) const {
    return {power + other.power,     x + other.x,      y + other.y, xx + other.xx, yy + other.yy,
            squared + other.squared, span + other.span};
  }
};

template <class Executor>
class ShapeStart {
 public:
  explicit ShapeStart(const Executor& executor) : executor_(executor) {}

  /// illuminate(amplitudes) gives the beam on this grid. Its power has a mean of 1.
  template <class Illuminate>
  void set_beam(const Grid& grid, Illuminate illuminate) {
    grid_ = grid;
    beam_.resize(grid.texels());
    illuminate(beam_.span());
    measure_beam();
  }

  /// Of the evenly lit aperture that has the beam's rms width, in metres.
  [[nodiscard]] Pair beam_sides() const {
    const auto side = [&](double first, double second) {
      return std::sqrt(std::max(1.0, 12 * (second / moments_.power - square(first / moments_.power))));
    };
    return {grid_.pitch_x * side(moments_.x, moments_.xx), grid_.pitch_y * side(moments_.y, moments_.yy)};
  }
  /// The intensity at which most of its power lies.
  [[nodiscard]] float usual_intensity() const { return moments_.squared / moments_.power; }

  /// Finds the phase that carries the beam onto the `lit` samples of each plane. `samples` is their grid.
  void transport(const Wish* wishes, const Grid& samples, const Span& lit, std::span<const Rays> planes,
                 const Setup& setup) {
    const float* const beam = beam_.data();
    const auto of_beam = [=] HOLOSUM_HD(int64_t i) { return square(beam[i]); };
    const auto of_target = [=] HOLOSUM_HD(int64_t i) { return square(wishes[i].amplitude()); };
    const typename Transport<Executor>::Axes to = cells_over(samples, lit);
    std::vector<float> powers = gather(of_target, samples, lit, std::ssize(planes));
    // Behind a lens, square pixels dim the light that is sent far from the zero order.
    const std::optional<double> fill = setup.benches.front().fill_factor;
    for (int64_t i = 0; fill && setup.modulation.fourier_lens && i < std::ssize(powers); ++i) {
      for (const int axis : {0, 1}) {
        const double place = to[axis].at((axis == 0 ? i : i / kCells) % kCells);
        const double frequency = place * (axis == 0 ? grid_.pitch_x : grid_.pitch_y) / planes.front().throws +
                                 setup.modulation.channels.front().carrier[axis];
        powers[i] /= intensity(pixel_envelope(static_cast<float>(frequency), static_cast<float>(std::sqrt(*fill)), 1));
      }
    }
    transport_.solve(cells_over(grid_, moments_.span), gather(of_beam, grid_, moments_.span, 1), to, std::move(powers),
                     planes);
    phases_ = transport_.phases(grid_);
  }

  /// After transport(). Frames whose `piston` differs are rounded differently.
  void smooth_field(float piston, DeviceSpan<Complex> field) const {
    const float* const phases = phases_;
    executor_.for_each("smooth field", std::ssize(field),
                       [=] HOLOSUM_HD(int64_t i) { field[i] = phasor(phases[i] - floorf(phases[i]) + piston); });
  }

  /// A source on each texel of the target, along whose side lie `fine` samples. Their phases are random or equal.
  void light_sources(const Wish* wishes, const Grid& samples, int fine, bool random, uint64_t seed,
                     BriefComplex* light) const {
    const int64_t width = samples.width;
    executor_.for_each("light sources", width, samples.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const int64_t i = row * width + column;
      const float amplitude = column % fine == 0 && row % fine == 0 ? wishes[i].amplitude() : 0;
      light[i] = BriefComplex::of(phasor(random ? random_unit(seed, i) : 0) * amplitude);
    });
  }

  /// Turns a field into the share of the beam that each texel must pass, as bright as the beam allows. With `scatters`,
  /// neighbours are turned opposite ways, which sends the rest of the light off at the steepest angle.
  void share_beam(DeviceSpan<Complex> field, bool scatters) const {
    constexpr float kClipped = 0.01F;
    constexpr int kHalvings = 10;
    const float* const beam = beam_.data();
    const auto power_over = [&](float per_beam) { return clipped_power(field, per_beam); };
    const float power = power_over(0);
    float low = std::sqrt(power / static_cast<float>(field.size())) / 4, high = 1024 * low;
    for (int i = 0; i < kHalvings; ++i) {
      const float middle = std::sqrt(low * high);
      (power_over(middle) > kClipped * power ? low : high) = middle;
    }
    const int64_t width = grid_.width;
    executor_.for_each("share beam", width, grid_.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const int64_t i = row * width + column;
      const float share = fminf(sqrtf(intensity(field[i])) / (high * beam[i] + 1e-30F), 1);
      const float aside = scatters ? sqrtf(1 - share * share) : 0;
      field[i] = phasor(argument_turns(field[i])) * Complex{share, ((column + row) & 1) != 0 ? aside : -aside};
    });
  }

  // The rest is public only because CUDA allows no device lambda in a private function.

  void measure_beam() {
    constexpr float kFaint = 1e-3F;
    const float* const beam = beam_.data();
    const int64_t width = grid_.width, height = grid_.height;
    const auto of_texel = [=] HOLOSUM_HD(int64_t i) {
      const Span at = Span::at(i, width);
      const float power = square(beam[i]), x = at.left - 0.5F * width, y = at.top - 0.5F * height;
      return Moments{
          power, power * x, power * y, power * x * x, power * y * y, square(power), power > kFaint ? at : Span{}};
    };
    moments_ = executor_.reduce("measure beam", grid_.texels(), Moments{}, of_texel, std::plus{});
  }

  [[nodiscard]] float clipped_power(DeviceSpan<const Complex> field, float per_beam) const {
    const float* const beam = beam_.data();
    const auto of_texel = [=] HOLOSUM_HD(int64_t i) {
      return square(fmaxf(sqrtf(intensity(field[i])) - per_beam * beam[i], 0));
    };
    return executor_.reduce("clipped power", std::ssize(field), 0.0F, of_texel, std::plus{});
  }

  /// The sums of power(index) over the cells of a span, in each of several arrays on a grid.
  template <class Power>
  std::vector<float> gather(Power power, const Grid& grid, const Span& span, int64_t arrays) {
    sums_.resize(arrays * kCells * kCells);
    float* const sums = sums_.data();
    const float across = static_cast<float>(span.width()) / kCells, down = static_cast<float>(span.height()) / kCells;
    const int64_t width = grid.width, texels = grid.texels();
    executor_.for_each("gather cells", kCells, arrays * kCells, [=] HOLOSUM_HD(int64_t cell, int64_t line) {
      const float left = cell * across, top = line % kCells * down;
      float sum = 0;
      for (int y = static_cast<int>(top); y < top + down && y < span.height(); ++y) {
        const int64_t first = line / kCells * texels + (span.top + y) * width + span.left;
        const float cover = fminf(y + 1.0F, top + down) - fmaxf(static_cast<float>(y), top);
        for (int x = static_cast<int>(left); x < left + across && x < span.width(); ++x) {
          sum += power(first + x) * cover * (fminf(x + 1.0F, left + across) - fmaxf(static_cast<float>(x), left));
        }
      }
      sums[line * kCells + cell] = sum;
    });
    return sums_.to_host();
  }

 private:
  static constexpr int kCells = kTransportCells;

  static typename Transport<Executor>::Axes cells_over(const Grid& grid, const Span& span) {
    const double across = static_cast<double>(span.width()) / kCells,
                 down = static_cast<double>(span.height()) / kCells;
    return {Places{static_cast<float>(grid.x(span.left + (across - 1) / 2)), static_cast<float>(across * grid.pitch_x)},
            Places{static_cast<float>(grid.y(span.top + (down - 1) / 2)), static_cast<float>(-down * grid.pitch_y)}};
  }

  Executor executor_;
  Transport<Executor> transport_{executor_};
  Grid grid_;
  Moments moments_;
  const float* phases_ = nullptr;
  Buffer<float> beam_{executor_.memory()}, sums_{executor_.memory()};
};

}  // namespace holosum::picture
