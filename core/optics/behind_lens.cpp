// The space about a Fourier lens's back focus. For placing a scene, the focal plane stands in for the hologram.
#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/optics/geometry.hpp"
#include "core/optics/lens_wave.hpp"
#include "core/optics/wall.hpp"
#include "core/settings/quantity.hpp"

namespace holosum {
namespace {

constexpr double kUnlimited = std::numeric_limits<double>::infinity();
constexpr double kAiryRadius = 0.61;

/// Where light of these frequencies, in cycles per texel, meets the focal plane.
Pair place_of(const Pair& frequency, const Sum& sum) {
  return {*sum.fourier_lens * sine_of_frequency(frequency[0], sum.grid.pitch_x, sum.wavelength),
          *sum.fourier_lens * sine_of_frequency(frequency[1], sum.grid.pitch_y, sum.wavelength)};
}

class BehindLens final : public Geometry {
 public:
  BehindLens() : Geometry({true, "lens's back focus", "the field that light can reach"}) {}

  /// The focal plane, with a sample for each of the modulator's texels. Its pitch is the distance from the peak of an
  /// evenly lit spot to its first zero. Beyond its outline, the light repeats.
  [[nodiscard]] Grid scene_grid(const Sum& sum) const override {
    const auto [x, y] = place_of({1.0 / sum.grid.width, 1.0 / sum.grid.height}, sum);
    return {sum.grid.width, sum.grid.height, x, y};
  }

  [[nodiscard]] Grid outline(const Modulation& modulation) const override {
    Grid grid = modulation.grid;
    grid.pitch_x = grid.pitch_y = kUnlimited;
    for (int channel = 0; channel < std::ssize(modulation.channels); ++channel) {
      const Grid own = scene_grid(modulation.sum(channel));
      const BandLimit limit = modulation.channels[channel].band_limit.value_or(BandLimit{});
      grid.pitch_x = std::min(grid.pitch_x, limit.x * own.pitch_x);
      grid.pitch_y = std::min(grid.pitch_y, limit.y * own.pitch_y);
    }
    if (!modulation.on_wall) return grid;
    const Wall wall{*modulation.fourier_lens};
    grid.pitch_x = 2 * wall.reach(grid.width * grid.pitch_x / 2) / grid.width;
    grid.pitch_y = 2 * wall.reach(grid.height * grid.pitch_y / 2) / grid.height;
    return grid;
  }

  void place(const Modulation& modulation, bool /*flat*/, SceneSettings& scene,
             HologramSettings& hologram) const override {
    const Grid fitted = outline(modulation);
    scene.field_pitch = scene.field_pitch.value_or(hologram.pitch);
    hologram.pitch = {fitted.pitch_x, fitted.pitch_y};
    scene.distance = 0;
    if (scene.depth_range) {
      const double depth = (*scene.depth_range)[1] - (*scene.depth_range)[0];
      scene.depth_range = {-depth / 2, depth / 2};
    }
    scene.compensate = false;
    scene.views = 1;
  }

  [[nodiscard]] Figures figures(const Sum& sum, double /*z*/) const override {
    const Grid focal = scene_grid(sum);
    Figures figures = derive_figures(sum, *sum.fourier_lens);
    figures.footprint = figures.hologram_size;
    const double airy = kAiryRadius * sum.wavelength / rim_of(sum.objective);
    figures.resolution = {std::max(focal.pitch_x, airy), std::max(focal.pitch_y, airy)};
    figures.depth_of_field = 4 * sum.objective.index * square(std::ranges::min(figures.resolution)) / sum.wavelength;
    figures.near_depth = 0;
    return figures;
  }

  // The wave for (X, Y, Z) is as steep at x as that for (X + Z x / (n f cos), Y, 0), where cos is that of the light's
  // angle in the medium. So the space in reach is a double pyramid. Light that grazes the focal plane is left out.
  [[nodiscard]] Reach reach(const Sum& sum) const override {
    constexpr double kGrazing = 0.98;
    const Grid grid = sum.whole.value_or(sum.grid);
    const BandLimit limit = sum.band_limit.value_or(BandLimit{kUnlimited, kUnlimited});
    const double f = *sum.fourier_lens, n = sum.objective.index;
    const bool paraxial = sum.objective.paraxial;
    const double rim = std::min(rim_of(sum.objective), paraxial ? kUnlimited : kGrazing * n);
    const Pair sines{(grid.width - 1) * grid.pitch_x / (2 * f), (grid.height - 1) * grid.pitch_y / (2 * f)};
    const double along = paraxial ? n : std::sqrt(n * n - square(std::min(rim, std::hypot(sines[0], sines[1]))));
    return {place_of({limit.x / 2, limit.y / 2}, sum),
            {-std::min(sines[0], rim) / along, -std::min(sines[1], rim) / along},
            paraxial ? kUnlimited : n * f};
  }

