#include <algorithm>
#include <cmath>

#include "core/io/read/formats.hpp"
#include "core/io/read/ply_faces.hpp"
#include "core/io/read/texture.hpp"

namespace holosum {
namespace {

/// SuperSplat's compressed splats: each run of 256 has bounds, and each splat its place within them.
class CompressedSplats {
 public:
  void read_chunks(PlyBody& body, const PlyElement& element) {
    constexpr std::array kNames{"min_x", "min_y", "min_z", "min_r", "min_g", "min_b",
                                "max_x", "max_y", "max_z", "max_r", "max_g", "max_b"};
    std::array<int, 12> columns{};
    std::ranges::transform(kNames, columns.begin(), [&](const char* name) { return element.find(name); });
    if (columns[0] < 0 || element.has_lists()) refuse_at(element.line, "the splats' chunks have no bounds");
    body.read_rows(element, [&](PlyRow row) {
      // Early files give no bounds for colour, which then runs from 0 to 1.
      Bounds& bounds = chunks_.emplace_back();
      for (size_t i = 0; i < bounds.size(); ++i)
        bounds[i] = columns[i] >= 0 ? row[columns[i]].values[0] : i < 6 ? 0 : 1;
    });
  }

  Cloud read_splats(PlyBody& body, const PlyElement& element) const {
    const int position = element.find("packed_position");
    const int colour = element.find("packed_color");
    if (colour < 0 || element.has_lists() || element.count > kChunkSplats * std::ssize(chunks_)) {
      refuse_at(element.line, "compressed splats need packed_color, and before them a chunk for each 256");
    }
    Cloud cloud;
    body.read_rows(element, [&](PlyRow row) {
      const Bounds& bounds = chunks_[cloud.size() / kChunkSplats];
      const auto unpack = [&](int column, int quantity, int shift, int bits) {
        const double packed = row[column].values[0];
        const uint32_t most = (1U << bits) - 1;
        const uint32_t level = packed >= 0 && packed < 0x1p32 ? (static_cast<uint32_t>(packed) >> shift) & most : 0;
        return bounds[quantity] + (bounds[quantity + 6] - bounds[quantity]) * level / most;
      };
      const auto channel = [&](int index) {
        return static_cast<float>(std::fmin(std::fmax(unpack(colour, 3 + index, 24 - 8 * index, 8), 0), 1));
      };
      cloud.positions.push_back({unpack(position, 0, 21, 11), unpack(position, 1, 11, 10), unpack(position, 2, 0, 11)});
      cloud.colours.push_back({channel(0), channel(1), channel(2)});
    });
    return cloud;
  }

 private:
  static constexpr int64_t kChunkSplats = 256;
  using Bounds = std::array<double, 12>;  // The least x, y, z, r, g and b, and then the greatest.
  std::vector<Bounds> chunks_;
};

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
