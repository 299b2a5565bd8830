#include <fmt/format.h>

#include <cmath>
#include <system_error>

#include "app/cli/batch.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/ranks.hpp"
#include "core/base/error.hpp"
#include "core/export/sidecar.hpp"
#include "core/export/video.hpp"
#include "core/io/read/load.hpp"
#include "core/io/settings/settings_file.hpp"
#include "core/pipeline/bands.hpp"
#include "core/settings/validate.hpp"

namespace holosum::cli {
namespace {

bool rearranges(const Settings& settings) { return !settings.rearrange.target.empty() && !is_pattern(settings); }
bool wants_every_move(const Settings& settings) { return rearranges(settings) && !settings.rearrange.frame; }
bool wants_whole_film(const Settings& settings) {
  return is_film(settings.file.scene) && !is_pattern(settings) && !settings.file.film_frame;
}

void check_request(const Arguments& arguments, const Settings& settings) {
  validate(settings);
  const bool is_set = arguments.sequence || arguments.files.size() > 1;
  if (arguments.turntable > 0 && is_set) throw InputError("--turntable turns one FILE, not a set of them");
  if (arguments.files.size() > 1 && is_settings_file(arguments.file)) {
    throw InputError("render takes one settings file and no other FILE; to change its scene, edit it");
  }
  if (wants_whole_film(settings) && (is_set || arguments.turntable > 0 || rearranges(settings))) {
    throw InputError("a film makes its own sequence; --film-frame 0 takes one frame of it");
  }
  const bool writes_video = video_among(arguments.outputs, Product::kHologram).has_value();
  if (arguments.fps > 0 && !writes_video) throw InputError("--fps is for a video, such as -o a.mkv");
  if (rearranges(settings)) {
    if (is_set || arguments.turntable > 0) throw InputError("--rearrange makes its own sequence, from one FILE");
    if (!writes_video &&
        std::ranges::any_of(arguments.outputs, [](const auto& output) { return holds_arrays(format_of(output)); })) {
      throw InputError("--rearrange makes frames and no field: write .png, .bmp, .tif or .csv");
    }
  }
  if (is_pattern(settings)) {
    if (arguments.verify) throw InputError("--verify: a test pattern has no sum to verify");
    if (is_set || arguments.turntable > 0 || writes_video) throw InputError("a test pattern makes no sequence");
  } else if (settings.file.scene.empty()) {
    throw InputError(arguments.file.empty() ? "render needs a FILE, or a --pattern"
                                            : arguments.file.string() + " names neither a scene nor a pattern");
  }
}

/// None, unless a sequence was asked for.
std::vector<Shot> plan_shots(const Arguments& arguments, const Settings& settings, const FilmLength& film,
                             bool writes_video) {
  if (film.frames > 0) return shots_of_film(settings, 0, film.frames, arguments.outputs);
  if (arguments.turntable > 0) return shots_of_turntable(settings, arguments.turntable, arguments.outputs);
  if (arguments.files.size() > 1) return shots_of_set(settings, arguments.files, arguments.outputs);
  if (arguments.sequence) return shots_of_set(settings, numbered_set(settings.file.scene), arguments.outputs);
  if (writes_video && !wants_every_move(settings)) return {{settings, arguments.outputs}};
  return {};
}

/// Those that need room on the disk. The others are kept, or replaced one at a time.
Paths new_outputs(const std::vector<Shot>& shots) {
  const auto is_there = [](const PlannedFile& file) {
    std::error_code absent;
    return std::filesystem::exists(file.path, absent);
  };
  Paths outputs;
  for (const Shot& shot : shots) {
    std::ranges::copy_if(shot.outputs, std::back_inserter(outputs), [&](const std::filesystem::path& output) {
      return !std::ranges::all_of(plan_files(shot.settings, Product::kHologram, {output}), is_there);
    });
  }
  return outputs;
}

void check_error(double error, double tolerance, bool in_sequence, Batch& batch) {
  batch.console().erase_bar();
  fmt::print("error {:.2e}\n", error);
  std::fflush(stdout);
  if (std::isnan(error) || error > tolerance) {
    throw std::runtime_error(
        fmt::format("the error is over the tolerance of {}; {}", tolerance,
                    in_sequence ? "only the holograms before this one were written" : "no file was changed"));
  }
  batch.report().error = std::max(error, batch.report().error.value_or(0));
}

class Render {
 public:
  /// With a `video`, the arguments' output is that of its frames.
  Render(const Arguments& arguments, const Settings& settings, std::filesystem::path video, Ranks& ranks)
      : arguments_(arguments),
        team_(ranks.team()),
        video_(std::move(video)),
        film_(wants_whole_film(settings) ? measure_scene(settings.file, {}) : FilmLength{}),
        shots_(plan_shots(arguments, settings, film_, !video_.empty())),
        settings_(shots_.empty() ? settings : shots_.front().settings),
        batch_(arguments, settings_, job(), ranks.rank_on_machine()) {
    batch_.report().ranks = team_.size();
    follow(batch_.job());
    if (video_.empty() || !team_.leads()) return;
    Paths inputs = files_read(settings_);
    for (const Paths& more : {batch_.job().inputs, arguments.files}) {
      std::ranges::copy_if(more, std::back_inserter(inputs), [](const auto& file) { return !is_sidecar(file); });
    }
    batch_.check_report({video_, settings_file_beside(video_)}, inputs);
    draft_.emplace(video_, Product::kHologram, inputs);
  }

