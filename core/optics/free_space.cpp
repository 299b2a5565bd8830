#include <algorithm>

#include "core/base/error.hpp"
#include "core/optics/geometry.hpp"
#include "core/optics/glimpses.hpp"

namespace holosum {
namespace {

/// A thin lens adds its power to the wave's: 1 / z' = 1 / z + 1 / f, where z > 0 converges.
double imaged_by(double z, std::optional<double> lens) {
  if (!lens) return z;
  if (std::abs(z + *lens) < 1e-6 * std::abs(z)) {
    throw InputError("the lens images the scene's centre at infinity: give --focus");
  }
  return z * *lens / (z + *lens);
}

Pupil pupil_of(const ReconstructionSettings& wanted) {
  const Pupil pupil{wanted.pupil.value_or(Pupil{}.diameter), wanted.eye.value_or(Triple{}), wanted.eyepiece};
  if (wanted.eyepiece && pupil.centre[2] != 0) {
    throw InputError("--eye lies in the back focal plane of --eyepiece: its z must be 0");
  }
  if (pupil.centre[2] < 0) throw InputError("--eye is behind the hologram: its z must be 0 or more");
  if (!(pupil.diameter > 0)) throw InputError("--pupil must be a positive diameter");
  return pupil;
}

class FreeSpace final : public Geometry {
 public:
  FreeSpace() : Geometry({false, "hologram", "the hologram's outline"}) {}

  [[nodiscard]] Grid scene_grid(const Sum& sum) const override { return sum.grid; }
  [[nodiscard]] Grid outline(const Modulation& modulation) const override { return modulation.grid; }
  void place(const Modulation& /*modulation*/, bool flat, SceneSettings& scene,
             HologramSettings& hologram) const override {
    if (flat) hologram.plane.position[2] -= z_of_focus(scene, scene.centre_distance());
  }

  [[nodiscard]] Figures figures(const Sum& sum, double z) const override { return derive_figures(sum, z); }

  [[nodiscard]] Reach reach(const Sum& sum) const override {
    const Grid& grid = sum.grid;
    const Cone cone = light_cone(grid, sum.wavelength, sum.band_limit);
    return {{grid.width * grid.pitch_x / 2, grid.height * grid.pitch_y / 2}, {cone.tan_x, cone.tan_y}};
  }
  [[nodiscard]] std::string beyond_reach(const Sum& /*sum*/, const Source& /*spot*/) const override {
    return ": its cone of light misses the hologram. Move it further away, or check the unit";
  }
  [[nodiscard]] std::optional<Triple> zero_order(const Modulation& /*modulation*/, int /*channel*/) const override {
    return std::nullopt;
  }
  [[nodiscard]] double value_per_amplitude(const Sum& sum) const override {
    return sum.wavelength / (sum.grid.pitch_x * sum.grid.pitch_y);
  }

  [[nodiscard]] double z_of_focus(const SceneSettings& scene, double focus) const override {
    return scene.side == Side::kBehind ? -focus : focus;
  }

  [[nodiscard]] Views views(const Settings& settings, std::optional<double> lens) const override {
    const ReconstructionSettings& wanted = settings.reconstruction;
    if (wanted != usable_views(settings)) {
      throw InputError(
          "--field-of-view and --look-at are for a plane behind --fourier-lens, or for a --pupil with no --eyepiece; "
          "any other image is as large as the hologram");
    }
    const bool framed = wanted.field_of_view || wanted.look_at != Pair{};
    Views views = framed ? Views{.pixels = eye_pixels(settings)} : Views{.oversample = wanted.oversample};
    for (const double focus : wanted.focus) views.focus.push_back(z_of_focus(settings.scene, focus));
    if (views.focus.empty()) {
      const double centre =
          settings.recorded.scene_centre.value_or(z_of_focus(settings.scene, settings.scene.centre_distance()));
      views.focus = {settings.encoding.pattern == Pattern::kNone ? imaged_by(centre, lens) : lens.value_or(0)};
    }
    views.passband = given_aperture(settings);
    if (wanted.has_eye()) views.pupil = pupil_of(wanted);
    return views;
  }
  [[nodiscard]] Views scene_view(const Sum& /*sum*/) const override { return {}; }
};

}  // namespace

const Geometry& free_space() {
  static const FreeSpace geometry;
  return geometry;
}

}  // namespace holosum
