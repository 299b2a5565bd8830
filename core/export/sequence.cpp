#include "core/export/sequence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <future>

#include "core/base/error.hpp"
#include "core/export/fingerprint.hpp"
#include "core/export/sidecar.hpp"
#include "core/export/team.hpp"
#include "core/io/read/load.hpp"
#include "core/io/settings/settings_file.hpp"
#include "core/io/write/checksum.hpp"
#include "core/pipeline/bands.hpp"
#include "core/scene/fit.hpp"
#include "core/settings/table.hpp"

namespace holosum {
namespace {

namespace fs = std::filesystem;

/// Shots that may be waiting for the disk while the next is computed.
constexpr size_t kMostPending = 3;

/// A file's name around the last number in its stem.
struct Numbered {
  std::string before, digits, after;

  explicit Numbered(const fs::path& file, size_t tail = 0) {
    constexpr const char* kDigits = "0123456789";
    const std::string stem = file.stem().string();
    const size_t end = stem.substr(0, stem.size() - std::min(tail, stem.size())).find_last_of(kDigits) + 1;
    const size_t start = end == 0 ? 0 : stem.find_last_not_of(kDigits, end - 1) + 1;
    before = stem.substr(0, start);
    digits = stem.substr(start, end - start);
    after = stem.substr(end) + file.extension().string();
  }

