#pragma once

#include <filesystem>
#include <span>
#include <stop_token>
#include <string_view>

#include "core/data/cloud.hpp"
#include "core/settings/settings.hpp"

namespace holosum {

struct Films;

/// Reads a scene in any supported format, on all cores. The result holds at least one point, or a field.
/// Throws InputError, which names the file, the place in it and the cause; or Cancelled. With `films`, a film goes on
/// from the frame that they read last.
Cloud load_cloud(const FileSettings& file, const std::stop_token& stop = {}, Films* films = nullptr);

/// The same for a file's bytes in memory, of any format but MAT. The extension of the scene's name tells which.
Cloud decode_cloud(std::string_view bytes, const FileSettings& file);
inline Cloud decode_cloud(std::string_view bytes, const std::filesystem::path& name) {
  return decode_cloud(bytes, FileSettings{.scene = name});
}

/// The extensions of scene files, in lower case and with the dot.
std::span<const std::string_view> scene_extensions();

}  // namespace holosum
