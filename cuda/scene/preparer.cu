#include "core/scene/preparer.hpp"
#include "cuda/stages.hpp"

namespace holosum::cuda {

std::unique_ptr<Preparer> make_preparer(Context& /*context*/) { return std::make_unique<Preparer>(); }

}  // namespace holosum::cuda
