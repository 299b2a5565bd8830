// Draws the pencils of a plan's slabs, and has the device count their sources. Empty ones are then in no list.
#pragma once

#include <array>

#include "core/engine/jobs/slab_view.hpp"
#include "core/engine/run/kernels.hpp"

namespace holosum::engine {

/// It keeps its allocations.
class Census {
 public:
  /// One tile's lines along one axis, counted from the tier's first.
  struct Fan {
    int first, count;
  };

  /// What only the host needs of a tier.
  struct Fans {
    std::array<int, 2> first_tile{};  ///< The first that sees any source. The others follow it.
    std::array<std::vector<Fan>, 2> along;
    std::vector<std::pair<ChirpShape, Chirp>> row_chirps;
  };

  explicit Census(Memory& memory);

  void clear();
  /// Slabs come in the partition's order.
  void add(const SlabView& view);

  /// Queues the count. After the next mark, `read` fetches it.
  void start(const Layer* layers, const uint32_t* cell_starts, const Machine& machine, Scheduler& scheduler);
  void read(Kernels& kernels);

  [[nodiscard]] const PencilTables& tables() const { return tables_; }
  [[nodiscard]] const Tier& tier(int index) const { return tiers_[index]; }
  [[nodiscard]] const Fans& fans(int tier) const { return fans_[tier]; }
  [[nodiscard]] StripTally tally(const Tier& tier, int row, int fan) const {
    return tallies_[tier.first_strip + row * tier.fans_across + fan];
  }

 private:
  std::vector<Tier> tiers_;
  std::vector<Fans> fans_;
  std::vector<PencilLine> lines_;
  std::vector<StripTally> tallies_;
  int pencils_ = 0, strips_ = 0, units_ = 0;
  double runs_ = 0;

  PencilTables tables_{};
  Buffer<Tier> device_tiers_;
  Buffer<PencilLine> device_lines_;
  Buffer<StripTally> counts_;  ///< The tallies, and then the pencils' counts.
};

}  // namespace holosum::engine
