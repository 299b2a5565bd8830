#include "tests/viewer/fixtures.hpp"

namespace holosum::test {
namespace {

class InterferingBackend final : public Backend, Evaluator {
 public:
  explicit InterferingBackend(Interference interfere) : interfere_(std::move(interfere)) {}

  [[nodiscard]] const DeviceDescription& description() const override { return cpu_->description(); }
  std::vector<KernelReport> kernels() override { return {}; }
  [[nodiscard]] void* stream() const override { return nullptr; }
  Memory& memory() override { return cpu_->memory(); }
  Preparer& preparer() override { return cpu_->preparer(); }
  Evaluator& evaluator() override { return *this; }
  Optics& optics() override { return cpu_->optics(); }

 private:
  Evaluation evaluate(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<Complex> field,
                      const EngineOptions& options, Start start, const Monitor& monitor) override {
    interfere_(monitor);
    return cpu_->evaluator().evaluate(sources, sum, field, options, start, monitor);
  }
  double measure_error(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<const Complex> field,
                       const std::stop_token& stop) override {
    return cpu_->evaluator().measure_error(sources, sum, field, stop);
  }
  std::vector<Complex> sample(DeviceSpan<const Source> sources, const Sum& sum, std::span<const int64_t> texels,
                              const std::stop_token& stop) override {
    return cpu_->evaluator().sample(sources, sum, texels, stop);
  }
  double evaluate_textbook(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<Complex> field) override {
    return cpu_->evaluator().evaluate_textbook(sources, sum, field);
  }

  std::unique_ptr<Backend> cpu_ = open_cpu();
  Interference interfere_;
};

}  // namespace

viewer::OpenDevice interfering(Interference interfere) {
  return [interfere = std::move(interfere)](const DeviceChoice& choice) -> OpenedBackend {
    if (choice.kind == DeviceChoice::Kind::kCpu) return {open_cpu()};
    return {std::make_unique<InterferingBackend>(interfere)};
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
