#include "app/cli/batch.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/backends/open.hpp"
#include "core/base/error.hpp"
#include "core/export/sidecar.hpp"
#include "core/export/team.hpp"
#include "core/io/read/film.hpp"
#include "core/io/settings/settings_file.hpp"
#include "core/scene/plane.hpp"

namespace holosum::cli {
namespace {

DeviceChoice own_device(DeviceChoice choice, int rank_on_machine) {
  if (rank_on_machine == 0 || choice.kind == DeviceChoice::Kind::kCpu || choice.numbered) return choice;
  try {
    choice.index = rank_on_machine % std::max(1, count_gpus());
  } catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch): open_backend() meets it again, and reports it.
  }
  return choice;
}

/// CUDA takes some tenths of a second to start. Unlike std::async, this lets a bad scene be refused meanwhile.
std::future<OpenedBackend> start_backend(const DeviceChoice& choice, int rank_on_machine) {
  std::packaged_task<OpenedBackend()> task([=] { return open_backend(own_device(choice, rank_on_machine)); });
  std::future<OpenedBackend> started = task.get_future();
  std::thread(std::move(task)).detach();
  return started;
}

/// A sidecar that is rendered to its own name is written again.
Paths files_named(const Arguments& arguments, Product product) {
  Paths named{arguments.config, arguments.slm, arguments.laser};
  if (product != Product::kHologram || !is_settings_file(arguments.file) || !is_sidecar(arguments.file)) {
    named.push_back(arguments.file);
  }
  return named;
}

std::string name_of(const DeviceDescription& device) {
  return device.gpu ? fmt::format("{} ({})", device.id, device.name) : "the CPU";
}

std::string picture_summary(const RunReport& report, const Pipeline& pipeline) {
  const PictureScore score = overall(report.figures.pictures);
  const bool gained = std::ranges::any_of(report.figures.pictures, &PictureResult::has_gained);
  return fmt::format("{} in {} on {}: {}, with {:.0f}% of the light and an error of {:.1f}% in the lit part.",
                     gained ? "Optimised" : "Made",
                     describe_quantity(pipeline.log.times.optimise_ms / 1000, Quantity::kTime),
                     name_of(pipeline.backend().description()),
                     score.ripple ? fmt::format("{:.1f}% of ripple inside the edges", 100 * *score.ripple)
                                  : fmt::format("{:.1f} dB in focus", score.psnr),
                     100 * score.light, 100 * score.lit_error);
}

std::string spots_summary(const RunReport& report, const Pipeline& pipeline) {
  std::vector<std::string> channels;
  for (const std::optional<SpotScore>& score : report.figures.spots) {
    if (score)
      channels.push_back(fmt::format("uniformity {:.4f}, efficiency {:.3f}", score->uniformity, score->efficiency));
  }
  return fmt::format("Solved in {} on {}: {}.",
                     describe_quantity(pipeline.log.times.optimise_ms / 1000, Quantity::kTime),
                     name_of(pipeline.backend().description()), fmt::join(channels, "; "));
}

bool is_image(const std::filesystem::path& file) { return is_film(file) || !holds_arrays(format_of(file)); }

std::string summary(const RunReport& report, const DeviceDescription& device) {
  return fmt::format("Summed in {} by the {} engine on {}{}.",
                     describe_quantity(report.total.evaluate_ms / 1000, Quantity::kTime),
                     engine_name(report.total.engine), name_of(device),
                     report.ranks > 1 ? fmt::format(", for the first of {} ranks", report.ranks) : "");
}

}  // namespace

