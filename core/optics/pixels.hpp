// What real pixels do to light: their phases spill into their neighbours, and their shape dims the steeper rays.
#pragma once

#include "core/device/memory.hpp"
#include "core/optics/bench.hpp"

namespace holosum {

/// Along one axis: what turns the transform of `fine` samples to a texel into that of the pixels' own light, with its
/// origin on the first texel. `side` is the lit share of a pixel's width.
HOLOSUM_HD inline Complex pixel_envelope(float frequency, float side, int fine) {
  const auto sinc = [](float x) {
    return x == 0 ? 1 : sinf(static_cast<float>(kPi) * x) / (static_cast<float>(kPi) * x);
  };
  if (fine == 1) return {side * sinc(side * frequency), 0};
  // Two halves stand for a whole pixel, whose light has a zero that a narrower one's has not.
  const float bounded = fminf(fabsf(frequency), 0.75F);
  return phasor(frequency / 4) * (0.5F * sinc(frequency / 2) * side * sinc(side * bounded) / sinc(bounded));
}

/// A Relay, for kernels.
struct RelayView {
  const Complex* gains = nullptr;  ///< Null for a perfect one.
  int side = 0;

  [[nodiscard]] HOLOSUM_HD Complex at(float across, float down) const {
    if (gains == nullptr) return {1, 0};
    const auto place = [&](float frequency) { return fminf(fmaxf(frequency + 0.5F, 0), 0.99999F) * (side - 1); };
    const float x = place(across), y = place(down), right = x - floorf(x), lower = y - floorf(y);
    const Complex* const corner = gains + static_cast<int>(y) * side + static_cast<int>(x);
    return (corner[0] * (1 - right) + corner[1] * right) * (1 - lower) +
           (corner[side] * (1 - right) + corner[side + 1] * right) * lower;
  }
};

/// The phases of a frame's half texels, whose columns and rows are twice the frame's. Beyond its edge the phase is 0.
struct BlurredPhases {
  Crosstalk blur;
  int64_t width, height;  ///< In texels.
  const float* across;    ///< Blurred along the rows alone: 2 width by height.

  /// The sum over the neighbours of a half's texel, of value(texel).
  template <class Value>
  [[nodiscard]] HOLOSUM_HD float spread(int axis, int64_t half, Value value) const {
    float sum = 0;
    for (int tap = 0; tap < Crosstalk::kTaps; ++tap) {
      const int64_t texel = (half >> 1) + tap - Crosstalk::kReach;
      const float weight = (half & 1) != 0 ? blur.taps[axis][1][tap] : blur.taps[axis][0][tap];
      if (texel >= 0 && texel < (axis == 0 ? width : height)) sum += weight * value(texel);
    }
    return sum;
  }
  /// Its adjoint, over value(half).
  template <class Value>
  [[nodiscard]] HOLOSUM_HD float gather(int axis, int64_t texel, Value value) const {
    float sum = 0;
    for (int tap = 0; tap < Crosstalk::kTaps; ++tap) {
      const int64_t other = texel + Crosstalk::kReach - tap;
      if (other < 0 || other >= (axis == 0 ? width : height)) continue;
      sum += blur.taps[axis][0][tap] * value(2 * other) + blur.taps[axis][1][tap] * value(2 * other + 1);
    }
    return sum;
  }

  [[nodiscard]] HOLOSUM_HD float at(int64_t column, int64_t row) const {
    return spread(1, row, [&](int64_t texel) { return across[texel * 2 * width + column]; });
  }
};

/// From phase(column, row) of each texel. The result lasts as long as `room` is left alone.
template <class Executor, class Phase>
BlurredPhases blur_phases(const Executor& executor, const Crosstalk& blur, const Grid& grid, Phase phase,
                          Buffer<float>& room) {
  room.resize(2 * grid.texels());
  float* const across = room.data();
  const BlurredPhases phases{blur, grid.width, grid.height, across};
  executor.for_each("blur rows", 2 * grid.width, grid.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
    across[row * 2 * phases.width + column] = phases.spread(0, column, [&](int64_t at) { return phase(at, row); });
  });
  return phases;
}

/// The adjoint: take(column, row, slope) for each texel, from the slopes by the halves' phases. It leaves those by
/// `across` in `room`.
template <class Executor, class Take>
void blur_back(const Executor& executor, const BlurredPhases& phases, const float* slopes, Buffer<float>& room,
               Take take) {
  const int64_t wide = 2 * phases.width;
  room.resize(wide * phases.height);
  float* const across = room.data();
  executor.for_each("blur columns back", wide, phases.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
    across[row * wide + column] = phases.gather(1, row, [&](int64_t half) { return slopes[half * wide + column]; });
  });
  executor.for_each("blur rows back", phases.width, phases.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
    take(column, row, phases.gather(0, column, [&](int64_t half) { return across[row * wide + half]; }));
  });
}

/// The light of a phase modulator. Its zero order is not bent by the backplane.
HOLOSUM_HD inline Complex reflected(float beam, float turns, Complex zero_order) {
  return (phasor(turns) + zero_order) * beam;
}

}  // namespace holosum
