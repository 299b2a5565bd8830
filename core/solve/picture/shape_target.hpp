// What each sample of a shape's planes should show, and how much it counts.
//
// No smooth light can draw an edge that is sharper than a spot, and a frame that tries leaves ripples all over the
// shape. So samples at an edge count little, and so does the dark ground, which takes the light that is left over.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/data/seen.hpp"
#include "core/solve/picture/aim.hpp"
#include "core/solve/picture/brief.hpp"

namespace holosum::picture {

/// Under this amplitude, a target is ground.
inline constexpr float kGround = 0.03F;

/// Columns and rows, from the first to the last. Sums of these hold them all.
struct Span {
  int left = INT32_MAX, top = INT32_MAX, right = -1, bottom = -1;

  HOLOSUM_HD static Span at(int64_t index, int64_t width) {
    const auto row = static_cast<int>(index / width), column = static_cast<int>(index - row * width);
    return {column, row, column, row};
  }
  HOLOSUM_HD Span operator+(const Span& other) const {
    return {std::min(left, other.left), std::min(top, other.top), std::max(right, other.right),
            std::max(bottom, other.bottom)};
  }
  [[nodiscard]] HOLOSUM_HD int width() const { return right - left + 1; }
  [[nodiscard]] HOLOSUM_HD int height() const { return bottom - top + 1; }
};

struct alignas(4) Wish {
  enum Part : uint8_t {
    kFree,     ///< It does not count.
    kOutside,  ///< It counts little, up to its ceiling.
    kEdge,     ///< Just inside an edge. In smooth light it counts little too.
    kStrict,   ///< Inside the edges, or ground that is held dark.
  };
  static constexpr float kWhite = 65535, kTop = 255, kCovered = 63;

  uint16_t level;
  uint8_t top;
  Part part : 2;
  uint8_t cover : 6;  ///< How much of the sample lies within the outline.

  /// These two are amplitudes, with the target's brightest as 1.
  [[nodiscard]] HOLOSUM_HD float amplitude() const { return static_cast<float>(level) * (1 / kWhite); }
  [[nodiscard]] HOLOSUM_HD float ceiling() const { return static_cast<float>(top) * (1 / kTop); }
};

/// The target's amplitude at a sample is amplitude(column, row), or under 0 where light may be dumped. A spot is about
/// `across` samples wide and `down` high.
template <class Amplitude>
HOLOSUM_HD Wish wish_at(Amplitude amplitude, int column, int row, int across, int down, bool holds_ground) {
  constexpr float kBent = 0.4F, kSteep = 0.8F, kFaint = 0.3F, kHalfCovered = 0.6F, kLeastCeiling = 0.5F;
  const float own = amplitude(column, row);
  if (own < 0) return {0, 0, Wish::kFree, 0};
  float least = own, near = own, further = own, bend = 0, slope = 0;
  for (int way = 0; way < 4; ++way) {
    const int x = way == 0 ? 0 : across, y = way == 1 ? 0 : way == 2 ? -down : down;
    const float before = fmaxf(amplitude(column - x, row - y), 0), after = fmaxf(amplitude(column + x, row + y), 0);
    least = fminf(least, fminf(before, after));
    near = fmaxf(near, fmaxf(before, after));
    further = fmaxf(further, fmaxf(amplitude(column - 2 * x, row - 2 * y), amplitude(column + 2 * x, row + 2 * y)));
    bend = fmaxf(bend, fabsf(before + after - 2 * own));
    slope = fmaxf(slope, fabsf(after - before));
  }
  const float scale = fmaxf(near, +kFaint);
  const bool is_edge = bend > kBent * scale || slope > kSteep * scale;
  const float cover = own <= kGround ? 0 : is_edge && least <= kGround ? own / near : 1;
  const bool is_ground = cover < kHalfCovered;
  const bool strict = !is_edge && (!is_ground || (holds_ground && further <= kFaint));
  return {static_cast<uint16_t>(rintf(fminf(own, 1) * Wish::kWhite)),
          static_cast<uint8_t>(rintf(fminf(fmaxf(fmaxf(near, further), +kLeastCeiling), 1) * Wish::kTop)),
          strict      ? Wish::kStrict
          : is_ground ? Wish::kOutside
                      : Wish::kEdge,
          static_cast<uint8_t>(rintf(cover * Wish::kCovered))};
}

/// A sight's amplitudes, at the samples of a window whose first lies on the texel (left, top).
struct SightSamples {
  const Seen* sight;
  int width, height, left, top;
  int shift;  ///< From samples to texels: 0 or 1.
  float per_light;
  bool dumps;

