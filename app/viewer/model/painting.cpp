#include "app/viewer/model/painting.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"

namespace holosum::viewer {
namespace {

constexpr int64_t kMostShownPerSide = 16384;  // What OpenGL cards hold in one texture.
// A reconstruction's padded transforms take up to 32 bytes a pixel, which is as much as a live view may ask of a
// laptop.
constexpr int64_t kMostReconstructedPixels = int64_t{8192} * 8192;

FieldPicture field_picture(HologramKind kind) {
  if (kind == HologramKind::kPhase) return FieldPicture::kPhase;
  return kind == HologramKind::kMagnitude ? FieldPicture::kMagnitude : FieldPicture::kSpectrum;
}

/// The first sample stays on the first pixel.
Grid oversampled(Grid grid, int64_t factor) {
  const double shift = 0.5 - 0.5 / static_cast<double>(factor);
  grid.centre_x += shift * grid.pitch_x;
  grid.centre_y -= shift * grid.pitch_y;
  grid.width *= factor;
  grid.height *= factor;
  grid.pitch_x /= static_cast<double>(factor);
  grid.pitch_y /= static_cast<double>(factor);
  return grid;
}

/// At each pixel of `to`, that of the nearest texel.
void append_light(std::span<const Seen> sight, const Grid& from, const Grid& to, std::vector<float>& light) {
  std::vector<int64_t> columns(to.width);
  for (int64_t i = 0; i < to.width; ++i) columns[i] = std::llround(from.column(to.x(i)));
  for (int64_t i = 0; i < to.height; ++i) {
    const int64_t row = std::llround(from.row(to.y(i)));
    for (const int64_t column : columns) {
      const bool inside = column >= 0 && column < from.width && row >= 0 && row < from.height;
      light.push_back(inside ? sight[row * from.width + column].light : 0);
    }
  }
}

}  // namespace

void check_shown_size(const Settings& settings) {
  const auto [width, height] = settings.hologram.size;
  if (std::max(width, height) <= kMostShownPerSide) return;
  throw InputError(fmt::format("size: the window shows up to {} texels a side. {} × {} can still be exported.",
                               kMostShownPerSide, width, height));
}

void paint_hologram(Pipeline& pipeline, const DeviceFrame& frame, const HologramView& view, PictureExchange& to) {
  Backend& backend = pipeline.backend();
  const Grid grid = pipeline.modulation().grid;
  const int channels = static_cast<int>(pipeline.modulation().channels.size());
  const int channel = std::min(view.channel, channels - 1);

  if (view.kind == HologramKind::kFrame) {
    const auto only = view.all_channels && is_rgb(pipeline.settings()) ? std::nullopt : std::optional(channel);
    to.publish(backend, grid, [&](DeviceSpan<Rgba> picture) { backend.painter().paint_frame(frame, only, picture); });
    return;
  }
  const auto field = pipeline.field().subspan(channel * grid.texels(), grid.texels());
  const double rms = backend.encoder().add_up(field).rms();
  to.publish(backend, grid, [&](DeviceSpan<Rgba> picture) {
    backend.painter().paint_field(field, grid, field_picture(view.kind), rms, picture);
  });
}

void paint_unfinished(Pipeline& pipeline, PictureExchange& to) {
  const Grid grid = pipeline.modulation().grid;
  Backend& backend = pipeline.backend();
  const auto field = pipeline.log.field_in_progress;
  const double rms = backend.encoder().measure(field, Encoding::kPhase).rms;
  if (rms == 0) return;
  to.publish(backend, grid, [&](DeviceSpan<Rgba> picture) {
    backend.painter().paint_field(field, grid, FieldPicture::kMagnitude, rms, picture);
  });
}

void paint_reconstruction(Stages& stages, int64_t frames, double exposure, PictureExchange& to) {
  Pipeline& pipeline = stages.pipeline;
  const Views views = plan_views(pipeline.settings(), std::nullopt);
  const Grid grid = oversampled(views.window(pipeline.modulation().grid), views.oversample);
  if (grid.texels() > kMostReconstructedPixels || std::max(grid.width, grid.height) > kMostShownPerSide) {
    throw InputError(fmt::format("{} × {} pixels are too many to reconstruct live. Lower the size or the oversampling.",
                                 grid.width, grid.height));
  }
  Reconstructor& reconstructor = stages.images.mean(frames);
  const double white = reconstructor.exposure() / std::exp2(exposure);
  to.publish(pipeline.backend(), grid, [&](DeviceSpan<Rgba> picture) { reconstructor.paint(0, white, picture); });
}

std::vector<float> profile_of(Stages& stages, int64_t frames) {
  constexpr double kAbout = 0.65;
  const Reconstructor& images = stages.images.mean(frames);
  const Grid grid = oversampled(images.window(), images.width() / images.window().width);
  const Placement& placed = stages.pipeline.placement(0);
  const auto column_at = [&](double side) {
    return std::clamp<int64_t>(std::llround(grid.column(placed.centre(0) + side * kAbout * placed.size(0))), 0,
                               grid.width);
  };
  const int64_t row = std::llround(grid.row(placed.centre(1))), first = column_at(-1), count = column_at(1) - first;
  if (row < 0 || row >= grid.height || count < 2) return {};
  std::vector<float> profile =
      download(stages.pipeline.backend().memory(), images.intensity(0).subspan(row * grid.width + first, count));
  const float peak = std::max(std::ranges::max(profile), std::numeric_limits<float>::min());
  for (float& value : profile) value /= peak;
  return profile;
}

void paint_target(Pipeline& pipeline, double exposure, PictureExchange& to) {
  Backend& backend = pipeline.backend();
  const std::vector<double>& wavelengths = pipeline.settings().hologram.wavelengths;
  // Behind a lens, each wavelength's sight has a grid of its own.
  Settings whole = pipeline.settings();
  whole.reconstruction = {};
  const Grid grid = plan_views(whole, std::nullopt).window(pipeline.modulation().grid);
  std::vector<float> light;
  for (int channel = 0; channel < std::ssize(wavelengths); ++channel) {
    const Grid own = geometry_of(whole.hologram).scene_grid(pipeline.modulation().sum(channel));
    append_light(download(backend.memory(), pipeline.sight(channel)), own, grid, light);
  }
  Buffer<float> image(backend.memory());
  image.assign(light);
  const double white = backend.painter().expose(image.span(), wavelengths) / std::exp2(exposure);
  to.publish(backend, grid, [&](DeviceSpan<Rgba> picture) {
    backend.painter().paint_intensity(image.span(), wavelengths, white, picture);
  });
}

}  // namespace holosum::viewer
