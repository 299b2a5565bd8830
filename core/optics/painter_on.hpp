// Pictures for a screen, on either executor.
#pragma once

#include <algorithm>
#include <stdexcept>

#include "core/data/colour.hpp"
#include "core/optics/encoding.hpp"
#include "core/optics/painter.hpp"
#include "core/optics/propagator.hpp"

namespace holosum {

struct Colour {
  float r, g, b;

  [[nodiscard]] HOLOSUM_HD float brightest() const { return std::max(r, std::max(g, b)); }
  bool operator==(const Colour&) const = default;
};

/// Images, one per wavelength, as linear sRGB.
struct ColouredLight {
  const float* images;
  const Colour* palette;
  int64_t samples;
  int channels;

  HOLOSUM_HD Colour operator()(int64_t i) const {
    Colour sum{0, 0, 0};
    for (int channel = 0; channel < channels; ++channel) {
      const float light = images[channel * samples + i];
      sum = {sum.r + light * palette[channel].r, sum.g + light * palette[channel].g,
             sum.b + light * palette[channel].b};
    }
    return sum;
  }
};

/// Sums over a picture's brightness I.
struct Moments {
  float energy, weighted_logarithm, peak;  ///< sum(I), sum(I ln I) and max(I).
};

struct AddMoments {
  HOLOSUM_HD Moments operator()(Moments a, Moments b) const {
    return {a.energy + b.energy, a.weighted_logarithm + b.weighted_logarithm, std::max(a.peak, b.peak)};
  }
};

template <class Executor>
class PainterOn final : public Painter {
 public:
  PainterOn(const Executor& executor, Propagator& propagator)
      : executor_(executor), propagator_(&propagator), palette_(executor.memory()) {}

  /// The geometric mean of the brightness, weighted by brightness, is that of the lit parts whatever their share of
  /// the picture, and unlike the peak it does not follow the odd speckle.
  double expose(DeviceSpan<const float> intensity, std::span<const double> wavelengths) override {
    constexpr double kHeadroom = 2;  // It clips a twentieth of a fully developed speckle.
    const ColouredLight light = in_colour(intensity, wavelengths);
    const Moments sums = executor_.reduce(
        "exposure", light.samples, Moments{0, 0, 0},
        [=] HOLOSUM_HD(int64_t i) {
          const float brightness = light(i).brightest();
          return Moments{brightness, brightness > 0 ? brightness * logf(brightness) : 0, brightness};
        },
        AddMoments{});
    if (!(sums.energy > 0)) return 0;
    return std::min<double>(sums.peak,
                            kHeadroom * std::exp(static_cast<double>(sums.weighted_logarithm) / sums.energy));
  }

  /// What is brighter than white keeps its hue.
  void paint_intensity(DeviceSpan<const float> intensity, std::span<const double> wavelengths, double white,
                       DeviceSpan<Rgba> picture) override {
    const ColouredLight light = in_colour(intensity, wavelengths);
    Rgba* const pixels = pixels_of(picture, light.samples);
    const float limit = white > 0 ? static_cast<float>(white) : 1;
    executor_.for_each("paint_intensity", light.samples, [=] HOLOSUM_HD(int64_t i) {
      const Colour colour = light(i);
      const float gain = 1 / std::max(limit, colour.brightest());
      pixels[i] = to_pixel(srgb_encoded(colour.r * gain), srgb_encoded(colour.g * gain), srgb_encoded(colour.b * gain));
    });
  }

  void paint_frame(const DeviceFrame& frame, std::optional<int> channel, DeviceSpan<Rgba> picture) override {
    const FrameShape shape = frame.shape();
    if (shape.channels == 1) channel = 0;
    const bool has_blue = channel || shape.channels > 2;
    const Levels red = frame.channel(channel.value_or(0)), green = frame.channel(channel.value_or(1));
    const Levels blue = frame.channel(channel.value_or(has_blue ? 2 : 0));
    const float scale = 1.0F / shape.max_level();
    Rgba* const pixels = pixels_of(picture, shape.width * shape.height);
    executor_.for_each("paint_frame", shape.width * shape.height, [=] HOLOSUM_HD(int64_t i) {
      pixels[i] = to_pixel(red.get(i) * scale, green.get(i) * scale, has_blue ? blue.get(i) * scale : 0);
    });
  }

