// What the middle view sees of a model -> frames that show it without speckle. docs/pictures.md has the method.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <vector>

#include "core/data/seen.hpp"
#include "core/optics/optics.hpp"

namespace holosum {

class CpuExecutor;

/// A frame must have fewer texels than this.
inline constexpr int64_t kMostPictureTexels = int64_t{1} << 24;

/// A target that lies in one plane or in a few, and is dark only as far as its light allows. See docs/shapes.md.
struct ShapeJob {
  int planes = 1;
  /// Each lasts until the next call. Without it, the target is the light of the job's `first_field` at `field_z`.
  std::function<DeviceSpan<const Seen>(int plane)> sight;
  double field_z = 0;
  bool dumps = false;  ///< Light may go where the sight is empty, and its black is held dark.
};

/// One channel of frames that are shown in turn.
struct PictureJob {
  Setup setup;                   ///< Of that channel alone.
  int channel = 0;               ///< Of the frames.
  DeviceSpan<const Seen> sight;  ///< On the geometry's scene_grid().
  int steps = 10;
  bool smooth = false;
  uint64_t seed = 0;              ///< Of the random phases.
  double launch_budget = 1;       ///< In seconds. It paces the work, and changes no byte.
  DeviceSpan<const Seen> behind;  ///< Empty, or what side views see behind the sight.
  /// Sums the field that a frame starts from. Without it, that is the light of a source on each texel of the sight.
  std::function<void(int frame, DeviceSpan<Complex>)> first_field;
  std::optional<ShapeJob> shape;  ///< In place of `sight`.
  /// A picture's frames start from this channel's last ones where that helps, and are kept for its next. Those had the
  /// same setup, unless the optimiser has been told to forget them.
  bool continues = false;
  bool is_frugal = false;  ///< It takes less memory, and longer.
  std::optional<int>
      steps_when_ahead;  ///< In place of `steps`, where the last frames are clearly better than fresh ones.
};

/// How well frames show their target, with each texel's column in focus. All 0 where the target is black.
struct PictureScore {
  double psnr = 0;   ///< In dB, of amplitude, with the target's brightest as white and after the best common gain.
  double light = 0;  ///< The share of the laser's light that is in the picture.
  double laser_power = 0;  ///< The intensity that must light the frames for them to show the target's.
  /// The rms error of the intensity over its rms, where the target has 2% of its brightest or more. For a complex
  /// field, it is that of the complex amplitude.
  double lit_error = 0;
  std::optional<double> ripple;  ///< Of a shape: the error of the intensity, inside its edges.
};

/// A camera on the real bench. After the steps, each of its `rounds` corrects one frame for what the model misses.
struct PictureCamera {
  int rounds = 0;
  double z = 0;  ///< Where it is focused.
  /// Shows the frame. It replaces the amplitudes that the model predicts on a grid with those that it sees, on the same
  /// scale and over squares of the side `texel`. NaN is a place that is out of focus, or that it does not see.
  std::function<void(const DeviceFrame&, const Grid&, double texel, std::span<float> amplitudes)> look;
};

struct PictureMonitor {
  std::stop_token stop;
  std::function<void(double done)> on_progress;
  /// With the scores so far: the plain encoding's, and one for each step.
  std::function<void(std::span<const PictureScore>)> on_step;
  PictureCamera camera{};
};

struct PictureResult {
  /// Empty for a picture that takes no steps. It is not looked at, so `best` has only estimates of its light and power.
  std::vector<PictureScore> steps;
  PictureScore best;        ///< Of the step whose frames were kept. With a camera, it is as that sees them.
  bool has_gained = false;  ///< They are noticeably better than the first.
};

/// Of the channels that are not black: the mean of their squared errors and of their shares of the light, and the worst
/// of the other figures.
PictureScore overall(std::span<const PictureResult> channels);

/// It keeps its allocations. The optics that it was made with must outlive it.
class PictureOptimiser {
 public:
  virtual ~PictureOptimiser() = default;

  /// Fills the job's channel of each frame, which already has its shape. Throws Cancelled, and stays usable.
  virtual PictureResult optimise(const PictureJob& job, std::span<DeviceFrame> frames,
                                 const PictureMonitor& monitor) = 0;
  /// The next job of each channel has nothing to continue from.
  virtual void forget() = 0;
};

std::unique_ptr<PictureOptimiser> make_cpu_picture_optimiser(const CpuExecutor& executor, Optics& optics);

}  // namespace holosum
