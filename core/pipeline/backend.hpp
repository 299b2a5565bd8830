#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/device/launch_tally.hpp"
#include "core/optics/optics.hpp"
#include "core/scene/preparer.hpp"
#include "core/solve/operator.hpp"
#include "core/solve/picture/optimiser.hpp"
#include "core/solve/spots/spots.hpp"

namespace holosum {

class SpotSolver;
namespace fit {
class Model;
}

/// One device, with every stage that runs on it. Any thread may use it, one at a time.
class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual const DeviceDescription& description() const = 0;
  /// The sum's kernels, whether or not they have run. None on the CPU.
  virtual std::vector<KernelReport> kernels() = 0;
  /// Has a GPU time every launch from now on, of whatever stage, or none if the watcher is empty. It waits for those
  /// that the earlier watcher has yet to hear of. The CPU has no launches but the sum's, which a Monitor follows.
  virtual void watch_launches(const LaunchWatcher& /*watcher*/) {}
  /// The cudaStream_t that orders all of a GPU's work. Null on the CPU.
  [[nodiscard]] virtual void* stream() const = 0;

  virtual Memory& memory() = 0;
  virtual Preparer& preparer() = 0;
  /// What an Operator of one's own is made from.
  virtual engine::Kernels& engine() = 0;
  /// For sums that are run once.
  virtual Operator& sums() = 0;
  virtual Optics& optics() = 0;
  virtual std::unique_ptr<PictureOptimiser> make_picture_optimiser() = 0;
  virtual std::unique_ptr<WaveSum> make_lens_sum() = 0;
  virtual std::unique_ptr<SpotSolver> make_spot_solver() = 0;
  virtual std::unique_ptr<fit::Model> make_fit_model() = 0;

  Encoder& encoder() { return *optics().encoder; }
  Propagator& propagator() { return *optics().propagator; }
  Painter& painter() { return *optics().painter; }
};

}  // namespace holosum
