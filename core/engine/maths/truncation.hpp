// Two of an envelope's errors rise steeply with a source's distance from its pencil's centre: what two ranks leave out,
// and what the nodes lose of an edge. The planner spends its budget on their mean over a pencil. So each run adds them
// up for the sources that it really has, by their power, and is suspect if they exceed that.
#pragma once

#include "core/engine/maths/envelope_wave.hpp"
#include "core/engine/maths/interpolator.hpp"

namespace holosum::engine {

/// The energy that an edge loses, over that of one edge width of light. `tile` is in edge widths, and `spare` is the
/// cycles by which the tone stays under the design's edge_cycles. The last factor is a tangent above z^0.7.
HOLOSUM_HD inline float edge_loss(float tile, float spare) {
  const float z = tile * reciprocal(std::max(spare, 0.5F));
  return static_cast<float>(square(kEdgeError)) * square(square(z)) * fmaf(0.921F, z, 0.158F);
}

/// What a slab's plan leaves for those two, as squared errors.
struct Allowance {
  float of_light;    ///< For each unit of light.
  float of_edge[2];  ///< For each edge. A band may hold an edge without the light that pays for it.
  float edge_cycles[2];
  float shadows;      ///< Their edges for each view's width of light.
  float per_view[2];  ///< An edge's width, over a view's.

  /// What a source of amplitude 1 has to spare without its second rank, on a tile that it lights evenly. Sources that
  /// together have any can do without. Some of the allowance stays for the tiles that hold edges.
  [[nodiscard]] HOLOSUM_HD float spare_in_one_rank(const EnvelopeWave& wave) const {
    constexpr float kShare = 0.8F;
    return kShare * of_light - wave.left_out - wave.second_rank();
  }

  /// What one source of amplitude 1 spends beyond that on one tile, where its windows leave these shares of its light.
  template <bool kEdgeX, bool kEdgeY, bool kShadows>
  [[nodiscard]] HOLOSUM_HD float excess(const EnvelopeWave& wave, float lit_x, float lit_y) const {
    float of_all = wave.left_out - of_light, at_edges = 0;
    for (int a = 0; a < 2; ++a) {
      const NodeEdge& edge = wave.window[a];
      const float tile = 2 * fabsf(edge.slope);
      const auto spare_at = [&](float t) {
        const float* const series = a == 0 ? wave.x : wave.y;
        return fmaf(fabsf(fmaf(2 * t, series[1], series[0])), -2 / kRadiansPerTurn, edge_cycles[a]);
      };
      if (kShadows) of_all += shadows * edge_loss(tile * per_view[a], spare_at(0.5F));
      if (!(a == 0 ? kEdgeX : kEdgeY)) continue;
      const float share = saturate(edge.inside + tile / 2) - saturate(edge.inside - tile / 2);
      const float per_slope = reciprocal(edge.slope);
      const float middle = std::min(std::max((0.5F - edge.inside) * per_slope, -1.0F), 1.0F);
      at_edges +=
          share * fabsf(per_slope) * (a == 0 ? lit_y : lit_x) * (edge_loss(tile, spare_at(middle)) - of_edge[a]);
    }
    return fmaf(of_all, lit_x * lit_y, 0.5F * at_edges);
  }
};

}  // namespace holosum::engine
