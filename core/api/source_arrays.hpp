// Callers' arrays -> Sources, in the back end's memory, with no Scene between. The result is ListEmitter's, bit for
// bit.
#pragma once

#include "core/pipeline/backend.hpp"
#include "core/scene/paint.hpp"
#include "core/scene/plane.hpp"

namespace holosum::api {

struct Reals {
  const void* data = nullptr;
  bool doubles = false;
  int64_t step = 1;  ///< 0 where one value serves for all.

  HOLOSUM_HD double operator[](int64_t i) const {
    return doubles ? static_cast<const double*>(data)[i * step] : static_cast<const float*>(data)[i * step];
  }
};

struct SourceArrays {
  Reals points, amplitudes, phases;
  double metres_per_unit = 1;
  ReceivingPlane plane;
  uint64_t seed = 0;

  HOLOSUM_HD Source operator[](int64_t i) const {
    const dvec3 at = plane.own(dvec3(points[3 * i], points[3 * i + 1], points[3 * i + 2]) * metres_per_unit);
    return {at.x, at.y, at.z, amplitudes.data == nullptr ? 1 : static_cast<float>(amplitudes[i]), phase(i)};
  }

  /// One of many turns is reduced while it is still a double.
  [[nodiscard]] HOLOSUM_HD float phase(int64_t i) const {
    if (phases.data == nullptr) return Paint{}.phase(i, seed);
    const double given = phases[i];
    return static_cast<float>(fabs(given) <= kTwoPi ? given : remainder(given, kTwoPi));
  }
};

/// cuda/ defines this.
void gather_on_gpu(Backend& gpu, const SourceArrays& arrays, DeviceSpan<Source> sources);

}  // namespace holosum::api
