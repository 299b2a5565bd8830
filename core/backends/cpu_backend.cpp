#include <fmt/format.h>

#include <cstring>
#include <new>

#include "core/backends/open.hpp"
#include "core/base/error.hpp"
#include "core/device/cpu_executor.hpp"
#include "core/device/host_memory.hpp"
#include "core/engine/cpu/cpu_kernels.hpp"
#include "core/optics/optics.hpp"
#include "core/scene/preparer.hpp"
#include "core/solve/fit/model.hpp"
#include "core/solve/spots/solver.hpp"

namespace holosum {
namespace {

class HostMemory final : public Memory {
 public:
  explicit HostMemory(ThreadPool& pool) : pool_(&pool) {}

  void* allocate(size_t bytes) override {
    void* const data = ::operator new(bytes, kAlignment, std::nothrow);
    if (data == nullptr) {
      throw OutOfDeviceMemory(fmt::format("the computer has no room for {} MB more. Lower --size", bytes / 1'000'000));
    }
    in_use_ += bytes;
    peak_ = std::max(peak_, in_use_);
    return data;
  }
  void release(void* data, size_t bytes) noexcept override {
    ::operator delete(data, kAlignment);
    in_use_ -= bytes;
  }
  void fill(void* data, std::byte value, size_t bytes) override {
    in_pieces(bytes, [&](size_t at, size_t size) { std::fill_n(static_cast<std::byte*>(data) + at, size, value); });
  }
  void copy(void* to, const void* from, size_t bytes) override {
    in_pieces(bytes, [&](size_t at, size_t size) {
      std::memcpy(static_cast<std::byte*>(to) + at, static_cast<const std::byte*>(from) + at, size);
    });
  }
  void upload(void* to, const void* from_host, size_t bytes) override { copy(to, from_host, bytes); }
  void download(void* to_host, const void* from, size_t bytes) override { copy(to_host, from, bytes); }
  void finish() override {}
  [[nodiscard]] size_t bytes_in_use() const override { return in_use_; }
  [[nodiscard]] size_t peak_bytes() const override { return peak_; }
  [[nodiscard]] size_t available_bytes() const override { return available_host_bytes(); }

 private:
  static constexpr std::align_val_t kAlignment{256};

  // Touching fresh pages costs more than the bytes do, and threads share that.
  void in_pieces(size_t bytes, const std::function<void(size_t, size_t)>& job) const {
    constexpr size_t kPiece = size_t{4} << 20;
    pool_->run(ceil_div(bytes, kPiece), [&](size_t i) { job(i * kPiece, std::min(kPiece, bytes - i * kPiece)); });
  }

  ThreadPool* pool_;
  size_t in_use_ = 0, peak_ = 0;
};

class CpuBackend final : public Backend {
 public:
  CpuBackend(int threads, bool like_a_gpu)
      : pool_(threads),
        memory_(pool_),
        description_{"cpu", "CPU", std::nullopt, pool_.size(), cpu_instruction_set()},
        preparer_(make_cpu_preparer({memory_, pool_})),
        kernels_(make_cpu_kernels({memory_, pool_}, like_a_gpu)),
        optics_(make_cpu_optics({memory_, pool_})),
        sums_(*kernels_, *optics_.propagator, make_cpu_lens_sum({memory_, pool_})) {}

  [[nodiscard]] const DeviceDescription& description() const override { return description_; }
  std::vector<KernelReport> kernels() override { return {}; }
  [[nodiscard]] void* stream() const override { return nullptr; }
  Memory& memory() override { return memory_; }
  Preparer& preparer() override { return *preparer_; }
  engine::Kernels& engine() override { return *kernels_; }
  Operator& sums() override { return sums_; }
  Optics& optics() override { return optics_; }
  std::unique_ptr<PictureOptimiser> make_picture_optimiser() override {
    return make_cpu_picture_optimiser({memory_, pool_}, optics_);
  }
  std::unique_ptr<WaveSum> make_lens_sum() override { return make_cpu_lens_sum({memory_, pool_}); }
  std::unique_ptr<SpotSolver> make_spot_solver() override {
    return make_cpu_spot_solver({memory_, pool_}, {*kernels_, optics_, make_lens_sum()});
  }
  std::unique_ptr<fit::Model> make_fit_model() override { return fit::make_cpu_model({memory_, pool_}); }

 private:
  ThreadPool pool_;
  HostMemory memory_;
  DeviceDescription description_;
  std::unique_ptr<Preparer> preparer_;
  std::unique_ptr<engine::Kernels> kernels_;
  Optics optics_;
  Operator sums_;
};

}  // namespace

std::unique_ptr<Backend> open_cpu(int threads, bool like_a_gpu) {
  return std::make_unique<CpuBackend>(threads, like_a_gpu);
}

}  // namespace holosum
