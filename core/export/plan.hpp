// Which files an export writes, and whether it can.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "core/export/targets.hpp"
#include "core/io/write/image.hpp"
#include "core/settings/settings.hpp"

namespace holosum {

enum class Product {
  kHologram,        ///< The raw field in NPY or MAT, and the frame in any other format.
  kReconstruction,  ///< Linear intensity in NPY or MAT, and a picture in PNG, BMP or TIFF.
};

struct PlannedFile {
  std::filesystem::path path;
  FileFormat format = FileFormat::kPng;
  int64_t number = 0;         ///< Of the frame, or of the plane of focus.
  std::vector<int> channels;  ///< Of a frame: one, or those of red, green and blue.
  /// Unless it is 0, the file is a controller's video frame with so many holograms, of which `number` is the last.
  int packed = 0;
  int plane = 0;  ///< Of such a file, the hologram that is read back.
  bool operator==(const PlannedFile&) const = default;
};

/// "a-001.png" for "a.png" and "-001".
std::filesystem::path with_suffix(const std::filesystem::path& file, const std::string& suffix);

/// OUT.png stands for OUT-000.png and so on where there are several frames or planes of focus, and for OUT-638nm.png
/// and so on where the wavelengths do not share an RGB image. Video frames are numbered, and not the holograms
/// in them. Looks at no disk. Throws InputError.
std::vector<PlannedFile> plan_files(const Settings& settings, Product product, const Paths& outputs);

/// The output that a hologram's file was planned for: OUT.png for OUT-002-638nm.png. Otherwise `file` itself.
std::filesystem::path output_behind(const Settings& settings, const std::filesystem::path& file);

/// Every file that the export would create or replace, settings files included.
Paths files_written(const Settings& settings, Product product, const Paths& outputs);

/// check_targets() for files_written(), none of which may be a settings file but an earlier export's own.
void check_outputs(std::span<const PlannedFile> files, const Paths& inputs);

/// Finds, before any work is done, what would stop an export: check_outputs(), a format that cannot hold the image,
/// or too little room on the disk. `inputs` are files to protect beyond files_read().
void check_export(const Settings& settings, Product product, const Paths& outputs, Paths inputs = {});

}  // namespace holosum
