// Measures the Roughness of some sources' visibility.
#pragma once

#include <functional>

#include "core/base/random.hpp"
#include "core/engine/maths/veil.hpp"

namespace holosum::engine {

/// Over the part of the lattice that falls on the hologram, times each source's power.
struct RoughnessSums {
  float steps[2], light, veiled, sources;

  HOLOSUM_HD RoughnessSums operator+(const RoughnessSums& other) const {
    return {{steps[0] + other.steps[0], steps[1] + other.steps[1]},
            light + other.light,
            veiled + other.veiled,
            sources + other.sources};
  }
};

HOLOSUM_HD inline RoughnessSums roughness_of(const Source& source, int64_t index, const Space& space) {
  constexpr int kProbes = 3;
  if (source.amplitude == 0) return {};
  const Visibility& visibility = space.visibility;
  const Wave wave = space.wave(source);
  const float per_depth = 1 / std::max(static_cast<float>(wave.depth), 1.0F);
  float low[2], length[2];
  for (int a = 0; a < 2; ++a) {
    const Axis& axis = space.axis[a];
    const float at = static_cast<float>(wave.at[a]), half = 0.5F * static_cast<float>(axis.step);
    const float reach = static_cast<float>(axis.tangent), spacing = visibility.views.spacing[a];
    const float first = std::max((axis.whole_first - half - at) * per_depth, -reach);
    const float last = std::min((axis.whole_last + half - at) * per_depth, reach);
    if (last <= first) return {};
    low[a] = visibility.views.middle() + (source.z > 0 ? -last : first) / spacing;
    length[a] = (last - first) / spacing;
  }
  const float power = square(source.amplitude), area = length[0] * length[1];
  if (!visibility.veils(index)) return {{}, power * area, 0, 1};

  const int count = visibility.views.count;
  const uint8_t* const weights = visibility.weights_of(index);
  const ViewRange columns(low[0], low[0] + length[0], count), rows(low[1], low[1] + length[1], count);
  int steps[2]{};
  for (int h = rows.first; h <= rows.last; ++h) {
    for (int g = columns.first; g <= columns.last; ++g) {
      const uint8_t* const own = weights + h * count + g;
      steps[0] += g > columns.first ? square(own[0] - own[-1]) : 0;
      steps[1] += h > rows.first ? square(own[0] - own[-count]) : 0;
    }
  }
  // Each source's probes are shifted at random, so that many sources' errors average out.
  const auto probe = [&](int a, int i) {
    return ViewPair(low[a] + length[a] * (static_cast<float>(i) + random_unit(a, index)) / kProbes, count);
  };
  float light = 0;
  for (int i = 0; i < kProbes * kProbes; ++i)
    light += square(view_weight(weights, count, probe(0, i % kProbes), probe(1, i / kProbes)));
  const float per_step = power / square<float>(Visibility::kFull);
  return {{per_step * static_cast<float>(steps[0]) * length[1] / static_cast<float>(rows.last - rows.first + 1),
           per_step * static_cast<float>(steps[1]) * length[0] / static_cast<float>(columns.last - columns.first + 1)},
          power * area * light / (kProbes * kProbes),
          1,
          1};
}

/// For the whole hologram, of which `sum` may be a band.
template <class Executor>
Roughness measure_roughness(const Executor& executor, DeviceSpan<const Source> sources, const Sum& sum) {
  const Space space = make_space(sum);
  const auto of_source = [=] HOLOSUM_HD(int64_t i) { return roughness_of(sources[i], i, space); };
  const RoughnessSums sums = executor.reduce("roughness", std::ssize(sources), RoughnessSums{}, of_source, std::plus{});
  const double steps = std::max(sums.steps[0], sums.steps[1]);
  return {steps == 0 ? 0 : steps / sums.light, sums.veiled / std::max(sums.sources, 1.0F)};
}

}  // namespace holosum::engine
