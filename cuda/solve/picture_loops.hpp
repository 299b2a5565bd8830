#pragma once

#include "core/solve/picture/spread.hpp"
#include "cuda/runtime/context.hpp"

namespace holosum::cuda {

/// picture::CpuLoops's twin: see there.
class PictureLoops {
 public:
  template <class Executor>
  explicit PictureLoops(const Executor& executor) : context_(&executor.context()) {}

  void add_up(DeviceSpan<uint64_t> values) const;

  void set_taps(const picture::Taps& taps, int slab_step, int tile_step);
  void spread(const picture::ToPlanes& work) const;
  void spread(const picture::FromPlanes& work) const;

 private:
  template <class Work>
  void launch(const char* name, const Work& work) const;

  Context* context_;
  /// For each way, line and offset: that tap and the next sample's, as a tensor core takes them.
  Buffer<uint4> table_{*context_};
  int middle_ = 0, lines_ = 0;
};

}  // namespace holosum::cuda
