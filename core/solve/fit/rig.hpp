// What a calibration starts from: what is known of the bench, and photographs of frames that it showed.
#pragma once

#include <string>

#include "core/optics/bench_file.hpp"
#include "core/optics/setup.hpp"

namespace holosum::fit {

struct Photograph {
  int64_t width = 0, height = 0;
  int full_scale = 255;  ///< A pixel with this count is saturated.
  std::vector<uint16_t> counts;
};

struct Capture {
  Frame frame;  ///< Of one channel, as the modulator got it.
  Photograph photograph;
  std::string name;  ///< For messages.
};

struct Rig {
  Grid grid;
  int bits = 8;
  double wavelength = 532e-9;
  Measurement geometry;                ///< Its camera and its errors are still to be found.
  std::optional<double> camera_pitch;  ///< A first guess, which a relay may have magnified.
  Bench start;                         ///< With a response, a wavefront, crosstalk and a fill factor.

  /// For the settings' one wavelength. Their table and correction are the start. Throws InputError.
  static Rig of(const Settings& settings, std::optional<double> camera_pitch);
  /// With the opposite sign of phase.
  [[nodiscard]] Rig inverted() const;

  [[nodiscard]] FrameShape frame_shape() const { return {grid.width, grid.height, 1, bits}; }
  [[nodiscard]] FittedBench without_channels() const { return {{grid.width, grid.height}, {pitch(0), pitch(1)}, bits}; }
  [[nodiscard]] double pitch(int axis) const { return axis == 0 ? grid.pitch_x : grid.pitch_y; }
  [[nodiscard]] int64_t texels(int axis) const { return axis == 0 ? grid.width : grid.height; }
  /// How many texels light of one cycle per texel would move sideways on its way to the camera's focus.
  [[nodiscard]] double travel(int axis) const { return wavelength * geometry.camera_z / square(pitch(axis)); }
};

}  // namespace holosum::fit
