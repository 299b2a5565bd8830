#pragma once

#include "core/optics/bench.hpp"
#include "core/optics/calibration.hpp"

namespace holosum {

/// All that lies between a field and the light that leaves its frame.
struct Setup {
  Modulation modulation;
  Calibration calibration;
  std::vector<Bench> benches;  ///< One for each channel.

  /// Reads the files that the settings name. Throws InputError.
  static Setup load(const Settings& settings, const Modulation& modulation);

  [[nodiscard]] int channels() const { return static_cast<int>(benches.size()); }
  [[nodiscard]] FrameShape frame_shape() const { return holosum::frame_shape(modulation, calibration); }

  /// That of a hologram which has this one channel.
  [[nodiscard]] Setup only(int channel) const {
    Setup one{modulation, calibration, {benches[channel]}};
    one.modulation.channels = {modulation.channels[channel]};
    one.calibration.channels = {calibration.channels[channel]};
    return one;
  }
};

/// Takes a fitted bench as a preset: its file, and the modulator, the iris and the lens that it was measured with. The
/// wavelengths become its own unless it has them all. Throws InputError.
void use_bench(Settings& settings, const std::filesystem::path& file);

}  // namespace holosum
