#include <fmt/format.h>

#include "core/backends/open.hpp"
#include "core/base/error.hpp"
#include "core/optics/optics.hpp"
#include "core/scene/preparer.hpp"
#include "cuda/optics/cufft_library.hpp"
#include "cuda/stages.hpp"
#include "cuda/timed_kernels.hpp"

namespace holosum {
namespace {

class GpuBackend final : public Backend {
 public:
  explicit GpuBackend(int index) : context_(index) {}

  [[nodiscard]] const DeviceDescription& description() const override { return context_.description(); }
  std::vector<KernelReport> kernels() override { return kernels_.all_reports(); }
  void watch_launches(const LaunchWatcher& watcher) override {
    if (watcher && !timer_) timer_.emplace(context_);
    if (timer_) timer_->watch(watcher);
  }
  [[nodiscard]] void* stream() const override { return context_.stream(); }
  Memory& memory() override { return context_; }
  Preparer& preparer() override { return *preparer_; }
  engine::Kernels& engine() override { return kernels_; }
  Operator& sums() override { return sums_; }
  Optics& optics() override { return optics_; }
  std::unique_ptr<PictureOptimiser> make_picture_optimiser() override {
    return cuda::make_picture_optimiser(context_, optics_);
  }
  std::unique_ptr<WaveSum> make_lens_sum() override { return cuda::make_lens_sum(context_); }
  std::unique_ptr<SpotSolver> make_spot_solver() override {
    return cuda::make_spot_solver(context_, {kernels_, optics_, make_lens_sum()});
  }
  std::unique_ptr<fit::Model> make_fit_model() override { return cuda::make_fit_model(context_); }

 private:
  cuda::Context context_;
  std::optional<cuda::LaunchTimer> timer_;
  cuda::TimedKernels kernels_{context_};
  std::unique_ptr<Preparer> preparer_ = cuda::make_preparer(context_);
  Optics optics_ = cuda::make_optics(context_);
  Operator sums_{kernels_, *optics_.propagator, cuda::make_lens_sum(context_)};
};

}  // namespace

int count_gpus() {
  int driver = 0;
  cuda::check(cudaDriverGetVersion(&driver), "asking for the driver");
  if (driver == 0) throw DeviceError("no NVIDIA driver is installed");
  if (driver / 1000 < CUDART_VERSION / 1000) {
    throw DeviceError(
        fmt::format("the NVIDIA driver is for CUDA {}.{}, and holosum needs one for CUDA {}: R580 or later",
                    driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000));
  }
  int count = 0;
  cuda::check(cudaGetDeviceCount(&count), "looking for a card");
  return count;
}

std::unique_ptr<Backend> open_gpu(int index) {
  if (const int count = count_gpus(); index < 0 || index >= count) {
    throw DeviceError(
        fmt::format("there is no cuda:{}; this machine has {} NVIDIA cards, numbered from 0", index, count));
  }
  cuda::Cufft::library();
  return std::make_unique<GpuBackend>(index);
}

}  // namespace holosum
