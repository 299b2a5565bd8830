#include "cuda/optics/cufft_transform.hpp"

#include <cufft.h>

#include <algorithm>
#include <array>
#include <string>

#include "core/base/error.hpp"
#include "cuda/runtime/check.hpp"

namespace holosum::cuda {
namespace {

constexpr size_t kKeptPlans = 16;

void check_cufft(cufftResult status, const std::string& doing) {
  if (status == CUFFT_SUCCESS) return;
  if (status == CUFFT_ALLOC_FAILED) throw OutOfDeviceMemory("the GPU ran out of memory while " + doing);
  check(cudaGetLastError(), doing);  // cuFFT does not tell a lost device from its own failures.
  throw DeviceError("cuFFT failed with status " + std::to_string(status) + " while " + doing);
}

}  // namespace

CufftTransform::Plan::Plan(Period size) : period(size) {
  check_cufft(cufftCreate(&handle), "planning a Fourier transform");
  std::array<long long, 2> lengths{size.height, size.width};
  cufftResult status = cufftSetAutoAllocation(handle, 0);
  if (status == CUFFT_SUCCESS) {
    status = cufftMakePlanMany64(handle, 2, lengths.data(), nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 1, &work_bytes);
  }
  if (status != CUFFT_SUCCESS) cufftDestroy(handle);
  check_cufft(status, "planning a Fourier transform");
}

CufftTransform::Plan::~Plan() { cufftDestroy(handle); }

const CufftTransform::Plan& CufftTransform::plan(Period period) {
  const auto found = std::ranges::find(plans_, period, &Plan::period);
  if (found != plans_.end()) {
    plans_.splice(plans_.begin(), plans_, found);
    return plans_.front();
  }
  if (plans_.size() == kKeptPlans) {
    context_->finish();
    plans_.pop_back();
  }
  return plans_.emplace_front(period);
}

void CufftTransform::run(Complex* data, Period period, int64_t /*rows*/, Direction direction) {
  cudaStream_t stream = context_->stream();
  const Plan& chosen = plan(period);
  work_area_.resize(chosen.work_bytes);
  const std::string doing = "running a Fourier transform";
  check_cufft(cufftSetStream(chosen.handle, stream), doing);
  if (chosen.work_bytes > 0) check_cufft(cufftSetWorkArea(chosen.handle, work_area_.data()), doing);
  auto* const values = reinterpret_cast<cufftComplex*>(data);
  const int sign = direction == Direction::kForward ? CUFFT_FORWARD : CUFFT_INVERSE;
  check_cufft(cufftExecC2C(chosen.handle, values, values, sign), doing);
}

void CufftTransform::release() {
  context_->finish();
  plans_.clear();
  work_area_.release();
}

}  // namespace holosum::cuda
