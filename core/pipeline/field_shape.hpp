#pragma once

#include <string_view>

#include "core/io/read/npy.hpp"
#include "core/optics/modulation.hpp"

namespace holosum {

/// Throws InputError, which calls the field `what`, unless it has the hologram's size and channels.
void require_shape(const ComplexArray& field, const Modulation& modulation, std::string_view what);

}  // namespace holosum
