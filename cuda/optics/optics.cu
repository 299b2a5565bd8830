#include "core/optics/optics.hpp"
#include "cuda/stages.hpp"

namespace holosum::cuda {

std::unique_ptr<Optics> make_optics(Context& /*context*/) { return nullptr; }

}  // namespace holosum::cuda
