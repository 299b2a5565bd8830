#include "app/viewer/model/reel.hpp"

#include "core/base/error.hpp"
#include "core/export/sequence.hpp"
#include "core/io/read/load.hpp"
#include "core/io/read/samples.hpp"

namespace holosum::viewer {

Settings Reel::settings_of(const Settings& settings, int64_t number) const {
  if (kind == Kind::kTurntable) return shots_of_turntable(settings, frames, {})[number].settings;
  Settings own = settings;
  if (!scenes.empty()) own.file = scenes[kind == Kind::kFilm ? 0 : number];
  if (kind == Kind::kFilm) own.file.film_frame = number;
  if (kind == Kind::kMoves) own.rearrange.frame = number;
  return own;
}

std::optional<Reel> find_reel(const Settings& settings, const std::filesystem::path& exported, bool turntable) {
  constexpr int64_t kFramesInTurn = 180;
  constexpr double kMovesPerSecond = 60;
  const auto of_files = [](Reel::Kind kind, const Paths& files) -> std::optional<Reel> {
    if (files.size() < 2) return std::nullopt;
    return Reel{.kind = kind, .frames = std::ssize(files), .files = files};
  };
  const std::filesystem::path& scene = settings.file.scene;
  if (!exported.empty()) return of_files(Reel::Kind::kExported, exported_from(exported, settings));
  if (is_pattern(settings)) return std::nullopt;
  if (!settings.rearrange.target.empty()) return Reel{.kind = Reel::Kind::kMoves, .rate = kMovesPerSecond};
  if (turntable) return Reel{.kind = Reel::Kind::kTurntable, .frames = kFramesInTurn};
  if (is_film(scene)) return settings.file.film_frame ? std::nullopt : std::optional(Reel{});
  if (is_built_in(scene) || scene.stem().string().find_first_of("0123456789") == std::string::npos) return std::nullopt;
  return of_files(Reel::Kind::kScenes, numbered_set(scene));
}

Reel survey(Reel reel, const Settings& settings, const std::stop_token& stop) {
  const bool of_film = reel.kind == Reel::Kind::kFilm;
  if (of_film) {
    const FilmLength length = measure_scene(settings.file, stop);
    reel.frames = length.frames;
    reel.damage = length.damage;
    // 29.97 frames a second are played as 30, which a display can keep step with.
    const double whole = std::round(length.rate);
    if (length.rate > 0) reel.rate = std::abs(length.rate - whole) < 2e-3 * whole ? whole : length.rate;
  }
  std::vector<Shot> shots =
      of_film ? shots_of_film(settings, 0, reel.frames, {}) : shots_of_set(settings, reel.files, {});
  keep_depth_levels(shots, of_film ? reel.frames : 0, load_cloud(shots.front().settings.file, stop), stop);
  if (of_film) shots.resize(1);
  for (const Shot& shot : shots) reel.scenes.push_back(shot.settings.file);
  return reel;
}

}  // namespace holosum::viewer
