// Scene -> Sources.
#pragma once

#include <memory>
#include <stdexcept>
#include <stop_token>
#include <vector>

#include "core/data/seen.hpp"
#include "core/device/memory.hpp"
#include "core/engine/sum.hpp"
#include "core/scene/pixel_arrays.hpp"
#include "core/scene/placement.hpp"
#include "core/scene/scene.hpp"
#include "core/scene/source_arrays.hpp"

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
  /// The latest placement's sources(). Those that are not lit have an amplitude of 0. Their visibility lasts until the
  /// next call. Throws Cancelled.
  virtual Visibility emit(int channel, int64_t frame, DeviceSpan<Source> sources, const std::stop_token& stop) = 0;
  /// Fills `points`, of which there are no more than the placement's, with an even pick of those.
  virtual void preview(DeviceSpan<PreviewPoint> points) = 0;
  /// What each of the hologram's texels has in its column, of a model or of one plane of a stack.
  virtual void look(int /*channel*/, int /*plane*/, DeviceSpan<Seen> /*sight*/, const std::stop_token& /*stop*/) {
    throw std::logic_error("this scene is no model");
  }
  /// What each column has behind its `sight` that only side views see: the farthest such thing. The sources and their
  /// visibility are the latest emit()'s, and are no picture's.
  virtual void look_behind(int /*channel*/, DeviceSpan<const Source> /*sources*/, const Visibility& /*visibility*/,
                           DeviceSpan<const Seen> /*sight*/, DeviceSpan<Seen> /*behind*/,
                           const std::stop_token& /*stop*/) {
    throw std::logic_error("this scene is no model");
  }
  /// Of a picture that has all its pixels, and that has been placed. The placement stays as it is.
  virtual void repaint(const Repainting& /*with*/) { throw std::logic_error("this scene is no picture"); }
};

/// Emits from arrays in physical units, and copies none but their colours. Counting the points takes no pass of its own
/// where stage() and emit() come before place(), and only place() waits for the count.
class ArrayEmitter : public Emitter {
 public:
  /// The arrays must last, unchanged, while it uses them. Returns sentences for the user on how they were read.
  virtual std::vector<std::string> borrow(const SourceArrays& arrays) = 0;
  /// What must come before emit() or place(), after borrow() and whenever the staging changes.
  virtual void stage(const Staging& staging, double metres_per_unit) = 0;
  /// If not, every channel has the same sources.
  [[nodiscard]] virtual bool is_coloured() const = 0;
};

class Preparer {
 public:
  virtual ~Preparer() = default;
  virtual std::unique_ptr<Emitter> upload(std::shared_ptr<const Scene> scene, const Reading& reading) = 0;
  virtual std::unique_ptr<ArrayEmitter> make_array_emitter() = 0;
  /// On the host: the channels of so many columns and rows of its pixels, evenly picked.
  virtual std::vector<float> pick(const PixelArray& array, int columns, int rows) = 0;
};

std::unique_ptr<Preparer> make_cpu_preparer(const CpuExecutor& executor);

}  // namespace holosum
