#include <map>

#include "core/api/workplace.hpp"
#include "core/backends/open.hpp"

namespace holosum::api {

struct Evaluator::Devices {
  static constexpr int kCpu = -1;

  Workplace& open(const Settings& settings) {
    DeviceChoice choice = settings.state().values.device;
    if (falls_back(choice)) choice.kind = DeviceChoice::Kind::kCpu;
    const bool on_cpu = choice.kind == DeviceChoice::Kind::kCpu;
    if (on_cpu && choice.threads != threads) workplaces.erase(kCpu);
    if (const auto found = workplaces.find(on_cpu ? kCpu : choice.index); found != workplaces.end()) {
      return found->second;
    }
    OpenedBackend opened = open_backend(choice);
    if (!opened.why_not_gpu.empty()) why_not_gpu = opened.why_not_gpu;
    const int key = opened.backend->description().gpu ? choice.index : kCpu;
    if (key == kCpu) threads = choice.threads;
    workplaces.erase(key);
    return workplaces.try_emplace(key, std::move(opened.backend)).first->second;
  }

  [[nodiscard]] bool falls_back(const DeviceChoice& choice) const {
    return choice.kind == DeviceChoice::Kind::kAuto && !why_not_gpu.empty();
  }

  /// However it ends, the device has finished with the caller's arrays.
  template <class Call>
  Report run(const Settings& settings, Call call) {
    Workplace& workplace = open(settings);
    Backend& backend = workplace.backend();
    Report report;
    try {
      report = call(workplace);
    } catch (const DeviceLost&) {
      throw;
    } catch (...) {
      backend.memory().finish();
      throw;
    }
    backend.memory().finish();
    report.device = backend.description().id;
    if (falls_back(settings.state().values.device)) report.why_not_gpu = why_not_gpu;
    return report;
  }

  std::map<int, Workplace> workplaces;  ///< By the GPU's number, or kCpu.
  int threads = 0;                      ///< That the CPU's was opened with.
  std::string why_not_gpu;
};

Evaluator::Evaluator() : devices_(std::make_unique<Devices>()) {}
Evaluator::Evaluator(Evaluator&&) noexcept = default;
Evaluator& Evaluator::operator=(Evaluator&&) noexcept = default;
Evaluator::~Evaluator() = default;

Report Evaluator::evaluate(const Sources& sources, const Settings& settings, Output field, int64_t frame,
                           const Control& control) {
  return devices_->run(settings, [&](Workplace& at) { return at.evaluate(sources, settings, field, frame, control); });
}

Report Evaluator::evaluate(const Scene& scene, const Settings& settings, Output field, int64_t frame,
                           const Control& control) {
  return devices_->run(settings, [&](Workplace& at) { return at.evaluate(scene, settings, field, frame, control); });
}

Report Evaluator::encode(Input field, const Settings& settings, Output frame) {
  return devices_->run(settings, [&](Workplace& at) { return at.encode(field, settings, frame); });
}

Report Evaluator::reconstruct(Input hologram, const Settings& settings, Output image, const Control& control) {
  return devices_->run(settings, [&](Workplace& at) { return at.reconstruct(hologram, settings, image, control); });
}

void* Evaluator::stream(const Settings& settings) { return devices_->open(settings).backend().stream(); }

}  // namespace holosum::api