  HOLOSUM_HD float operator()(int column, int row) const {
    float sum = 0, found = 0;
    for (int corner = 0; corner < 4; ++corner) {
      const int x = left + ((column + (corner & shift)) >> shift), y = top + ((row + (corner >> 1 & shift)) >> shift);
      if (x < 0 || y < 0 || x >= width || y >= height) continue;
      const Seen seen = sight[int64_t{y} * width + x];
      sum += sqrtf(seen.light * per_light);
      found += seen.is_something() || !dumps ? 1 : 0;
    }
    return found > 0 ? sum / 4 : -1;
  }
};

/// Over the samples of a shape's planes.
struct ShapeSums {
  Residue amplitude, lit, inside;
  float loss = 0, light = 0, samples = 0;

  HOLOSUM_HD ShapeSums operator+(const ShapeSums& other) const {
    return {amplitude + other.amplitude, lit + other.lit,     inside + other.inside,
            loss + other.loss,           light + other.light, samples + other.samples};
  }
};

/// Compares one plane's light with its target.
struct ShapeLoss {
  const Wish* wishes;
  const BriefComplex* field;  ///< Null, or the complex target. Its greatest magnitude is 1 / `per_field`.
  const float* missed;        ///< Null, or what a real camera saw of each sample beyond the model's amplitude.
  BriefComplex* light;        ///< Frame after frame. With a `rate`, the gradient takes its place.
  int64_t samples;
  int frames;
  float gain, per_field, rate;
  std::array<float, 4> weights;  ///< Of each part.

  [[nodiscard]] HOLOSUM_HD float amplitude(int64_t i) const {
    float power = 0;
    for (int frame = 0; frame < frames; ++frame) power += intensity(light[frame * samples + i].value());
    return sqrtf(power / static_cast<float>(frames));
  }

  HOLOSUM_HD ShapeSums operator()(int64_t i) const {
    const Wish wish = wishes[i];
    const float wanted = wish.amplitude(), model = amplitude(i), seen = model + (missed != nullptr ? missed[i] : 0);
    const float weight = weights[wish.part];
    ShapeSums sums;
    if (wish.part != Wish::kFree) sums = {.amplitude = Residue::of(seen, wanted, gain), .samples = 1};
    if (wanted >= kLit) sums.lit = Residue::of(square(seen), square(wanted), square(gain));
    sums.light = square(seen) * static_cast<float>(wish.cover) * (1 / Wish::kCovered);
    if (wish.part == Wish::kStrict) sums.inside = sums.lit;
    if (field != nullptr) return against_field(i, weight, sums);

    const float error = seen - gain * wanted;
    const float over = weight > 0 && weight < 1 ? fmaxf(seen - gain * wish.ceiling(), 0) : 0;
    sums.loss = weight * square(error) + square(over);
    const float pull = rate * (weight * error + over) / (model + 1e-20F);
    for (int frame = 0; rate > 0 && frame < frames; ++frame) {
      light[frame * samples + i] = BriefComplex::of(light[frame * samples + i].value() * pull);
    }
    return sums;
  }

 private:
  [[nodiscard]] HOLOSUM_HD ShapeSums against_field(int64_t i, float weight, ShapeSums sums) const {
    const Complex wanted = field[i].value() * per_field;
    const bool is_lit = sums.lit.tt > 0;
    sums.lit = {};
    for (int frame = 0; frame < frames; ++frame) {
      const Complex error = light[frame * samples + i].value() - wanted * gain;
      sums.loss += weight * intensity(error) / static_cast<float>(frames);
      if (is_lit) sums.lit = sums.lit + Residue{intensity(error), (error * conjugate(wanted)).re, intensity(wanted)};
      if (rate > 0) light[frame * samples + i] = BriefComplex::of(error * (rate * weight));
    }
    return sums;
  }
};

}  // namespace holosum::picture
