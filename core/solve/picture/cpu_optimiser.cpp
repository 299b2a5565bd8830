#include "core/device/cpu_executor.hpp"
#include "core/optics/cpu_transform.hpp"
#include "core/solve/picture/cpu_loops.hpp"
#include "core/solve/picture/optimiser_on.hpp"

namespace holosum {

std::unique_ptr<PictureOptimiser> make_cpu_picture_optimiser(const CpuExecutor& executor, Optics& optics) {
  constexpr picture::Appetite kAppetite{1 << 22, int64_t{1} << 40, 1 << 23, 1 << 23,
                                        std::numeric_limits<double>::infinity()};
  return std::make_unique<picture::OptimiserOn<CpuExecutor, CpuTransform, picture::CpuLoops>>(executor, optics,
                                                                                              kAppetite);
}

}  // namespace holosum
