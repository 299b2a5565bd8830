// What a flat picture shows: a simple shape, a set of dots, or neither.
#pragma once

#include "core/data/cloud.hpp"
#include "core/io/read/input.hpp"

namespace holosum {

/// Its levels are sRGB, and its `planes` lie one under another.
Drawing drawing_of(const Picture& picture, int planes, Workers& workers);

}  // namespace holosum
