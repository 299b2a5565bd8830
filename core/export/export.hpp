// Pipeline -> files, each with its settings file beside it.
#pragma once

#include <functional>
#include <stop_token>

#include "core/export/plan.hpp"
#include "core/export/stored.hpp"
#include "core/pipeline/pipeline.hpp"

namespace holosum {

struct ExportJob {
  Product product = Product::kHologram;
  Paths outputs;  ///< The extension of each picks its format. plan_files() tells the names that they stand for.
  /// For a reconstruction: the stored holograms to average, in place of the pipeline's own frames.
  std::vector<StoredFiles> stored;

  std::stop_token stop;
  std::function<void(double done)> on_progress;
  /// Called while that frame's results are still in the pipeline. If it throws, nothing is written.
  std::function<void(int64_t number)> on_frame;
};

/// Runs what is left to run, and returns the files that it wrote, without their settings files. They take their names
/// together, when all are whole: after Cancelled or any other exception, earlier files are as they were.
/// It replaces the pipeline's monitor, and leaves it with none.
Paths export_files(Pipeline& pipeline, const ExportJob& job);

}  // namespace holosum