  void run(const Resolved& resolved) {
    std::shared_ptr<const Scene> scene;
    if (!is_pattern(settings_)) scene = load_scene(resolved);
    Pipeline& pipeline = batch_.open_pipeline(settings_);
    pipeline.allows_darkness = !shots_.empty();
    // Which shots fall to a member of a team is chance, so each starts afresh there.
    pipeline.live.continues = !shots_.empty() && !arguments_.afresh && team_.size() == 1;
    if (scene) place(pipeline, scene);
    batch_.report().recipe = pipeline.recipe().record;
    if (wants_every_move(settings_)) plan_moves(pipeline, *scene);
    try {
      write(scene.get());
    } catch (const Cancelled&) {
      offer_resume("interrupted");
    } catch (const std::system_error& error) {
      offer_resume(error.what());
    }
    if (!film_.damage.empty() && team_.leads()) throw InputError(film_.damage);
  }

 private:
  /// Called while an exception is being handled. It passes on as it is, if there is nothing to resume.
  [[noreturn]] void offer_resume(const std::string& cause) const {
    if (shots_.empty() && !is_banded(settings_)) throw;
    throw std::runtime_error(cause + "; the same command with --resume goes on from here");
  }

  [[nodiscard]] ExportJob job() const {
    ExportJob job{.verify = arguments_.verify, .resumable = true, .team = &team_};
    if (shots_.empty() && !wants_every_move(settings_)) job.outputs = arguments_.outputs;
    return job;
  }

  void follow(ExportJob& job) {
    job.on_evaluation = [this](const Evaluation& evaluation) { batch_.report().add(evaluation); };
    job.on_bands = [this](const BandFigures& bands) {
      if (batch_.report().bands && bands.resumed == 0) return;
      batch_.console().say(
          fmt::format("In {} bands of {} rows{}.", bands.count, bands.rows,
                      bands.resumed > 0 ? fmt::format(", of which {} are already written", bands.resumed) : ""));
    };
    job.on_frame = [this](const FrameResult& frame) {
      batch_.report().bands = frame.bands;
      batch_.report().figures = frame.figures;
      worst_ = worst_of(std::array{worst_, worst_of(frame.figures.spots)});
      if (frame.bands && !team_.leads()) return;
      if (frame.error) check_error(*frame.error, settings_.engine.tolerance, !shots_.empty(), batch_);
      if (frame.number == 0 && !shots_.empty()) remark_on_shot(frame.file);
    };
  }

