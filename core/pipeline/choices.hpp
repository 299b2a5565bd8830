// What `auto` comes to, for the encoding, the sources' phase and the optimiser's steps.
#pragma once

#include <string>

#include "core/optics/modulation.hpp"
#include "core/scene/placement.hpp"

namespace holosum {

/// A model without phases of its own: only its look matters, and not its field.
bool is_for_looking_at(const Scene& scene, const SceneSettings& settings);

/// Points that are summed as they stand. `scene` is null for arrays.
bool is_list(const Settings& settings, const Scene* scene);

/// Whether the encoding is left open and is double phase for such a model. Otherwise it is phase, whatever the scene.
bool suits_double_phase(const Settings& settings, const Grid& grid);

/// For such a model, in the encoding that was settled on.
bool suits_smooth_sources(const Settings& settings, const Modulation& modulation);

/// Why these frames cannot be optimised, or null.
const char* obstacle(const Settings& settings, const Grid& grid, const Scene* scene);

struct Steps {
  int count = 0;
  std::string note;       ///< For the user, or empty.
  bool of_spots = false;  ///< They are the spot solver's, and not the picture optimiser's.
};

/// `scene` is null for arrays. Throws InputError if steps were asked for that cannot be taken.
Steps choose_steps(const Settings& settings, const Modulation& modulation, const Scene* scene,
                   const Placement& placement);

/// The frames that are optimised together with frame `number`: all, or as many as a small card has room for.
struct FrameGroup {
  int64_t first = 0, count = 0;
  bool operator==(const FrameGroup&) const = default;
};
FrameGroup group_of(int64_t number, int64_t frames, const Modulation& modulation);

/// A sentence on the aperture that a double-phase frame needs.
std::string aperture_note(const Modulation& modulation);

}  // namespace holosum
