// The pipeline's stage from a frame or a field to an image.
#include <utility>

#include "core/pipeline/field_shape.hpp"
#include "core/pipeline/stages.hpp"

namespace holosum {

void Pipeline::Stages::start_images(const Imaged& what, const Settings& seen_with) {
  imaged.reset();
  const Views views = plan_views(seen_with, what.lit == Lit::kFrame ? modulation.lens : std::nullopt);
  const bool sums_too = !what.stored && frame_source(settings).has_field;
  ledger.require(backend, settings,
                 {.field = sums_too ? field_bytes(settings) : 0, .images = image_bytes(modulation, views)});
  reconstructor.start(modulation, views);
  imaged = what;
}

void Pipeline::Stages::add_image(const std::function<void()>& add) {
  const Stopwatch watch;
  const std::optional<Imaged> what = std::exchange(imaged, std::nullopt);
  add();
  times.reconstruct_ms = lap_ms(watch);
  imaged = what;
}

Reconstructor& Pipeline::reconstruction(int64_t frames, Lit lit) {
  Stages& s = *stages_;
  modulation();
  const Stages::Imaged wanted{lit, false};
  if (s.imaged != wanted || s.reconstructor.holograms() > frames) {
    Settings seen = s.settings;
    seen.recorded = {};
    if (frame_source(seen).has_scene) seen.recorded.scene_centre = placement(0).focus;
    s.start_images(wanted, seen);
  }
  for (int64_t number = s.reconstructor.holograms(); number < frames; ++number) {
    s.require_running();
    if (lit == Lit::kField) {
      const DeviceSpan<const Complex> light = field(number);
      s.add_image([&] { s.reconstructor.add_field(light, s.monitor.stop); });
    } else {
      const DeviceFrame& levels = frame(number);
      const std::vector<double> weights = recorded(number).laser_weights;
      s.add_image([&] { s.reconstructor.add_frame(levels, *s.calibration, weights, s.monitor.stop); });
    }
  }
  return s.reconstructor;
}

Reconstructor& Pipeline::reconstruct_stored(const Frame& frame) {
  Stages& s = *stages_;
  s.encoded_frame.reset();
  s.frame.assign(frame);
  return reconstruct_stored(s.frame);
}

Reconstructor& Pipeline::reconstruct_stored(const DeviceFrame& frame) {
  Stages& s = *stages_;
  const Calibration& levels = calibration();
  if (const Stages::Imaged wanted{Lit::kFrame, true}; s.imaged != wanted) s.start_images(wanted, s.settings);
  s.add_image([&] { s.reconstructor.add_frame(frame, levels, s.settings.recorded.laser_weights, s.monitor.stop); });
  return s.reconstructor;
}

Reconstructor& Pipeline::reconstruct_stored(const ComplexArray& field) {
  Stages& s = *stages_;
  require_shape(field, modulation(), "the field");
  s.ledger.require(s.backend, s.settings, {.field = field_bytes(s.settings)});
  s.drop_pieces();
  s.field.assign(field.values);
  return reconstruct_stored(s.field.span());
}

Reconstructor& Pipeline::reconstruct_stored(DeviceSpan<const Complex> field) {
  Stages& s = *stages_;
  modulation();
  if (const Stages::Imaged wanted{Lit::kField, true}; s.imaged != wanted) s.start_images(wanted, s.settings);
  s.add_image([&] { s.reconstructor.add_field(field, s.monitor.stop); });
  return s.reconstructor;
}

}  // namespace holosum