  [[nodiscard]] bool belongs_with(const Numbered& other) const {
    return !digits.empty() && before == other.before && after == other.after;
  }
};

/// Orders numbers of any length, padded or not.
std::pair<size_t, std::string> place_in_set(const Numbered& name) {
  std::string digits = name.digits;
  digits.erase(0, digits.find_first_not_of('0'));
  return {digits.size(), digits};
}

Paths numbered_outputs(Paths outputs, const std::string& number) {
  for (fs::path& output : outputs) output = with_suffix(output, "-" + number);
  return outputs;
}

/// Of `count` in all, at most `most` from `first` on.
std::vector<Shot> counted_shots(const Settings& settings, int64_t count, const Paths& outputs, int64_t first = 0,
                                int64_t most = INT32_MAX) {
  const size_t digits = std::max<size_t>(3, std::to_string(count - 1).size());
  const int64_t end = std::min(count, first + most);
  std::vector<Shot> shots;
  shots.reserve(end - first);
  for (int64_t number = first; number < end; ++number) {
    shots.push_back({settings, numbered_outputs(outputs, fmt::format("{:0{}}", number, digits))});
  }
  return shots;
}

/// The angles about x, y and z that turn a model about its own y, and then as `rotate` does.
Triple spun(const Triple& rotate, double angle) {
  if (rotate[0] == 0) return {0, std::remainder(rotate[1] + angle, kTwoPi), rotate[2]};
  // With r = Rz Ry Rx, the first column gives z and y, and Rz' r = Ry Rx then gives x, even where y is a quarter turn.
  const dmat3 turn = rotation(rotate) * rotation({0, angle, 0});
  const double z = std::atan2(turn[0].y, turn[0].x);
  const dmat3 rest = rotation({0, 0, -z}) * turn;
  return {std::atan2(-rest[2].y, rest[1].y), std::atan2(-rest[0].z, rest[0].x), z};
}

/// In the file's coordinates, the middle of the box that a model is fitted by.
Triple fitted_centre(const Cloud& cloud, const SceneSettings& settings, bool has_outliers) {
  const LocalSpace space = has_outliers ? local_space_of_points(cloud) : local_space_of(cloud, {});
  const dmat3 turn = settings.steady ? dmat3(1) : orientation(settings);
  auto box = Box<double>::empty();
  for (const Cloud::Position& position : cloud.positions) {
    const dvec3 turned = turn * (to_vector(position) - space.centre);
    if (space.fence.holds(space.local(position))) box = box + Box<double>{turned, turned};
  }
  if (cloud.from_picture && settings.resample && settings.rotate == Triple{}) return {0, 0, space.centre.z};
  const dvec3 centre = space.centre + box.centre() * turn;
  return {centre.x, centre.y, centre.z};
}

std::shared_ptr<const Scene> load_scene(const FileSettings& file, const std::stop_token& stop, Films* films = nullptr) {
  return std::make_shared<const Scene>(load_cloud(file, stop, films), file.scene.string());
}

uint32_t checksum_of(const Paths& files) {
  uint32_t sum = 0;
  for (const fs::path& file : files) sum = checksum(sum, std::array{file_checksum(file)});
  return sum;
}

// A shot's seal has one checksum of the files that its settings name and, if its scene names any, one of those.
std::string seal_of(const Settings& settings) {
  return fmt::format("inputs {:08x}", checksum_of(files_read(settings)));
}
std::string seal_of(const Scene& scene) {
  const Paths& named = scene.cloud().named_files;
  return named.empty() ? "" : fmt::format(", the scene's own files {:08x}", checksum_of(named));
}

struct ShotInputs {
  Paths files;  ///< That the settings name.
  std::string files_seal;
  FileSettings loaded;
  std::shared_ptr<const Scene> scene;
  std::string seal;
};

/// It reads only what differs from the `last` shot's. The seal comes first, so that a file that changes meanwhile
/// breaks it.
ShotInputs read_inputs(const Settings& settings, ShotInputs last, Films* films, const std::stop_token& stop) {
  if (const Paths files = files_read(settings); std::exchange(last.files, files) != files)
    last.files_seal = seal_of(settings);
  const bool is_loaded = std::exchange(last.loaded, settings.file) == settings.file && last.scene;
  if (!is_loaded) last.scene = load_scene(settings.file, stop, films);
  last.seal = last.files_seal + seal_of(*last.scene);
  return last;
}

std::vector<PlannedFile> files_of(const Shot& shot) {
  return plan_files(shot.settings, Product::kHologram, shot.outputs);
}

bool was_written_with(const Settings& settings, const fs::path& output) {
  std::optional<Settings> kept = read_sidecar(output);
  if (!kept) return false;
  for (const Setting& setting : all_settings()) {
    const bool harmless = setting.stage == Stage::kLaunch || setting.stage == Stage::kReconstruct;
    if (harmless) setting.set(*kept, setting.get(settings));
  }
  kept->recorded = settings.recorded;
  return format_settings(*kept, output) == format_settings(settings, output);
}

}  // namespace

Paths numbered_set(const fs::path& first, size_t tail) {
  const Numbered name(first, tail);
  if (name.digits.empty()) {
    throw InputError(first.string() + ": a sequence starts from a numbered file, such as walk-001.ply");
  }
  Paths set{first};
  std::error_code no_folder;
  for (const fs::directory_entry& entry : fs::directory_iterator(fs::absolute(first).parent_path(), no_folder)) {
    if (const Numbered own(entry.path(), tail); own.belongs_with(name) && place_in_set(own) > place_in_set(name)) {
      set.push_back(first.parent_path() / entry.path().filename());
    }
  }
  std::ranges::sort(set, {}, [&](const fs::path& file) { return place_in_set(Numbered(file, tail)); });
  return set;
}

std::vector<Shot> shots_of_set(const Settings& settings, Paths scenes, const Paths& outputs) {
  const fs::path named_first = scenes.front();
  std::ranges::stable_sort(scenes, {}, [](const fs::path& scene) { return place_in_set(Numbered(scene)); });
  std::vector<Shot> shots;
  for (const fs::path& scene : scenes) {
    if (!Numbered(scene).belongs_with(Numbered(named_first))) {
      throw InputError(fmt::format("{} and {} are not of one numbered set; give one FILE", named_first.string(),
                                   (scene == named_first ? scenes.back() : scene).string()));
    }
    shots.push_back({settings, numbered_outputs(outputs, Numbered(scene).digits)});
    FileSettings& file = shots.back().settings.file;
    file.scene = scene;
    // A film's depth maps are numbered as its pictures are.
    if (const Numbered depth(file.depth); depth.digits == Numbered(scenes.front()).digits) {
      file.depth.replace_filename(depth.before + Numbered(scene).digits + depth.after);
    }
  }
  return shots;
}

std::vector<Shot> shots_of_turntable(const Settings& settings, int64_t count, const Paths& outputs) {
  std::vector<Shot> shots = counted_shots(settings, count, outputs);
  for (int64_t number = 0; number < count; ++number) {
    SceneSettings& scene = shots[number].settings.scene;
    scene.steady = true;
    if (number > 0) scene.rotate = spun(scene.rotate, kTwoPi * number / count);
  }
  return shots;
}

std::vector<Shot> shots_of_rearrangement(const Settings& settings, int64_t count, const Paths& outputs) {
  std::vector<Shot> shots = counted_shots(settings, count, outputs);
  for (int64_t number = 0; number < count; ++number) shots[number].settings.rearrange.frame = number;
  return shots;
}

FilmLength measure_scene(const FileSettings& file, const std::stop_token& stop) {
  FilmLength pictures = measure_film(file.scene, stop);
  if (!is_film(file.depth)) return pictures;
  const FilmLength depths = measure_film(file.depth, stop);
  const FilmLength& shorter = depths.frames < pictures.frames ? depths : pictures;
  if (depths.frames != pictures.frames && shorter.damage.empty()) {
    throw InputError(fmt::format("{} has {} frames, and its depth in {} has {}", file.scene.string(), pictures.frames,
                                 file.depth.string(), depths.frames));
  }
  return {shorter.frames, pictures.rate, shorter.damage};
}

std::vector<Shot> shots_of_film(const Settings& settings, int64_t first, int64_t frames, const Paths& outputs) {
  constexpr int64_t kMostAtOnce = 256;
  std::vector<Shot> shots = counted_shots(settings, frames, outputs, first, kMostAtOnce);
  for (Shot& shot : shots) shot.settings.file.film_frame = first++;
  return shots;
}

void keep_depth_levels(std::vector<Shot>& shots, int64_t frames, const Cloud& first, const std::stop_token& stop) {
  if (first.took.depth_kind == nullptr || shots.empty() || shots.front().settings.file == shots.back().settings.file)
    return;
  for (Shot& shot : shots) find_setting("depth-kind").parse(shot.settings, first.took.depth_kind);
  Pair levels = first.took.depth_levels;
  Films films;
  for (int64_t number = 1; number < std::max(frames, std::ssize(shots)); ++number) {
    FileSettings file = shots[frames > 0 ? 0 : number].settings.file;
    if (frames > 0) file.film_frame = number;
    if (file.depth_levels) continue;
    try {
      const auto [low, high] = load_cloud(file, stop, &films).took.depth_levels;
      if (low != 0 || high != 0) levels = {std::min(levels[0], low), std::max(levels[1], high)};
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): it is refused in its turn, after the good ones.
    }
  }
  if (levels[0] == levels[1]) return;
  for (Shot& shot : shots) shot.settings.file.depth_levels = shot.settings.file.depth_levels.value_or(levels);
}

