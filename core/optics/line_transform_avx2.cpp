#define DUCC0_NAMESPACE ducc_avx2
#include "core/optics/line_transform_inl.hpp"

std::unique_ptr<holosum::LineTransform> holosum::make_avx2_line_transform(int64_t length) {
  return std::make_unique<ducc_avx2::DuccTransform>(length);
}
