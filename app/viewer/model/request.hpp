// What the window asks of the worker.
#pragma once

#include <memory>

#include "app/viewer/model/reel.hpp"
#include "core/settings/stage.hpp"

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

enum class Motion { kStill, kDragged, kPlayed };

/// Pictures that are not wanted are not computed.
struct Request {
  Settings settings;
  std::vector<StoredFiles> stored;  ///< Exported frames, which take the place of the scene.
  int64_t reloads = 0;              ///< Counts the times that every file was to be read again.
  bool stopped = false;

  std::shared_ptr<const Reel> reel;  ///< Null for a still.
  int64_t frame = 0;                 ///< Of the reel. While that is played, the playhead chooses it, and its time.
  int64_t run = 0;                   ///< Changes whenever the playhead is set while it plays.
  Motion motion = Motion::kStill;
  double frame_ms = 1e3 / 30;  ///< What a frame in motion may take.

  bool hologram = true, reconstruction = true, target = false, slm = false;
  HologramView view;
  double exposure = 0;  ///< Of the reconstruction, in stops.
  bool average = true;
  bool operator==(const Request&) const = default;
};

/// Whether two requests lead to the same result of a stage.
inline bool same_through(Stage stage, const Request& a, const Request& b) {
  return a.reloads == b.reloads && a.stored == b.stored && !Changes(a.settings, b.settings).reach(stage);
}

struct Texel {
  int64_t column = 0, row = 0;
  bool operator==(const Texel&) const = default;
};

}  // namespace holosum::viewer
