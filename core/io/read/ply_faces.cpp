#include "core/io/read/ply_faces.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/io/read/texture.hpp"
#include "core/io/read/tidy.hpp"

namespace holosum {
namespace {

int index_list(const PlyElement& element) {
  const int list = std::max(element.find("vertex_indices"), element.find("vertex_index"));
  if (list < 0) refuse_at(element.line, "the faces have no vertex_indices");
  return list;
}

std::span<const double> as_doubles(const PlyValues& list, std::vector<double>& buffer) {
  buffer.resize(list.count);
  list.values.gather(0, buffer);
  return buffer;
}

float bounded(double value, double low, double high) {
  return static_cast<float>(std::isnan(value) ? low : std::clamp(value, low, high));
}

/// From 0 to 1; white for faces without one.
Cloud::Colour face_colour(PlyRow row, const ColumnMap& mapping) {
  Cloud::Colour colour{1, 1, 1};
  for (int channel = 0; channel < 3 && mapping.has(kRoleRed); ++channel) {
    const ColumnMap::Source& source = mapping.sources[kRoleRed + channel];
    colour[channel] = bounded(row[source.column].values[0] / (is_integer(source.type) ? 255 : 1), 0, 1);
  }
  return colour;
}

}  // namespace

uint32_t PlyFaces::vertex(double index) const {
  if (!(index >= 0 && index < static_cast<double>(vertices_))) {
    refuse("a face uses vertex {}, but the vertices run from 0 to {}", index, vertices_ - 1);
  }
  return static_cast<uint32_t>(index);
}

uint32_t PlyFaces::material(const Look& look) {
  return materials_.try_emplace(look, static_cast<uint32_t>(materials_.size())).first->second;
}

void PlyFaces::read_polygons(PlyBody& body, const PlyElement& element) {
  const int indices = index_list(element);
  const bool textured = !header_->texture_files.empty();
  const int uvs = textured ? element.find("texcoord") : -1;
  const int texture_number = textured ? element.find("texnumber") : -1;
  const ColumnMap mapping = map_columns(element.properties);
  std::vector<double> buffer;
  body.read_rows(element, [&](PlyRow row) {
    const std::span<const double> corners = as_doubles(row[indices], buffer);
    const bool has_uvs = uvs >= 0 && row[uvs].count == 2 * std::ssize(corners);
    int texture = textured && (uvs < 0 || has_uvs) ? 0 : -1;
    if (texture == 0 && texture_number >= 0 && row[texture_number].count > 0) {
      texture = static_cast<int>(bounded(row[texture_number].values[0], -1, 1e6));
    }
    for (int64_t last = 2; last < std::ssize(corners); ++last) {
      triangles_.push_back({vertex(corners[0]), vertex(corners[last - 1]), vertex(corners[last])});
      if (textured || mapping.has(kRoleRed))
        triangle_materials_.push_back(material({face_colour(row, mapping), texture}));
      if (uvs < 0) continue;
      for (const int64_t corner : {int64_t{0}, last - 1, last}) {
        const auto at = [&](int axis) { return has_uvs ? bounded(row[uvs].values[2 * corner + axis], -1e6, 1e6) : 0; };
        corner_uvs_.push_back({at(0), 1 - at(1)});
      }
    }
  });
}

void PlyFaces::read_strips(PlyBody& body, const PlyElement& element) {
  const int indices = index_list(element);
  std::vector<double> buffer;
  body.read_rows(element, [&](PlyRow row) {
    const std::span<const double> strip = as_doubles(row[indices], buffer);
    int64_t length = 0;
    for (size_t i = 0; i < strip.size(); ++i) {
      length = strip[i] == -1 ? 0 : length + 1;  // -1 starts a new strip.
      if (length < 3) continue;
      Cloud::Triangle triangle{vertex(strip[i - 2]), vertex(strip[i - 1]), vertex(strip[i])};
      if (length % 2 == 0) std::swap(triangle[0], triangle[1]);
      if (triangle[0] != triangle[1] && triangle[1] != triangle[2] && triangle[0] != triangle[2]) {
        triangles_.push_back(triangle);
      }
    }
  });
}

void PlyFaces::add_materials(Cloud& cloud, const SceneFile& file) const {
  std::vector<int> textures;
  if (!cloud.uvs.empty()) {
    for (const std::string& name : header_->texture_files) textures.push_back(add_texture_file(name, file, cloud));
  }
  // Face colours that are all zero are none, and they give way to colours per vertex.
  const bool coloured = cloud.colours.empty() && std::ranges::any_of(materials_, [](const auto& entry) {
                          return entry.first.first != Cloud::Colour{};
                        });
  cloud.materials.resize(materials_.size());
  for (const auto& [look, index] : materials_) {
    if (coloured) cloud.materials[index].colour = look.first;
    if (look.second >= 0 && look.second < std::ssize(textures)) cloud.materials[index].texture = textures[look.second];
  }
}

void PlyFaces::move_into(Cloud& cloud, const SceneFile& file) {
  if (triangles_.empty()) return;
  cloud.triangles = std::move(triangles_);
  if (corner_uvs_.size() == 3 * cloud.triangles.size()) {
    split_corners(cloud);
    cloud.uvs = std::move(corner_uvs_);
  }
  if (triangle_materials_.size() == cloud.triangles.size()) {
    cloud.triangle_materials = std::move(triangle_materials_);
    add_materials(cloud, file);
  }
}

}  // namespace holosum
