#include "tests/viewer/fixtures.hpp"

#include "core/backends/open.hpp"
#include "tests/pipeline/watched_backend.hpp"

namespace holosum::test {

viewer::OpenDevice interfering(Interference interfere) {
  return [interfere = std::move(interfere)](const DeviceChoice& choice) -> OpenedBackend {
    if (choice.kind == DeviceChoice::Kind::kCpu) return {open_cpu()};
    auto watched = std::make_unique<WatchedBackend>(open_cpu());
    watched->before_sum = interfere;
    return {std::move(watched)};
  };
}

viewer::OpenDevice Gate::device() {
  return interfering([this](const Monitor& monitor) {
    if (!open_) ++held_;
    while (!open_) {
      if (monitor.on_launch) monitor.on_launch({.kernel = "held", .duration_ms = 1}, 1e-6);
      if (monitor.stop.stop_requested()) {
        ++stopped_;
        throw Cancelled();
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  });
}

}  // namespace holosum::test
