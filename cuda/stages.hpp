// The CUDA side of each of the core's stages.
#pragma once

#include <memory>

#include "core/optics/optics.hpp"
#include "core/scene/preparer.hpp"

namespace holosum::cuda {

class Context;

std::unique_ptr<Preparer> make_preparer(Context& context);
Optics make_optics(Context& context);

}  // namespace holosum::cuda