Batch::Batch(const Arguments& arguments, const Settings& settings, ExportJob job, int rank_on_machine)
    : leads_(job.team == nullptr || job.team->leads()),
      console_(arguments.quiet || !leads_),
      job_(std::move(job)),
      arguments_(arguments) {
  job_.inputs = files_named(arguments, job_.product);
  job_.stop = interrupt_.token();
  job_.on_progress = [this](double done) { console_.progress(done); };
  job_.on_kept = [quiet = arguments.quiet](const std::filesystem::path& copy) {
    Console(quiet).say(fmt::format("Kept the earlier settings, with any edits, in {}.", copy.string()));
  };
  check_files(settings);
  starting_ = start_backend(settings.device, rank_on_machine);
}

void Batch::check_files(const Settings& settings, const Scene* scene) const {
  if (!leads_) return;
  Paths inputs = files_read(settings, scene);
  for (const Paths& more : {job_.inputs, paths_of(job_.stored)}) inputs.insert(inputs.end(), more.begin(), more.end());
  check_export(settings, job_.product, job_.outputs, inputs);
  check_report(files_written(settings, job_.product, job_.outputs), inputs);
}

void Batch::check_report(Paths written, Paths inputs) const {
  if (arguments_.report.empty()) return;
  inputs.push_back(arguments_.file);
  check_targets({arguments_.report}, inputs);
  written.push_back(arguments_.report);
  check_targets(written, {});
}

Pipeline& Batch::open_pipeline(const Settings& settings) {
  // What the settings alone rule out need not wait for a GPU.
  plan_modulation(job_.stored.empty() ? settings : as_rendered(settings), receiving_plane(settings.hologram).grid);
  if (job_.product == Product::kHologram && std::ranges::any_of(job_.outputs, is_image) && settings.bench.file.empty())
    load_calibration(settings);
  const Stopwatch waiting;
  OpenedBackend opened = starting_.get();
  report_.await_device_ms = waiting.elapsed_ms();
  backend_ = std::move(opened.backend);
  report_.why_not_gpu = opened.why_not_gpu;
  if (!opened.why_not_gpu.empty()) console_.say("Using the CPU: " + opened.why_not_gpu);
  report_.watched = !arguments_.report.empty() && backend_->description().gpu;
  if (report_.watched)
    backend_->watch_launches([this](const KernelReport& kernel, double ms) { report_.launches.add(kernel, ms); });
  stages_.emplace(*backend_, settings).pipeline.monitor = {job_.stop};
  return stages_->pipeline;
}

void Batch::say_notes() {
  for (const std::string& note : stages_->frames.notes()) {
    if (std::ranges::count(said_, note) == 0) console_.say(said_.emplace_back(note));
  }
}

void Batch::write(const std::function<Paths(Stages&, const ExportJob&)>& run) {
  const Stopwatch exporting;
  const Paths written = run(*stages_, job_);
  Pipeline& pipeline = stages_->pipeline;
  backend_->watch_launches({});
  report_.export_ms = exporting.elapsed_ms();
  say_notes();
  if (leads_ && !arguments_.report.empty()) {
    if (job_.product == Product::kHologram && std::ranges::any_of(written, is_image) && pipeline.recipe().has_spots()) {
      pipeline.monitor = {job_.stop};
      report_.spots = stages_->frames.spot_figures(pipeline.settings().hologram.frames - 1);
    }
    OutputFile file(arguments_.report);
    file.write(format_report(report_, pipeline));
    file.commit();
  }
  if (report_.evaluations > 0) console_.say(summary(report_, backend_->description()));
  if (!report_.figures.pictures.empty()) console_.say(picture_summary(report_, pipeline));
  if (worst_of(report_.figures.spots)) console_.say(spots_summary(report_, pipeline));
  if (written.empty()) return;
  const std::string first = written.front().string(), last = written.back().string();
  console_.say(written.size() == 1 ? fmt::format("Wrote {} and {}.", first, settings_file_beside(first).string())
               : written.size() == 2
                   ? fmt::format("Wrote {} and {}, with their settings files.", first, last)
                   : fmt::format("Wrote {} files, {} to {}, with their settings files.", written.size(), first, last));
}

}  // namespace holosum::cli
