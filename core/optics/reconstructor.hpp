// Field or Frame -> Image: what a hologram shows when it is lit.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/optics/geometry.hpp"
#include "core/optics/optics.hpp"

namespace holosum {

/// The settings for one image of a focal stack, or of a sweep of the eye.
Settings with_one_image(Settings settings, int64_t number);

/// How many planes of a focal stack to take at once. A sweep of the eye is taken place by place.
inline int64_t planes_per_batch(const Settings& settings, int64_t plane_bytes) {
  if (!settings.reconstruction.further_eyes.empty()) return 1;
  return std::max<int64_t>(1, settings.engine.workspace / 4 / plane_bytes);  // The Fourier transforms take the rest.
}

/// The settings, with only `count` of their planes of focus. The stack's farthest plane follows those if it is not one
/// of them, since it sets the padding: so no image depends on how the stack is cut.
Settings batch_of_planes(const Settings& settings, int64_t first, int64_t count);

/// A hologram that need never be whole in memory. It has one of the two readers, which give one channel of a region.
struct HologramParts {
  FrameShape shape;  ///< Its bits count only for a frame.
  std::function<Frame(const Region&, int channel)> levels;
  std::function<std::vector<Complex>(const Region&, int channel)> field;
};

/// Averages the images of any number of holograms. It holds 4 bytes per sample, channel and plane of focus on the
/// device, so a long focal stack is best taken a few planes at a time.
class Reconstructor {
 public:
  explicit Reconstructor(Optics& optics);

  /// Forgets the holograms so far, and keeps the allocations. Throws InputError if the images would be too large.
  void start(const Modulation& modulation, const Views& views);

  // After any of these throws Cancelled, start again.
  /// A raw field, channel after channel. Only the views' own aperture filters it, and the lens plays no part.
  void add_field(DeviceSpan<const Complex> field, const std::stop_token& stop = {});
  /// A frame as it was exported, lit by lasers of these relative powers; all 1 if none are given.
  void add_frame(const DeviceFrame& frame, const Setup& setup, std::span<const double> laser_weights = {},
                 const std::stop_token& stop = {});
  /// Either of those, for views that have their own `pixels`. It reads only what the pupil sees, and calls
  /// `on_progress` before each glimpse, which may throw.
  void add_parts(const HologramParts& parts, const Setup& setup, std::span<const double> laser_weights,
                 const std::function<void(double done)>& on_progress);

  /// The gradient of add_field() alone, which needs no start() and leaves the images as they are. `image_gradient` is
  /// dL/d(intensity), plane after plane and channel after channel within each. `field_gradient` gets dL/d(re) +
  /// i dL/d(im). It takes a stack of any length whole, and does not wait for the device.
  void pull_back(const Modulation& modulation, const Views& views, DeviceSpan<const Complex> field,
                 DeviceSpan<const float> image_gradient, DeviceSpan<Complex> field_gradient,
                 const std::stop_token& stop = {});

  [[nodiscard]] int holograms() const { return holograms_; }
  /// The images' pixels, before `oversample`.
  [[nodiscard]] Grid window() const { return views_.window(modulation_.grid); }
  [[nodiscard]] int64_t width() const { return window().width * views_.oversample; }
  [[nodiscard]] int64_t height() const { return window().height * views_.oversample; }

  /// Linear, channel after channel.
  [[nodiscard]] DeviceSpan<const float> intensity(int plane = 0) const;
  /// The intensity to show as white: one for all planes, so that a focal stack is evenly exposed.
  double exposure();
  void paint(int plane, double white, DeviceSpan<Rgba> picture);
  /// paint(), to the host.
  std::vector<Rgba> picture(int plane, double white);

 private:
  void add_channel(DeviceSpan<const Complex> field, int channel, Pair passband, double power,
                   const std::stop_token& stop);
  /// The light of some texels, and how far apart its rows start.
  using PartLight = std::pair<DeviceSpan<const Complex>, int64_t>;
  void add_glimpses(int channel, Pair passband, double power,
                    const std::function<PartLight(const Region&, double done)>& light_of);
  [[nodiscard]] Blend blend(double power) const;
  void require_frame(const FrameShape& given, const Setup& setup, std::span<const double> laser_weights) const;

  Optics* optics_;
  std::unique_ptr<Modulator> modulator_ = optics_->make_modulator();
  Modulation modulation_;
  std::vector<double> wavelengths_;
  Views views_;
  int holograms_ = 0;
  Buffer<float> images_;
  Buffer<Complex> light_;
};

}  // namespace holosum
