#pragma once

#include "core/engine/plan/partition.hpp"
#include "cuda/runtime/context.hpp"

namespace holosum::cuda {

/// Surveys sources and sorts them into cells. engine::Kernels says what each member does.
class Sorter {
 public:
  explicit Sorter(Context& context);

  void start_survey(DeviceSpan<const Source> sources, const engine::Space& space);
  const engine::Survey& finish_survey();
  const uint32_t* start_sort(DeviceSpan<const Source> sources, const engine::CellFinder& finder,
                             DeviceSpan<uint32_t> cell_starts);

 private:
  struct Sorted {
    const uint32_t *cells, *order;
  };
  Sorted sort_keys(int count, int bits);

  Context& context_;
  Buffer<engine::Survey> survey_;
  Pinned<engine::Survey> host_survey_;
  Buffer<uint32_t> keys_;  ///< Cells and source indices, twice over.
  Buffer<std::byte> scratch_;
  Event on_host_;
};

}  // namespace holosum::cuda
