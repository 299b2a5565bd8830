// Frames, fields and images -> files, each with its settings file beside it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>

#include "core/export/plan.hpp"
#include "core/export/stored.hpp"
#include "core/pipeline/imager.hpp"

namespace holosum {

class Team;

/// Of a frame that is computed in bands.
struct BandFigures {
  int64_t count = 0, rows = 0;
  int64_t resumed = 0;                  ///< Bands that an earlier run had written.
  std::vector<int64_t> by_rank;         ///< Who computed the rest.
  double strength_ms = 0;               ///< To find the rms.
  double compute_ms = 0, write_ms = 0;  ///< Over all bands. The two overlap.
};

struct FrameResult {
  int64_t number = 0;
  std::optional<double> error;  ///< With `verify`: the worst channel's, against the sum in double.
  std::optional<BandFigures> bands;
  std::filesystem::path file;  ///< The first of its files.
  FrameFigures figures;        ///< Of a frame that was made whole.
};

struct ExportJob {
  Product product = Product::kHologram;
  Paths outputs;  ///< The extension of each picks its format. plan_files() tells the names that they stand for.
  /// For a reconstruction: the stored holograms to average, in place of the pipeline's own frames.
  std::vector<StoredFiles> stored;
  Paths inputs;  ///< Files to protect, beyond those of the settings, the scene and `stored`.
  bool verify = false;
  /// For pictures that share an exposure with those of other jobs. The first that is lit sets it, while it is 0.
  double* white = nullptr;

  // These two matter only where is_banded(). Drafts of this very hologram are always gone on from.
  bool resumable = false;  ///< If the export is stopped or fails, its drafts stay.
  Team* team = nullptr;    ///< Each of its members runs the same job, and the leader names the files.

  std::stop_token stop;
  std::function<void(double done)> on_progress;
  std::function<void(const Evaluation&)> on_evaluation;
  /// Called before a frame's bands are computed, with the figures that are known by then.
  std::function<void(const BandFigures&)> on_bands;
  /// If it throws, nothing is written, and the frame's drafts go.
  std::function<void(const FrameResult&)> on_frame;
  /// Called with the copy of a settings file whose edits were replaced. A sequence calls it from other threads.
  std::function<void(const std::filesystem::path&)> on_kept;
};

/// An export that has been computed, and whose last files may still be on their way to the disk.
class PendingExport {
 public:
  virtual ~PendingExport() = default;
  /// Returns the files, without their settings files. They take their names together, when all are whole: until then,
  /// and after Cancelled or any other exception, earlier files are as they were.
  virtual Paths commit(const std::stop_token& stop) = 0;
};

/// The memory that writing a hologram to these outputs takes, beyond its points.
MemoryDemand export_demand(const Settings& settings, const Paths& outputs);

/// Runs what is left to run; the pipeline is then free for other work. It replaces the pipeline's monitor, and leaves
/// it with none.
std::unique_ptr<PendingExport> start_export(Stages& stages, const ExportJob& job);

inline Paths export_files(Stages& stages, const ExportJob& job) { return start_export(stages, job)->commit(job.stop); }

}  // namespace holosum
