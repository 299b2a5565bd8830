#define DUCC0_NAMESPACE ducc_portable
#include "core/optics/line_transform_inl.hpp"

std::unique_ptr<holosum::LineTransform> holosum::make_portable_line_transform(int64_t length) {
  return std::make_unique<ducc_portable::DuccTransform>(length);
}
