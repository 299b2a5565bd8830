// What is added to a frame for one modulator: for how its levels answer, how flat it is, and which way round it sits.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/data/frame.hpp"
#include "core/optics/bench.hpp"
#include "core/optics/modulation.hpp"

namespace holosum {

/// A look-up table. Its "value" is a phase in turns, or a transmission, from 0 to 1.
struct Response {
  std::vector<uint16_t> grey;  ///< For equal steps of the value: i / size for a phase, i / (size - 1) otherwise.
  std::vector<float> value;    ///< The inverse, for each grey level.
  bool falls = false;          ///< The value falls as the grey level rises.
};

/// The grey levels to add at each texel of the frame, after any inversion.
struct Correction {
  std::vector<uint16_t> levels;
  double two_pi = 256;  ///< Its own level for 2 pi.
};

/// How double phase pairs its texels. Crosstalk weakens a checkerboard along both axes, so that it cannot reach black,
/// and it blurs a pair that lies across the wrap. Under crosstalk, pairs are therefore lines about the middle level.
struct Pairing {
  int axis = -1;         ///< Along which the lines alternate, or -1 for a checkerboard.
  float swing = 1;       ///< By this much a pair's phases lie further apart, to make up for the blur.
  bool swapped = false;  ///< The two of each pair change places, as they do when a frame moves by a texel.
};

/// The tables are shared and constant, so that a back end uploads each only once.
struct ChannelCalibration {
  double two_pi = 256;  ///< The grey level for 2 pi, where there is no look-up table.
  std::shared_ptr<const Response> response;
  std::shared_ptr<const Correction> correction;
  Pairing pairing;
  std::vector<uint16_t> few_greys;  ///< All that a frame may hold, unless they are more than kFewLevels.
};

struct Calibration {
  int bits = 8;
  bool invert = false, flip_x = false, flip_y = false;
  std::vector<ChannelCalibration> channels;
  std::vector<std::string> notes;  ///< For the user: what was assumed of the files.
  int phase_levels = 0;            ///< With 0, there is one for each grey level.
};

/// Has a channel's correction add turns(column, row) to the light's phase at each texel of the frame too.
void add_phase(const Settings& settings, Calibration& calibration, size_t channel,
               const std::function<double(int64_t, int64_t)>& turns);

/// Throws InputError unless `what` has as many items as there are channels.
void require_one_each(size_t items, size_t channels, std::string_view what);

/// Reads the look-up table and the correction, if any. Throws InputError. Of the settings, it
/// depends on those, `calibration`, the encoding, the size and the number of wavelengths. Zernike terms depend on the
/// pitch and the wavelengths too. `fitted` benches, one for each channel, take the place of those files.
Calibration load_calibration(const Settings& settings, std::span<const Bench> fitted = {});

inline FrameShape frame_shape(const Modulation& modulation, const Calibration& calibration) {
  return {modulation.grid.width, modulation.grid.height, static_cast<int>(modulation.channels.size()),
          calibration.bits};
}

/// The part of the hologram whose field gives `rows` rows of the frame from `first_row`: with flip_y, the far end's.
inline Grid band_grid(const Grid& whole, const Calibration& calibration, int64_t first_row, int64_t rows) {
  const int64_t top = calibration.flip_y ? whole.height - first_row - rows : first_row;
  Grid band = whole;
  band.height = rows;
  band.centre_y = whole.y(top + 0.5 * (rows - 1));
  return band;
}

}  // namespace holosum
