// Feeds the project's parsers. The first byte picks one, and its settings; any outcome but a valid result or an
// InputError is a bug.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <new>

#include "core/io/read/arrays.hpp"
#include "core/io/read/gltf.hpp"
#include "core/io/read/level_table.hpp"
#include "core/io/read/load.hpp"
#include "core/io/read/mesh_text.hpp"
#include "core/io/read/openholo.hpp"
#include "core/io/read/picture.hpp"
#include "core/io/read/relief.hpp"
#include "core/io/read/tidy.hpp"

namespace holosum {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

bool are_finite(const auto& values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

void check_promises(const Cloud& cloud) {
  require(cloud.field.has_value() == cloud.positions.empty());
  for (const size_t size : {cloud.colours.size(), cloud.normals.size(), cloud.amplitudes.size(), cloud.phases.size(),
                            cloud.wavelengths.size(), cloud.uvs.size(), cloud.splats.size()}) {
    require(size == 0 || size == cloud.positions.size());
  }
  for (const Cloud::Position& position : cloud.positions) require(are_finite(position));
  for (const Cloud::Colour& colour : cloud.colours) {
    require(std::ranges::all_of(colour, [](float level) { return level >= 0 && level <= 1; }));
  }
  require(cloud.harmonics.size() == cloud.splats.size() * 3 * cloud.harmonic_count());
  require(are_finite(cloud.harmonics) && are_finite(cloud.amplitudes) && are_finite(cloud.phases));
  for (const auto& [radii, rotation, opacity, excess] : cloud.splats) {
    require(are_finite(radii) && are_finite(excess) && std::ranges::min(radii) >= 0 && opacity >= 0 && opacity <= 1);
    require(std::abs(std::hypot(std::hypot(rotation[0], rotation[1]), rotation[2], rotation[3]) - 1) < 1e-5);
  }
  for (const Cloud::Triangle& triangle : cloud.triangles) require(std::ranges::max(triangle) < cloud.size());
  require(cloud.triangle_materials.empty() || cloud.triangle_materials.size() == cloud.triangles.size());
  for (const uint32_t material : cloud.triangle_materials) require(material < cloud.materials.size());
  for (const Cloud::Material& material : cloud.materials) require(material.texture < std::ssize(cloud.textures));
}

/// LASzip, Draco and libmatio are not the project's to fuzz; nor is assimp.
bool goes_to_a_library(std::string_view bytes) {
  return (bytes.starts_with("LASF") && bytes.size() > 104 && static_cast<uint8_t>(bytes[104]) > 63) ||
         bytes.starts_with("MATLAB ") || bytes.find("DRACO") != std::string_view::npos;
}

void check_relief(std::string_view bytes, const FileSettings& file) {
  std::optional<FloatPicture> map = decode_map(bytes, file.scene, "");
  const Relief relief(map ? *std::move(map) : floats_of(decode_picture(bytes)), file, 8, 8);
  for (int i = 0; i < 64; ++i) require(std::abs(relief.z(i % 8, i / 8).value_or(0)) <= 0.501 * relief.scale().extent);
}

/// A few bytes may rightly hold a huge picture or many instances, so there a large allocation fails as on a small
/// machine. Anywhere else it is a count that was believed, which libFuzzer reports.
bool memory_is_short = false;

void parse(uint8_t choice, std::string_view bytes) {
  // In the order of write_seeds.py.
  constexpr std::array kNames{"a.ply", "a.pcd",  "a.txt",   "a.pts", "a.npy", "a.las", "a.obj", "a.off", "a.stl",
                              "table", "levels", "a.splat", "a.spz", "a.glb", "a.png", "depth", "xml"};
  const int variant = choice / static_cast<int>(kNames.size());
  const FileSettings file{.scene = kNames[choice % kNames.size()],
                          .depth_kind = static_cast<DepthKind>(variant % 4),
                          .depth_in = static_cast<DepthIn>(variant % 7),
                          .table = static_cast<TableLayout>(variant % 4)};
  memory_is_short = file.scene == "a.png" || file.scene == "depth" || file.scene == "a.glb";
  if (goes_to_a_library(bytes)) return;
  if (file.scene == "table" || file.scene == "levels") {
    const NumberTable table =
        file.scene == "table" ? decode_number_table(bytes) : NumberTable(decode_level_table(bytes));
    require(table.names.empty() || std::ssize(table.names) == table.columns);
    require(table.rows > 0 && table.columns > 0 && std::ssize(table.values) == table.rows * table.columns);
  } else if (file.scene == "a.obj" || file.scene == "a.off" || file.scene == "a.stl") {
    Workers workers;
    naming_file(file.scene, bytes, [&] { check_mesh({bytes, file, workers}); });
  } else if (file.scene == "a.glb") {
    Workers workers;
    naming_file(file.scene, bytes, [&] {
      std::optional<Cloud> cloud = read_gltf({bytes, file, workers});
      if (!cloud) return;
      tidy(*cloud, workers);
      check_promises(*cloud);
    });
  } else if (file.scene == "depth") {
    naming_file(file.scene, bytes, [&] { check_relief(bytes, file); });
  } else if (file.scene == "xml") {
    Settings settings;
    naming_file(file.scene, bytes, [&] { apply_openholo_xml(bytes, settings); });
    require(are_finite(settings.hologram.wavelengths) && std::isfinite(settings.scene.distance));
  } else {
    check_promises(decode_cloud(bytes, file));
  }
}

}  // namespace
}  // namespace holosum

void* operator new(size_t size) {
  void* const memory = holosum::memory_is_short && size > size_t{4} << 20 ? nullptr : std::malloc(size);
  return memory != nullptr ? memory : throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept { return std::malloc(size); }

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    if (size > 1) holosum::parse(data[0], {reinterpret_cast<const char*>(data) + 1, size - 1});
  } catch (const holosum::InputError& error) {
    holosum::require(*error.what() != '\0');
  }
  holosum::memory_is_short = false;
  return 0;
}