void keep_placement(std::vector<Shot>& shots, const Cloud& cloud, const Placement& first) {
  if (shots.empty() || first.kind != Placement::Kind::kModel || shots.front().settings.scene.scale) return;
  const Triple origin = fitted_centre(cloud, settled_for(cloud, shots.front().settings.scene), first.outside > 0);
  for (Shot& shot : shots) {
    SceneSettings& scene = shot.settings.scene;
    scene.scale = {first.metres_per_unit, first.metres_per_unit, first.metres_per_unit * first.squash};
    scene.origin = origin;
    scene.scale_of = ScaleOf::kUnit;
    scene.fill = SceneSettings{}.fill;
  }
}

void keep_recipe(std::vector<Shot>& shots, const Recipe& first) {
  for (size_t i = 1; i < shots.size(); ++i) {
    EncodingSettings& own = shots[i].settings.encoding;
    own.optimise = first.steps();
    if (first.method == Method::kPicture && !first.is_shape()) own.aim = AimKind::kPicture;
    if (first.method == Method::kSpots && own.moved_from.empty()) own.moved_from = shots.front().settings.file.scene;
  }
}

void check_shots(std::span<const Shot> shots, Paths inputs, const std::stop_token& stop) {
  std::vector<PlannedFile> files;
  for (const Shot& shot : shots) {
    std::ranges::copy(files_of(shot), std::back_inserter(files));
    std::ranges::copy(files_read(shot.settings), std::back_inserter(inputs));
  }
  // Only loading a scene tells its textures. That is worth it where a file that no export wrote would be replaced.
  const bool replaces_foreign = std::ranges::any_of(files, [](const PlannedFile& file) {
    std::error_code absent;
    return fs::exists(file.path, absent) && !is_sidecar(settings_file_beside(file.path));
  });
  for (size_t i = 1; replaces_foreign && i < shots.size(); ++i) {
    if (shots[i].settings.file.scene == shots[i - 1].settings.file.scene) continue;
    try {
      std::ranges::copy(load_cloud(shots[i].settings.file, stop).named_files, std::back_inserter(inputs));
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): it is refused in its turn, after the good ones.
    }
  }
  check_outputs(files, inputs);
}

