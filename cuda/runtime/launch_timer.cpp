#include "cuda/runtime/launch_timer.hpp"

#include <algorithm>
#include <utility>

#include "cuda/runtime/occupancy.hpp"

namespace holosum::cuda {
namespace {

constexpr std::string_view kDoing = "timing a launch";
constexpr size_t kRecordBytes = kWarpRecords * sizeof(WarpRecord);

std::array<int, 3> sides(dim3 size) {
  return {static_cast<int>(size.x), static_cast<int>(size.y), static_cast<int>(size.z)};
}

}  // namespace

// The context has no timer meanwhile, so that a launch within a launch counts as part of it.
TimedLaunch::TimedLaunch(Context& context, const char* name, const LaunchShape& shape) : timer_(context.timer) {
  if (timer_ != nullptr) timer_->begin(name, shape);
}

TimedLaunch::~TimedLaunch() {
  if (timer_ != nullptr) timer_->end();
}

WarpRecord* TimedLaunch::records() const { return timer_ != nullptr ? timer_->records() : nullptr; }

void LaunchTimer::watch(LaunchWatcher watcher) {
  context_.timer = nullptr;
  while (retired_ < begun_) retire_oldest(true);
  for (auto& [key, kernel] : known_) kernel.launches = 0;
  watcher_ = std::move(watcher);
  if (watcher_) context_.timer = this;
}

// Asking about a kernel loads it, which would otherwise count toward the time of its first launch.
LaunchTimer::Known& LaunchTimer::know(const char* name, const LaunchShape& shape) {
  const unsigned threads = shape.block.x * shape.block.y * shape.block.z;
  const std::tuple key(name, shape.function, threads, shape.shared_bytes);
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  KernelReport report{name};
  if (shape.function != nullptr) {
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, shape.function), "loading a kernel");
    attributes.sharedSizeBytes += shape.shared_bytes;
    const cudaDeviceProp& card = context_.properties();
    const OccupancyPoint point = theoretical_occupancy(card, attributes, static_cast<int>(threads));
    report = {name,         sides(shape.block), {}, attributes.numRegs, attributes.sharedSizeBytes, point.occupancy,
              point.limiter};
    for (const int size : {32, 64, 128, 256, 512})
      report.by_block_size.push_back(theoretical_occupancy(card, attributes, size));
  }
  // Versions of one kernel whose resources differ must not share their figures.
  const auto clashes = [&](const auto& entry) {
    const KernelReport& other = entry.second.report;
    return other.name == report.name && other.theoretical_occupancy != report.theoretical_occupancy;
  };
  for (int version = 2; std::ranges::any_of(known_, clashes); ++version)
    report.name = std::string(name) + " " + std::to_string(version);
  return known_[key] = {std::move(report)};
}

void LaunchTimer::begin(const char* name, const LaunchShape& shape) {
  constexpr int kRetiredAtOnce = 2;
  stream_ = context_.stream();
  for (int i = 0; i < kRetiredAtOnce && retired_ < begun_; ++i) {
    if (!retire_oldest(begun_ - retired_ == kMostPending)) break;
  }
  Pending& launch = pending_[begun_ % kMostPending];
  launch.kernel = &know(name, shape);
  launch.grid = shape.grid;
  launch.measured = false;
  held_ = {};
  check(cudaEventRecord(launch.started.get(), stream_), kDoing);
  context_.timer = nullptr;
}

// The records slow a short kernel down, so few launches keep them. A prime does not fall in step with a solver's loop.
WarpRecord* LaunchTimer::records() {
  constexpr int64_t kMeasuredEvery = 13;
  Pending& launch = pending_[begun_ % kMostPending];
  launch.measured = launch.kernel->launches++ % kMeasuredEvery == 0;
  return launch.measured ? records_.data() : nullptr;
}

// A failure here is one of the card's, which the next call meets too.
void LaunchTimer::end() noexcept {
  Pending& launch = pending_[begun_ % kMostPending];
  static_cast<void>(cudaEventRecord(launch.ended.get(), stream_));
  launch.held_ms = held_.elapsed_ms();
  if (launch.measured) {
    static_cast<void>(cudaMemcpyAsync(copy_of(begun_), records_.data(), kRecordBytes, cudaMemcpyDeviceToHost, stream_));
    static_cast<void>(cudaMemsetAsync(records_.data(), 0, kRecordBytes, stream_));
    static_cast<void>(cudaEventRecord(launch.copied.get(), stream_));
  }
  ++begun_;
  context_.timer = this;
}

bool LaunchTimer::retire_oldest(bool wait) {
  // Queuing takes microseconds. A call that took longer loaded code or allocated, while the card stood idle.
  constexpr double kHeldUpMs = 0.5;
  const Pending& launch = pending_[retired_ % kMostPending];
  cudaEvent_t last = launch.measured ? launch.copied.get() : launch.ended.get();
  const cudaError_t status = wait ? cudaEventSynchronize(last) : cudaEventQuery(last);
  if (status == cudaErrorNotReady) return false;
  const WarpRecord* const records = copy_of(retired_++);
  check(status, kDoing);
  float ms = 0;
  check(cudaEventElapsedTime(&ms, launch.started.get(), launch.ended.get()), kDoing);
  tell(*launch.kernel, launch.grid, launch.held_ms > kHeldUpMs ? std::max(0.0, ms - launch.held_ms) : ms,
       launch.measured ? achieved_occupancy(records, context_.properties()) : std::nullopt);
  return true;
}

void LaunchTimer::tell(const char* name, const LaunchShape& shape, double ms, std::optional<double> achieved) {
  tell(know(name, shape), shape.grid, ms, achieved);
}

void LaunchTimer::tell(Known& kernel, dim3 grid, double ms, std::optional<double> achieved) {
  if (has_occupancy(kernel.report)) kernel.report.grid = sides(grid);
  kernel.report.achieved_occupancy = achieved;
  watcher_(kernel.report, ms);
}

}  // namespace holosum::cuda
