#include "core/device/cpu_executor.hpp"
#include "core/optics/cpu_transform.hpp"
#include "core/optics/optics_on.hpp"

namespace holosum {
namespace {

struct RowByRowDiffuser {
  void operator()(const CpuExecutor& /*executor*/, const Diffusion& job) const {
    const int64_t width = job.width;
    const std::array<int, 2> greys{job.scale.transmission_grey(0), job.scale.transmission_grey(1)};
    const Levels levels = job.levels;
    for (int64_t row = 0; row < job.rows; ++row) {
      const float* const above = job.values + row * width;
      float* const own = job.values + (row + 1) * width;
      float error = 0;
      for (int64_t column = 0; column < width; ++column) {
        const float wanted = with_errors(own[column], error, column > 0 ? above[column - 1] : 0, above[column],
                                         column + 1 < width ? above[column + 1] : 0);
        const int lit = wanted >= 0.5F ? 1 : 0;
        own[column] = error = wanted - static_cast<float>(lit);
        levels.set(row * width + column, greys[lit]);
      }
    }
  }
};

}  // namespace

Optics make_cpu_optics(const CpuExecutor& executor) { return optics_on<CpuTransform, RowByRowDiffuser>(executor); }

}  // namespace holosum
