// Frames or fields -> Images, and all the stages together.
#pragma once

#include "core/optics/reconstructor.hpp"
#include "core/pipeline/frame_maker.hpp"

namespace holosum {

/// What a reconstruction lights: the quantised frame, or the raw field.
enum class Lit { kFrame, kField };

/// Its results are in the settings' views, and last until its next call.
class Imager {
 public:
  /// The maker must outlive it.
  explicit Imager(FrameMaker& frames) : frames_(&frames), pipeline_(&frames.pipeline()) {}

  /// The mean over the maker's first `count` frames. Asking for more adds only the new ones.
  Reconstructor& mean(int64_t count = 1, Lit lit = Lit::kFrame);

  /// Adds a stored hologram to the mean of those added since forget(), or since the settings changed. It goes by
  /// `settings.recorded`. Throws InputError if its shape is not the settings'.
  Reconstructor& add(const Frame& frame);
  Reconstructor& add(const DeviceFrame& frame);
  Reconstructor& add(const ComplexArray& field);
  Reconstructor& add(DeviceSpan<const Complex> field);
  /// The same a region at a time, for views that have their own pixels.
  Reconstructor& add(const HologramParts& parts, const std::function<void(double done)>& on_progress);

  void forget() { imaged_.reset(); }

 private:
  struct Imaged {
    Lit lit;
    bool added;
    int64_t revision;
    bool operator==(const Imaged&) const = default;
  };

  /// Unless the mean is already of this kind.
  void start(Lit lit, bool added);
  Reconstructor& add_image(const std::function<void()>& add);

  FrameMaker* frames_;
  Pipeline* pipeline_;
  std::optional<Imaged> imaged_;
  Reconstructor reconstructor_{pipeline_->backend().optics()};
  DeviceFrame frame_{pipeline_->backend().memory()};
  Buffer<Complex> field_{pipeline_->backend().memory()};
};

/// Every stage from a file to an image, on one back end.
struct Stages {
  explicit Stages(Backend& backend, const Settings& settings = {}) : pipeline(backend, settings) {}
  Stages(const Stages&) = delete;
  Stages& operator=(const Stages&) = delete;

  Pipeline pipeline;
  FrameMaker frames{pipeline};
  Imager images{frames};
};

}  // namespace holosum
