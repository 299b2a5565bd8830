#include "core/io/read/load.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/io/read/delimited.hpp"
#include "core/io/read/film.hpp"
#include "core/io/read/float_picture.hpp"
#include "core/io/read/formats.hpp"
#include "core/io/read/samples.hpp"
#include "core/io/read/spot_arrays.hpp"
#include "core/io/read/tidy.hpp"

namespace holosum {
namespace {

void check_nothing(std::string_view /*start*/) {}

struct Format {
  std::string_view extension;
  Cloud (*read)(const SceneFile&);
  void (*check_start)(std::string_view) = check_nothing;
  std::string_view signature;  ///< First bytes that tell the format whatever the file is called.
};

constexpr auto kFormats = std::to_array<Format>({
    {".ply", read_ply, check_ply_header, "ply\n"},
    {".pcd", read_pcd, check_pcd_header, "# .PCD"},
    {".npy", read_npy_cloud, check_npy_cloud_header, "\x93NUMPY"},
    {".mat", read_mat_cloud, check_nothing, "MATLAB 5.0 MAT"},
    {".las", read_las, check_las_header, "LASF"},
    {".laz", read_las, check_las_header},
    {".splat", read_splat},
    {".spz", read_spz},
    {".xyz", read_text_cloud, require_text},
    {".xyzn", read_text_cloud, require_text},
    {".xyzrgb", read_text_cloud, require_text},
    {".txt", read_text_cloud, require_text},
    {".csv", read_text_cloud, require_text},
    {".tsv", read_text_cloud, require_text},
    {".pts", read_text_cloud, require_text},
    {".asc", read_text_cloud, require_text},
    {".dat", read_text_cloud, require_text},
    {".obj", read_mesh},
    {".stl", read_mesh},
    {".off", read_mesh},
    {".gltf", read_mesh},
    {".glb", read_mesh},
    {".png", read_picture_cloud},
    {".jpg", read_picture_cloud},
    {".jpeg", read_picture_cloud},
    {".bmp", read_picture_cloud},
    {".tif", read_picture_cloud},
    {".tiff", read_picture_cloud},
    {".exr", read_picture_cloud},
    {".pfm", read_picture_cloud},
});

const Format& format_of(const SceneFile& file) {
  const auto* format = std::ranges::find_if(kFormats, [&](const Format& candidate) {
    return !candidate.signature.empty() && file.bytes.starts_with(candidate.signature);
  });
  if (format == kFormats.end()) format = std::ranges::find(kFormats, file.extension(), &Format::extension);
  if (format != kFormats.end()) return *format;
  if (file.extension() == ".xml") refuse("an Openholo configuration holds no points; give it with --config");
  refuse("the extension {} is not a scene's; those are {}", excerpt(file.extension()),
         fmt::join(scene_extensions(), " "));
}

/// It fills its picture, and its edge is as soft as a pixel.
Cloud generate_shape(const SceneFile& file) {
  constexpr int kSide = 512;
  const std::string kind = lower_case(file.settings.scene.string().substr(kShapePrefix.size()));
  if (kind != "disc" && kind != "square") refuse("{}: a shape is disc or square", path_text(file.settings.scene));
  FloatPicture picture{kSide, kSide};
  for (int i = 0; i < kSide * kSide; ++i) {
    const std::div_t at = std::div(i, kSide);
    const float radius = std::hypot(at.rem - 0.5F * (kSide - 1), at.quot - 0.5F * (kSide - 1));
    picture.samples.push_back(kind == "disc" ? std::clamp(0.5F * (kSide + 1) - radius, 0.0F, 1.0F) : 1);
  }
  return cloud_of_floats(std::move(picture), file);
}

Cloud read_film_frame(const FileSettings& file, Films& films, Workers& workers, const std::stop_token& stop) {
  const int64_t number = file.film_frame.value_or(0);
  Picture picture = films.picture.frame(file.scene, number, stop);
  std::optional<FloatPicture> depth;
  if (is_film(file.depth)) depth = floats_of(films.depth.frame(file.depth, number, stop));
  Cloud cloud;
  naming_file(file.scene, {},
              [&] { cloud = cloud_of_levels(std::move(picture), {{}, file, workers, depth ? &*depth : nullptr}); });
  // Its other frames will be no simple shapes, whatever this one is.
  cloud.drawing = {};
  return cloud;
}

Cloud decode(const SceneFile& file) {
  const Format& format = format_of(file);
  Cloud cloud = format.read(file);
  tidy(cloud, file.workers);
  drop_camera_zeros(cloud, file.workers);
  drop_invisible_splats(cloud, file.workers);
  cloud.took.table = format.read == read_text_cloud || format.read == read_npy_cloud || format.read == read_mat_cloud;
  return cloud;
}

}  // namespace

Cloud load_cloud(const FileSettings& file, const std::stop_token& stop, Films* films) {
  if (file.scene.empty()) refuse("no scene file is given");
  if (file.scene == kSampleScene) return decode_cloud(sample_scene_bytes(), FileSettings{.scene = file.scene});
  Workers workers(stop);
  if (file.scene.string().starts_with(kShapePrefix)) return generate_shape({{}, file, workers});
  if (is_built_in(file.scene)) return generate_spots(file);
  if (Films own; is_film(file.scene)) return read_film_frame(file, films != nullptr ? *films : own, workers, stop);
  Cloud cloud;
  decode_file(
      file.scene, workers, [&](std::string_view bytes) { cloud = decode({bytes, file, workers}); },
      [&](std::string_view start) { format_of({start, file, workers}).check_start(start); });
  return cloud;
}

Cloud decode_cloud(std::string_view bytes, const FileSettings& file) {
  Workers workers;
  Cloud cloud;
  naming_file(file.scene, bytes, [&] { cloud = decode({bytes, file, workers}); });
  return cloud;
}

std::span<const std::string_view> scene_extensions() {
  static constexpr auto kExtensions = [] {
    std::array<std::string_view, kFormats.size() + kFilmExtensions.size()> extensions;
    std::ranges::copy(kFilmExtensions, std::ranges::transform(kFormats, extensions.begin(), &Format::extension).out);
    return extensions;
  }();
  return kExtensions;
}

}  // namespace holosum
