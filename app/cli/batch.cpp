#include "app/cli/batch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/scene/plane.hpp"
#include "core/settings/settings_file.hpp"

namespace holosum::cli {
namespace {

/// CUDA takes some tenths of a second to start. Unlike std::async, this lets a bad scene be refused meanwhile.
std::future<OpenedBackend> start_backend(const DeviceChoice& choice) {
  std::packaged_task<OpenedBackend()> task([choice] { return open_backend(choice); });
  std::future<OpenedBackend> started = task.get_future();
  std::thread(std::move(task)).detach();
  return started;
}

void check_files(const Arguments& arguments, const Settings& settings, const ExportJob& job) {
  Paths inputs = paths_of(job.stored);
  check_export(settings, job.product, job.outputs, inputs);
  if (arguments.report.empty()) return;
  std::ranges::copy(files_read(settings), std::back_inserter(inputs));
  inputs.insert(inputs.end(), {arguments.file, arguments.config, arguments.slm, arguments.laser});
  check_targets({arguments.report}, inputs);
  Paths written = files_written(settings, job.product, job.outputs);
  written.push_back(arguments.report);
  check_targets(written, {});
}

}  // namespace

Batch::Batch(const Arguments& arguments, const Settings& settings, ExportJob job)
    : console_(arguments.quiet), job_(std::move(job)), report_file_(arguments.report) {
  job_.outputs = arguments.outputs;
  job_.stop = interrupt_.token();
  job_.on_progress = [this](double done) { console_.progress(done); };
  check_files(arguments, settings, job_);
  starting_ = start_backend(settings.device);
}

Pipeline& Batch::open_pipeline(const Settings& settings) {
  // What the settings alone rule out need not wait for a GPU.
  plan_modulation(settings, receiving_plane(settings.hologram).grid);
  const Stopwatch waiting;
  OpenedBackend opened = starting_.get();
  report_.await_device_ms = waiting.elapsed_ms();
  backend_ = std::move(opened.backend);
  report_.why_not_gpu = opened.why_not_gpu;
  if (!opened.why_not_gpu.empty()) console_.say("Using the CPU: " + opened.why_not_gpu);
  pipeline_.emplace(*backend_, settings);
  pipeline_->set_monitor({job_.stop});
  return *pipeline_;
}

void Batch::say_notes() {
  for (const std::string& note : pipeline_->notes()) {
    if (std::ranges::count(said_, note) == 0) console_.say(said_.emplace_back(note));
  }
}

void Batch::write(std::function<void(int64_t number)> on_frame) {
  job_.on_frame = std::move(on_frame);
  const Stopwatch exporting;
  const Paths written = export_files(*pipeline_, job_);
  report_.export_ms = exporting.elapsed_ms();
  say_notes();
  if (!report_file_.empty()) {
    OutputFile file(report_file_);
    file.write(format_report(report_, *pipeline_));
    file.commit();
  }
  const std::string first = written.front().string(), last = written.back().string();
  console_.say(written.size() == 1 ? fmt::format("Wrote {} and {}.", first, settings_file_beside(first).string())
               : written.size() == 2
                   ? fmt::format("Wrote {} and {}, with their settings files.", first, last)
                   : fmt::format("Wrote {} files, {} to {}, with their settings files.", written.size(), first, last));
}

}  // namespace holosum::cli
