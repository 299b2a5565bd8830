// The gradients of evaluate() and reconstruct().
#include "core/api/workplace.hpp"
#include "core/io/read/input.hpp"
#include "core/scene/plane.hpp"

namespace holosum::api {

SlopeAxes Workplace::slope_axes(int64_t frame) {
  const dmat3 steps =
      receiving_plane(pipeline_.settings().hologram).to_own * pipeline_.placement(frame).metres_per_unit;
  SlopeAxes axes;
  for (int i = 0; i < 9; ++i) axes.steps[i / 3][i % 3] = static_cast<float>(steps[i / 3][i % 3]);
  return axes;
}

Report Workplace::pull_back(const Sources& sources, const Settings& settings, Input field_gradient,
                            const Gradients& gradients, int64_t frame, const Control& control) {
  if (settings.state().values.scene.units == Units::kModel) {
    refuse("units: a model has no gradients, since its fit moves each point with all the others");
  }
  stage(sources, settings, control);
  require_layout(field_gradient, settings.field(), "field's gradient");
  const int64_t count = count_points(sources);
  const std::array outputs{gradients.points, gradients.amplitudes, gradients.phases};
  std::array<DeviceSpan<float>, 3> rooms;
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].count > 0)
      require_layout(as_input(outputs[i]), {Type::kFloat32, {count, i == 0 ? 3 : 1}}, "gradient");
    rooms[i] = room_for<float>(outputs[i], results_[i]);
    clear(memory_, rooms[i]);
  }

  const Modulation& modulation = pipeline_.modulation();
  const int colours = static_cast<int>(modulation.channels.size());
  Report report;
  for (int channel = 0; channel < colours; ++channel) {
    const DeviceSpan<const Source> emitted = pipeline_.sources(channel, frame);
    const Monitor monitor = monitor_of(control, channel, colours);
    add_evaluation(backend_->sums().pull_back(
                       emitted, modulation.sum(channel), bring_field(part_of(field_gradient, channel, colours)),
                       {rooms[0], rooms[1], rooms[2], slope_axes(frame)}, pipeline_.settings().engine, monitor),
                   report);
  }
  for (size_t i = 0; i < outputs.size(); ++i) deliver(rooms[i], outputs[i]);
  return report;
}

Report Workplace::pull_back(Input field, const Settings& settings, Input image_gradient, Output field_gradient,
                            const Control& control) {
  stage_made(as_rendered(settings.state().values), control);
  require_layout(field, settings.field(), "field");
  require_layout(image_gradient, settings.image(), "image's gradient");
  require_layout(as_input(field_gradient), settings.field(), "field's gradient");
  const DeviceSpan<const float> seen(static_cast<const float*>(bring(image_gradient, results_[1])),
                                     image_gradient.count);
  const DeviceSpan<Complex> room = room_for<Complex>(field_gradient, results_[0]);
  Reconstructor(backend_->optics())
      .pull_back(made_.pipeline.modulation(), plan_views(made_.pipeline.settings(), std::nullopt), bring_field(field),
                 seen, room, control.stop);
  deliver(room, field_gradient);
  return {};
}

}  // namespace holosum::api
