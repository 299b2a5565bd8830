// The CUDA side of each of the core's stages.
#pragma once

#include <memory>

#include "core/device/backend.hpp"

namespace holosum::cuda {

class Context;

std::unique_ptr<Preparer> make_preparer(Context& context);
std::unique_ptr<Optics> make_optics(Context& context);

}  // namespace holosum::cuda
