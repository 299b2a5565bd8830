// What assimp needs done to an OBJ, OFF or STL file before it reads it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/io/read/formats.hpp"

namespace holosum {

struct CheckedMesh {
  std::string rewritten;     ///< What assimp should read in place of the file; empty if that will do.
  Cloud::Position origin{};  ///< To add to the positions that it then returns.
  std::optional<int64_t> vertices;
};

/// assimp reads a bad number as zero and a truncated file as a short one, names no line, and keeps positions as floats,
/// which are half a metre apart at a map's coordinates. So the vertices are checked here, and moved to the origin.
CheckedMesh check_mesh(const SceneFile& file);

}  // namespace holosum
