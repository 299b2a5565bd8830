#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "core/data/picture.hpp"

namespace holosum {

/// PNG, BMP, JPEG or TIFF, told apart by their first bytes. Throws InputError.
Picture read_picture(const std::filesystem::path& path);

/// Whether a file's bytes start as one of those formats does.
bool is_picture(std::string_view bytes);

/// read_picture(), for a file's bytes in memory.
Picture decode_picture(std::string_view bytes);

}  // namespace holosum