std::vector<bool> find_exported(std::span<const Shot> shots, const std::stop_token& stop) {
  // A turntable's shots share their inputs.
  Paths latest;
  std::string of_settings;
  std::optional<std::string> of_scene;
  const auto is_exported = [&](const Settings& settings, const fs::path& output) {
    // The settings come first, since the seal takes a checksum of the whole output.
    if (!was_written_with(settings, output)) return false;
    const std::optional<std::string> found = sealed_inputs(output);
    if (!found) return false;
    if (const Paths files = files_read(settings); std::exchange(latest, files) != files) {
      of_settings = seal_of(settings);
      of_scene.reset();
    }
    if (!found->starts_with(of_settings)) return false;
    try {
      if (*found != of_settings && !of_scene) of_scene = seal_of(*load_scene(settings.file, stop));
    } catch (const InputError&) {
      return false;
    }
    return *found == of_settings + of_scene.value_or("");
  };
  std::vector<bool> exported;
  for (const Shot& shot : shots) {
    if (stop.stop_requested()) throw Cancelled();
    exported.push_back(std::ranges::all_of(
        files_of(shot), [&](const PlannedFile& file) { return is_exported(shot.settings, file.path); }));
  }
  return exported;
}

Paths export_sequence(Stages& stages, std::span<const Shot> shots, const ExportJob& job, Films* films) {
  Pipeline& pipeline = stages.pipeline;
  Team alone;
  const bool shares_bands = is_banded(pipeline.settings());
  Team& team = job.team != nullptr && !shares_bands ? *job.team : alone;
  const bool names_files = !shares_bands || job.team == nullptr || job.team->leads();
  Dealer dealer(team);
  int64_t turn = 0;
  ShotInputs inputs{.loaded = pipeline.settings().file, .scene = pipeline.log.scene};
  std::future<ShotInputs> reading;  // Not valid() where the next shot has the same inputs.
  const auto take_next = [&] {
    turn = dealer.next();
    if (turn >= std::ssize(shots)) return;
    const Settings& next = shots[turn].settings;
    if (files_read(next) == inputs.files && next.file == inputs.loaded) return;
    reading = std::async(std::launch::async, read_inputs, next, inputs, films, job.stop);
  };
  // Each of these waits, when it is destroyed, for its shot to be written.
  std::deque<std::future<void>> pending;
  const auto await_until = [&](size_t most_left) {
    for (; pending.size() > most_left; pending.pop_front()) pending.front().get();
  };

  for (take_next(); turn < std::ssize(shots);) {
    ExportJob own = job;
    own.outputs = shots[turn].outputs;
    own.team = shares_bands ? job.team : nullptr;
    own.on_progress = [&job, before = static_cast<double>(turn), count = shots.size()](double done) {
      if (job.on_progress) job.on_progress((before + done) / count);
    };
    pipeline.set_settings(shots[turn].settings);
    if (reading.valid()) inputs = reading.get();
    pipeline.set_scene(inputs.scene);
    take_next();
    pending.push_back(
        std::async(std::launch::async, [finished = start_export(stages, own), seal = inputs.seal, names_files] {
          for (const fs::path& file : finished->commit({})) {
            if (names_files) seal_output(file, seal);
          }
        }));
    await_until(shares_bands ? 0 : kMostPending);
  }
  await_until(0);
  team.gather({}, job.stop);

  Paths written;
  for (const Shot& shot : shots) {
    for (const PlannedFile& file : plan_files(shot.settings, job.product, shot.outputs)) written.push_back(file.path);
  }
  return written;
}

}  // namespace holosum
