// Measures a real modulator and its optics with a camera. The settings say what is known of them: `size`, `pitch`,
// `bits`, one `wavelength`, `aperture`, and either `fourier-lens` or the camera's `distance` and `side`. A
// `correction`, and a `lut` or `two-pi`, are taken as the start.
//
// A camera that is dark, saturated, stale or moved throws InputError, and so does a fit that fails its check.
#pragma once

#include "holosum.hpp"

namespace holosum::api {

/// Counts in proportion to the light, row after row.
struct Photograph {
  std::int64_t width = 0, height = 0;
  int full_scale = 255;  ///< The count of a saturated pixel.
  std::vector<std::uint16_t> counts{};
};

/// Both are called on the calling thread, and may throw.
struct Instruments {
  /// Shows a settings.frame(), and returns once the modulator has settled.
  std::function<void(Input frame)> show;
  /// Of what is shown now, with this exposure. A calibration calls it at most 32 times.
  std::function<Photograph(double seconds)> photograph;
  double exposure = 0.01;  ///< To start from.
};

/// A settings.frame() on the host, and what the camera saw of it.
struct Capture {
  Input frame;
  Photograph photograph;
};

/// One wavelength of a fitted bench. It is constant, so copies share it. Maps lie as the frame does.
class Bench {
 public:
  struct State;
  explicit Bench(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  /// For the setting `bench`. If the file is a bench of the same modulator, its other wavelengths stay. Any other file
  /// that is not empty is refused.
  void save(const std::filesystem::path& file) const;
  /// The beam, the wavefront and the response side by side, as PNG, BMP or TIFF.
  void save_picture(const std::filesystem::path& file) const;

  /// The rms error of the predicted amplitude over the rms amplitude, on the photographs that were fitted.
  [[nodiscard]] double seen_error() const;
  /// The same on those that were kept back.
  [[nodiscard]] double held_out_error() const;
  [[nodiscard]] std::span<const float> beam() const;       ///< Amplitudes, with a mean square of 1.
  [[nodiscard]] std::span<const float> wavefront() const;  ///< In turns.
  [[nodiscard]] std::span<const float> response() const;   ///< The phase of each grey level, in turns.
  /// The device, the notes, and the fit's time as `evaluate_ms`.
  [[nodiscard]] const Report& report() const;

 private:
  std::shared_ptr<const State> state_;
};

/// Finds the exposure, shows the patterns and fits the photographs. The camera's pitch, if known, speeds the search for
/// it.
Bench calibrate(const Instruments& instruments, const Settings& settings, std::optional<double> camera_pitch = {},
                const Control& control = {});

/// Fits any frames and their photographs. The first two need features that span the picture.
Bench calibrate(std::span<const Capture> captures, const Settings& settings, std::optional<double> camera_pitch = {},
                const Control& control = {});

/// Renders a model's frame through the fitted `bench`, and corrects it from `rounds` photographs by that bench's
/// camera. The best frame is left on the modulator, and fills settings.frame(). The report's PSNR is as the camera sees
/// it.
Report refine(const Instruments& instruments, const Scene& scene, const Settings& settings, Output frame,
              int rounds = 10, const Control& control = {});

}  // namespace holosum::api