  void paint_field(DeviceSpan<const Complex> field, const Grid& grid, FieldPicture kind, double rms,
                   DeviceSpan<Rgba> picture) override {
    if (kind == FieldPicture::kPhase) return paint_phase(field, picture);
    if (kind == FieldPicture::kMagnitude) return paint_magnitude(field, rms, picture);
    paint_spectrum(propagator_->spectrum(field, grid).data(), grid, rms, picture);
  }

  // The next three are public only because CUDA allows no device lambda in a private function.

  /// A circle about mid grey, at right angles to luma, so that no phase looks brighter than another.
  void paint_phase(DeviceSpan<const Complex> field, DeviceSpan<Rgba> picture) {
    const Complex* const u = field.data();
    Rgba* const pixels = pixels_of(picture, std::ssize(field));
    executor_.for_each("paint_phase", std::ssize(field), [=] HOLOSUM_HD(int64_t i) {
      const float magnitude = sqrtf(intensity(u[i]));
      const Complex unit = u[i] * (1 / magnitude);
      pixels[i] = magnitude > 0 ? to_pixel(0.58F + 0.38F * unit.re, 0.58F - 0.19F * unit.re + 0.08F * unit.im,
                                           0.58F - 0.41F * unit.im)
                                : to_pixel(0, 0, 0);
    });
  }

  void paint_magnitude(DeviceSpan<const Complex> field, double rms, DeviceSpan<Rgba> picture) {
    const Complex* const u = field.data();
    Rgba* const pixels = pixels_of(picture, std::ssize(field));
    const float scale = per_full_scale(rms);
    executor_.for_each("paint_magnitude", std::ssize(field), [=] HOLOSUM_HD(int64_t i) {
      const float grey = clipped_magnitude(u[i], scale);
      pixels[i] = to_pixel(grey, grey, grey);
    });
  }

  /// From black at 40 dB under the mean power, through red and yellow, to white at 20 dB over it.
  void paint_spectrum(const Complex* spectrum, const Grid& grid, double rms, DeviceSpan<Rgba> picture) {
    Rgba* const pixels = pixels_of(picture, grid.texels());
    const int64_t width = grid.width, height = grid.height;
    const float scale = rms > 0 ? static_cast<float>(1 / (rms * std::sqrt(grid.texels()))) : 0;
    executor_.for_each("paint_spectrum", width, height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const int64_t across = column - width / 2, down = row - height / 2;
      const Complex wave = spectrum[(down < 0 ? down + height : down) * width + (across < 0 ? across + width : across)];
      const float heat = (log10f(intensity(wave * scale) + 1e-4F) + 4) / 6;
      pixels[row * width + column] = to_pixel(1.5F * heat, 2 * heat - 0.8F, std::max(4 * heat - 3, 0.3F * heat));
    });
  }

 private:
  static Rgba* pixels_of(DeviceSpan<Rgba> picture, int64_t count) {
    if (std::ssize(picture) < count) throw std::invalid_argument("the picture is too small");
    return picture.data();
  }

  ColouredLight in_colour(DeviceSpan<const float> intensity, std::span<const double> wavelengths) {
    std::vector<Colour> colours;
    for (const double wavelength : wavelengths) {
      const auto [r, g, b] = wavelength_colour(wavelength);
      colours.push_back({r, g, b});
    }
    if (colours != uploaded_) {
      palette_.assign(colours);
      uploaded_ = colours;
    }
    return {intensity.data(), palette_.data(), std::ssize(intensity) / std::ssize(colours),
            static_cast<int>(colours.size())};
  }

  Executor executor_;
  Propagator* propagator_;
  Buffer<Colour> palette_;
  std::vector<Colour> uploaded_;
};

}  // namespace holosum
