// Arrays of spots that are generated, so that they need no file.
#pragma once

#include <array>
#include <string_view>

#include "core/data/cloud.hpp"
#include "core/settings/settings.hpp"

namespace holosum {

/// What may follow kArrayPrefix in a scene's name.
inline constexpr std::array<std::string_view, 4> kArrayKinds{"square", "triangular", "honeycomb", "ring"};

/// The array that `file.scene` names, in metres: row by row from the top left, or ring by ring from the innermost,
/// anticlockwise from the right. Throws InputError.
Cloud generate_spots(const FileSettings& file);

}  // namespace holosum
