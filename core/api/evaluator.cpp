#include "core/api/devices.hpp"

namespace holosum::api {

Evaluator::Evaluator() : devices_(std::make_unique<Devices>()) {}
Evaluator::Evaluator(Evaluator&&) noexcept = default;
Evaluator& Evaluator::operator=(Evaluator&&) noexcept = default;
Evaluator::~Evaluator() = default;

Report Evaluator::evaluate(const Sources& sources, const Settings& settings, Output field, int64_t frame,
                           const Control& control) {
  return devices_->run(settings, control,
                       [&](Workplace& at) { return at.evaluate(sources, settings, field, frame, control); });
}

Report Evaluator::evaluate(const Scene& scene, const Settings& settings, Output field, int64_t frame,
                           const Control& control) {
  return devices_->run(settings, control,
                       [&](Workplace& at) { return at.evaluate(scene, settings, field, frame, control); });
}

Report Evaluator::render(const Sources& sources, const Settings& settings, Output frames, const Control& control) {
  return devices_->run(settings, control, [&](Workplace& at) { return at.render(sources, settings, frames, control); });
}

Report Evaluator::render(const Scene& scene, const Settings& settings, Output frames, const Control& control) {
  return devices_->run(settings, control, [&](Workplace& at) { return at.render(scene, settings, frames, control); });
}

Report Evaluator::encode(Input field, const Settings& settings, Output frame, const Control& control) {
  return devices_->run(settings, control, [&](Workplace& at) { return at.encode(field, settings, frame, control); });
}

Report Evaluator::reconstruct(Input hologram, const Settings& settings, Output image, const Control& control) {
  return devices_->run(settings, control,
                       [&](Workplace& at) { return at.reconstruct(hologram, settings, image, control); });
}

Report Evaluator::pull_back(const Sources& sources, const Settings& settings, Input field_gradient,
                            const Gradients& gradients, int64_t frame, const Control& control) {
  return devices_->run(settings, control, [&](Workplace& at) {
    return at.pull_back(sources, settings, field_gradient, gradients, frame, control);
  });
}

Report Evaluator::pull_back(Input field, const Settings& settings, Input image_gradient, Output field_gradient,
                            const Control& control) {
  return devices_->run(settings, control, [&](Workplace& at) {
    return at.pull_back(field, settings, image_gradient, field_gradient, control);
  });
}

void* Evaluator::stream(const Settings& settings) { return devices_->open(settings)->backend().stream(); }

}  // namespace holosum::api