  std::shared_ptr<const Scene> load_scene(Resolved resolved) {
    const Stopwatch loading;
    const auto load = [&] {
      return std::make_shared<const Scene>(load_cloud(settings_.file, batch_.stop()), settings_.file.scene.string());
    };
    std::shared_ptr<const Scene> scene = load();
    keep_depth_levels(shots_, film_.frames, scene->cloud(), batch_.stop());
    if (!shots_.empty() && shots_.front().settings.file != settings_.file) {
      settings_.file = shots_.front().settings.file;
      scene = load();
    }
    batch_.report().load_ms = loading.elapsed_ms();
    resolved.use_wavelengths_of(*scene);
    settings_.hologram.wavelengths = resolved.settings.hologram.wavelengths;
    for (Shot& shot : shots_) shot.settings.hologram.wavelengths = settings_.hologram.wavelengths;
    if (team_.leads() && !shots_.empty()) check_sequence(*scene);
    batch_.check_files(settings_, scene.get());
    if (arguments_.turntable > 0 && read_as(*scene, settings_.scene).kind != Placement::Kind::kModel) {
      throw InputError("--turntable turns a model, and this scene is summed as it stands; give --units model");
    }
    return scene;
  }

  void place(Pipeline& pipeline, const std::shared_ptr<const Scene>& scene) {
    pipeline.set_scene(scene);
    pipeline.require_memory(export_demand(settings_, arguments_.outputs));
    const Recipe& recipe = pipeline.recipe();
    const Placement& placement = batch_.report().placement.emplace(pipeline.placement());
    batch_.say_notes();
    batch_.console().say(describe(placement));
    if (arguments_.turntable == 0) keep_placement(shots_, scene->cloud(), placement);
    keep_recipe(shots_, recipe);
  }

  /// Only the first frame tells how many there are.
  void plan_moves(Pipeline& pipeline, const Scene& scene) {
    settings_.rearrange.frame = 0;
    pipeline.set_settings(settings_);
    shots_ = shots_of_rearrangement(settings_, batch_.stages().frames.figures().move_frames, arguments_.outputs);
    if (!team_.leads()) return;
    check_sequence(scene);
    batch_.check_files(settings_, &scene);
  }

  void write(const Scene* first) {
    if (shots_.empty()) return batch_.write();
    batch_.write([&](Stages& stages, const ExportJob& job) { return write_sequence(stages, job, *first); });
    if (worst_) {
      remarks_.say(fmt::format(
          "The least even frame has a uniformity of {:.4f}, and the furthest turn of a phase is {:.2f} rad.",
          worst_->uniformity, worst_->turn));
    }
    if (strays_ > kMostRemarks)
      remarks_.say(fmt::format("{} more holograms lose part of the scene.", strays_ - kMostRemarks));
  }

  /// A film's shots are planned and written a few at a time.
  Paths write_sequence(Stages& stages, ExportJob job, const Scene& first) {
    const int64_t count = std::max(film_.frames, std::ssize(shots_));
    Paths written;
    Films films;
    int64_t done = 0, resumed = 0;
    job.on_progress = [&, show = job.on_progress](double share) { show((done + share * shots_.size()) / count); };
    while (!shots_.empty()) {
      // No rank writes before the leader has checked the files.
      team_.gather({}, batch_.stop());
      const std::vector<Shot> left = arguments_.resume ? shots_left() : std::vector<Shot>();
      resumed += arguments_.resume ? std::ssize(shots_) - std::ssize(left) : 0;
      if (arguments_.resume && (!left.empty() || done + std::ssize(shots_) == count) && written.empty()) {
        batch_.console().say(fmt::format("{} of {} holograms are already written.", resumed, count));
      }
      std::ranges::move(export_sequence(stages, arguments_.resume ? left : shots_, job, &films),
                        std::back_inserter(written));
      for (size_t i = 0; draft_ && i < shots_.size(); ++i) draft_->add(shots_[i]);
      done += std::ssize(shots_);
      if (done == count) break;
      shots_ = shots_of_film(shots_.back().settings, done, count, arguments_.outputs);
      if (team_.leads()) check_sequence(first);
    }
    if (!draft_) return written;
    draft_->finish(arguments_.fps > 0 ? arguments_.fps : film_.rate > 0 ? film_.rate : kUsualVideoRate, job);
    return {video_};
  }

