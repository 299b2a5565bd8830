#pragma once

#include <string_view>

#include "core/io/read/formats.hpp"

namespace holosum {

/// Adds a file that the scene names, relative to itself, to cloud.named_files, and does not read it.
void name_texture_file(std::string_view name, const SceneFile& file, Cloud& cloud);

// Each returns the index into cloud.textures. A mesh can do without a texture that fails: that gives -1 and a note.

/// A file that the scene names, relative to itself.
int add_texture_file(std::string_view name, const SceneFile& file, Cloud& cloud);

/// A picture file that the scene holds.
int add_embedded_texture(std::string_view bytes, Cloud& cloud);

}  // namespace holosum
