#pragma once

#include <functional>
#include <string>

#include "core/pipeline/backend.hpp"

namespace holosum {

/// Times the frames of spots and pictures whose names are `wanted`, and prints their scores.
void sweep_solvers(Backend& backend, const std::function<bool(const std::string&)>& wanted);

}  // namespace holosum
