#include "core/io/read/tidy.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>

#include "core/io/read/cloud_writer.hpp"

namespace holosum {
namespace {

/// Calls visit(values, values to a position) for each array that has any. Positions come last.
template <typename Visit>
void for_each_column(Cloud& cloud, Visit visit) {
  const size_t count = cloud.positions.size();
  const auto visit_filled = [&](auto&... columns) {
    ((columns.empty() ? void() : visit(columns, columns.size() / count)), ...);
  };
  visit_filled(cloud.colours, cloud.normals, cloud.amplitudes, cloud.phases, cloud.wavelengths, cloud.loaded,
               cloud.charges, cloud.radii, cloud.uvs, cloud.splats, cloud.harmonics, cloud.positions);
}

template <typename Test>
int64_t count_positions(const Cloud& cloud, Workers& workers, Test test) {
  std::atomic<int64_t> total = 0;
  workers.for_each_block(cloud.size(), [&](int64_t first, int64_t count) {
    if (const int64_t found = std::ranges::count_if(std::span(cloud.positions).subspan(first, count), test))
      total += found;
  });
  return total;
}

bool is_finite(const Cloud::Position& position) {
  return std::isfinite(position[0]) && std::isfinite(position[1]) && std::isfinite(position[2]);
}

/// What is wrong with the first of a column's values that cannot be used; or nothing.
std::string fault_in(const Cloud& cloud, const Bulk<float>& column, const char* name,
                     const char* needed = "a finite number", bool positive = false) {
  for (size_t i = 0; i < column.size(); ++i) {
    if ((std::isfinite(column[i]) && (!positive || column[i] > 0)) || !is_finite(cloud.positions[i])) continue;
    return fmt::format("the {} of point {} is not {}", name, i + 1, needed);
  }
  return "";
}

void require_usable_sources(Cloud& cloud) {
  const bool intensities = cloud.sources_if_physical && cloud.phases.empty();
  std::string fault = intensities ? fault_in(cloud, cloud.amplitudes, "intensity", "a number from 0 up")
                                  : fault_in(cloud, cloud.amplitudes, "amplitude");
  if (fault.empty()) fault = fault_in(cloud, cloud.phases, "phase");
  if (!fault.empty() && cloud.sources_if_physical) {
    cloud.source_fault = std::exchange(fault, "");
    cloud.amplitudes = cloud.phases = Bulk<float>();
  }
  if (fault.empty()) fault = fault_in(cloud, cloud.wavelengths, "wavelength", "a positive number", true);
  if (!fault.empty()) throw InputError(fault);
}

void clamp_splat_colours(Cloud& cloud, Workers& workers) {
  workers.for_each_block(cloud.size(), [&](int64_t first, int64_t count) {
    for (int64_t i = first; i < first + count; ++i) {
      for (int channel = 0; channel < 3; ++channel) {
        float& level = cloud.colours[i][channel];
        const float clamped = std::clamp(level, 0.0F, 1.0F);
        cloud.splats[i].excess[channel] = level - clamped;
        level = clamped;
      }
    }
  });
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

/// A sensor sees nothing where it stands, so its zeros are a heap, or lie apart from the rest. A model may well have a
/// vertex or two at its origin.
bool are_missing_readings(const Cloud& cloud, int64_t zeros) {
  constexpr int64_t kHeap = 16;
  if (zeros < 2 || cloud.size() - zeros < kHeap) return false;
  if (zeros >= kHeap) return true;
  for (int axis = 0; axis < 3; ++axis) {
    const auto beyond = [&](double sign) {
      return std::ranges::count_if(cloud.positions, [&](const Cloud::Position& p) { return sign * p[axis] > 0; });
    };
    if (std::max(beyond(1), beyond(-1)) == cloud.size() - zeros) return true;
  }
  return false;
}

}  // namespace

void split_corners(Cloud& cloud) {
  check_point_count(3 * std::ssize(cloud.triangles));
  cloud.stored_points = cloud.size();
  for_each_column(cloud, [&]<typename Values>(Values& column, size_t each) {
    Values corners;
    corners.reserve(3 * cloud.triangles.size() * each);
    for (const Cloud::Triangle& triangle : cloud.triangles) {
      for (const uint32_t corner : triangle) std::copy_n(&column[corner * each], each, std::back_inserter(corners));
    }
    column = std::move(corners);
  });
  uint32_t next = 0;
  for (Cloud::Triangle& triangle : cloud.triangles) std::ranges::generate(triangle, [&] { return next++; });
}

void drop_unplaced(Cloud& cloud, Workers& workers, std::string_view why) {
  const int64_t unplaced = count_positions(cloud, workers, [](const Cloud::Position& p) { return !is_finite(p); });
  if (unplaced == 0) return;
  if (unplaced == cloud.size()) refuse("all of its {} points are left out {}", cloud.size(), why);
  cloud.notes.push_back(fmt::format("Left out {} of {} rows {}.", unplaced, cloud.size() + cloud.dropped_rows, why));
  cloud.dropped_rows += unplaced;
  if (!cloud.triangles.empty()) renumber_triangles(cloud);
  // Until their own turn, the positions still say which rows to keep.
  for_each_column(cloud, [&](auto& column, size_t each) {
    size_t kept = 0;
    for (size_t i = 0; i < cloud.positions.size(); ++i) {
      if (!is_finite(cloud.positions[i])) continue;
      for (size_t part = 0; part < each; ++part) column[kept++] = column[i * each + part];
    }
    column.resize(kept);
  });
}

void drop_camera_zeros(Cloud& cloud, Workers& workers) {
  const bool has_sources = !cloud.sources_if_physical && !(cloud.amplitudes.empty() && cloud.phases.empty());
  if (has_sources || !cloud.triangles.empty() || cloud.from_picture || !cloud.has_z) return;
  const auto is_zero = [](const Cloud::Position& position) { return position == Cloud::Position{}; };
  if (!are_missing_readings(cloud, count_positions(cloud, workers, is_zero))) return;
  for (Cloud::Position& position : cloud.positions) {
    if (is_zero(position)) position[0] = kNowhere;
  }
  drop_unplaced(cloud, workers, "for lying at 0, 0, 0, where a depth camera puts what it could not measure");
}

void drop_invisible_splats(Cloud& cloud, Workers& workers) {
  if (cloud.splats.empty()) return;
  for (size_t i = 0; i < cloud.splats.size(); ++i) {
    if (cloud.splats[i].opacity < 1.0F / 255) cloud.positions[i][0] = kNowhere;
  }
  drop_unplaced(cloud, workers, "for being transparent");
}

void tidy(Cloud& cloud, Workers& workers) {
  if (cloud.field) return;
  if (cloud.positions.empty()) refuse("the file holds no points");
  require_usable_sources(cloud);
  if (!cloud.splats.empty() && !cloud.colours.empty()) clamp_splat_colours(cloud, workers);
  if (cloud.textures.empty()) cloud.uvs = Bulk<Cloud::Uv>();
  drop_unplaced(cloud, workers, "for having no finite position");
}

}  // namespace holosum
