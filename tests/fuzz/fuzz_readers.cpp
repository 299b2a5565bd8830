// Feeds the project's own parsers. The first byte picks one; any outcome but a valid result or an InputError is a bug.
#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "core/io/read/level_table.hpp"
#include "core/io/read/load.hpp"
#include "core/io/read/mesh_text.hpp"

namespace holosum {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

void check_promises(const Cloud& cloud) {
  require(cloud.field.has_value() == cloud.positions.empty());
  for (const size_t size : {cloud.colours.size(), cloud.normals.size(), cloud.amplitudes.size(), cloud.phases.size(),
                            cloud.wavelengths.size(), cloud.uvs.size()}) {
    require(size == 0 || size == cloud.positions.size());
  }
  for (const Cloud::Position& position : cloud.positions) {
    require(std::ranges::all_of(position, [](double value) { return std::isfinite(value); }));
  }
  for (const Cloud::Colour& colour : cloud.colours) {
    require(std::ranges::all_of(colour, [](float level) { return level >= 0 && level <= 1; }));
  }
  for (const Cloud::Triangle& triangle : cloud.triangles) require(std::ranges::max(triangle) < cloud.size());
  require(cloud.triangle_materials.empty() || cloud.triangle_materials.size() == cloud.triangles.size());
  for (const uint32_t material : cloud.triangle_materials) require(material < cloud.materials.size());
  for (const Cloud::Material& material : cloud.materials) require(material.texture < std::ssize(cloud.textures));
}

/// Compressed points go to LASzip, which is not the project's to fuzz; nor is assimp.
bool is_laz(std::string_view bytes) {
  return bytes.starts_with("LASF") && bytes.size() > 104 && static_cast<uint8_t>(bytes[104]) > 63;
}

void parse(uint8_t choice, std::string_view bytes) {
  // In the order of write_seeds.py.
  constexpr std::array kNames{"a.ply", "a.pcd", "a.txt", "a.pts", "a.npy", "a.las",
                              "a.obj", "a.off", "a.stl", "table", "levels"};
  const FileSettings file{.scene = kNames[choice % kNames.size()]};
  if (file.scene == "table" || file.scene == "levels") {
    const NumberTable table =
        file.scene == "table" ? decode_number_table(bytes) : NumberTable(decode_level_table(bytes));
    require(table.names.empty() || std::ssize(table.names) == table.columns);
    require(table.rows > 0 && table.columns > 0 && std::ssize(table.values) == table.rows * table.columns);
  } else if (file.scene == "a.obj" || file.scene == "a.off" || file.scene == "a.stl") {
    Workers workers;
    naming_file(file.scene, bytes, [&] { check_mesh({bytes, file, workers}); });
  } else if (!is_laz(bytes)) {
    check_promises(decode_cloud(bytes, file.scene));
  }
}

}  // namespace
}  // namespace holosum

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    if (size > 1) holosum::parse(data[0], {reinterpret_cast<const char*>(data) + 1, size - 1});
  } catch (const holosum::InputError& error) {
    holosum::require(*error.what() != '\0');
  }
  return 0;
}
