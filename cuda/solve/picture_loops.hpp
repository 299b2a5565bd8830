#pragma once

#include "core/solve/picture/spread.hpp"
#include "cuda/runtime/context.hpp"

namespace holosum::cuda {

/// For each line and offset: that tap and the next sample's, as two real halves and two imaginary ones. A warp takes
/// offsets that are multiples of 2^shift apart, so those lie side by side.
struct TapTable {
  uint2* taps;
  int middle, length, shift;

  [[nodiscard]] HOLOSUM_HD uint2* at(int line, int offset) const {
    const int place = offset + middle;
    return taps + (line * length + (place & ((1 << shift) - 1)) * (length >> shift) + (place >> shift));
  }
};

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
  Buffer<uint2> room_{*context_};
  TapTable outward_{}, returning_{};
};

}  // namespace holosum::cuda
