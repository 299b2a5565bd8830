#include "core/optics/reconstructor.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/optics/glimpses.hpp"

namespace holosum {
namespace {

constexpr double kMostSamples = 0x1p32;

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

}  // namespace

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
  for (const Channel& channel : modulation_.channels) wavelengths_.push_back(channel.wavelength);
}

void Reconstructor::add_field(DeviceSpan<const Complex> field, const std::stop_token& stop) {
  const size_t texels = modulation_.grid.texels();
  require_field(field, modulation_);
  for (int channel = 0; channel < std::ssize(wavelengths_); ++channel) {
    add_channel(field.subspan(channel * texels, texels), channel, views_.passband.value_or(kNoAperture), 1, stop);
  }
  ++holograms_;
}

void Reconstructor::require_frame(const FrameShape& given, const Setup& setup,
                                  std::span<const double> laser_weights) const {
  const FrameShape expected = setup.frame_shape();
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

void Reconstructor::add_frame(const DeviceFrame& frame, const Setup& setup, std::span<const double> laser_weights,
                              const std::stop_token& stop) {
  require_frame(frame.shape(), setup, laser_weights);
  light_.resize(modulation_.grid.texels());
  views_.like_camera = setup.benches.front().is_measured();
  for (int channel = 0; channel < frame.shape().channels; ++channel) {
    // Behind a lens, a perfect single spot has a peak of 1 under any beam.
    const double gain = views_.focal ? 1 / square(setup.benches[channel].mean_amplitude(modulation_.grid)) : 1;
    modulator_->set(setup.only(channel), DigitalLens::kStays);
    modulator_->light(frame.channel(channel), light_.span());
    add_channel(light_.span(), channel, modulation_.channels[channel].passband,
                gain * (laser_weights.empty() ? 1 : laser_weights[channel]), stop);
  }
  ++holograms_;
}

void Reconstructor::add_parts(const HologramParts& parts, const Setup& setup, std::span<const double> laser_weights,
                              const std::function<void(double)>& on_progress) {
  const FrameShape& shape = parts.shape;
  if (parts.levels) {
    require_frame(shape, setup, laser_weights);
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
        const FramePart part = part_of(setup, channel, texels);
        levels.assign(parts.levels(part.in_frame, channel));
        light_.resize(texels.width * texels.height);
        modulator_->set(part.setup, DigitalLens::kStays);
        modulator_->light(levels.channel(0), light_.span());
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
