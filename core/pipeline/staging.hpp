// Where a scene is put. Behind a Fourier lens, the focal plane stands in for the hologram.
#pragma once

#include "core/optics/modulation.hpp"
#include "core/scene/figures.hpp"
#include "core/scene/preparer.hpp"

namespace holosum {

/// The grid that a channel's scene is looked at on, as the hologram of a sum in free space.
Sum scene_sum(const Sum& sum);

/// The outline that a model is fitted to: the hologram's or, behind a lens, what the light of every channel can reach.
Grid fitting_grid(const Modulation& modulation);

/// Of a sum behind a Fourier lens, under an even beam.
Figures focal_figures(const Sum& sum);

/// `scene` is null for arrays. Throws InputError for a list of spots that has no unit.
Staging plan_staging(const Settings& settings, const Modulation& modulation, const Scene* scene);

}  // namespace holosum
