// The file formats of outputs, and images written whole.
#pragma once

#include <array>
#include <filesystem>

#include "core/io/write/output_file.hpp"
#include "core/io/write/raster.hpp"
#include "core/settings/settings.hpp"

namespace holosum {

enum class FileFormat { kPng, kBmp, kTiff, kCsv, kNpy, kMat };

/// Fields and intensities, where the others hold grey levels.
inline bool holds_arrays(FileFormat format) { return format == FileFormat::kNpy || format == FileFormat::kMat; }

/// By the extension, in any letter case. Throws InputError.
FileFormat format_of(const std::filesystem::path& file);

/// Throws InputError, which names a format that would do, if this file's format cannot hold such an image.
void check_format_holds(const std::filesystem::path& file, const FrameShape& shape);

/// In the format that the file is named for, which holds no arrays. TIFF and grey BMP keep the pitch as their
/// resolution. CSV takes the controller's form, and alone can be written a band at a time, in order, each from its
/// `first_row`.
void write_image(OutputFile& file, const Raster& raster, std::array<double, 2> pitch,
                 Controller controller = Controller::kGeneric, int64_t first_row = 0);

}  // namespace holosum
