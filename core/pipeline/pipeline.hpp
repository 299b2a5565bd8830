// file -> Scene -> Sources -> Field -> Frame -> Image, each on demand.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/optics/reconstructor.hpp"
#include "core/pipeline/backend.hpp"
#include "core/scene/figures.hpp"
#include "core/scene/placement.hpp"
#include "core/scene/scene.hpp"
#include "core/settings/settings.hpp"

namespace holosum {

/// How long each stage took when it last ran, over all channels, waiting for the device included.
struct StageTimes {
  double load_ms = 0, prepare_ms = 0, sum_ms = 0, encode_ms = 0, reconstruct_ms = 0;
};

/// What a reconstruction lights: the quantised frame, or the raw field.
enum class Lit { kFrame, kField };

/// Runs the stages that a result needs, and only those that the settings have changed since they last ran. It keeps
/// its allocations. One thread at a time. After any exception but DeviceLost it is still usable.
///
/// `number` counts frames from 0, and may pass the settings' `frames`. Only the latest frame's results are kept.
/// Spans are in the back end's memory. They and references last until the next call that runs their stage.
class Pipeline {
 public:
  /// The back end must outlive it. `settings.device` is not looked at.
  explicit Pipeline(Backend& backend, const Settings& settings = {});
  Pipeline(Pipeline&&) noexcept;
  Pipeline& operator=(Pipeline&&) noexcept;
  ~Pipeline();

  [[nodiscard]] Backend& backend() const;
  [[nodiscard]] const Settings& settings() const;
  /// Does no work and checks nothing: the stages throw InputError.
  void set_settings(const Settings& settings);
  /// Stops or follows all later work. `done` runs from 0 to 1 over a field's channels.
  void set_monitor(Monitor monitor);

  /// Loads `settings.file`, unless a scene is already there.
  std::shared_ptr<const Scene> scene();
  /// The scene if it is already there, or null. It touches no device, so it works after DeviceLost.
  [[nodiscard]] std::shared_ptr<const Scene> loaded_scene() const;
  /// A scene from memory or from another pipeline. It stands for `settings.file` until that changes.
  void set_scene(std::shared_ptr<const Scene> scene);
  /// Reads every file again when it is next needed.
  void reload();

  /// The receiving plane's grid, and each channel's Sum. None of these three needs a scene.
  const Modulation& modulation();
  const Calibration& calibration();
  /// At the scene's centre if it has been placed, or else at `distance`.
  Figures figures(int channel = 0);

  /// Throws InputError, with the reason, if nothing would light the hologram. None of these three allocates a field.
  const Placement& placement(int64_t number = 0);
  /// In the receiving plane's own axes. All channels share one buffer.
  DeviceSpan<const Source> sources(int channel, int64_t number = 0);
  /// At most `most` of the points, evenly picked. It also works where nothing would light the hologram.
  std::vector<PreviewPoint> preview(int64_t most, int64_t number = 0);

  /// Channel after channel. A test pattern has none.
  DeviceSpan<const Complex> field(int64_t number = 0);
  const std::vector<FieldStrength>& strengths(int64_t number = 0);
  /// The worst channel's error against the sum in double, without near sources and `add_to`.
  double verify(int64_t number = 0);
  /// For Monitor::on_launch: the channel that is being summed, and its unfinished field.
  [[nodiscard]] int channel_in_progress() const;
  [[nodiscard]] DeviceSpan<const Complex> field_in_progress() const;

  /// The encoded field, or the test pattern.
  const DeviceFrame& frame(int64_t number = 0);
  /// What belongs in that frame's settings file.
  Recorded recorded(int64_t number = 0);

  /// The mean over the first `frames` frames, in the settings' views. Asking for more frames adds only the new ones.
  Reconstructor& reconstruction(int64_t frames = 1, Lit lit = Lit::kFrame);
  /// Adds a stored hologram to the mean of those added since the settings were last set. It needs no scene, and
  /// goes by `settings.recorded`. Throws InputError if its shape is not the settings'.
  Reconstructor& reconstruct_stored(const Frame& frame);
  Reconstructor& reconstruct_stored(const ComplexArray& field);

  // Of the work so far; these run nothing.
  /// One per channel of the latest finished field.
  [[nodiscard]] const std::vector<Evaluation>& evaluations() const;
  [[nodiscard]] const StageTimes& times() const;
  /// Sentences for the user: the cloud's, the placement's and the modulation's. describe(placement()) is not one.
  [[nodiscard]] std::vector<std::string> notes() const;

 private:
  struct Stages;
  std::unique_ptr<Stages> stages_;
};

}  // namespace holosum
