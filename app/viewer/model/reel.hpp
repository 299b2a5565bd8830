// The frames that a time line runs through.
#pragma once

#include <stop_token>

#include "core/export/stored.hpp"

namespace holosum::viewer {

struct Reel {
  enum class Kind { kFilm, kScenes, kExported, kMoves, kTurntable };

  Kind kind = Kind::kFilm;
  int64_t frames = 0;  ///< A film's are counted by survey(), and a rearrangement's by its first frame.
  double rate = 30;    ///< In frames a second.
  std::string damage;  ///< Empty, or why a film ends early.
  /// After survey(), each scene's or a film's first, with one kind and range of depth.
  std::vector<FileSettings> scenes;
  Paths files;  ///< The numbered scenes, or one file of each exported hologram.

  /// Frame `number` of what `settings` describe, before it is made to keep the first one's placement and recipe.
  [[nodiscard]] Settings settings_of(const Settings& settings, int64_t number) const;
};

/// None if the settings are of a still. `exported` is empty, or the exported frame that is open. It only lists a
/// folder.
std::optional<Reel> find_reel(const Settings& settings, const std::filesystem::path& exported, bool turntable);

/// Of a film or of numbered scenes. It may read every frame, one at a time. Throws InputError or Cancelled.
Reel survey(Reel reel, const Settings& settings, const std::stop_token& stop);

}  // namespace holosum::viewer
