// The steps around the sum that near sources, a plan's weights and gradients need, a lane per source or texel.
#pragma once

#include "core/engine/work/pass.hpp"

namespace holosum::engine {

/// Copies sources, with new weights if there are any. With a `near_depth`, it keeps only the near ones, as the plane
/// z = stand_off sees them. Those that were switched off stay so.
struct RestateWork {
  static constexpr const char* kName = "restate";

  DeviceSpan<const Source> from;
  const Complex* weights;
  double near_depth, stand_off;
  Source* to;

  HOLOSUM_HD void operator()(int64_t unit, int lane) const {
    const int64_t i = unit * kLanes + lane;
    if (i >= static_cast<int64_t>(from.size())) return;
    Source source = from[i];
    if (weights != nullptr && source.amplitude != 0) {
      const Polar weight = polar_of(weights[i]);
      source.amplitude = weight.magnitude;
      source.phase = weight.angle;
    }
    if (near_depth > 0 && fabs(source.z) >= near_depth) source.amplitude = 0;
    source.z -= stand_off;
    to[i] = source;
  }
};

/// Copies sources, with every one of them switched on.
struct SwitchOnWork {
  static constexpr const char* kName = "switch_on";

  DeviceSpan<const Source> from;
  Source* to;

  HOLOSUM_HD void operator()(int64_t unit, int lane) const {
    if (const int64_t i = unit * kLanes + lane; i < static_cast<int64_t>(from.size()))
      to[i] = {from[i].x, from[i].y, from[i].z, 1, 0};
  }
};

/// The chain rule. If the field's gradient has the adjoint v, a change dc in the weight c = a exp(i phase) changes the
/// loss by Re(dc conj(v)), and a move changes it by Re(c conj(dv)).
struct ChainWork {
  static constexpr const char* kName = "chain";

  DeviceSpan<const Source> sources;
  Receivers received;
  SourceGradients gradients;

  HOLOSUM_HD void operator()(int64_t unit, int lane) const {
    const int64_t i = unit * kLanes + lane;
    if (i >= static_cast<int64_t>(sources.size())) return;
    const Source source = sources[i];
    const Complex turn{cosf(source.phase), sinf(source.phase)};
    const Complex along = turn * conjugate(received.values[i]);
    if (!gradients.amplitudes.empty()) gradients.amplitudes[i] += along.re;
    if (!gradients.phases.empty()) gradients.phases[i] -= source.amplitude * along.im;
    for (int64_t k = 3 * i; k < 3 * i + 3 && !gradients.positions.empty(); ++k) {
      gradients.positions[k] += source.amplitude * (turn * conjugate(received.slopes[k])).re;
    }
  }
};

/// A field's texels, as lanes.
struct FieldLanes {
  int64_t width, height;

  template <class Body>
  HOLOSUM_HD void visit(int64_t unit, int lane, Body body) const {
    const int64_t i = unit * kLanes + lane;
    if (i < width * height) body(i, i % width, i / width);
  }
};

/// Fades a field out toward its edges, which would otherwise diffract.
struct TaperWork : FieldLanes {
  static constexpr const char* kName = "taper";

  Complex* field;
  float per_rim[2];  ///< 1 over the faded width, in texels.

  HOLOSUM_HD void operator()(int64_t unit, int lane) const {
    visit(unit, lane, [&](int64_t i, int64_t column, int64_t row) {
      const float weight = edge_weight(static_cast<float>(std::min(column + 1, width - column)) * per_rim[0]) *
                           edge_weight(static_cast<float>(std::min(row + 1, height - row)) * per_rim[1]);
      if (weight < 1) field[i] = field[i] * weight;
    });
  }
};

/// Interpolates along one axis, from a grid that is `factor` times as coarse, or does the transpose of that. Coarse
/// texel j lies on fine texel (j - reach) factor. The width and the height are the result's.
struct ResampleWork : FieldLanes {
  static constexpr const char* kName = "resample";

  const Complex* from;
  Complex* to;
  const float* kernel;  ///< By distance in fine texels, from 0 to reach * factor.
  int axis, factor, reach;
  int64_t from_length;
  bool to_coarse, add;

  HOLOSUM_HD void operator()(int64_t unit, int lane) const {
    visit(unit, lane, [&](int64_t i, int64_t column, int64_t row) {
      const int64_t at = axis == 0 ? column : row;
      const Complex* const line = from + (axis == 0 ? row * from_length : column);
      const int64_t stride = axis == 0 ? 1 : width;
      const int64_t first = std::max<int64_t>(0, to_coarse ? (at - 2 * reach) * factor : ceil_div<int64_t>(at, factor));
      const int64_t last = std::min(from_length - 1, to_coarse ? at * factor : at / factor + 2 * reach);
      Complex sum = add ? to[i] : Complex{};
      for (int64_t k = first; k <= last; ++k) {
        const int64_t apart = to_coarse ? k - (at - reach) * factor : at - (k - reach) * factor;
        sum = sum + line[k * stride] * kernel[apart < 0 ? -apart : apart];
      }
      to[i] = sum;
    });
  }
};

/// to = from + sign * to.
struct AddWork {
  static constexpr const char* kName = "add";

  DeviceSpan<const Complex> from;
  Complex* to;
  float sign;

  HOLOSUM_HD void operator()(int64_t unit, int lane) const {
    if (const int64_t i = unit * kLanes + lane; i < static_cast<int64_t>(from.size())) to[i] = from[i] + to[i] * sign;
  }
};

}  // namespace holosum::engine
