// An Evaluator's open devices.
#pragma once

#include <map>
#include <memory>

#include "core/api/workplace.hpp"
#include "core/backends/open.hpp"

namespace holosum::api {

struct Evaluator::Devices {
  static constexpr int kCpu = -1;

  const std::shared_ptr<Workplace>& open(const Settings& settings) {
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
    return workplaces.try_emplace(key, std::make_shared<Workplace>(std::move(opened.backend))).first->second;
  }

  [[nodiscard]] bool falls_back(const DeviceChoice& choice) const {
    return choice.kind == DeviceChoice::Kind::kAuto && !why_not_gpu.empty();
  }

  /// Runs call(workplace) on the settings' device.
  template <class Call>
  Report run(const Settings& settings, const Control& control, Call call) {
    Workplace& workplace = *open(settings);
    Report report = workplace.run(control, [&] { return call(workplace); });
    if (falls_back(settings.state().values.device)) report.why_not_gpu = why_not_gpu;
    return report;
  }

  std::map<int, std::shared_ptr<Workplace>> workplaces;  ///< By the GPU's number, or kCpu.
  int threads = 0;                                       ///< That the CPU's was opened with.
  std::string why_not_gpu;
};

}  // namespace holosum::api
