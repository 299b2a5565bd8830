// The sum's kernels, as the host sees them.
#pragma once

#include <cuda_runtime_api.h>

#include "core/engine/work/work.hpp"
#include "cuda/runtime/timed_launch.hpp"

namespace holosum::cuda {

/// Every kernel takes its work, then this.
struct Range {
  int64_t begin, end;
  WarpRecord* residency;  ///< Null if no one is watching.
};

struct Kernel {
  const void* function;
  int block_size;
  int unit_threads;  ///< The threads that share one unit.
};

Kernel kernel_for(const engine::DirectWork& work);
Kernel kernel_for(const engine::PatchWork& work);
Kernel kernel_for(const engine::EnvelopeWork& work);
Kernel kernel_for(const engine::ColumnWork& work);
Kernel kernel_for(const engine::TexelWork& work);

Kernel kernel_for(const engine::DirectAdjointWork& work);
Kernel kernel_for(const engine::PatchAdjointWork& work);
Kernel kernel_for(const engine::StagingWork& work);
Kernel kernel_for(const engine::FromTexelsWork& work);
Kernel kernel_for(const engine::EnvelopeAdjointWork& work);
template <class ScalarWork>
Kernel kernel_for(const ScalarWork& work);

/// Of a kernel that has a version for each of these.
template <class Function>
const void* version_for(const engine::Pass& pass, Function* plain, Function* veiled, Function* split,
                        Function* split_and_veiled) {
  return reinterpret_cast<const void*>(pass.split ? (pass.has_veils() ? split_and_veiled : split)
                                                  : (pass.has_veils() ? veiled : plain));
}

}  // namespace holosum::cuda
