#include "core/export/sequence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <future>

#include "core/base/error.hpp"
#include "core/export/team.hpp"
#include "core/io/read/load.hpp"
#include "core/io/settings/settings_file.hpp"
#include "core/pipeline/bands.hpp"
#include "core/scene/fit.hpp"

namespace holosum {
namespace {

namespace fs = std::filesystem;

/// Shots that may be waiting for the disk while the next is computed.
constexpr size_t kMostPending = 3;

/// A file's name around the last number in its stem.
struct Numbered {
  std::string before, digits, after;

  explicit Numbered(const fs::path& file) {
    constexpr const char* kDigits = "0123456789";
    const std::string stem = file.stem().string();
    const size_t end = stem.find_last_of(kDigits) + 1;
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
std::pair<size_t, std::string> place_in_set(const fs::path& file) {
  std::string digits = Numbered(file).digits;
  digits.erase(0, digits.find_first_not_of('0'));
  return {digits.size(), digits};
}

Paths numbered_outputs(Paths outputs, const std::string& number) {
  for (fs::path& output : outputs) output = with_suffix(output, "-" + number);
  return outputs;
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
  const dvec3 centre = space.centre + box.centre() * turn;
  return {centre.x, centre.y, centre.z};
}

using LoadingScene = std::future<std::shared_ptr<const Scene>>;

/// Not valid() where the pipeline will already have that scene.
LoadingScene start_loading(const FileSettings& file, const Pipeline& pipeline, const std::stop_token& stop) {
  if (file == pipeline.settings().file) return {};
  return std::async(std::launch::async, [&file, stop] {
    return std::make_shared<const Scene>(load_cloud(file, stop), file.scene.string());
  });
}

}  // namespace

Paths numbered_set(const fs::path& first) {
  const Numbered name(first);
  if (name.digits.empty()) {
    throw InputError(first.string() + ": a sequence starts from a numbered file, such as walk-001.ply");
  }
  Paths set{first};
  std::error_code no_folder;
  for (const fs::directory_entry& entry : fs::directory_iterator(fs::absolute(first).parent_path(), no_folder)) {
    if (Numbered(entry.path()).belongs_with(name) && place_in_set(entry.path()) > place_in_set(first)) {
      set.push_back(first.parent_path() / entry.path().filename());
    }
  }
  std::ranges::sort(set, {}, place_in_set);
  return set;
}

std::vector<Shot> shots_of_set(const Settings& settings, Paths scenes, const Paths& outputs) {
  const fs::path named_first = scenes.front();
  std::ranges::stable_sort(scenes, {}, place_in_set);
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
  const size_t digits = std::max<size_t>(3, std::to_string(count - 1).size());
  std::vector<Shot> shots;
  for (int64_t number = 0; number < count; ++number) {
    shots.push_back({settings, numbered_outputs(outputs, fmt::format("{:0{}}", number, digits))});
    SceneSettings& scene = shots.back().settings.scene;
    scene.steady = true;
    if (number > 0) scene.rotate = spun(scene.rotate, kTwoPi * number / count);
  }
  return shots;
}

void keep_placement(std::vector<Shot>& shots, const Cloud& cloud, const Placement& first) {
  if (shots.empty() || first.kind != Placement::Kind::kModel || shots.front().settings.scene.scale) return;
  const Triple origin = fitted_centre(cloud, shots.front().settings.scene, first.outside > 0);
  for (Shot& shot : shots) {
    SceneSettings& scene = shot.settings.scene;
    scene.scale = {first.metres_per_unit, first.metres_per_unit, first.metres_per_unit * first.squash};
    scene.origin = origin;
  }
}

bool is_exported(const Shot& shot) {
  const Paths inputs = files_read(shot.settings);
  return std::ranges::all_of(plan_files(shot.settings, Product::kHologram, shot.outputs), [&](const PlannedFile& file) {
    const fs::path beside = settings_file_beside(file.path);
    std::error_code absent;
    if (!fs::exists(file.path, absent) || !fs::exists(beside, absent)) return false;
    const auto is_newer = [&](const fs::path& input) {
      return fs::last_write_time(input, absent) > fs::last_write_time(beside, absent);
    };
    Settings kept = read_settings_file(beside);
    kept.recorded = shot.settings.recorded;
    kept.device = shot.settings.device;
    return std::ranges::none_of(inputs, is_newer) &&
           format_settings(kept, beside) == format_settings(shot.settings, beside);
  });
}

Paths export_sequence(Pipeline& pipeline, std::span<const Shot> shots, const ExportJob& job) {
  Team alone;
  const bool shares_bands = is_banded(pipeline.settings());
  Team& team = job.team != nullptr && !shares_bands ? *job.team : alone;
  Dealer dealer(team);
  int64_t turn = 0;
  LoadingScene loading;
  const auto take_next = [&] {
    turn = dealer.next();
    if (turn < std::ssize(shots)) loading = start_loading(shots[turn].settings.file, pipeline, job.stop);
  };
  std::deque<std::unique_ptr<PendingExport>> pending;
  const auto commit_until = [&](size_t most_left) {
    for (; pending.size() > most_left; pending.pop_front()) pending.front()->commit();
  };

  for (take_next(); turn < std::ssize(shots);) {
    ExportJob own = job;
    own.outputs = shots[turn].outputs;
    own.team = shares_bands ? job.team : nullptr;
    own.on_progress = [&job, before = static_cast<double>(turn), count = shots.size()](double done) {
      if (job.on_progress) job.on_progress((before + done) / count);
    };
    try {
      pipeline.set_settings(shots[turn].settings);
      if (loading.valid()) pipeline.set_scene(loading.get());
      take_next();
      pending.push_back(start_export(pipeline, own));
    } catch (const InputError&) {
      commit_until(0);  // A bad scene does not cost the shots before it.
      throw;
    }
    commit_until(shares_bands ? 0 : kMostPending);
  }
  commit_until(0);
  team.gather({}, job.stop);

  Paths written;
  for (const Shot& shot : shots) {
    for (const PlannedFile& file : plan_files(shot.settings, job.product, shot.outputs)) written.push_back(file.path);
  }
  return written;
}

}  // namespace holosum
