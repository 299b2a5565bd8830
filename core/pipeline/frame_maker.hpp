// A pipeline's scene -> Frames, by the method that its recipe names.
#pragma once

#include "core/pipeline/frame_method.hpp"

namespace holosum {

/// It follows the pipeline's changes, and keeps the latest frames of each method. References last until the next call
/// that makes a frame.
class FrameMaker {
 public:
  /// The pipeline must outlive it.
  explicit FrameMaker(Pipeline& pipeline);

  [[nodiscard]] Pipeline& pipeline() const { return *pipeline_; }
  /// The files that it needs are read again only for their own sake. Throws InputError if the recipe has a refusal.
  const Setup& setup();
  /// The frames for a recipe without a scene, which have the `recorded` settings. Throws InputError if their shape is
  /// not the settings'.
  void set_stored(std::span<const Frame> frames);

  const DeviceFrame& frame(int64_t number = 0);
  /// Of that frame's group.
  const FrameFigures& figures(int64_t number = 0);
  /// Where the recipe has_spots(): what frame() gives them in each channel.
  std::vector<SpotFigures> spot_figures(int64_t number = 0);

  /// For the plain encoding of a caller's own field, and for bands. Either replaces the plain frame().
  DrawnMethod& drawn();

  /// What belongs in the settings file of a frame or a field that has been made, with the strengths that were added up
  /// from its pieces if it has any. After an optimised frame, there is an rms only if its field was summed too.
  Recorded recorded(int64_t number = 0, std::span<const FieldStrength> of_pieces = {});
  /// The pipeline's, and those of the setup and of the latest frames.
  [[nodiscard]] std::vector<std::string> notes() const;

  StepWatch watch;
  /// While it is on, a plain frame stands in for one that would take steps.
  bool drafting = false;

 private:
  struct Slot {
    std::unique_ptr<FrameMethod> method;
    std::optional<int64_t> revision;  ///< Of the pipeline, when the figures' frames were made.
    std::optional<int> steps;         ///< Those of its Liveness, then.
    FrameFigures figures;
  };

  Slot& slot_of(Method method);
  /// Whether it holds that frame, or has found that it has nothing to aim at.
  [[nodiscard]] bool is_done(const Slot& slot, int64_t number) const;
  Slot& made(int64_t number);

  Pipeline* pipeline_;
  Setup setup_;
  std::optional<std::pair<Settings, int64_t>> loaded_with_;  ///< And the revision of the files.
  Slot drawn_, picture_, spots_, stored_;
  const Slot* latest_ = nullptr;
  bool has_stored_ = false;
  std::vector<std::string> recipe_notes_;
};

}  // namespace holosum
