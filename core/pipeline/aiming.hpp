// The part of a recipe that finds what a scene's frames should be optimised for.
#pragma once

#include "core/pipeline/recipe.hpp"

namespace holosum {

struct Aiming {
  AimKind aim = AimKind::kPicture;
  const char* reason = "";
  bool smooth = false;              ///< A shape starts from the phase that carries the beam onto it.
  const char* objection = nullptr;  ///< Why the aim that was given cannot be had.
};

/// For a model or a field that has been placed. The settings' encoding is chosen, and their source phase is as given.
Aiming choose_aim(const Settings& settings, const Modulation& modulation, const Cloud& cloud,
                  const Placement& placement);

/// The least and the greatest depth of a stack's planes, or of a picture that is given one. Nothing for other scenes.
std::optional<Pair> depths_of_planes(const Settings& settings, const Cloud& cloud);

}  // namespace holosum
