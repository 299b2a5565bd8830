// How an encoding, a carrier, a lens and a lamp share out the frequencies that a texel grid can hold.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/settings/settings.hpp"

namespace holosum {

/// The passband that lets all of a grid's light through.
inline constexpr Pair kNoAperture{0.5, 0.5};

/// One wavelength's part of a hologram. Frequencies are cycles per texel, in x (to the right) and y (up).
struct Channel {
  double wavelength = 532e-9;
  std::optional<BandLimit> band_limit = BandLimit{};  ///< For the sum.
  Pair carrier{};
  Pair passband = kNoAperture;  ///< The half-widths, about the carrier, of the iris.
  /// The least and the greatest frequency, in x and in y, with which the frame undoes a lamp's wave.
  std::array<Pair, 2> lamp{};

  /// How near to the zero order the scene's axis comes anywhere on the hologram, and how far from it.
  [[nodiscard]] double least_tilt(int axis) const {
    return std::max({0.0, carrier[axis] + lamp[axis][0], -carrier[axis] - lamp[axis][1]});
  }
  [[nodiscard]] double most_tilt(int axis) const {
    return std::max(carrier[axis] + lamp[axis][1], -carrier[axis] - lamp[axis][0]);
  }
  [[nodiscard]] bool blocks_zero_order() const { return least_tilt(0) > passband[0] || least_tilt(1) > passband[1]; }
  bool operator==(const Channel&) const = default;
};

struct Modulation {
  Grid grid;  ///< The whole hologram, also when it is encoded in bands.
  Encoding encoding = Encoding::kPhase;
  std::optional<double> lens;  ///< Focal length; a positive one converges.
  std::optional<double> fourier_lens;
  std::vector<Channel> channels;
  std::vector<std::string> notes;   ///< For the user: what was narrowed, and why.
  std::optional<Triple> reference;  ///< The point source that lights the frame, if no plane wave does.
  Objective objective;
  bool on_wall = false;  ///< The far field falls on a flat screen, whose distance stands for the focal length.

  [[nodiscard]] Sum sum(int channel) const {
    Sum own{grid, channels[channel].wavelength, channels[channel].band_limit};
    own.fourier_lens = fourier_lens;
    own.objective = objective;
    return own;
  }
  bool operator==(const Modulation&) const = default;
};

[[nodiscard]] HOLOSUM_HD inline bool modulates_phase(Encoding encoding) {
  return encoding == Encoding::kPhase || encoding == Encoding::kDoublePhase;
}

/// Narrows the encoding's own band limit to make room for the user's carrier, lens and lamp. Throws InputError where
/// they cannot fit, or where a band limit that the user gave would alias. Reads no file, and takes microseconds. `grid`
/// is the receiving plane's, whose pitch is not the settings' if its corners were given. An encoding that is still to
/// be chosen counts as phase.
Modulation plan_modulation(const Settings& settings, const Grid& grid);

/// The encoding's own at every wavelength, with room for the carrier and the lens, whether or not it holds the zero
/// order.
BandLimit widest_band_limit(const Settings& settings, const Grid& grid);

}  // namespace holosum
