// The ways from a pipeline's scene to a frame's grey levels. Each owns its state, and outlives a change of target.
#pragma once

#include "core/pipeline/pipeline.hpp"

namespace holosum {

/// Follows a method that takes steps, on its own thread. Neither call may use the pipeline.
struct StepWatch {
  std::function<void(double done, int64_t frames)> on_progress;  ///< Over all the frames that it makes together.
  std::function<void(int channel, std::span<const PictureScore>)> on_step;
  PictureCamera camera{};
};

/// Frames that are made together.
struct FrameGroup {
  int64_t first = 0, count = 0;

  [[nodiscard]] bool holds(int64_t number) const { return number >= first && number < first + count; }
  bool operator==(const FrameGroup&) const = default;
};

/// What a method found out about its frames. Each list is empty, or has an item for each channel.
struct FrameFigures {
  FrameGroup group;
  std::vector<FieldStrength> strengths;  ///< The laser powers; and the rms too, if they are from a field.
  std::vector<PictureResult> pictures;
  std::vector<std::optional<SpotScore>> spots;  ///< None for a channel in which all are dark.
  std::vector<std::string> notes;
  bool from_field = false;  ///< They encode the pipeline's field.
  int64_t move_frames = 0;  ///< Of the rearrangement that the frame is one of, if it is.
};

class FrameMethod {
 public:
  virtual ~FrameMethod() = default;

  /// Makes frame `number` of the pipeline's recipe, and any that go with it. It makes none if it has nothing to aim at.
  virtual FrameFigures make(Pipeline& target, const Setup& setup, int64_t number, const StepWatch& watch) = 0;
  /// Of the latest group, counted from its first.
  [[nodiscard]] virtual const DeviceFrame& frame(int64_t index) const = 0;
};

/// Plain frames and patterns, whose texels each follow from their own place. So they can be drawn a band at a time.
class DrawnMethod : public FrameMethod {
 public:
  explicit DrawnMethod(Backend& backend) : backend_(&backend) {}

  FrameFigures make(Pipeline& target, const Setup& setup, int64_t number, const StepWatch& watch) override;
  [[nodiscard]] const DeviceFrame& frame(int64_t /*index*/) const override { return frame_; }

  /// From a field of the settings' shape, unless they ask for a pattern.
  FrameFigures encode(Pipeline& target, const Setup& setup, DeviceSpan<const Complex> field);
  /// A frame of that one channel and band. `rms` is the whole channel's. For binary amplitude, `carry` holds the error
  /// that the band above left, and then the one that this band leaves; otherwise it is empty.
  void draw_piece(Pipeline& target, const Setup& setup, const Piece& piece, double rms, std::vector<float>& carry);

 private:
  /// `setup` may have only the one channel.
  void draw(const Settings& settings, const Setup& setup, int channel, DeviceSpan<const Complex> field, double rms,
            const Band& band);

  Backend* backend_;
  DeviceFrame frame_{backend_->memory()};
  Buffer<float> carry_{backend_->memory()};
};

/// What one channel of a frame gives a list of spots.
struct SpotFigures {
  SpotScore score;
  Ghost ghost;
  std::vector<Source> spots;    ///< None, if all are dark.
  std::vector<Complex> values;  ///< The light at each. A perfect single spot has an intensity of 1.
};

std::unique_ptr<FrameMethod> make_picture_method(Backend& backend);

/// The frames that are optimised together with frame `number`: all, or as many as a small card has room for.
FrameGroup group_of(int64_t number, int64_t frames, const Modulation& modulation);

/// Of each channel of a whole field.
std::vector<FieldStrength> measure_field(Pipeline& pipeline, DeviceSpan<const Complex> field);

/// The least uniformity and efficiency of the channels that have any spots.
std::optional<SpotScore> worst_of(std::span<const std::optional<SpotScore>> channels);

}  // namespace holosum
