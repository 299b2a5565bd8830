#include "core/optics/reconstructor.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/optics/focal.hpp"
#include "core/optics/glimpses.hpp"

namespace holosum {
namespace {

constexpr double kMostSamples = 0x1p32;

/// A thin lens adds its power to the wave's: 1 / z' = 1 / z + 1 / f, where z > 0 converges.
double imaged_by(double z, std::optional<double> lens) {
  if (!lens) return z;
  if (std::abs(z + *lens) < 1e-6 * std::abs(z)) {
    throw InputError("the lens images the scene's centre at infinity: give --focus");
  }
  return z * *lens / (z + *lens);
}

void require_field(DeviceSpan<const Complex> field, const Modulation& modulation) {
  const Grid& grid = modulation.grid;
  if (field.size() != grid.texels() * modulation.channels.size()) {
    throw InputError(fmt::format("the field has {} texels, but the settings describe {}x{} at {} wavelength(s)",
                                 field.size(), grid.width, grid.height, modulation.channels.size()));
  }
}

/// One channel's image in each plane, out of them all.
template <class T>
std::vector<DeviceSpan<T>> images_of(DeviceSpan<T> all, size_t planes, size_t channels, size_t channel) {
  const size_t samples = all.size() / (planes * channels);
  std::vector<DeviceSpan<T>> images(planes);
  for (size_t plane = 0; plane < planes; ++plane) {
    images[plane] = all.subspan((plane * channels + channel) * samples, samples);
  }
  return images;
}

// A digital lens adds -k r^2 / (2 lens) to each spot's k Z r^2 / (2 f^2).
Views plan_focal_views(const Settings& settings, std::optional<double> lens) {
  const ReconstructionSettings& wanted = settings.reconstruction;
  if (wanted.has_eye())
    throw InputError(
        "an eye looks at the hologram, and not behind --fourier-lens: leave out --pupil, --eye and --eyepiece");
  const double focal_length = *settings.hologram.fourier_lens;
  Views views{.focus = wanted.focus,
              .oversample = wanted.oversample,
              .passband = given_aperture(settings),
              .focal = FocalView{focal_length, focal_window(settings)}};
  if (views.focus.empty())
    views.focus = {settings.recorded.scene_centre.value_or(0) - (lens ? square(focal_length) / *lens : 0)};
  return views;
}

}  // namespace

Grid focal_window(const Settings& settings) {
  const HologramSettings& hologram = settings.hologram;
  const Grid modulator{hologram.size[0], hologram.size[1], hologram.pitch[0], hologram.pitch[1]};
  const auto [shortest, longest] = std::ranges::minmax(hologram.wavelengths);
  const Grid all = focal_grid(modulator, shortest, hologram.fourier_lens.value());
  Pair sides{all.width * all.pitch_x, all.height * all.pitch_y};
  double pixel = std::min(all.pitch_x, all.pitch_y);
  if (const std::optional<Pair>& given = settings.reconstruction.field_of_view) {
    const double widest = std::max(sides[0], sides[1]) * longest / shortest;
    sides = {std::min((*given)[0], widest), std::min((*given)[1], widest)};
    pixel = std::max(sides[0], sides[1]) / std::max(all.width, all.height);
  }
  const auto pixels = [&](double side) { return std::max<int64_t>(1, std::llround(side / pixel)); };
  const auto [x, y] = settings.reconstruction.look_at;
  return {pixels(sides[0]), pixels(sides[1]), pixel, pixel, x, y};
}

std::optional<Pair> given_aperture(const Settings& settings) {
  const auto& [kind, given] = settings.reconstruction.aperture;
  if (kind == BandLimitSetting::Kind::kFromEncoding) return std::nullopt;
  return kind == BandLimitSetting::Kind::kGiven ? Pair{given.x / 2, given.y / 2} : kNoAperture;
}

Views plan_views(const Settings& settings, std::optional<double> lens) {
  if (settings.hologram.fourier_lens) return plan_focal_views(settings, lens);
  const ReconstructionSettings& wanted = settings.reconstruction;
  const bool framed = wanted.field_of_view || wanted.look_at != Pair{};
  if (framed && (!wanted.has_eye() || wanted.eyepiece)) {
    throw InputError(
        "--field-of-view and --look-at are for a plane behind --fourier-lens, or for a --pupil with no --eyepiece; any "
        "other image is as large as the hologram");
  }
  const double toward_side = settings.scene.side == Side::kBehind ? -1 : 1;
  Views views = framed ? Views{.pixels = eye_pixels(settings)} : Views{.oversample = wanted.oversample};
  for (const double focus : wanted.focus) views.focus.push_back(toward_side * focus);
  if (views.focus.empty()) {
    const double centre = settings.recorded.scene_centre.value_or(toward_side * settings.scene.centre_distance());
    views.focus = {settings.encoding.pattern == Pattern::kNone ? imaged_by(centre, lens) : lens.value_or(0)};
  }
  views.passband = given_aperture(settings);
  if (wanted.has_eye()) {
    views.pupil = Pupil{wanted.pupil.value_or(Pupil{}.diameter), wanted.eye.value_or(Triple{}), wanted.eyepiece};
    if (wanted.eyepiece && views.pupil->centre[2] != 0) {
      throw InputError("--eye lies in the back focal plane of --eyepiece: its z must be 0");
    }
    if (views.pupil->centre[2] < 0) throw InputError("--eye is behind the hologram: its z must be 0 or more");
    if (!(views.pupil->diameter > 0)) throw InputError("--pupil must be a positive diameter");
  }
  return views;
}

Settings with_one_image(Settings settings, int64_t number) {
  ReconstructionSettings& views = settings.reconstruction;
  if (views.focus.size() > 1) views.focus = {views.focus[number]};
  if (number > 0 && !views.further_eyes.empty()) views.eye = views.further_eyes[number - 1];
  views.further_eyes.clear();
  return settings;
}

Settings batch_of_planes(const Settings& settings, int64_t first, int64_t count) {
  const std::vector<double>& all = settings.reconstruction.focus;
  if (all.size() <= 1) return with_one_image(settings, first);
  const Views views = plan_views(settings, std::nullopt);
  const double eye = views.pupil ? views.pupil->centre[2] : 0;
  const int64_t farthest =
      std::ranges::max_element(views.focus, {}, [&](double z) { return std::abs(z - eye); }) - views.focus.begin();
  Settings batch = settings;
  batch.reconstruction.focus.assign(all.begin() + first, all.begin() + std::min(first + count, std::ssize(all)));
  if (!views.focal && !views.pixels && (farthest < first || farthest >= first + count))
    batch.reconstruction.focus.push_back(all[farthest]);
  return batch;
}

Reconstructor::Reconstructor(Optics& optics) : optics_(&optics), images_(*optics.memory), light_(*optics.memory) {}

void Reconstructor::start(const Modulation& modulation, const Views& views) {
  const double samples = square<double>(views.oversample) * views.window(modulation.grid).texels() *
                         modulation.channels.size() * views.focus.size();
  if (views.oversample < 1 || samples > kMostSamples) {
    throw InputError(fmt::format("--oversample {} and {} planes of focus make {:.3g} samples; the limit is {:.3g}",
                                 views.oversample, views.focus.size(), samples, kMostSamples));
  }
  holograms_ = 0;
  images_.resize(static_cast<size_t>(samples));
  if (views.pixels) images_.zero();  // No glimpse fills what no light reaches.
  modulation_ = modulation;
  views_ = views;
  wavelengths_.clear();
  for (Channel& channel : modulation_.channels) {
    wavelengths_.push_back(channel.wavelength);
    channel.passband = views.passband.value_or(channel.passband);
  }
}

void Reconstructor::add_field(DeviceSpan<const Complex> field, const std::stop_token& stop) {
  const size_t texels = modulation_.grid.texels();
  require_field(field, modulation_);
  for (int channel = 0; channel < std::ssize(wavelengths_); ++channel) {
    add_channel(field.subspan(channel * texels, texels), channel, views_.passband.value_or(kNoAperture), 1, stop);
  }
  ++holograms_;
}

void Reconstructor::require_frame(const FrameShape& given, const Calibration& calibration,
                                  std::span<const double> laser_weights) const {
  const FrameShape expected = frame_shape(modulation_, calibration);
  if (given != expected) {
    const auto describe = [](const FrameShape& shape) {
      return fmt::format("{}x{} with {} channel(s) of {} bits", shape.width, shape.height, shape.channels, shape.bits);
    };
    throw InputError(fmt::format("the frame is {}, but the settings describe {}", describe(given), describe(expected)));
  }
  if (!laser_weights.empty() && laser_weights.size() != wavelengths_.size()) {
    throw InputError(
        fmt::format("there are {} laser weights for {} wavelength(s)", laser_weights.size(), wavelengths_.size()));
  }
}

void Reconstructor::add_frame(const DeviceFrame& frame, const Calibration& calibration,
                              std::span<const double> laser_weights, const std::stop_token& stop) {
  require_frame(frame.shape(), calibration, laser_weights);
  light_.resize(modulation_.grid.texels());
  // Behind a lens, a perfect single spot has a peak of 1 under any beam.
  const double gain = views_.focal ? 1 / square(mean_amplitude(modulation_, calibration)) : 1;
  for (int channel = 0; channel < frame.shape().channels; ++channel) {
    optics_->encoder->decode(frame, modulation_, calibration, channel, light_.span());
    add_channel(light_.span(), channel, modulation_.channels[channel].passband,
                gain * (laser_weights.empty() ? 1 : laser_weights[channel]), stop);
  }
  ++holograms_;
}

void Reconstructor::add_parts(const HologramParts& parts, const Calibration& calibration,
                              std::span<const double> laser_weights, const std::function<void(double)>& on_progress) {
  const FrameShape& shape = parts.shape;
  if (parts.levels) {
    require_frame(shape, calibration, laser_weights);
  } else if (shape != frame_shape(modulation_, {.bits = shape.bits})) {
    throw InputError(fmt::format("the field is {}x{} with {} channel(s), which the settings do not describe",
                                 shape.width, shape.height, shape.channels));
  }
  DeviceFrame levels(*optics_->memory);
  for (int channel = 0; channel < shape.channels; ++channel) {
    std::optional<Region> held;
    const auto light_of = [&](const Region& texels, double done) {
      on_progress((channel + done) / shape.channels);
      if (std::exchange(held, texels) == texels) return PartLight{light_.span(), texels.width};
      if (parts.levels) {
        const FramePart part = part_of(modulation_, calibration, channel, texels);
        levels.assign(parts.levels(part.in_frame, channel));
        light_.resize(texels.width * texels.height);
        optics_->encoder->decode(levels, part.modulation, part.calibration, 0, light_.span());
      } else {
        light_.assign(parts.field(texels, channel));
      }
      return PartLight{light_.span(), texels.width};
    };
    add_glimpses(channel, parts.levels ? modulation_.channels[channel].passband : views_.passband.value_or(kNoAperture),
                 parts.levels && !laser_weights.empty() ? laser_weights[channel] : 1, light_of);
  }
  ++holograms_;
}

Blend Reconstructor::blend(double power) const {
  const double share = 1.0 / (holograms_ + 1);
  return {static_cast<float>(1 - share), static_cast<float>(share * power)};
}

void Reconstructor::add_glimpses(int channel, Pair passband, double power,
                                 const std::function<PartLight(const Region&, double)>& light_of) {
  const auto images = images_of(images_.span(), views_.focus.size(), wavelengths_.size(), channel);
  const std::vector<Glimpse> glimpses = plan_glimpses({modulation_.grid, wavelengths_[channel], passband}, views_);
  for (size_t i = 0; i < glimpses.size(); ++i) {
    const Glimpse& glimpse = glimpses[i];
    const auto [light, stride] = light_of(glimpse.texels, static_cast<double>(i) / glimpses.size());
    optics_->propagator->glimpse(light, stride,
                                 {part_of(modulation_.grid, glimpse.texels), wavelengths_[channel], passband}, views_,
                                 glimpse, images[glimpse.plane], blend(power));
  }
}

void Reconstructor::add_channel(DeviceSpan<const Complex> field, int channel, Pair passband, double power,
                                const std::stop_token& stop) {
  if (views_.pixels) {
    return add_glimpses(channel, passband, power, [&](const Region& texels, double /*done*/) {
      if (stop.stop_requested()) throw Cancelled();
      const int64_t stride = modulation_.grid.width, first = texels.row * stride + texels.column;
      return PartLight{field.subspan(first, field.size() - first), stride};
    });
  }
  const auto images = images_of(images_.span(), views_.focus.size(), wavelengths_.size(), channel);
  optics_->propagator->reconstruct(field, Beam{modulation_.grid, wavelengths_[channel], passband}, views_, images,
                                   blend(power), stop);
}

void Reconstructor::pull_back(const Modulation& modulation, const Views& views, DeviceSpan<const Complex> field,
                              DeviceSpan<const float> image_gradient, DeviceSpan<Complex> field_gradient,
                              const std::stop_token& stop) {
  require_field(field, modulation);
  require_field(field_gradient, modulation);
  if (views.pixels) throw InputError("an eye's view has no gradient with --field-of-view or --look-at: leave them out");
  const size_t texels = modulation.grid.texels(), channels = modulation.channels.size(), planes = views.focus.size();
  if (const size_t samples = views.window(modulation.grid).texels() * channels * square(views.oversample) * planes;
      image_gradient.size() != samples) {
    throw InputError(
        fmt::format("the gradient has {} values, but the reconstruction has {}", image_gradient.size(), samples));
  }
  for (size_t channel = 0; channel < channels; ++channel) {
    optics_->propagator->pull_back(
        field.subspan(channel * texels, texels),
        Beam{modulation.grid, modulation.channels[channel].wavelength, views.passband.value_or(kNoAperture)}, views,
        images_of(image_gradient, planes, channels, channel), field_gradient.subspan(channel * texels, texels), stop);
  }
}

DeviceSpan<const float> Reconstructor::intensity(int plane) const {
  const size_t samples = width() * height() * wavelengths_.size();
  return images_.span().subspan(plane * samples, samples);
}

double Reconstructor::exposure() {
  double white = 0;
  for (int plane = 0; plane < std::ssize(views_.focus); ++plane) {
    white = std::max(white, optics_->painter->expose(intensity(plane), wavelengths_));
  }
  return white;
}

void Reconstructor::paint(int plane, double white, DeviceSpan<Rgba> picture) {
  optics_->painter->paint_intensity(intensity(plane), wavelengths_, white, picture);
}

std::vector<Rgba> Reconstructor::picture(int plane, double white) {
  const Buffer<Rgba> pixels(*optics_->memory, width() * height());
  paint(plane, white, pixels.span());
  return pixels.to_host();
}

}  // namespace holosum
