// The library throws the core's own exceptions. An installation has that header in this one's place.
#pragma once

#include "core/base/error.hpp"