  [[nodiscard]] std::string beyond_reach(const Sum& sum, const Source& spot) const override {
    const double z = spot.z, sine = std::hypot(spot.x, spot.y) / *sum.fourier_lens;
    if (sine * *sum.fourier_lens > reach(sum).radius) {
      return fmt::format(
          ": its light would leave the modulator at a sine of {:.3g}, which passes the index of {:g}. Check the unit "
          "and --fourier-lens",
          sine, sum.objective.index);
    }
    const auto length = [](double metres) { return describe_quantity(metres, Quantity::kLength); };
    const Reach all = reach(sum);
    const double x = all.at_depth(0, z), y = all.at_depth(1, z);
    const double deepest = std::min(-all.half[0] / all.per_depth[0], -all.half[1] / all.per_depth[1]);
    return fmt::format(": {}. Check the unit and --fourier-lens",
                       std::min(x, y) < 0
                           ? "no light comes to a focus beyond z = ±" + length(deepest)
                           : fmt::format("at that depth the light reaches x = ±{} and y = ±{}", length(x), length(y)));
  }

  // A digital lens moves the spots, and leaves the zero order where it is. A lamp's has no focus here.
  [[nodiscard]] std::optional<Triple> zero_order(const Modulation& modulation, int channel) const override {
    if (modulation.reference) return std::nullopt;
    const Pair& carrier = modulation.channels[channel].carrier;
    const auto [x, y] = place_of({-carrier[0], -carrier[1]}, modulation.sum(channel));
    return Triple{
        x, y, modulation.lens ? modulation.objective.index * square(*modulation.fourier_lens) / *modulation.lens : 0};
  }

  [[nodiscard]] double value_per_amplitude(const Sum& sum) const override {
    return static_cast<double>(sum.grid.texels());
  }

  [[nodiscard]] double z_of_focus(const SceneSettings& /*scene*/, double focus) const override { return focus; }

  // A digital lens adds -k r^2 / (2 lens) to each spot's k Z r^2 / (2 n f^2). A wall's own distance undoes its lens.
  [[nodiscard]] Views views(const Settings& settings, std::optional<double> lens) const override {
    const ReconstructionSettings& wanted = settings.reconstruction;
    if (wanted.has_eye()) {
      throw InputError(
          "an eye looks at the hologram, and not behind --fourier-lens or at a --wall: leave out --pupil, --eye and "
          "--eyepiece");
    }
    const HologramSettings& hologram = settings.hologram;
    const double focal_length = focal_length_of(hologram).value();
    Views views{.focus = wanted.focus,
                .oversample = wanted.oversample,
                .passband = given_aperture(settings),
                .focal = FocalView{focal_length, window(settings), std::ranges::min(hologram.wavelengths),
                                   hologram.wall ? Objective{} : hologram.objective, hologram.wall.has_value()}};
    const double shift = !lens ? 0 : hologram.wall.value_or(hologram.objective.index * square(focal_length) / *lens);
    for (double& z : views.focus) z -= hologram.wall ? shift : 0;
    if (views.focus.empty()) views.focus = {(hologram.wall ? 0 : settings.recorded.scene_centre.value_or(0)) - shift};
    return views;
  }

  [[nodiscard]] Views scene_view(const Sum& sum) const override {
    return {.focal = FocalView{*sum.fourier_lens, scene_grid(sum), sum.wavelength, sum.objective}};
  }

 private:
  /// An image's pixels, before `oversample`. They are square. The whole field gets one for each smallest detail, and a
  /// field of view as many along its longer side as the modulator has texels.
  [[nodiscard]] Grid window(const Settings& settings) const {
    const HologramSettings& hologram = settings.hologram;
    const auto [shortest, longest] = std::ranges::minmax(hologram.wavelengths);
    const Grid all = scene_grid({.grid = {hologram.size[0], hologram.size[1], hologram.pitch[0], hologram.pitch[1]},
                                 .wavelength = shortest,
                                 .fourier_lens = focal_length_of(hologram)});
    Pair sides{all.width * all.pitch_x, all.height * all.pitch_y};
    if (hologram.wall) {
      for (double& side : sides) side = 2 * Wall{*hologram.wall}.reach(side / 2);
    }
    double pixel = std::min(all.pitch_x, all.pitch_y);
    if (const std::optional<Pair>& given = settings.reconstruction.field_of_view) {
      const double widest = std::max(sides[0], sides[1]) * longest / shortest;
      sides = {std::min((*given)[0], widest), std::min((*given)[1], widest)};
      pixel = std::max(sides[0], sides[1]) / std::max(all.width, all.height);
    }
    const auto pixels = [&](double side) { return std::max<int64_t>(1, std::llround(side / pixel)); };
    const auto [x, y] = settings.reconstruction.look_at;
    return {pixels(sides[0]), pixels(sides[1]), pixel, pixel, x, y};
  }
};

}  // namespace

const Geometry& behind_lens() {
  static const BehindLens geometry;
  return geometry;
}

}  // namespace holosum
