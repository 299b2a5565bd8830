// What the window asks of the worker.
#pragma once

#include "core/settings/settings.hpp"

namespace holosum::viewer {

enum class HologramKind { kFrame, kPhase, kMagnitude, kSpectrum };

struct HologramView {
  HologramKind kind = HologramKind::kFrame;
  int channel = 0;
  bool all_channels = true;  ///< A frame of three channels, as red, green and blue.
  bool operator==(const HologramView&) const = default;
};

/// Whether a frame's channels are red, green and blue, in that order.
inline bool is_rgb(const Settings& settings) {
  const std::vector<double>& wavelengths = settings.hologram.wavelengths;
  return wavelengths.size() == 3 && wavelengths[0] > wavelengths[1] && wavelengths[1] > wavelengths[2];
}

/// Pictures that are not wanted are not computed.
struct Request {
  Settings settings;
  int64_t reloads = 0;  ///< Counts the times that every file was to be read again.
  bool stopped = false;

  bool hologram = true, reconstruction = true, slm = false;
  HologramView view;
  double exposure = 0;  ///< Of the reconstruction, in stops.
  bool average = true;
  bool operator==(const Request&) const = default;
};

/// Each of these includes the one before: whether two requests lead to the same result of a stage.
inline bool same_scene(const Request& a, const Request& b) {
  return a.settings.file == b.settings.file && a.reloads == b.reloads;
}
inline bool same_field(const Request& a, const Request& b) {
  const Settings& x = a.settings;
  const Settings& y = b.settings;
  return same_scene(a, b) && x.scene == y.scene && x.hologram == y.hologram && x.device == y.device &&
         x.engine == y.engine && x.encoding == y.encoding;
}
inline bool same_frame(const Request& a, const Request& b) {
  return same_field(a, b) && a.settings.calibration == b.settings.calibration &&
         a.settings.split_channels == b.settings.split_channels;
}
inline bool same_image(const Request& a, const Request& b) {
  return same_frame(a, b) && a.settings.reconstruction == b.settings.reconstruction;
}

struct Texel {
  int64_t column = 0, row = 0;
  bool operator==(const Texel&) const = default;
};

}  // namespace holosum::viewer
