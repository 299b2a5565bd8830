// One plane of photographs cannot tell a tilt of the wavefront from a shift of the camera, nor its curvature from the
// camera's scale and distance. The zero order can, since it is a plane wave along the axis.
#pragma once

#include "core/solve/fit/model.hpp"

namespace holosum::fit {

// An "excess" is a smooth phase over the modulator, in turns, that the wavefront has and should not have. `slopes` are
// the misfit's, by a zero order at each knot.

/// In free space, from slopes while the model has no zero order.
Quartic excess_against_wave(const Rig& rig, std::span<const Complex> slopes);
/// In free space: the curvature that magnifies the light by this factor.
Quartic excess_of_scale(const Rig& rig, double magnification);
/// Behind a lens: the tilt that puts the axis on the brightest spot near it, in all the photographs together.
Quartic excess_against_spot(const Rig& rig, const Camera& camera, std::span<const Capture> captures);

/// The slope by a zero order that is a plane wave once the excess is gone.
Complex slope_without(const Rig& rig, const Quartic& excess, std::span<const Complex> slopes);
/// The slopes by the zero order's tilt along each axis, in the excess's terms.
Sums<2> slopes_by_tilt(const Rig& rig, Complex zero_order, std::span<const Complex> slopes);

/// The light then stays as it was but for a shift and a scale. The camera follows, to first order.
void remove_excess(const Rig& rig, const Quartic& excess, Light& light, Camera& camera);

}  // namespace holosum::fit
