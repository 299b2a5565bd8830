#include "core/pipeline/imager.hpp"

#include <utility>

namespace holosum {

void Imager::start(Lit lit, bool added) {
  const Modulation& modulation = pipeline_->modulation();
  const Imaged wanted{lit, added, pipeline_->log.revision.images};
  if (imaged_ == wanted) return;
  imaged_.reset();
  Settings seen = pipeline_->settings();
  const bool sums_too = !added && pipeline_->recipe().has_scene();
  if (sums_too) seen.recorded.scene_centre = pipeline_->placement(0).focus;
  const Views views = plan_views(seen, lit == Lit::kFrame ? modulation.lens : std::nullopt);
  pipeline_->require_memory({.field = sums_too ? field_bytes(seen) : 0, .images = image_bytes(modulation, views)});
  reconstructor_.start(modulation, views);
  imaged_ = wanted;
}

Reconstructor& Imager::add_image(const std::function<void()>& add) {
  const Stopwatch watch;
  const std::optional<Imaged> what = std::exchange(imaged_, std::nullopt);
  add();
  pipeline_->log.times.reconstruct_ms = lap_ms(*pipeline_, watch);
  imaged_ = what;
  return reconstructor_;
}

Reconstructor& Imager::mean(int64_t count, Lit lit) {
  const std::stop_token& stop = pipeline_->monitor.stop;
  if (reconstructor_.holograms() > count) forget();
  start(lit, false);
  for (int64_t number = reconstructor_.holograms(); number < count; ++number) {
    if (stop.stop_requested()) throw Cancelled();
    if (lit == Lit::kField) {
      const DeviceSpan<const Complex> light = pipeline_->field(number);
      add_image([&] { reconstructor_.add_field(light, stop); });
    } else {
      const DeviceFrame& levels = frames_->frame(number);
      const std::vector<double> weights = frames_->recorded(number).laser_weights;
      add_image([&] { reconstructor_.add_frame(levels, frames_->setup(), weights, stop); });
    }
  }
  return reconstructor_;
}

Reconstructor& Imager::add(const Frame& frame) {
  frame_.assign(frame);
  return add(frame_);
}

Reconstructor& Imager::add(const DeviceFrame& frame) {
  const Setup& setup = frames_->setup();
  start(Lit::kFrame, true);
  return add_image([&] {
    reconstructor_.add_frame(frame, setup, pipeline_->settings().recorded.laser_weights, pipeline_->monitor.stop);
  });
}

Reconstructor& Imager::add(const ComplexArray& field) {
  require_shape(field, pipeline_->modulation(), "the field");
  pipeline_->require_memory({.field = field_bytes(pipeline_->settings())});
  field_.assign(field.values);
  return add(field_.span());
}

Reconstructor& Imager::add(DeviceSpan<const Complex> field) {
  start(Lit::kField, true);
  return add_image([&] { reconstructor_.add_field(field, pipeline_->monitor.stop); });
}

Reconstructor& Imager::add(const HologramParts& parts, const std::function<void(double)>& on_progress) {
  start(parts.levels ? Lit::kFrame : Lit::kField, true);
  return add_image([&] {
    reconstructor_.add_parts(parts, parts.levels ? frames_->setup() : Setup{},
                             pipeline_->settings().recorded.laser_weights, on_progress);
  });
}

}  // namespace holosum
