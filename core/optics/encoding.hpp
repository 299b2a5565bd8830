// One texel of a frame: from the field to a value, from a value to a grey level, and back.
// A "value" is a phase in turns, or a transmission from 0 to 1.
#pragma once

#include <algorithm>

#include "core/optics/calibration.hpp"
#include "core/optics/sphere.hpp"

namespace holosum {

/// A, the magnitude that fills a modulator's range, over the rms. The maximum would waste two thirds of the light.
inline constexpr double kFullScale = 2.5;
/// A phase frame has no phase to show where |U| is under this share of the rms.
inline constexpr double kDarkShare = 0.03;

/// arg(u) / 2 pi in [-1/2, 1/2], to a float's rounding. Unlike atan2f, it has no branch for random phases to upset.
HOLOSUM_HD inline float argument_turns(Complex u) {
  const float across = fabsf(u.re), up = fabsf(u.im);
  // The angle from the diagonal has the tangent t, within [-1, 1]; a minimax fit gives atan(t) / 2 pi there.
  const float t = (up - across) / (up + across + 1e-37F), s = t * t;
  const float high = 0.0153460275F + s * (-0.0088987147F + s * (0.00347959187F + s * -0.00064530275F));
  const float fit = 0.159154837F + s * (-0.0530461209F + s * (0.0317459447F + s * (-0.0221362691F + s * high)));
  return copysignf(0.25F - copysignf(0.125F - t * fit, u.re), u.im);
}

HOLOSUM_HD inline int nearest_whole(float positive) { return static_cast<int>(2 * positive + 1) >> 1; }

/// 1 / A.
inline float per_full_scale(double rms) { return rms > 0 ? static_cast<float>(1 / (kFullScale * rms)) : 0; }

/// The share of full scale that a texel asks for.
HOLOSUM_HD inline float clipped_magnitude(Complex u, float scale) {
  return std::min(1.0F, sqrtf(intensity(u * scale)));
}

/// Values to grey levels and back, for one channel.
struct GreyScale {
  bool cyclic, invert;
  int max_level;
  float two_pi;
  int steps = 0;  ///< Of the look-up table, if there is one.
  const uint16_t* greys = nullptr;
  const float* values = nullptr;
  float correction_turns = 0;  ///< What each level of the correction adds, the way that raises the grey level.
  int correction_period = 0;   ///< If it is in the modulator's own levels, which add exactly: where both wrap.
  float phase_levels = 0;      ///< If there are only so many, the phase goes to the nearest, with its correction.

  /// The correction is the modulator's own, so no inversion applies to it.
  [[nodiscard]] HOLOSUM_HD int phase_grey(float turns, int correction) const {
    if (invert) turns = -turns;
    if (correction_period > 0) return (nearest_grey(turns) + correction) % correction_period;
    turns += correction * correction_turns;
    return nearest_grey(phase_levels > 0 ? rintf(turns * phase_levels) / phase_levels : turns);
  }

  [[nodiscard]] HOLOSUM_HD int transmission_grey(float transmission) const {
    if (invert) transmission = 1 - transmission;
    return steps > 0 ? greys[nearest_whole(transmission * (steps - 1))] : nearest_whole(transmission * max_level);
  }

  /// A phase is that of the light, whose flatness the correction has restored.
  [[nodiscard]] HOLOSUM_HD float value(int grey, int correction = 0) const {
    grey = std::min(grey, max_level);
    float shown = steps > 0 ? values[grey] : grey / (cyclic ? two_pi : max_level);
    if (cyclic) shown -= correction * correction_turns;
    return invert ? 1 - shown : shown;
  }

 private:
  [[nodiscard]] HOLOSUM_HD int nearest_grey(float turns) const {
    // A tiny negative phase rounds to a whole turn here, which both branches below take to 0.
    turns -= static_cast<float>(static_cast<int>(turns));
    turns = std::min(1.0F, turns + static_cast<float>(turns < 0));
    if (steps > 0) {
      const int step = nearest_whole(turns * steps);
      return greys[step < steps ? step : 0];
    }
    // A modulator that falls short of 2 pi shows its top level or 0, whichever is nearer.
    const float ideal = turns * two_pi;
    const int grey = std::min(nearest_whole(ideal), max_level);
    return two_pi - ideal <= fabsf(ideal - grey) ? 0 : grey;
  }
};

/// A texel of a frame, as the encodings see it.
struct Site {
  int64_t column, row;  ///< In the whole hologram, before any flip.
  int64_t field_texel;  ///< In the band's field.
  float deflection;     ///< Of the carrier and the lens, less the lamp's own phase, in turns.
  float bend;           ///< Of an amplitude frame's fringes, by the correction, in turns.
  int correction;       ///< In its own levels.

  [[nodiscard]] HOLOSUM_HD bool odd() const { return ((column + row) & 1) != 0; }
};

/// Lays the hologram, the carrier, the lens, the lamp and the correction over a band of a frame.
struct Overlay {
  int64_t width, height, first_row, rows;
  bool flip_x, flip_y;
  const SphereAxis* axes = nullptr;  ///< The columns', then the band's rows'. Null with no carrier and no lens.
  float lens_scale = 0;
  const uint16_t* correction = nullptr;  ///< The whole frame's: it belongs to the modulator, so it is never flipped.
  float bend_per_level = 0;
  const SquaredReach* lamp = nullptr;  ///< To the columns, then to the band's rows. Null under a plane wave.

