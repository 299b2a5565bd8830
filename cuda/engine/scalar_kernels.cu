// Work that is plain code for one lane, shared with the CPU.
#include "cuda/engine/residency.cuh"

namespace holosum::cuda {
namespace {

template <class ScalarWork>
__global__ void __launch_bounds__(engine::kLanes) lanes(const __grid_constant__ ScalarWork work, const Range range) {
  const Resident resident(range);
  work(range.begin + blockIdx.x, static_cast<int>(threadIdx.x));
}

}  // namespace

template <class ScalarWork>
Kernel kernel_for(const ScalarWork& /*work*/) {
  return {reinterpret_cast<const void*>(&lanes<ScalarWork>), engine::kLanes, engine::kLanes};
}

template Kernel kernel_for(const engine::CollectWork&);
template Kernel kernel_for(const engine::CensusWork&);
template Kernel kernel_for(const engine::WeightWork&);
template Kernel kernel_for(const engine::ReferenceWork&);
template Kernel kernel_for(const engine::ScatterWork&);
template Kernel kernel_for(const engine::ReferenceAdjointWork&);
template Kernel kernel_for(const engine::SwitchOnWork&);
template Kernel kernel_for(const engine::ChainWork&);
template Kernel kernel_for(const engine::PickWork&);
template Kernel kernel_for(const engine::PowerWork&);
template Kernel kernel_for(const engine::DiscordWork&);
template Kernel kernel_for(const engine::RestateWork&);
template Kernel kernel_for(const engine::AddWork&);
template Kernel kernel_for(const engine::TaperWork&);
template Kernel kernel_for(const engine::ResampleWork&);
template Kernel kernel_for(const engine::TextbookWork&);

}  // namespace holosum::cuda