  void check_sequence(const Scene& first) {
    Paths inputs = files_read(settings_, &first), written;
    std::ranges::copy(batch_.job().inputs, std::back_inserter(inputs));
    check_shots(shots_, inputs, batch_.stop());
    batch_.job().outputs = new_outputs(shots_);
    if (arguments_.report.empty()) return;
    for (const Shot& shot : shots_) {
      std::ranges::copy(files_read(shot.settings), std::back_inserter(inputs));
      std::ranges::copy(files_written(shot.settings, Product::kHologram, shot.outputs), std::back_inserter(written));
    }
    batch_.check_report(written, inputs);
  }

  /// The first shot's placement was described, and the others are held against it.
  void remark_on_shot(const std::filesystem::path& file) {
    batch_.say_notes();
    Pipeline& pipeline = batch_.stages().pipeline;
    const std::string loss = describe_loss(pipeline.placement(), *batch_.report().placement,
                                           pipeline.recipe().geometry().outline(pipeline.modulation()));
    if (loss.empty() || ++strays_ > kMostRemarks) return;
    batch_.console().erase_bar();
    remarks_.say(fmt::format("{}: {}", file.string(), loss));
  }

  std::vector<Shot> shots_left() {
    const auto find = [this] {
      std::string exported;
      for (const bool is_exported : find_exported(shots_, batch_.stop())) exported += is_exported ? 'y' : 'n';
      return exported;
    };
    const std::string exported = team_.from_leader(find, batch_.stop());
    std::vector<Shot> left;
    for (size_t i = 0; i < shots_.size(); ++i) {
      if (exported[i] == 'n') left.push_back(shots_[i]);
    }
    return left;
  }

  static constexpr int64_t kMostRemarks = 10;

  const Arguments& arguments_;
  Team& team_;
  std::filesystem::path video_;
  FilmLength film_;  ///< It has no frames unless the scene is a whole film.
  std::vector<Shot> shots_;
  Settings settings_;  ///< Of the first shot, if there are any.
  Batch batch_;
  Console remarks_{arguments_.quiet};  ///< On which every rank speaks, of its own shots.
  std::optional<VideoDraft> draft_;    ///< The leader's.
  int64_t strays_ = 0;
  std::optional<SpotScore> worst_;
};

}  // namespace

void run_render(const Arguments& given) {
  Arguments arguments = given;
  Resolved resolved = resolve_settings(arguments);
  Settings& settings = resolved.settings;
  settings.recorded = {};
  check_request(arguments, settings);
  const std::optional<std::filesystem::path> video = video_among(arguments.outputs, Product::kHologram);
  if (video) arguments.outputs = {VideoDraft::frames_of(*video)};

  Ranks ranks;
  const bool shared = is_banded(settings) || wants_whole_film(settings) || wants_every_move(settings) ||
                      arguments.sequence || arguments.turntable > 0 || arguments.files.size() > 1;
  if (!shared && ranks.team().size() > 1 && ranks.team().leads()) {
    Console(arguments.quiet).say("This hologram is one band, so one rank computes it. --band-rows would share it out.");
  }
  if (shared || ranks.team().leads()) Render(arguments, settings, video.value_or(""), ranks).run(resolved);
  ranks.leave();
}

}  // namespace holosum::cli
