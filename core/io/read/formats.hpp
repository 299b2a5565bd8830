// The reader of each scene format. load_cloud() picks one, and tidies what it returns.
#pragma once

#include <filesystem>
#include <string_view>

#include "core/data/cloud.hpp"
#include "core/io/read/input.hpp"
#include "core/settings/settings.hpp"

namespace holosum {

struct FloatPicture;

struct SceneFile {
  std::string_view bytes;
  const FileSettings& settings;
  Workers& workers;
  const FloatPicture* depth = nullptr;  ///< A caller's own map, in place of the settings' file.

  [[nodiscard]] std::string extension() const { return lower_case(path_text(settings.scene.extension())); }
};

Cloud read_ply(const SceneFile& file);
Cloud read_pcd(const SceneFile& file);
Cloud read_text_cloud(const SceneFile& file);
Cloud read_npy_cloud(const SceneFile& file);
Cloud read_las(const SceneFile& file);
Cloud read_mesh(const SceneFile& file);
Cloud read_splat(const SceneFile& file);
Cloud read_spz(const SceneFile& file);
Cloud read_mat_cloud(const SceneFile& file);
Cloud read_picture_cloud(const SceneFile& file);

/// A stack's `planes` lie one under another.
Cloud cloud_of_floats(FloatPicture floats, const SceneFile& file, int planes = 1);
Cloud cloud_of_levels(Picture levels, const SceneFile& file);

// These throw what the readers would for a header alone, given only the start of a file.
void check_ply_header(std::string_view start);
void check_pcd_header(std::string_view start);
void check_npy_cloud_header(std::string_view start);
void check_las_header(std::string_view start);

}  // namespace holosum
