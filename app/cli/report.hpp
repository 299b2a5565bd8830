// What --report writes.
#pragma once

#include <optional>
#include <string>

#include "core/export/export.hpp"

namespace holosum::cli {

struct RunReport {
  std::optional<Placement> placement;  ///< Of the first frame.
  RecipeRecord recipe;                 ///< Likewise.
  Evaluation total;                    ///< Over all channels and frames, without the launches.
  int64_t evaluations = 0;
  LaunchTally launches;              ///< The sum's, unless they are `watched`.
  bool watched = false;              ///< The back end tells of every launch.
  std::optional<double> error;       ///< The worst that --verify found.
  std::optional<BandFigures> bands;  ///< Of the last frame.
  FrameFigures figures;              ///< Of the last frame.
  std::vector<SpotFigures> spots;    ///< Of the last frame, per channel.
  int ranks = 1;
  std::string why_not_gpu;
  double load_ms = 0, await_device_ms = 0, export_ms = 0;

  void add(const Evaluation& evaluation);
};

std::string format_report(const RunReport& report, const Pipeline& pipeline);

/// "direct" or "envelope".
std::string engine_name(Engine engine);

}  // namespace holosum::cli
