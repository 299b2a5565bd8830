// What the runners of the three methods share.
#pragma once

#include <optional>

#include "core/engine/jobs/slab_view.hpp"
#include "core/engine/run/kernels.hpp"

namespace holosum::engine {

/// One slab's pass over the field, in either direction.
struct SlabRun {
  SlabView view;
  Kernels& kernels;
  Scheduler& scheduler;
  Share share;
  Pass pass;
  const uint32_t* cell_starts;  ///< On the device.
  Watch* watch;
  int block_size;                ///< Of the direct kernel.
  std::optional<Totals> totals;  ///< For the adjoint.

  /// The workspace, grown to `bytes` if it is smaller, and by no more: it has a budget.
  [[nodiscard]] std::byte* reserve(size_t bytes) const {
    Buffer<std::byte>& workspace = kernels.workspace().step;
    workspace.resize_exactly(std::max(bytes, workspace.size()));
    return workspace.data();
  }
};

/// Says which kept lists the device has a copy of, so that a plan with only one uploads it only once.
class Uploaded {
 public:
  /// Null stands for lists that are not kept.
  template <class Upload>
  void ensure(const void* lists, Upload upload) {
    if (lists != nullptr && lists == current_) return;
    current_ = nullptr;
    upload();
    current_ = lists;
  }
  void forget() { current_ = nullptr; }

 private:
  const void* current_ = nullptr;
};

}  // namespace holosum::engine
