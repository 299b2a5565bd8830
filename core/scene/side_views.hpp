// An opaque model from every direction: what covers each source, and how it is shaded.
#pragma once

#include <optional>

#include "core/data/seen.hpp"
#include "core/scene/placed_model.hpp"
#include "core/scene/shadows.hpp"
#include "core/scene/view_table.hpp"

namespace holosum {

/// One point, for a ViewTable.
struct OpaqueOutlook {
  CoveredViews covered;
  Shears shears;
  int64_t point;
  vec3 face, normal;  ///< Zero for a point that is not shaded.
  bool lit;

  [[nodiscard]] HOLOSUM_HD float intensity(int column, int row) const {
    return (covered.row(point, row) >> column & 1) != 0 ? 0 : shaded(shears.at(column, row));
  }

  [[nodiscard]] HOLOSUM_HD float even_intensity(const ViewBox& box) const {
    if (!lit) return 0;
    const uint32_t columns = (2U << box.columns.last) - (1U << box.columns.first);
    uint32_t somewhere = 0, everywhere = columns;
    for (int row = box.rows.first; row <= box.rows.last; ++row) {
      const uint32_t own = covered.row(point, row);
      somewhere |= own & columns;
      everywhere &= own;
    }
    if (everywhere == columns) return 0;
    const float sway = glm::dot(glm::abs(vec2(face)), shears.widest());
    return somewhere == 0 && sway <= (1 - 1 / kSameForeshortening) * fabsf(face.z) ? shaded(vec2(0)) : -1;
  }

 private:
  /// The side of the surface that is lit is the one that this view sees.
  [[nodiscard]] HOLOSUM_HD float shaded(const vec2& shear) const {
    const float facing = glm::dot(face, vec3(shear, 1));
    const float foreshortening = foreshortening_near(fabsf(face.z), fabsf(facing));
    const Shading light = shading(vec3(face.x, face.y, copysignf(foreshortening, facing)), normal);
    return light.foreshortening * light.brightness;
  }
};

/// What it finds serves every channel and frame of one placement.
template <class Executor>
class SideViews {
 public:
  explicit SideViews(const Executor& executor) : shadows_(executor), table_(executor) {}

  void start(const Shears& shears, const ViewBox& box) {
    shears_ = shears;
    box_ = box;
    known_ = false;
  }

  /// For sources at the model's points, which are neither hidden nor shaded yet.
  Visibility veil_points(const PlacedModel& model, float spacing, DeviceSpan<Source> sources, const Sum& sum,
                         const std::stop_token& stop) {
    if (!known_) {
      const auto occluder = [=] HOLOSUM_HD(int64_t i) {
        const vec3 local = model.points.positions[i];
        return Occluder{model.pose.view * local, model.points.spacings.empty() ? spacing : model.points.spacings[i],
                        model.points.faces.empty() ? vec3(0) : model.pose.view * model.points.faces[i],
                        model.fence.holds(local)};
      };
      const Shears shears = shears_;
      const Crowd crowd{std::ssize(sources), model.pose.view_bounds, shears, spacing, !model.points.spacings.empty()};
      const CoveredViews covered = shadows_.cast(crowd, box_, occluder, stop);
      const auto outlook = [=] HOLOSUM_HD(int64_t i) {
        const bool shaded = model.shade && !model.points.faces.empty();
        return OpaqueOutlook{covered,
                             shears,
                             i,
                             shaded ? model.pose.view * model.points.faces[i] : vec3(0),
                             shaded ? model.pose.view * model.points.normals[i] : vec3(0),
                             !model.drop_outliers || model.fence.holds(model.points.positions[i])};
      };
      table_.fill(sources, shears.views, model.aperture.half_size, outlook, stop);
      known_ = true;
    }
    return table_.veil(sources, sum);
  }

  /// For a relief with a source in each of a grid's columns. `depths` is the least and the greatest z.
  Visibility veil_columns(const Grid& grid, const Seen* sight, Pair depths, DeviceSpan<Source> sources, const Sum& sum,
                          const std::stop_token& stop) {
    const Shears shears{shears_.views, vec2(1)};
    const vec2 pitch(grid.pitch_x, grid.pitch_y),
        slide = static_cast<float>(depths[1] - depths[0]) * shears.widest() / pitch;
    if (larger(slide.x, slide.y) < 1) return {};
    if (!known_) {
      const auto width = static_cast<int>(grid.width), height = static_cast<int>(grid.height);
      const auto occluder = [=] HOLOSUM_HD(int64_t i) {
        const int row = static_cast<int>(i) / width;
        const vec2 at = pitch * vec2(static_cast<int>(i) - row * width, height - 1 - row);
        return Occluder{vec3(at, sight[i].z), 0, vec3(0), sight[i].is_something()};
      };
      const Box<float> bounds{vec3(0, 0, depths[0]), vec3(pitch * vec2(width, height), depths[1])};
      const CoveredViews covered =
          shadows_.cast({grid.texels(), bounds, shears, pitch.x, false, pitch}, box_, occluder, stop);
      const auto outlook = [=] HOLOSUM_HD(int64_t i) {
        return OpaqueOutlook{covered, shears, i, vec3(0), vec3(0), sight[i].is_something()};
      };
      table_.fill(sources, shears.views, aperture_of(sum).half_size, outlook, stop);
      known_ = true;
    }
    return table_.veil(sources, sum);
  }

 private:
  Shadows<Executor> shadows_;
  ViewTable<Executor> table_;
  Shears shears_{};
  ViewBox box_{};
  bool known_ = false;
};

}  // namespace holosum
