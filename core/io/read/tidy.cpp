#include "core/io/read/tidy.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>

#include "core/io/read/cloud_writer.hpp"

namespace holosum {
namespace {

template <typename Visit>
void for_each_column(Cloud& cloud, Visit visit) {
  const auto visit_filled = [&](auto&... columns) { ((columns.empty() ? void() : visit(columns)), ...); };
  visit_filled(cloud.colours, cloud.normals, cloud.amplitudes, cloud.phases, cloud.wavelengths, cloud.uvs,
               cloud.positions);
}

bool is_finite(const Cloud::Position& position) {
  return std::isfinite(position[0]) && std::isfinite(position[1]) && std::isfinite(position[2]);
}

void require_usable_sources(const Cloud& cloud) {
  const auto require = [&](const Bulk<float>& column, const char* name, bool positive) {
    for (size_t i = 0; i < column.size(); ++i) {
      if ((std::isfinite(column[i]) && (!positive || column[i] > 0)) || !is_finite(cloud.positions[i])) continue;
      refuse("the {} of point {} is not a {} number", name, i + 1, positive ? "positive" : "finite");
    }
  };
  require(cloud.amplitudes, "amplitude", false);
  require(cloud.phases, "phase", false);
  require(cloud.wavelengths, "wavelength", true);
}

void renumber_triangles(Cloud& cloud) {
  constexpr uint32_t kDropped = std::numeric_limits<uint32_t>::max();
  Bulk<uint32_t> renumbered(cloud.size());
  uint32_t next = 0;
  std::ranges::transform(cloud.positions, renumbered.begin(),
                         [&](auto& p) { return is_finite(p) ? next++ : kDropped; });
  size_t kept = 0;
  for (size_t i = 0; i < cloud.triangles.size(); ++i) {
    Cloud::Triangle triangle = cloud.triangles[i];
    for (uint32_t& corner : triangle) corner = renumbered[corner];
    if (std::ranges::count(triangle, kDropped) > 0) continue;
    if (!cloud.triangle_materials.empty()) cloud.triangle_materials[kept] = cloud.triangle_materials[i];
    cloud.triangles[kept++] = triangle;
  }
  cloud.triangles.resize(kept);
  if (!cloud.triangle_materials.empty()) cloud.triangle_materials.resize(kept);
}

void drop_unplaced_points(Cloud& cloud) {
  if (!cloud.triangles.empty()) renumber_triangles(cloud);
  // Positions come last, so they still say which rows to keep.
  for_each_column(cloud, [&](auto& column) {
    size_t kept = 0;
    for (size_t i = 0; i < column.size(); ++i) {
      if (is_finite(cloud.positions[i])) column[kept++] = column[i];
    }
    column.resize(kept);
  });
}

}  // namespace

void split_corners(Cloud& cloud) {
  check_point_count(3 * std::ssize(cloud.triangles));
  cloud.stored_points = cloud.size();
  for_each_column(cloud, [&]<typename Values>(Values& column) {
    Values corners;
    corners.reserve(3 * cloud.triangles.size());
    for (const Cloud::Triangle& triangle : cloud.triangles) {
      for (const uint32_t corner : triangle) corners.push_back(column[corner]);
    }
    column = std::move(corners);
  });
  uint32_t next = 0;
  for (Cloud::Triangle& triangle : cloud.triangles) std::ranges::generate(triangle, [&] { return next++; });
}

void tidy(Cloud& cloud, Workers& workers) {
  if (cloud.field) return;
  if (cloud.positions.empty()) refuse("the file holds no points");
  require_usable_sources(cloud);
  if (cloud.textures.empty()) cloud.uvs = Bulk<Cloud::Uv>();

  std::atomic<int64_t> unplaced = 0;
  workers.for_each_block(cloud.size(), [&](int64_t first, int64_t count) {
    const int64_t finite = std::ranges::count_if(std::span(cloud.positions).subspan(first, count), is_finite);
    if (finite < count) unplaced += count - finite;
  });
  if (unplaced == 0) return;
  if (unplaced == cloud.size()) refuse("none of its {} points has a finite position", cloud.size());
  cloud.dropped_rows = unplaced;
  cloud.notes.push_back(
      fmt::format("Left out {} of {} rows for having no finite position.", cloud.dropped_rows, cloud.size()));
  drop_unplaced_points(cloud);
}

}  // namespace holosum
