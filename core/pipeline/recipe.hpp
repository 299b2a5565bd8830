// The one place that decides what `auto` comes to, and which settings have nothing to act on.
#pragma once

#include <string>
#include <vector>

#include "core/optics/geometry.hpp"
#include "core/pipeline/bands.hpp"
#include "core/scene/placement.hpp"
#include "core/scene/source_arrays.hpp"
#include "core/settings/table.hpp"

namespace holosum {

/// How frames are made. With neither a scene nor a pattern, they have been made already.
enum class Method { kPlain, kPattern, kPicture, kSpots, kStored };

/// What a recipe goes by, besides the settings. It never depends on which outputs are asked for.
struct SceneFacts {
  const Scene* scene = nullptr;
  const SourceArrays* arrays = nullptr;  ///< In place of a scene.
  /// A model's, which may yet show that it is too large to be optimised. Nothing else depends on it.
  const Placement* placement = nullptr;
  bool solves_spots = false;  ///< The arrays were given to a spot solver.
};

struct Recipe {
  /// With no auto left in those that shape the frames, and without the views that the geometry cannot take.
  Settings settings;
  Method method = Method::kStored;
  Modulation modulation;
  Bands bands;
  bool is_list = false;        ///< The points are summed as they stand.
  bool smooth = false;         ///< Optimised frames start from a smooth phase.
  std::optional<Pair> depths;  ///< The least and the greatest of a stack's planes, as a focus is measured.
  RecipeRecord record;
  /// For the user, the part of the record that they may not expect: of any result, and of frames alone.
  std::vector<std::string> notes, frame_notes;
  std::string refusal;  ///< Why no frame can be made with the steps that were asked for, or empty.

  [[nodiscard]] int steps() const { return has_scene() ? static_cast<int>(settings.encoding.optimise.value_or(0)) : 0; }
  /// It has points, and so a placement and a field.
  [[nodiscard]] bool has_scene() const { return method != Method::kPattern && method != Method::kStored; }
  [[nodiscard]] const Geometry& geometry() const { return geometry_of(modulation); }
  [[nodiscard]] bool is_shape() const { return method == Method::kPicture && settings.encoding.aim == AimKind::kShape; }
  /// The frames are judged by what they give each spot of a list.
  [[nodiscard]] bool has_spots() const {
    return method == Method::kSpots || (is_list && geometry().traits().is_far_field && bands.count() == 1);
  }
};

/// Throws InputError if the settings contradict one another or the scene. It reads no file, and takes microseconds.
Recipe resolve(const Settings& settings, const SceneFacts& facts);

inline bool is_pattern(const Settings& settings) { return settings.encoding.pattern != Pattern::kNone; }

/// A sentence on why a setting would change nothing, or empty if it might. A scene that is not known rules nothing out.
std::string_view why_unused(const Setting& setting, const Settings& settings, const SceneFacts& facts);

}  // namespace holosum
