// What a Pipeline keeps from one call to the next.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/base/stopwatch.hpp"
#include "core/io/read/npy.hpp"
#include "core/pipeline/pipeline.hpp"
#include "core/scene/preparer.hpp"

namespace holosum {

/// Each stage has a marker of what its buffers hold. A stage clears its marker before it starts and sets it when it
/// has finished, so that an exception leaves nothing half done that looks whole.
struct Pipeline::Stages {
  struct Imaged {
    Lit lit;
    bool stored;
    bool operator==(const Imaged&) const = default;
  };

  Stages(Backend& device, Settings initial) : backend(device), settings(std::move(initial)) {}

  // Each of these also forgets the stages after its own.
  void forget_scene() {
    scene.reset();
    emitter.reset();
    forget_placement();
  }
  void forget_placement() {
    placed_frame.reset();
    forget_field();
  }
  void forget_field() {
    summed_frame.reset();
    forget_frame();
  }
  void forget_frame() {
    measured_frame.reset();
    encoded_frame.reset();
    forget_images();
  }
  void forget_images() { imaged.reset(); }

  /// Places the scene, whether or not any of it would light the hologram. It must be loaded, and `sums` planned.
  const Placement& place(int64_t number);

  void start_images(const Imaged& what, const Settings& seen_with);
  /// `add` adds one hologram to the reconstructor.
  void add_image(const std::function<void()>& add);

  /// Waits for the device, and returns the time on the watch.
  double lap_ms(const Stopwatch& watch) {
    backend.memory().finish();
    return watch.elapsed_ms();
  }

  Backend& backend;
  Settings settings;
  Monitor monitor;
  StageTimes times;

  bool planned = false;  ///< `modulation` follows from the current settings.
  Modulation modulation;
  std::vector<Sum> sums;

  // The files.
  std::shared_ptr<const Scene> scene;
  std::optional<ComplexArray> start_field;
  std::optional<Calibration> calibration;

  Reading reading;
  std::unique_ptr<Emitter> emitter;
  std::optional<int64_t> placed_frame;
  Placement placement;
  Buffer<Source> sources{backend.memory()};
  Buffer<PreviewPoint> preview{backend.memory()};

  std::optional<int64_t> summed_frame;
  Buffer<Complex> field{backend.memory()};
  int channel_in_progress = 0;
  std::vector<Evaluation> evaluations;

  std::optional<int64_t> measured_frame, encoded_frame;
  std::vector<FieldStrength> strengths;
  DeviceFrame frame{backend.memory()};

  std::optional<Imaged> imaged;
  Reconstructor reconstructor{backend.optics()};
};

}  // namespace holosum
