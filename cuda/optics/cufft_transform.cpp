#include "cuda/optics/cufft_transform.hpp"

#include <algorithm>
#include <string>

#include "core/base/error.hpp"
#include "cuda/optics/cufft_library.hpp"
#include "cuda/runtime/check.hpp"

namespace holosum::cuda {
namespace {

constexpr size_t kKeptPlans = 48;

void check_cufft(cufftResult status, const std::string& doing) {
  if (status == CUFFT_SUCCESS) return;
  if (status == CUFFT_ALLOC_FAILED) throw OutOfDeviceMemory("the GPU ran out of memory while " + doing);
  check(cudaGetLastError(), doing);  // cuFFT does not tell a lost device from its own failures.
  throw DeviceError("cuFFT failed with status " + std::to_string(status) + " while " + doing);
}

}  // namespace

CufftTransform::Plan::Plan(const Lines& given) : lines(given) {
  check_cufft(Cufft::library().cufftCreate(&handle), "planning a Fourier transform");
  long long length = lines.length;
  cufftResult status = Cufft::library().cufftSetAutoAllocation(handle, 0);
  if (status == CUFFT_SUCCESS) {
    const cudaDataType type = CUDA_C_32F;
    status = Cufft::library().cufftXtMakePlanMany(handle, 1, &length, &length, lines.value_step, lines.line_step, type,
                                                  &length, lines.value_step, lines.line_step, type, lines.count,
                                                  &work_bytes, type);
  }
  if (status != CUFFT_SUCCESS) Cufft::library().cufftDestroy(handle);
  check_cufft(status, "planning a Fourier transform");
}

// NOLINTNEXTLINE(bugprone-exception-escape): the constructor has loaded the library.
CufftTransform::Plan::~Plan() { Cufft::library().cufftDestroy(handle); }

const CufftTransform::Plan& CufftTransform::plan(const Lines& lines) {
  const auto found = std::ranges::find(plans_, lines, &Plan::lines);
  if (found != plans_.end()) {
    plans_.splice(plans_.begin(), plans_, found);
    return plans_.front();
  }
  if (plans_.size() == kKeptPlans) {
    context_->finish();
    plans_.pop_back();
  }
  return plans_.emplace_front(lines);
}

void CufftTransform::rows(Complex* data, int64_t width, int64_t count, Direction direction) {
  run(data, {width, count, 1, width}, direction);
}

void CufftTransform::columns(Complex* data, Period period, int64_t rows, Direction direction) {
  if (direction == Direction::kForward) {
    context_->fill(data + rows * period.width, std::byte{0}, (period.height - rows) * period.width * sizeof(Complex));
  }
  run(data, {period.height, period.width, period.width, 1}, direction);
}

void CufftTransform::run(void* data, const Lines& lines, Direction direction) {
  if (lines.length == 1) return;
  cudaStream_t stream = context_->stream();
  const Plan& chosen = plan(lines);
  work_area_.resize(chosen.work_bytes);
  const std::string doing = "running a Fourier transform";
  check_cufft(Cufft::library().cufftSetStream(chosen.handle, stream), doing);
  if (chosen.work_bytes > 0) check_cufft(Cufft::library().cufftSetWorkArea(chosen.handle, work_area_.data()), doing);
  const int sign = direction == Direction::kForward ? CUFFT_FORWARD : CUFFT_INVERSE;
  const TimedLaunch timed(*context_, "cuFFT, lines");
  check_cufft(Cufft::library().cufftXtExec(chosen.handle, data, data, sign), doing);
}

void CufftTransform::release() {
  context_->finish();
  plans_.clear();
  work_area_.release();
}

}  // namespace holosum::cuda
