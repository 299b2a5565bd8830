// The jobs of the envelope method: each tile's strips that have sources.
#pragma once

#include <functional>

#include "core/engine/jobs/census.hpp"

namespace holosum::engine {

/// As many tiles as the workspace holds.
struct EnvelopeLists {
  std::vector<Strip> strips;
  std::vector<TileStrips> tiles;
  std::vector<UnitRun> envelope_costs, column_costs, texel_costs;  ///< Per tile.
  int envelopes = 0;
  int most_pencils = 0;  ///< With sources, on one tile.
  Share share;           ///< Of the slab's work.
};

/// Hands over each step as soon as it is full, so that the device can run it while the next is listed. Each is made
/// in `step`, which keeps its room for strips: fresh memory would take longer than the listing does.
void list_envelope_jobs(const SlabView& view, const Census& census, EnvelopeLists& step,
                        const std::function<void(EnvelopeLists&)>& take);

}  // namespace holosum::engine
