#include "core/io/read/gltf.hpp"

#include <algorithm>
#include <charconv>

#include "core/io/read/cloud_writer.hpp"
#include "core/io/read/gltf_scene.hpp"
#include "core/io/read/texture.hpp"

namespace holosum {
namespace {

/// How the names begin of the extensions that are read, or that change nothing in a hologram.
constexpr auto kKnown = std::to_array<std::string_view>(
    {"KHR_mesh_quantization", "EXT_meshopt_compression", "KHR_meshopt_compression", "KHR_draco_mesh_compression",
     "KHR_texture_transform", "EXT_mesh_gpu_instancing", "KHR_node_visibility", "KHR_materials_", "KHR_lights_",
     "EXT_lights_", "KHR_animation_", "KHR_xmp"});

bool is_known(const std::string& name) {
  return name == kGltfSplats ||
         std::ranges::any_of(kKnown, [&](std::string_view start) { return name.starts_with(start); });
}

void check_extensions(const Json& document, std::vector<std::string>& notes) {
  for (const std::string name : entries(document, "extensionsRequired")) {
    if (!is_known(name))
      refuse("the file requires the extension {}, which holosum does not read; export it without that", excerpt(name));
  }
  for (const std::string name : entries(document, "extensionsUsed")) {
    if (!is_known(name)) notes.push_back(fmt::format("The extension {} is not read.", excerpt(name)));
  }
}

/// Instances multiply what a file holds, so a few bytes might ask for all of the memory.
void check_size(const GltfData& data, std::span<const GltfPart> parts) {
  constexpr int64_t kMostPerByte = 2048;
  int64_t points = 0, triangles = 0;
  for (const auto& [primitive, node] : parts) {
    points += std::ssize(node->instances) * primitive->size();
    triangles += std::ssize(node->instances) * std::ssize(primitive->triangles());
    check_point_count(points);
    if (std::max(points, triangles) > kMostPerByte * data.bytes_read())
      refuse("{} bytes cannot hold the {} vertices and {} triangles of its nodes", data.bytes_read(), points,
             triangles);
  }
}

Cloud read_scene(GltfData& data, const SceneFile& file) {
  Cloud cloud{.stored_points = 0};
  check_extensions(data.document(), cloud.notes);
  const std::vector<GltfNode> nodes = mesh_nodes(data);
  std::map<const Json*, GltfPrimitive> primitives;
  std::vector<GltfPart> surfaces, splats;
  for (const GltfNode& node : nodes) {
    for (const Json& described : entries(*node.mesh, "primitives")) {
      if (!described.at("attributes").contains("POSITION")) continue;
      const auto [entry, added] = primitives.try_emplace(&described, data, described);
      const bool is_splats = extension_of(described, kGltfSplats) != nullptr;
      if (added) *cloud.stored_points += entry->second.size();
      (is_splats ? splats : surfaces).push_back({&entry->second, &node});
    }
  }
  check_size(data, splats.empty() ? surfaces : splats);
  if (splats.empty()) {
    add_gltf_surfaces(data, surfaces, file, cloud);
  } else {
    add_gltf_splats(data, splats, cloud);
    cloud.stored_points.reset();
    if (!surfaces.empty()) cloud.notes.emplace_back("The file's splats were read, and its meshes are left out.");
  }
  std::ranges::copy(data.files(), std::back_inserter(cloud.named_files));
  for (const Json& image : entries(data.document(), "images")) {
    const std::string uri = image.value("uri", "data:");
    if (!uri.starts_with("data:")) name_texture_file(percent_decoded(uri), file, cloud);
  }
  return cloud;
}

/// glTF 1 keeps its meshes, accessors and buffers by name. assimp reads it, and believes its counts.
void check_version_1(const Json& document, const SceneFile& file) {
  int64_t bytes = std::ssize(file.bytes);
  for (const Json& buffer : document.at("buffers")) {
    const std::string name = percent_decoded(buffer.value("uri", ""));
    std::error_code absent;
    const auto size =
        std::filesystem::file_size(file.settings.scene.parent_path() / std::u8string(name.begin(), name.end()), absent);
    if (!absent) bytes += static_cast<int64_t>(size);
  }
  for (const Json& accessor : document.at("accessors")) {
    if (const int64_t count = whole_in(accessor, "count"); count > bytes)
      refuse("{} bytes cannot hold the {} items of an accessor", bytes, count);
  }
}

}  // namespace

std::optional<Cloud> read_gltf(const SceneFile& file) {
  try {
    GltfData data(file);
    if (!data.document().value("meshes", Json()).is_object()) return read_scene(data, file);
    check_version_1(data.document(), file);
    return std::nullopt;
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    refuse("the glTF is damaged: {}", excerpt(cause.substr(cause.find(' ') + 1)));
  } catch (const std::system_error&) {
    refuse("the name of a buffer is not UTF-8");
  }
}

std::string percent_decoded(std::string_view uri) {
  std::string name;
  for (size_t i = 0; i < uri.size(); ++i) {
    uint8_t byte = 0;
    const bool escape = uri[i] == '%' && i + 2 < uri.size() &&
                        std::from_chars(&uri[i + 1], &uri[i + 2] + 1, byte, 16).ptr == &uri[i + 2] + 1;
    name += escape ? static_cast<char>(byte) : uri[i];
    if (escape) i += 2;
  }
  return name;
}

}  // namespace holosum
