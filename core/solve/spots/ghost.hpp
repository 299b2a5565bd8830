// The brightest light that is no spot's. The spots are taken out of a frame's light, with their rings and their blur in
// other planes, and a camera looks at what is left.
#pragma once

#include "core/solve/spots/light_path.hpp"
#include "core/solve/spots/list.hpp"

namespace holosum::spots {

/// Leaves the part of `light` that no sum of the spots' waves under the beam explains, by steepest descent. One step
/// would do if the spots did not overlap.
template <class Executor>
void take_out_spots(const Executor& executor, LightPath<Executor>& path, int64_t count, const float* aims,
                    DeviceSpan<Complex> light, const std::stop_token& stop) {
  const int steps = path.is_far_field() ? 3 : 8;
  const Buffer<Complex> spots(executor.memory(), count), room(executor.memory(), light.size());
  Complex *const values = spots.data(), *const waves = room.data();
  const float *const beam = path.beam(), *const responses = path.responses(), per_value = path.per_value();
  for (int step = 0; step < steps; ++step) {
    path.adjoint(light, spots.span(), stop);
    executor.for_each("scale values", count, [=] HOLOSUM_HD(int64_t i) {
      values[i] = values[i] * (aims[i] == 0 ? 0 : responses != nullptr ? per_value / responses[i] : per_value);
    });
    path.forward(spots.span(), room.span(), stop);
    const auto products = [=] HOLOSUM_HD(int64_t i) {
      return Complex{(light[i] * conjugate(waves[i])).re, beam[i] * intensity(waves[i])};
    };
    const Complex sums = executor.reduce("fit spots", std::ssize(light), Complex{}, products, std::plus{});
    if (!(sums.im > 0)) return;
    const float share = sums.re / sums.im;
    executor.for_each("take out spots", std::ssize(light),
                      [=] HOLOSUM_HD(int64_t i) { light[i] = light[i] - waves[i] * (share * beam[i]); });
  }
}

struct Brightest {
  float value = 0;
  int64_t index = 0;

  HOLOSUM_HD Brightest operator+(const Brightest& other) const {
    return other.value > value || (other.value == value && other.index < index) ? other : *this;
  }
};

/// Its intensity is on the scale of the spots' own.
template <class Executor>
Ghost find_ghost(const Executor& executor, LightPath<Executor>& path, const SpotList& list, const float* aims,
                 const DeviceFrame& frame, const std::stop_token& stop) {
  constexpr int kPlanes = 5, kFine = 2;
  const DeviceSpan<Complex> light = path.light_of(frame);
  take_out_spots(executor, path, std::ssize(list.spots), aims, light, stop);

  const Sum& sum = path.sum();
  const Grid& grid = sum.grid;
  Views views = geometry_of(sum).scene_view(sum);
  views.oversample = kFine;
  const Grid window = views.window(grid);
  const int64_t width = kFine * window.width, samples = square(kFine) * window.texels();
  const double gain = square(path.per_amplitude());
  const Buffer<float> room(executor.memory(), samples);
  const DeviceSpan<float> image = room.span();
  Ghost worst;
  for (const double z : planes_of(list.spots, kPlanes)) {
    views.focus = {z};
    path.propagator().reconstruct(light, path.light(), views, std::span(&image, 1), {}, stop);
    const Brightest peak = executor.reduce(
        "brightest", samples, Brightest{}, [=] HOLOSUM_HD(int64_t i) { return Brightest{image[i], i}; }, std::plus{});
    // Along each axis, a Gaussian through the neighbours gives the peak between the samples.
    double height = peak.value;
    const auto top_along = [&](int64_t at, int64_t length, int64_t stride) {
      if (at == 0 || at + 1 == length) return static_cast<double>(at) / kFine;
      const auto beside = [&](int64_t step) {
        return std::log(download(executor.memory(), image.subspan(peak.index + step, 1)).front() / double{peak.value});
      };
      const double before = beside(-stride), after = beside(stride);
      const double shift = before + after < 0 && before + after > -4 ? 0.5 * (before - after) / (before + after) : 0;
      if (shift != 0) height *= std::exp(0.25 * (after - before) * shift);
      return (static_cast<double>(at) + shift) / kFine;
    };
    const Triple position{window.x(top_along(peak.index % width, width, 1)),
                          window.y(top_along(peak.index / width, samples / width, width)), z};
    if (gain * height > worst.intensity) worst = {gain * height, position};
  }
  return worst;
}

}  // namespace holosum::spots
