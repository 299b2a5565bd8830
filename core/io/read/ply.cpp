#include <algorithm>

#include "core/io/read/formats.hpp"
#include "core/io/read/ply_faces.hpp"
#include "core/io/read/splats.hpp"
#include "core/io/read/texture.hpp"

namespace holosum {
namespace {

Cloud read_vertices(PlyBody& body, const PlyElement& element) {
  const ColumnMap mapping = map_columns(element.properties);
  require_position(mapping, element.properties);
  return body.read_points(element, mapping);
}

/// Openholo writes one phase for all points, which it never uses, and a mesh as three rows per triangle.
void apply_openholo_conventions(const PlyHeader& header, Cloud& cloud) {
  const PlyElement* const colour = header.find("color");
  if (colour == nullptr || colour->find("channel") < 0) return;
  if (std::ranges::adjacent_find(cloud.phases, std::not_equal_to()) == cloud.phases.end() && !cloud.phases.empty()) {
    cloud.phases = Bulk<float>();
    cloud.notes.emplace_back("Openholo's constant phase is ignored, as Openholo ignores it.");
  }
  if (header.find("vertex")->find("face_idx") >= 0 && cloud.triangles.empty()) {
    if (cloud.size() % 3 != 0) refuse("an Openholo mesh has three rows per triangle, but this has {}", cloud.size());
    for (uint32_t first = 0; first < cloud.size(); first += 3) cloud.triangles.push_back({first, first + 1, first + 2});
  }
}

}  // namespace

void check_ply_header(std::string_view start) { parse_ply_header(start); }

Cloud read_ply(const SceneFile& file) {
  const PlyHeader header = parse_ply_header(file.bytes);
  const std::unique_ptr<PlyBody> body = open_ply_body(header, file.bytes, file.workers);
  const bool compressed = header.find("vertex")->find("packed_position") >= 0;
  Cloud cloud;
  CompressedSplats splats;
  PlyFaces faces(header);
  for (const PlyElement& element : header.elements) {
    if (element.name == "vertex") {
      cloud = compressed ? splats.read_splats(*body, element) : read_vertices(*body, element);
    } else if (element.count == 0 || element.properties.empty()) {
      continue;
    } else if (element.name == "chunk" && compressed) {
      splats.read_chunks(*body, element);
    } else if (element.name == "sh" && compressed) {
      CompressedSplats::read_harmonics(*body, element, cloud);
    } else if (element.name == "face") {
      faces.read_polygons(*body, element);
    } else if (element.name == "tristrips") {
      faces.read_strips(*body, element);
    } else {
      body->read_rows(element, [](PlyRow) {});
    }
  }
  body->require_end();
  faces.move_into(cloud, file);
  for (const std::string& name : header.texture_files) name_texture_file(name, file, cloud);
  apply_openholo_conventions(header, cloud);
  return cloud;
}

}  // namespace holosum
