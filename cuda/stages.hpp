// The CUDA side of each of the core's stages.
#pragma once

#include <memory>

#include "core/optics/optics.hpp"
#include "core/scene/preparer.hpp"
#include "core/solve/fit/model.hpp"
#include "core/solve/picture/optimiser.hpp"
#include "core/solve/spots/solver.hpp"

namespace holosum::cuda {

class Context;

std::unique_ptr<Preparer> make_preparer(Context& context);
Optics make_optics(Context& context);
std::unique_ptr<PictureOptimiser> make_picture_optimiser(Context& context, Optics& optics);
std::unique_ptr<WaveSum> make_lens_sum(Context& context);
std::unique_ptr<SpotSolver> make_spot_solver(Context& context, SpotParts parts);
std::unique_ptr<fit::Model> make_fit_model(Context& context);

}  // namespace holosum::cuda
