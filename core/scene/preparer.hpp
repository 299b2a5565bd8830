// Scene -> Sources.
#pragma once

#include <memory>
#include <stop_token>
#include <vector>

#include "core/device/memory.hpp"
#include "core/engine/sum.hpp"
#include "core/scene/placement.hpp"
#include "core/scene/scene.hpp"

namespace holosum {

class CpuExecutor;

/// Every setting that the sources depend on.
struct Staging {
  SceneSettings scene;
  HologramSettings hologram;
  std::vector<Sum> channels;  ///< On the receiving plane's grid.
};

/// A scene in a back end's memory, which must outlive it. It keeps its allocations.
class Emitter {
 public:
  virtual ~Emitter() = default;

  /// Places, hides and shades. Only a sampled surface depends on `frame`. Throws InputError or Cancelled, after which
  /// the other two may not be called until this has succeeded.
  virtual Placement place(const Staging& staging, int64_t frame, const std::stop_token& stop) = 0;
  /// One source per point of the latest placement. Those that are not lit have an amplitude of 0.
  virtual void emit(int channel, int64_t frame, DeviceSpan<Source> sources) = 0;
  /// Fills `points`, of which there are no more than the placement's, with an even pick of those.
  virtual void preview(DeviceSpan<PreviewPoint> points) = 0;
};

class Preparer {
 public:
  virtual ~Preparer() = default;
  virtual std::unique_ptr<Emitter> upload(std::shared_ptr<const Scene> scene, const Reading& reading) = 0;
};

std::unique_ptr<Preparer> make_cpu_preparer(const CpuExecutor& executor);

}  // namespace holosum
