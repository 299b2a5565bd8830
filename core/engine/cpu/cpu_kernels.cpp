#include "core/engine/cpu/cpu_kernels.hpp"

#include <mutex>
#include <numeric>

#include "core/base/stopwatch.hpp"
#include "core/engine/cpu/simd.hpp"
#include "core/engine/run/kernels.hpp"

namespace holosum {
namespace engine::cpu {

template <class ScalarWork>
  requires std::invocable<ScalarWork, int64_t, int>
void run_unit(const ScalarWork& work, int64_t unit) {
  for (int lane = 0; lane < kLanes; ++lane) work(unit, lane);
}

namespace {

// Plans are made for one fixed processor, so that the bytes do not depend on the number of threads.
constexpr int kPlannedThreads = 8;
constexpr int kPlannedLanes = 16;
constexpr double kCycleMs = 1 / (4e6 * kPlannedThreads);
constexpr Products kFloats{.patch_source = 340 * kCycleMs,
                           .pencil_source = 340 * kCycleMs,
                           .envelope = 2500 * kCycleMs,
                           .block_product = 2300 * kCycleMs,
                           .rounding = kFloatRounding,
                           .most_sources = 2048,
                           .block_bytes = sizeof(Block)};
constexpr Machine kProcessor{.direct_term = 0.55 * kCycleMs,
                             .candidate = 40 * kCycleMs,
                             .field_texel = 4 * kCycleMs,
                             .reference_term = 5 * kCycleMs,
                             .table_entry = 30 * kCycleMs,
                             .cell_run = 20 * kCycleMs,
                             .launch = 0.02,
                             .list_entry = 4e-6,
                             .plain = kFloats,
                             .split = kFloats,
                             .workers = 4 * kPlannedThreads,
                             .together = 1,
                             .step_bytes = 16 << 20};

class CpuKernels final : public Kernels {
 public:
  CpuKernels(const CpuExecutor& executor, Operands operands)
      : executor_(executor),
        operands_(operands),
        workspace_(executor.memory()),
        cells_(executor.memory()),
        order_(executor.memory()) {
    if (operands == Operands::kFloat) return;
    machine_.plain.rounding = kHalfRounding;
    machine_.split.patch_source *= 2;
    machine_.split.pencil_source *= 2;
    machine_.split.block_product *= 2;
  }

  Memory& memory() override { return executor_.memory(); }
  [[nodiscard]] const Machine& machine() const override { return machine_; }
  Workspace& workspace() override { return workspace_; }
  [[nodiscard]] double allocation_ms() const override { return 0; }
  std::vector<KernelReport> report(std::span<const Launch> /*launches*/) override { return {}; }

  void start_survey(DeviceSpan<const Source> sources, const Space& space) override {
    constexpr size_t kPiece = 1 << 15;
    survey_ = {};
    std::mutex mutex;
    executor_.pool().run(ceil_div(sources.size(), kPiece), [&](size_t piece) {
      const auto part = std::make_unique<Survey>();
      double texels = 0;
      for (size_t i = piece * kPiece; i < std::min(sources.size(), (piece + 1) * kPiece); ++i) {
        texels += part->tally<PlainAtomics>(sources[i], space);
      }
      const std::scoped_lock lock(mutex);
      survey_.merge<PlainAtomics>(*part, 0, 1);
      survey_.texels += static_cast<uint64_t>(texels);
    });
  }
  const Survey& finish_survey() override { return survey_; }

  const uint32_t* start_sort(DeviceSpan<const Source> sources, const CellFinder& finder,
                             DeviceSpan<uint32_t> starts) override {
    const std::span cell_starts = on_cpu(starts);
    cells_.resize(sources.size());
    order_.resize(sources.size());
    uint32_t* const cells = cells_.data();
    uint32_t* const order = order_.data();
    executor_.for_each("cells", std::ssize(sources), [&](int64_t i) { cells[i] = finder.cell_of(sources[i]); });
    std::ranges::fill(cell_starts, 0);
    for (const uint32_t cell : on_cpu(cells_.span())) ++cell_starts[cell];
    std::inclusive_scan(cell_starts.begin(), cell_starts.end(), cell_starts.begin());
    for (auto i = static_cast<uint32_t>(sources.size()); i-- > 0;) order[--cell_starts[cells[i]]] = i;
    return order;
  }

  void scan(const Scan& scan, Gauge* gauge) override {
    constexpr int64_t kPiece = 1 << 14;
    const auto run = [&](const auto& kind) {
      Exponents whole{};
      std::mutex mutex;
      executor_.pool().run(ceil_div(kind.count, kPiece), [&](int64_t piece) {
        Exponents part{};
        for (int64_t i = piece * kPiece; i < std::min(kind.count, (piece + 1) * kPiece); ++i) {
          if (const int exponent = kind(i); exponent != kNotCounted) ++part[exponent];
        }
        const std::scoped_lock lock(mutex);
        for (int exponent = 0; exponent < kExponents; ++exponent) whole[exponent] += part[exponent];
      });
      kind.settle(whole, *gauge);
    };
    std::visit(run, scan);
  }
  void mark() override {}
  void read_marked(void* to_host, const void* from, size_t bytes) override {
    if (bytes > 0) memory().download(to_host, from, bytes);
  }

  [[nodiscard]] Pace pace() const override {
    const int threads = executor_.pool().size();
    return {1, threads, static_cast<double>(kPlannedThreads * kPlannedLanes) / (threads * simd_target().lanes)};
  }
  void restart_clock() override { clock_ = {}; }
  void launch(const Work& work, int64_t begin, int64_t end) override {
    const double start_ms = clock_.elapsed_ms();
    launch_unwatched(work, begin, end);
    timing_ = {start_ms, clock_.elapsed_ms() - start_ms, std::nullopt};
  }
  void launch_unwatched(const Work& work, int64_t begin, int64_t end) override {
    const auto run = [&](const auto& kind) {
      executor_.pool().run(end - begin, [&](int64_t i) {
        if constexpr (requires { run_unit(kind, i, operands_); }) {
          run_unit(kind, begin + i, kind.pass.split ? Operands::kFloat : operands_);
        } else {
          run_unit(kind, begin + i);
        }
      });
    };
    std::visit(run, work);
  }

  Timing wait() override { return timing_; }

 private:
  CpuExecutor executor_;
  Operands operands_;
  Machine machine_ = kProcessor;
  Workspace workspace_;
  Survey survey_{};
  Buffer<uint32_t> cells_, order_;
  Stopwatch clock_;
  Timing timing_{};
};

}  // namespace
}  // namespace engine::cpu

std::unique_ptr<engine::Kernels> make_cpu_kernels(const CpuExecutor& executor, bool like_a_gpu) {
  return std::make_unique<engine::cpu::CpuKernels>(
      executor, like_a_gpu ? engine::cpu::Operands::kHalf : engine::cpu::Operands::kFloat);
}

const char* cpu_instruction_set() { return engine::cpu::simd_target().name; }

}  // namespace holosum
