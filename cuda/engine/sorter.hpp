#pragma once

#include "core/engine/plan/plan.hpp"
#include "cuda/runtime/context.hpp"

namespace holosum::cuda {

/// Surveys sources and sorts them into cells. engine::Kernels says what each member does.
class Sorter {
 public:
  explicit Sorter(Context& context);

  void start_survey(DeviceSpan<const Source> sources, const engine::Space& space);
  const engine::Survey& finish_survey();
  std::span<const uint32_t> sort(DeviceSpan<const Source> sources, const engine::CellFinder& finder,
                                 DeviceSpan<engine::Wave> waves, DeviceSpan<uint32_t> cell_starts);

 private:
  struct Sorted {
    const uint32_t *cells, *order;
  };
  Sorted sort_keys(int count, int bits);
  void start_download(void* to, const void* from, size_t bytes);

  Context& context_;
  Buffer<engine::Survey> survey_;
  Pinned<engine::Survey> host_survey_;
  Buffer<uint32_t> keys_;  ///< Cells and source indices, twice over.
  Buffer<std::byte> scratch_;
  size_t host_capacity_;
  Pinned<uint32_t> host_starts_;
  Event downloaded_;
};

}  // namespace holosum::cuda