  [[nodiscard]] HOLOSUM_HD int64_t hologram_column(int64_t column) const {
    return flip_x ? width - 1 - column : column;
  }
  [[nodiscard]] HOLOSUM_HD int64_t hologram_row(int64_t row) const {
    return flip_y ? height - 1 - first_row - row : first_row + row;
  }

  [[nodiscard]] HOLOSUM_HD Site site(int64_t column, int64_t row) const {
    Site at{hologram_column(column), hologram_row(row), 0, 0, 0, 0};
    at.field_texel = (flip_y ? rows - 1 - row : row) * width + at.column;
    if (axes != nullptr) {
      const SphereAxis x = axes[column], y = axes[width + row];
      at.deflection = sphere_turns(x, y, sqrtf(sphere_radius_squared(x, y)), lens_scale);
    }
    if (lamp != nullptr) at.deflection -= distance_turns(lamp[column], lamp[width + row]);
    if (correction != nullptr) {
      at.correction = correction[(first_row + row) * width + column];
      at.bend = at.correction * bend_per_level;
    }
    return at;
  }
};

/// arg V or, for double phase, arg V +- acos(|U| / A), so that the mean of two neighbours is V / A.
/// Phase 0 is a mirror, so dark texels get a 0/pi checkerboard, which throws their light off at the steepest angle.
template <bool kDouble>
struct PhaseValue {
  const Complex* field;
  float scale;           ///< 1 / A.
  bool swapped = false;  ///< As a Pairing is.

  HOLOSUM_HD float operator()(const Site& at) const {
    constexpr auto kDark = static_cast<float>(square(kDarkShare / kFullScale));
    const bool odd = at.odd() != swapped;
    const Complex u = field[at.field_texel] * scale;
    float turns = argument_turns(u) + at.deflection;
    if constexpr (kDouble) {
      const float share = std::min(1.0F, intensity(u)), sine = sqrtf(1 - share);
      turns += argument_turns({sqrtf(share), odd ? -sine : sine});
    }
    return intensity(u) >= kDark ? turns : 0.5F * odd;
  }
};

/// Double phase in the lines of a Pairing.
struct LinedValue {
  const Complex* field;
  float scale;  ///< 1 / A.
  Pairing pairing;

  HOLOSUM_HD float operator()(const Site& at) const {
    constexpr auto kDark = static_cast<float>(square(kDarkShare / kFullScale));
    constexpr float kWidest = 0.49F;
    const Complex u = field[at.field_texel] * scale;
    const float share = std::min(1.0F, intensity(u));
    const float apart = std::min(+kWidest, pairing.swing * argument_turns({sqrtf(share), sqrtf(1 - share)}));
    const bool odd = ((pairing.axis == 0 ? at.column : at.row) & 1) != (pairing.swapped ? 1 : 0);
    return 0.5F + (share >= kDark ? argument_turns(u) + at.deflection : 0) + (odd ? -apart : apart);
  }
};

/// clip(1/2 + Re V / 2A). An amplitude modulator corrects its wavefront by bending the fringes.
struct AmplitudeValue {
  const Complex* field;
  float scale;  ///< 1 / A.

  HOLOSUM_HD float operator()(const Site& at) const {
    const Complex v = field[at.field_texel] * phasor(at.deflection + at.bend);
    return std::max(0.0F, std::min(1.0F, 0.5F + 0.5F * scale * v.re));
  }
};

/// The grating and the lens are the carrier and the lens alone. The other patterns are figures on top of them.
struct PatternValue {
  static constexpr int kDotSpacing = 64, kDotRadius = 4;
  Pattern pattern;
  bool cyclic;
  int64_t width, height;

  HOLOSUM_HD float operator()(const Site& at) const {
    const float turns = at.deflection + at.bend;
    if (pattern == Pattern::kGrating || pattern == Pattern::kLens) {
      return cyclic ? turns : std::max(0.0F, std::min(1.0F, 0.5F + 0.5F * phasor(turns).re));
    }
    if (pattern == Pattern::kRamp) {
      return cyclic ? turns + static_cast<float>(at.column) / width
                    : static_cast<float>(at.column) / std::max<int64_t>(width - 1, 1);
    }
    const bool marked = pattern == Pattern::kCheckerboard ? at.odd() : in_dot(at);
    return cyclic ? turns + 0.5F * marked : marked;
  }

  [[nodiscard]] HOLOSUM_HD bool in_dot(const Site& at) const {
    const auto to_nearest = [](int64_t from_centre) {
      return ((from_centre + kDotSpacing / 2) & (kDotSpacing - 1)) - kDotSpacing / 2;
    };
    return square(to_nearest(at.column - width / 2)) + square(to_nearest(at.row - height / 2)) <= square(kDotRadius);
  }
};

}  // namespace holosum
