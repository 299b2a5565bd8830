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

Grid oversampled(Grid grid, int64_t factor) {
  grid.width *= factor;
  grid.height *= factor;
  grid.pitch_x /= static_cast<double>(factor);
  grid.pitch_y /= static_cast<double>(factor);
  return grid;
}

}  // namespace

void check_shown_size(const Settings& settings) {
  const auto [width, height] = settings.hologram.size;
  if (std::max(width, height) <= kMostShownPerSide) return;
  throw InputError(fmt::format("size: the window shows up to {} texels a side. {} × {} can still be exported.",
                               kMostShownPerSide, width, height));
}

void paint_hologram(Pipeline& pipeline, const HologramView& view, PictureExchange& to) {
  Backend& backend = pipeline.backend();
  const Grid grid = pipeline.modulation().grid;
  const int channels = static_cast<int>(pipeline.modulation().channels.size());
  const int channel = std::min(view.channel, channels - 1);

  if (view.kind == HologramKind::kFrame || !frame_source(pipeline.settings()).has_field) {
    const DeviceFrame& frame = pipeline.frame();
    const auto only = view.all_channels && is_rgb(pipeline.settings()) ? std::nullopt : std::optional(channel);
    to.publish(backend, grid, [&](DeviceSpan<Rgba> picture) { backend.painter().paint_frame(frame, only, picture); });
    return;
  }
  const auto field = pipeline.field().subspan(channel * grid.texels(), grid.texels());
  const double rms = pipeline.strengths()[channel].rms;
  to.publish(backend, grid, [&](DeviceSpan<Rgba> picture) {
    backend.painter().paint_field(field, grid, field_picture(view.kind), rms, picture);
  });
}

void paint_unfinished(Pipeline& pipeline, const Grid& grid, PictureExchange& to) {
  Backend& backend = pipeline.backend();
  const auto field = pipeline.field_in_progress();
  const double rms = backend.encoder().measure(field, Encoding::kPhase).rms;
  if (rms == 0) return;
  to.publish(backend, grid, [&](DeviceSpan<Rgba> picture) {
    backend.painter().paint_field(field, grid, FieldPicture::kMagnitude, rms, picture);
  });
}

void paint_reconstruction(Pipeline& pipeline, int64_t frames, double exposure, PictureExchange& to) {
  const Grid grid = oversampled(pipeline.modulation().grid, pipeline.settings().reconstruction.oversample);
  if (grid.texels() > kMostReconstructedPixels || std::max(grid.width, grid.height) > kMostShownPerSide) {
    throw InputError(fmt::format("{} × {} pixels are too many to reconstruct live. Lower the size or the oversampling.",
                                 grid.width, grid.height));
  }
  Reconstructor& reconstructor = pipeline.reconstruction(frames);
  const double white = reconstructor.exposure() / std::exp2(exposure);
  to.publish(pipeline.backend(), grid, [&](DeviceSpan<Rgba> picture) { reconstructor.paint(0, white, picture); });
}

void paint_target(Pipeline& pipeline, double exposure, PictureExchange& to) {
  Backend& backend = pipeline.backend();
  const std::vector<double>& wavelengths = pipeline.settings().hologram.wavelengths;
  std::vector<float> light;
  for (int channel = 0; channel < std::ssize(wavelengths); ++channel) {
    for (const Seen& seen : download(backend.memory(), pipeline.sight(channel))) light.push_back(seen.light);
  }
  Buffer<float> image(backend.memory());
  image.assign(light);
  const double white = backend.painter().expose(image.span(), wavelengths) / std::exp2(exposure);
  to.publish(backend, pipeline.modulation().grid, [&](DeviceSpan<Rgba> picture) {
    backend.painter().paint_intensity(image.span(), wavelengths, white, picture);
  });
}

}  // namespace holosum::viewer
