#pragma once

#include <deque>

#include "cuda/engine/gpu_kernels.hpp"
#include "cuda/runtime/launch_timer.hpp"

namespace holosum::cuda {

/// The sum's kernels, with a word to the context's timer. Those that the scheduler times are not timed again.
class TimedKernels final : public engine::Kernels {
 public:
  explicit TimedKernels(Context& context) : context_(context), real_(context) {}

  void start_survey(DeviceSpan<const Source> sources, const engine::Space& space) override {
    const TimedLaunch timed(context_, "surveying sources");
    real_.start_survey(sources, space);
  }
  const uint32_t* start_sort(DeviceSpan<const Source> sources, const engine::CellFinder& finder,
                             DeviceSpan<uint32_t> cell_starts) override {
    const TimedLaunch timed(context_, "sorting sources");
    return real_.start_sort(sources, finder, cell_starts);
  }
  void scan(const engine::Scan& scan, engine::Gauge* gauge) override {
    const TimedLaunch timed(context_, "gauging sources");
    real_.scan(scan, gauge);
  }
  void launch_unwatched(const engine::Work& work, int64_t begin, int64_t end) override {
    const auto [name, shape] = describe(work, end - begin);
    const TimedLaunch timed(context_, name, shape);
    real_.launch_unwatched(work, begin, end);
  }
  void launch(const engine::Work& work, int64_t begin, int64_t end) override {
    real_.launch(work, begin, end);
    queued_.push_back(describe(work, end - begin));
  }
  Timing wait() override {
    const auto [name, shape] = queued_.front();
    queued_.pop_front();
    const Timing timing = real_.wait();
    if (context_.timer != nullptr) context_.timer->tell(name, shape, timing.duration_ms, timing.achieved_occupancy);
    return timing;
  }

  Memory& memory() override { return context_; }
  engine::Workspace& workspace() override { return real_.workspace(); }
  [[nodiscard]] const engine::Machine& machine() const override { return real_.machine(); }
  [[nodiscard]] double allocation_ms() const override { return real_.allocation_ms(); }
  const engine::Survey& finish_survey() override { return real_.finish_survey(); }
  void mark() override { real_.mark(); }
  void read_marked(void* to_host, const void* from, size_t bytes) override { real_.read_marked(to_host, from, bytes); }
  [[nodiscard]] Pace pace() const override { return real_.pace(); }
  void restart_clock() override { real_.restart_clock(); }
  std::vector<KernelReport> report(std::span<const Launch> launches) override { return real_.report(launches); }
  [[nodiscard]] std::vector<KernelReport> all_reports() const { return real_.all_reports(); }

 private:
  using Named = std::pair<const char*, LaunchShape>;

  static Named describe(const engine::Work& work, int64_t units) {
    return std::visit(
        [units](const auto& kind) {
          const Kernel kernel = kernel_for(kind);
          const auto blocks = static_cast<unsigned>(ceil_div<int64_t>(units * kernel.unit_threads, kernel.block_size));
          return Named{kind.kName, {kernel.function, dim3(blocks), dim3(kernel.block_size)}};
        },
        work);
  }

  Context& context_;
  GpuKernels real_;
  std::deque<Named> queued_;
};

}  // namespace holosum::cuda
