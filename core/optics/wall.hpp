// A flat screen in the far field, square to the axis.
//
// A lens puts the light of each direction at f times its sine, and a wall at its distance times the tangent. There the
// light is also spread more thinly, by the fourth power of the cosine. So a picture for a wall is one for a lens of
// that focal length, drawn in and brightened towards its corners.
#pragma once

#include <span>
#include <vector>

#include "core/data/seen.hpp"
#include "core/settings/settings.hpp"

namespace holosum {

/// Of the Fourier lens, or of the one that a wall stands for.
inline std::optional<double> focal_length_of(const HologramSettings& hologram) {
  return hologram.wall ? hologram.wall : hologram.fourier_lens;
}

struct Wall {
  double distance;

  /// Of the light that reaches a place on the wall. The place times this is where the lens would put it.
  [[nodiscard]] HOLOSUM_HD float cosine_at(double x, double y) const {
    return 1 / sqrtf(1 + static_cast<float>((x * x + y * y) / square(distance)));
  }
  /// Along an axis, how far out the light gets that the lens would put at `half`. It is taken to end at 70 degrees.
  [[nodiscard]] double reach(double half) const;
  /// A grid in the lens's focal plane that holds all the light of a window on the wall, and is as fine.
  [[nodiscard]] Grid sines_over(const Grid& window) const;

  /// These two bring what lies on the wall, flattened, to the lens's focal plane.
  void draw_in(std::span<Source> sources) const;
  [[nodiscard]] std::vector<Seen> drawn_in(std::span<const Seen> sight, const Grid& from, const Grid& to) const;
};

/// Straight lines between the samples of a picture, of which value(index) is one. It is level beyond its edges.
template <class Value>
HOLOSUM_HD float between_samples(Value value, int64_t width, int64_t height, float column, float row) {
  column = fminf(fmaxf(column, 0), static_cast<float>(width - 1));
  row = fminf(fmaxf(row, 0), static_cast<float>(height - 1));
  const auto left = static_cast<int64_t>(column), top = static_cast<int64_t>(row);
  const float across = column - static_cast<float>(left), down = row - static_cast<float>(top);
  const auto along = [&](int64_t line) {
    return (1 - across) * value(line * width + left) + (across > 0 ? across * value(line * width + left + 1) : 0);
  };
  return (1 - down) * along(top) + (down > 0 ? down * along(top + 1) : 0);
}

}  // namespace holosum
