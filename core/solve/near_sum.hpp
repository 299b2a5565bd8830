// Near sources are summed on a stand-off plane in front of them all, and carried back by the angular spectrum. The
// sum's signed R gives a source on either side the same angular spectrum, but for its shift along z, so this serves
// sources on both sides of the hologram, and in its plane.
#pragma once

#include "core/optics/propagator.hpp"
#include "core/solve/guarded_sum.hpp"

namespace holosum {

/// It keeps its allocations.
class NearSum {
 public:
  NearSum(engine::Kernels& kernels, Propagator& propagator);

  /// These two add the near sources' light to the field.
  void evaluate(const Problem& problem, DeviceSpan<Complex> field, engine::Scheduler& scheduler, engine::Share share);
  void forward(DeviceSpan<const Complex> weights, DeviceSpan<Complex> field, engine::Scheduler& scheduler,
               engine::Share share);

  void set_points(const Problem& problem, engine::Scheduler& scheduler);

  /// Adds the near sources' values and slopes.
  void adjoint(DeviceSpan<const Complex> field, const Receivers& receivers, engine::Scheduler& scheduler,
               engine::Share share);

  // These check the latest result on the stand-off plane, against the sum in double.
  Misfit verify(engine::Scheduler& scheduler);
  Misfit verify_adjoint(engine::Scheduler& scheduler);

  [[nodiscard]] const Allotment& allotment() const { return sum_.allotment(); }

 private:
  /// A narrow band limit has large footprints and little detail, so it is summed on a coarser grid.
  struct Axis {
    int factor = 1, reach = 0;  ///< As in ResampleWork.
    int64_t fine = 0, coarse = 0;
    float per_rim = 0;
  };

  void stand_off(const Problem& problem, engine::Scheduler& scheduler);
  void carry_back(DeviceSpan<Complex> field, engine::Scheduler& scheduler);
  void carry_out(DeviceSpan<const Complex> field, engine::Scheduler& scheduler);
  void taper(DeviceSpan<Complex> light, engine::Scheduler& scheduler);
  void resample(int axis, bool to_coarse, DeviceSpan<const Complex> from, DeviceSpan<Complex> to,
                engine::Scheduler& scheduler);
  [[nodiscard]] bool is_coarse() const { return axes_[0].factor > 1 || axes_[1].factor > 1; }

  engine::Kernels& kernels_;
  Propagator& propagator_;
  GuardedSum sum_;
  Problem problem_;  ///< On the stand-off plane.
  double distance_ = 0;
  Grid coarse_;
  std::array<Axis, 2> axes_;
  std::array<Buffer<float>, 2> interpolation_;
  Buffer<Source> sources_;
  Buffer<Complex> light_, carried_, half_way_, received_;
};

}  // namespace holosum
