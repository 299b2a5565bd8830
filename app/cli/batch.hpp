// What render and reconstruct share: a device that starts while files are read, and an export with its report.
#pragma once

#include <future>

#include "app/cli/arguments.hpp"
#include "app/cli/console.hpp"
#include "app/cli/interrupt.hpp"
#include "app/cli/report.hpp"
#include "core/backends/open.hpp"
#include "core/export/export.hpp"

namespace holosum::cli {

class Batch {
 public:
  /// Checks the outputs, and begins to start the device. Of a team, only the leader checks and speaks; ranks that
  /// share a machine take its GPUs in turn.
  Batch(const Arguments& arguments, const Settings& settings, ExportJob job, int rank_on_machine = 0);

  [[nodiscard]] std::stop_token stop() const { return job_.stop; }
  ExportJob& job() { return job_; }
  Console& console() { return console_; }
  RunReport& report() { return report_; }

  /// Checks the job's outputs and the report. A loaded scene names more inputs, and may rename the outputs.
  void check_files(const Settings& settings, const Scene* scene = nullptr) const;
  /// Throws InputError if the report would replace one of these.
  void check_report(Paths written, Paths inputs) const;

  /// Waits for the device, and says why if it is the CPU in place of a GPU.
  Pipeline& open_pipeline(const Settings& settings);
  Stages& stages() { return *stages_; }
  /// Says the pipeline's notes that it has not said yet.
  void say_notes();
  /// Writes the outputs, by `run`, and the report.
  void write(const std::function<Paths(Stages&, const ExportJob&)>& run = export_files);

 private:
  bool leads_;
  Interrupt interrupt_;
  Console console_;
  ExportJob job_;
  const Arguments& arguments_;
  RunReport report_;
  std::vector<std::string> said_;
  std::future<OpenedBackend> starting_;
  std::unique_ptr<Backend> backend_;
  std::optional<Stages> stages_;
};

}  // namespace holosum::cli
