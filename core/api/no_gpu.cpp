// Stands in for cuda/api when HOLOSUM_CUDA is off.
#include "core/api/source_arrays.hpp"
#include "core/base/error.hpp"

namespace holosum::api {

void gather_on_gpu(Backend& /*gpu*/, const SourceArrays& /*arrays*/, DeviceSpan<Source> /*sources*/) {
  throw DeviceError("this build of holosum has no CUDA back end");
}

}  // namespace holosum::api
