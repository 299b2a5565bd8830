#include "tests/viewer/fixtures.hpp"
#include "core/backends/open.hpp"

namespace holosum::test {
namespace {

class InterferingOperator final : public Operator {
 public:
  InterferingOperator(Backend& backend, Interference interfere)
      : Operator(backend.engine(), backend.propagator()), interfere_(std::move(interfere)) {}

  Evaluation evaluate(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<Complex> field,
                      const EngineOptions& options, Start start, const Monitor& monitor) override {
    interfere_(monitor);
    return Operator::evaluate(sources, sum, field, options, start, monitor);
  }

 private:
  Interference interfere_;
};

class InterferingBackend final : public Backend {
 public:
  explicit InterferingBackend(Interference interfere) : sums_(*cpu_, std::move(interfere)) {}

  [[nodiscard]] const DeviceDescription& description() const override { return cpu_->description(); }
  std::vector<KernelReport> kernels() override { return {}; }
  [[nodiscard]] void* stream() const override { return nullptr; }
  Memory& memory() override { return cpu_->memory(); }
  Preparer& preparer() override { return cpu_->preparer(); }
  engine::Kernels& engine() override { return cpu_->engine(); }
  Operator& sums() override { return sums_; }
  Optics& optics() override { return cpu_->optics(); }

 private:
  std::unique_ptr<Backend> cpu_ = open_cpu();
  InterferingOperator sums_;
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
