// Where the light goes from the modulator: into free space, or through a Fourier lens to the space about its focus.
#pragma once

#include <string>

#include "core/optics/propagator.hpp"
#include "core/settings/figures.hpp"

namespace holosum {

/// Where light can be brought to a focus. It widens with the depth in free space, and narrows behind a lens.
struct Reach {
  Pair half;                                                ///< Of its sides at z = 0. It may be infinite.
  Pair per_depth;                                           ///< What each metre of |z| adds to them.
  double radius = std::numeric_limits<double>::infinity();  ///< No light gets further from the axis.

  [[nodiscard]] double at_depth(int axis, double z) const {
    return half[axis] + (z != 0 ? per_depth[axis] * std::abs(z) : 0);
  }
  [[nodiscard]] bool holds(const Source& spot) const {
    constexpr double kSlack = 1 + 1e-9;
    return std::abs(spot.x) <= kSlack * at_depth(0, spot.z) && std::abs(spot.y) <= kSlack * at_depth(1, spot.z) &&
           square(spot.x) + square(spot.y) <= square(radius);
  }
};

/// It holds nothing: the lens's focal length comes with each call's sum or settings.
class Geometry {
 public:
  struct Traits {
    /// Every texel lights every point alike, and no depth is close. So a list is one of spots, and a model is seen
    /// from one direction.
    bool is_far_field;
    const char* origin;   ///< What depths are measured from.
    const char* outline;  ///< What a model is fitted to.
  };

  explicit constexpr Geometry(Traits traits) : traits_(traits) {}
  virtual ~Geometry() = default;
  [[nodiscard]] const Traits& traits() const { return traits_; }

  /// The grid that a channel's scene is looked at on.
  [[nodiscard]] virtual Grid scene_grid(const Sum& sum) const = 0;
  /// The one that a model is fitted to, which the light of every channel can reach.
  [[nodiscard]] virtual Grid outline(const Modulation& modulation) const = 0;
  /// Changes the settings to those that place a scene here, as if `outline` were a hologram in free space. A `flat`
  /// scene is a list without depths.
  virtual void place(const Modulation& modulation, bool flat, SceneSettings& scene,
                     HologramSettings& hologram) const = 0;

  /// For one channel under an even beam, and a source at this z.
  [[nodiscard]] virtual Figures figures(const Sum& sum, double z) const = 0;
  /// Within the sum's band limit.
  [[nodiscard]] virtual Reach reach(const Sum& sum) const = 0;
  /// The end of a message on a spot that is out of reach.
  [[nodiscard]] virtual std::string beyond_reach(const Sum& sum, const Source& spot) const = 0;
  /// Where the light that the modulator leaves as it is comes to a focus among the spots, if it does.
  [[nodiscard]] virtual std::optional<Triple> zero_order(const Modulation& modulation, int channel) const = 0;
  /// What the sum's adjoint gives at a place where a reconstruction has an amplitude of 1.
  [[nodiscard]] virtual double value_per_amplitude(const Sum& sum) const = 0;

  /// Between the setting `focus` and a z, either way.
  [[nodiscard]] virtual double z_of_focus(const SceneSettings& scene, double focus) const = 0;
  /// The views that the settings ask for. With no focus given, it is the scene's centre: the recorded one, or else
  /// `distance` on `side`, and where a frame's digital `lens` images that. Throws InputError.
  [[nodiscard]] virtual Views views(const Settings& settings, std::optional<double> lens) const = 0;
  /// Of scene_grid(), with no plane of focus yet.
  [[nodiscard]] virtual Views scene_view(const Sum& sum) const = 0;

 private:
  Traits traits_;
};

const Geometry& free_space();
const Geometry& behind_lens();

/// Of a Sum, a Modulation or the HologramSettings.
template <class Holder>
const Geometry& geometry_of(const Holder& holder) {
  if constexpr (std::is_same_v<Holder, HologramSettings>) {
    if (holder.wall) return behind_lens();
  }
  return holder.fourier_lens ? behind_lens() : free_space();
}

inline Views plan_views(const Settings& settings, std::optional<double> lens) {
  return geometry_of(settings.hologram).views(settings, lens);
}

}  // namespace holosum
