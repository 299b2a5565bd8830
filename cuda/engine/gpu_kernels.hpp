#pragma once

#include <map>

#include "core/engine/run/kernels.hpp"
#include "cuda/engine/kernel.hpp"
#include "cuda/engine/scanner.hpp"
#include "cuda/engine/sorter.hpp"

namespace holosum::cuda {

/// The card's side of the sum: launches kernels, times them, and measures their occupancy.
class GpuKernels final : public engine::Kernels {
 public:
  explicit GpuKernels(Context& context);

  Memory& memory() override { return context_; }
  engine::Workspace& workspace() override { return workspace_; }
  [[nodiscard]] const engine::Machine& machine() const override { return machine_; }
  [[nodiscard]] double allocation_ms() const override { return context_.allocation_ms(); }

  void start_survey(DeviceSpan<const Source> sources, const engine::Space& space) override {
    sorter_.start_survey(sources, space);
  }
  const engine::Survey& finish_survey() override { return sorter_.finish_survey(); }
  const uint32_t* start_sort(DeviceSpan<const Source> sources, const engine::CellFinder& finder,
                             DeviceSpan<uint32_t> cell_starts) override {
    return sorter_.start_sort(sources, finder, cell_starts);
  }
  void mark() override;
  void read_marked(void* to_host, const void* from, size_t bytes) override;
  void scan(const engine::Scan& scan, engine::Gauge* gauge) override { scanner_.run(scan, gauge); }

  [[nodiscard]] Pace pace() const override { return {kInFlight, context_.properties().multiProcessorCount, 1}; }
  void restart_clock() override;
  void launch(const engine::Work& work, int64_t begin, int64_t end) override;
  void launch_unwatched(const engine::Work& work, int64_t begin, int64_t end) override;
  Timing wait() override;

  std::vector<KernelReport> report(std::span<const Launch> launches) override;
  /// The engines' kernels, each as it last ran.
  [[nodiscard]] std::vector<KernelReport> all_reports() const;

 private:
  static constexpr int kInFlight = 2;  // Windows batches launches, and its watchdog times the batch.

  struct Loaded {
    cudaFuncAttributes attributes;
    KernelReport report;
  };
  using Latest = std::pair<std::string_view, Loaded*>;

  struct InFlight {
    Event started = make_event(), ended = make_event();
  };

  Loaded& load(const char* name, const Kernel& kernel);
  /// Records `started`, if there is one, once the kernel is loaded.
  void start(const engine::Work& work, Range range, cudaEvent_t started);
  std::optional<double> take_occupancy(int slot);

  Context& context_;
  engine::Machine machine_;
  Sorter sorter_;
  Scanner scanner_{context_};
  engine::Workspace workspace_{context_};
  std::map<std::pair<const void*, int>, Loaded> loaded_;  ///< By function and block size.
  std::vector<Latest> latest_;                            ///< By name: the block size that it last ran with.
  Event epoch_ = make_event(), mark_ = make_event(cudaEventDisableTiming);
  std::array<InFlight, kInFlight> in_flight_;
  int64_t launched_ = 0, waited_ = 0;
  Buffer<WarpRecord> residency_;
  Pinned<WarpRecord> host_residency_ = make_pinned<WarpRecord>(kWarpRecords);
  Stream side_stream_ = make_stream();  ///< Reads one launch's records while the next is running.
};

}  // namespace holosum::cuda
