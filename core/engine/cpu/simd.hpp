// The CPU's hot loops. Each runs one unit of its work, with the widest SIMD instructions that the machine has.
#pragma once

#include "core/engine/work/work.hpp"

// One variant per vector width is enough, and the loops keep vectors in arrays, which scalable ones do not allow.
#define HWY_DISABLED_TARGETS \
  (HWY_AVX10_2 | HWY_AVX3_SPR | HWY_AVX3_ZEN4 | HWY_AVX3_DL | HWY_SSSE3 | HWY_ALL_SVE | HWY_RVV)

namespace holosum::engine::cpu {

/// 32 x 32 complex values: each row has its real parts, then its imaginary ones.
struct alignas(64) Block {
  float at[kNodes][2][kNodes];
};

/// Whether the operands of matrix products are rounded as a GPU's tensor cores need them.
enum class Operands { kFloat, kHalf };

void run_unit(const DirectWork& work, int64_t unit);
void run_unit(const DirectAdjointWork& work, int64_t unit);
void run_unit(const ReferenceWork& work, int64_t unit);
void run_unit(const ReferenceAdjointWork& work, int64_t unit);

void run_unit(const PatchWork& work, int64_t unit, Operands operands);
void run_unit(const EnvelopeWork& work, int64_t unit, Operands operands);
void run_unit(const ColumnWork& work, int64_t unit, Operands operands);
void run_unit(const TexelWork& work, int64_t unit, Operands operands);
void run_unit(const PatchAdjointWork& work, int64_t unit, Operands operands);
void run_unit(const StagingWork& work, int64_t unit, Operands operands);
void run_unit(const FromTexelsWork& work, int64_t unit, Operands operands);
void run_unit(const EnvelopeAdjointWork& work, int64_t unit, Operands operands);

struct SimdTarget {
  const char* name;
  int lanes;
};
SimdTarget simd_target();

}  // namespace holosum::engine::cpu
