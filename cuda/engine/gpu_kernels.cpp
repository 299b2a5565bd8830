#include "cuda/engine/gpu_kernels.hpp"

#include "cuda/runtime/occupancy.hpp"

namespace holosum::cuda {
namespace {

constexpr std::array kBlockSizes = {32, 64, 128, 256, 512};

engine::Machine describe_machine(const Context& context) {
  const DeviceDescription& card = context.description();
  int kilohertz = 0;
  check(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, card.gpu->index), "reading the clock rate");
  return engine::machine_of({card.name, card.gpu->capability, card.gpu->multiprocessors, 1.0 * kilohertz});
}

/// Takes the answer to a query, since asking makes Windows submit a launch now.
void submit(cudaError_t status) {
  if (status != cudaErrorNotReady) check(status, "starting a launch");
}

}  // namespace

GpuKernels::GpuKernels(Context& context)
    : context_(context),
      machine_(describe_machine(context)),
      sorter_(context),
      residency_(context, size_t{kInFlight} * kWarpRecords) {
  residency_.zero();
  std::vector<OccupancyPoint> direct_points;
  for (const int size : kBlockSizes) {
    const Loaded& variant = load(engine::DirectWork::kName, kernel_for(engine::DirectWork{{}, size}));
    direct_points.push_back(theoretical_occupancy(context.properties(), variant.attributes, size));
  }
  for (auto& [key, variant] : loaded_) variant.report.by_block_size = direct_points;

  const auto list = [this](const auto&... work) {
    (latest_.emplace_back(work.kName, &load(work.kName, kernel_for(work))), ...);
  };
  list(engine::DirectWork{{}, EngineOptions{}.block_size}, engine::PatchWork{}, engine::CollectWork{},
       engine::EnvelopeWork{}, engine::ColumnWork{}, engine::TexelWork{});
  load(engine::CensusWork::kName, kernel_for(engine::CensusWork{}));
  load(engine::WeightWork::kName, kernel_for(engine::WeightWork{}));
}

GpuKernels::Loaded& GpuKernels::load(const char* name, const Kernel& kernel) {
  if (const auto found = loaded_.find({kernel.function, kernel.block_size}); found != loaded_.end())
    return found->second;
  const cudaDeviceProp& card = context_.properties();
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel.function), "loading a kernel");
  check_fit(name, card, attributes, kernel.block_size);
  const OccupancyPoint point = theoretical_occupancy(card, attributes, kernel.block_size);
  KernelReport report{
      name,         {kernel.block_size, 1, 1}, {}, attributes.numRegs, attributes.sharedSizeBytes, point.occupancy,
      point.limiter};
  for (const int size : kBlockSizes) report.by_block_size.push_back(theoretical_occupancy(card, attributes, size));
  return loaded_[{kernel.function, kernel.block_size}] = {attributes, std::move(report)};
}

void GpuKernels::mark() { check(cudaEventRecord(mark_.get(), context_.stream()), "recording an event"); }

void GpuKernels::read_marked(void* to_host, const void* from, size_t bytes) {
  if (bytes == 0) return;
  constexpr std::string_view kDoing = "watching the sum";
  check(cudaStreamWaitEvent(side_stream_.get(), mark_.get()), kDoing);
  check(cudaMemcpyAsync(to_host, from, bytes, cudaMemcpyDeviceToHost, side_stream_.get()), kDoing);
  check(cudaStreamSynchronize(side_stream_.get()), kDoing);
}

void GpuKernels::restart_clock() { check(cudaEventRecord(epoch_.get(), context_.stream()), "recording an event"); }

void GpuKernels::start(const engine::Work& work, Range range, cudaEvent_t started) {
  cudaStream_t stream = context_.stream();
  std::visit(
      [&](auto kind) {
        const Kernel kernel = kernel_for(kind);
        Loaded& loaded = load(kind.kName, kernel);
        const auto blocks =
            static_cast<int>(ceil_div<int64_t>((range.end - range.begin) * kernel.unit_threads, kernel.block_size));
        std::array<void*, 2> arguments{&kind, &range};
        if (started != nullptr) check(cudaEventRecord(started, stream), "recording an event");
        check(cudaLaunchKernel(kernel.function, dim3(blocks), dim3(kernel.block_size), arguments.data(), 0, stream),
              kind.kName);
        loaded.report.grid = {blocks, 1, 1};
        const auto listed = std::ranges::find(latest_, kind.kName, &Latest::first);
        if (listed != latest_.end()) {
          listed->second = &loaded;
        } else if (requires { kind.totals.slopes; } || requires { kind.staged; }) {  // The adjoint's are listed once
                                                                                     // they run.
          latest_.emplace_back(kind.kName, &loaded);
        }
      },
      work);
}

void GpuKernels::launch(const engine::Work& work, int64_t begin, int64_t end) {
  const int slot = static_cast<int>(launched_ % kInFlight);
  start(work, {begin, end, residency_.data() + slot * kWarpRecords}, in_flight_[slot].started.get());
  check(cudaEventRecord(in_flight_[slot].ended.get(), context_.stream()), "recording an event");
  submit(cudaEventQuery(in_flight_[slot].ended.get()));
  ++launched_;
}

void GpuKernels::launch_unwatched(const engine::Work& work, int64_t begin, int64_t end) {
  start(work, {begin, end, nullptr}, nullptr);
  submit(cudaStreamQuery(context_.stream()));
}

GpuKernels::Timing GpuKernels::wait() {
  const int slot = static_cast<int>(waited_++ % kInFlight);
  const InFlight& events = in_flight_[slot];
  check(cudaEventSynchronize(events.ended.get()), "summing the field");
  float start_ms = 0;
  float duration_ms = 0;
  check(cudaEventElapsedTime(&start_ms, epoch_.get(), events.started.get()), "timing a launch");
  check(cudaEventElapsedTime(&duration_ms, events.started.get(), events.ended.get()), "timing a launch");
  return {start_ms, duration_ms, take_occupancy(slot)};
}

std::optional<double> GpuKernels::take_occupancy(int slot) {
  constexpr size_t kBytes = kWarpRecords * sizeof(WarpRecord);
  WarpRecord* const records = residency_.data() + slot * kWarpRecords;
  check(cudaMemcpyAsync(host_residency_.get(), records, kBytes, cudaMemcpyDeviceToHost, side_stream_.get()),
        "reading occupancy");
  check(cudaMemsetAsync(records, 0, kBytes, side_stream_.get()), "clearing occupancy");
  check(cudaStreamSynchronize(side_stream_.get()), "reading occupancy");
  return achieved_occupancy(host_residency_.get(), context_.properties());
}

std::vector<KernelReport> GpuKernels::report(std::span<const Launch> launches) {
  std::vector<KernelReport> reports;
  for (const auto& [name, loaded] : latest_) {
    bool ran = false;
    double weighted = 0;
    double measured_ms = 0;
    for (const Launch& launch : launches) {
      if (name != launch.kernel) continue;
      ran = true;
      weighted += launch.duration_ms * launch.achieved_occupancy.value_or(0);
      measured_ms += launch.achieved_occupancy ? launch.duration_ms : 0;
    }
    if (measured_ms > 0) loaded->report.achieved_occupancy = weighted / measured_ms;
    if (ran) reports.push_back(loaded->report);
  }
  return reports;
}

std::vector<KernelReport> GpuKernels::all_reports() const {
  std::vector<KernelReport> reports;
  reports.reserve(latest_.size());
  for (const auto& [name, loaded] : latest_) reports.push_back(loaded->report);
  return reports;
}

}  // namespace holosum::cuda
