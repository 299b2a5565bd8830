// What holosum believes that the light of one wavelength meets. A Calibration is what it adds to a frame.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/base/complex.hpp"
#include "core/settings/settings.hpp"

namespace holosum {

/// The amplitude of the light that falls on a modulator. Its power has a mean of 1 over the texels.
struct Illumination {
  float peak = 1;
  float middle[2]{}, per_radius[2]{};  ///< Of a Gaussian, in texels.
  const float* measured = nullptr;     ///< In a back end's memory, in place of the Gaussian.
  int64_t width = 0;

  [[nodiscard]] HOLOSUM_HD float at(int64_t column, int64_t row) const {
    if (measured != nullptr) return measured[row * width + column];
    if (per_radius[0] == 0 && per_radius[1] == 0) return peak;
    return peak * expf(-square((static_cast<float>(column) - middle[0]) * per_radius[0]) -
                       square((static_cast<float>(row) - middle[1]) * per_radius[1]));
  }
};

/// The amplitude of the light at each texel. Its square has a mean of 1.
struct MeasuredBeam {
  std::vector<float> amplitudes;
  double mean = 1;
};

/// The phase of each half of a texel is a weighted sum over that texel and its neighbours, along each axis in turn.
struct Crosstalk {
  static constexpr int kReach = 2, kTaps = 2 * kReach + 1;
  float taps[2][2][kTaps];  ///< Along rows, then down columns; for each half; from the first neighbour to the last.

  /// The blur whose spectrum is exp(-|pi f length|^1.2), for these lengths in texels.
  static Crosstalk of(const Pair& lengths);
  /// The share that it leaves of a phase that alternates from line to line along an axis.
  [[nodiscard]] float contrast(int axis) const;
};

/// What the relay multiplies the light of each frequency by. The values lie on a square grid, from -1/2 to 1/2 cycles
/// per texel along the rows and down the columns, with straight lines between them.
struct Relay {
  int side = 0;
  std::vector<Complex> gains;
};

/// Maps lie as the frame does, whatever its flips. The tables are shared and constant, so that a back end uploads each
/// only once.
struct Bench {
  Illumination gaussian;
  std::shared_ptr<const MeasuredBeam> beam;  ///< In place of the Gaussian.
  std::optional<double> fill_factor;         ///< Of square pixels. With none, they are points.
  std::optional<Crosstalk> crosstalk;
  Complex zero_order{};  ///< The light that is not modulated, as a share of the beam's amplitude.
  bool round_iris = false;

  // Where these are null, the calibration is taken to be right: its table is the response, and its correction flattens
  // the wavefront.
  std::shared_ptr<const std::vector<float>> response;   ///< The phase of each grey level, in turns, unwrapped.
  std::shared_ptr<const std::vector<float>> wavefront;  ///< At each texel, in turns.
  std::shared_ptr<const Relay> relay;

  [[nodiscard]] bool is_measured() const { return wavefront != nullptr; }
  /// Of the beam, over a grid's texels.
  [[nodiscard]] double mean_amplitude(const Grid& grid) const;
};

/// The bench that the settings describe, unless they name a fitted one. It reads the beam's picture, if there is one,
/// and may add to `notes`. Throws InputError.
Bench described_bench(const Settings& settings, const Grid& grid, std::vector<std::string>& notes);

}  // namespace holosum
