#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "core/io/read/formats.hpp"
#include "core/io/read/ply_body.hpp"

namespace holosum {

/// Collects a PLY file's polygons and triangle strips, which may come before its vertices.
class PlyFaces {
 public:
  explicit PlyFaces(const PlyHeader& header) : header_(&header), vertices_(header.find("vertex")->count) {}

  void read_polygons(PlyBody& body, const PlyElement& element);
  void read_strips(PlyBody& body, const PlyElement& element);

  /// Gives the cloud its triangles, with their colours and textures.
  void move_into(Cloud& cloud, const SceneFile& file);

 private:
  /// A face's colour as the file has it, and its texture.
  using Look = std::pair<Cloud::Colour, int>;

  [[nodiscard]] uint32_t vertex(double index) const;
  uint32_t material(const Look& look);
  void add_materials(Cloud& cloud, const SceneFile& file) const;

  const PlyHeader* header_;
  int64_t vertices_;
  Bulk<Cloud::Triangle> triangles_;
  Bulk<Cloud::Uv> corner_uvs_;
  Bulk<uint32_t> triangle_materials_;
  std::map<Look, uint32_t> materials_;
};

}  // namespace holosum
