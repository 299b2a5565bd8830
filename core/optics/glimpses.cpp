#include "core/optics/glimpses.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/optics/camera.hpp"
#include "core/settings/validate.hpp"

namespace holosum {
namespace {

constexpr int64_t kMostPixelsAlong = 4096;
constexpr double kLeastMargin = 16;

/// Along one axis, in the hologram's texels.
struct Interval {
  double first, last;

  [[nodiscard]] bool empty() const { return first > last; }
  [[nodiscard]] Interval wider(double by) const { return {first - by, last + by}; }
  [[nodiscard]] Interval within(Interval other) const {
    return {std::max(first, other.first), std::min(last, other.last)};
  }
};

/// One plane of focus, along one axis.
struct Sightlines {
  Interval pupil, hologram;
  double toward_plane;           ///< The share of the way from the pupil to the plane at which the hologram lies.
  double to_hologram, to_plane;  ///< How far the steepest light moves sideways between the pupil and each.
  double guard;                  ///< How far diffraction spreads a ray on the hologram.

  /// Empty if no light of the hologram passes both the tile and the pupil.
  [[nodiscard]] Interval texels_behind(Interval tile) const {
    if (tile.within(pupil.wider(to_plane)).empty()) return {1, 0};
    const Interval lit = hologram.within(pupil.wider(to_hologram));
    if (lit.empty() || !std::isfinite(toward_plane)) return lit;
    const auto [least, most] =
        std::minmax({std::lerp(pupil.first, tile.first, toward_plane), std::lerp(pupil.first, tile.last, toward_plane),
                     std::lerp(pupil.last, tile.first, toward_plane), std::lerp(pupil.last, tile.last, toward_plane)});
    const Interval crossed = Interval{least, most}.wider(guard);
    if (crossed.within(lit).empty()) return {1, 0};
    const Interval read = crossed.within(lit.wider(guard)).within(hologram);
    return {std::floor(read.first), std::ceil(read.last)};
  }
};

std::array<Sightlines, 2> sightlines(const Beam& beam, const Pupil& pupil, double focus, int64_t margin) {
  const Grid& grid = beam.grid;
  const double eye = pupil.centre[2];
  const Pair to_hologram = lateral_travel(beam, eye), to_plane = lateral_travel(beam, focus - eye);
  const double blur = 2 * (std::sqrt(beam.wavelength * eye) + beam.wavelength * eye / pupil.diameter);
  const auto along = [&](int axis, double centre, int64_t texels, double pitch) {
    return Sightlines{Interval{centre, centre}.wider(pupil.diameter / 2 / pitch + 1),
                      {0, static_cast<double>(texels - 1)},
                      eye == 0 ? 0 : eye / (eye - focus),
                      to_hologram[axis],
                      to_plane[axis] + static_cast<double>(margin),
                      blur / pitch + kLeastMargin};
  };
  return {along(0, grid.column(pupil.centre[0]), grid.width, grid.pitch_x),
          along(1, grid.row(pupil.centre[1]), grid.height, grid.pitch_y)};
}

template <class Value>
std::vector<Value> cut_out(const std::vector<Value>& whole, int64_t width, const Region& region) {
  std::vector<Value> part(region.width * region.height);
  for (int64_t row = 0; row < region.height; ++row) {
    std::copy_n(&whole[(region.row + row) * width + region.column], region.width, &part[row * region.width]);
  }
  return part;
}

}  // namespace

Grid eye_pixels(const Settings& settings) {
  if (settings.hologram.plane.corners) throw InputError("--field-of-view and --look-at need --pitch, and no --corners");
  const auto [pitch_x, pitch_y] = settings.hologram.pitch;
  const ReconstructionSettings& wanted = settings.reconstruction;
  auto [width, height] = settings.hologram.size;
  if (wanted.field_of_view) {
    const Pair texels{(*wanted.field_of_view)[0] / pitch_x, (*wanted.field_of_view)[1] / pitch_y};
    if (std::max(texels[0], texels[1]) > kMostTexelsPerSide) {
      throw InputError("--field-of-view is more texels wide than any hologram may be");
    }
    width = std::max<int64_t>(1, std::llround(texels[0]));
    height = std::max<int64_t>(1, std::llround(texels[1]));
  }
  const int64_t bin = ceil_div(std::max(width, height), kMostPixelsAlong * wanted.oversample);
  return {ceil_div(width, bin), ceil_div(height, bin), bin * pitch_x,
          bin * pitch_y,        wanted.look_at[0],     wanted.look_at[1]};
}

std::vector<Glimpse> plan_glimpses(const Beam& beam, const Views& views) {
  const Grid &grid = beam.grid, &all = views.pixels.value();
  const Pupil& pupil = views.pupil.value();
  pupil_window(beam, pupil);
  const int64_t bin = std::llround(all.pitch_x / grid.pitch_x);
  std::vector<Glimpse> glimpses;
  for (size_t plane = 0; plane < views.focus.size(); ++plane) {
    // The light is faded out over the margin, which takes a Fresnel zone or two to do without fringes.
    const double fringe = std::sqrt(beam.wavelength * std::abs(views.focus[plane] - pupil.centre[2])) /
                          std::min(grid.pitch_x, grid.pitch_y);
    const int64_t margin = std::llround(kLeastMargin + std::min(2 * fringe, views.glimpse_side / 4.0));
    const auto [across, down] = sightlines(beam, pupil, views.focus[plane], margin);
    const int64_t most = std::max<int64_t>(1, views.glimpse_side / bin);
    const auto even_share = [&](int64_t pixels) { return ceil_div(pixels, ceil_div(pixels, most)); };
    const int64_t width = even_share(all.width), height = even_share(all.height);
    for (int64_t row = 0; row < all.height; row += height) {
      for (int64_t column = 0; column < all.width; column += width) {
        const Region pixels{column, row, std::min(width, all.width - column), std::min(height, all.height - row)};
        const Grid tile = part_of(all, pixels);
        const Interval x = across.texels_behind({grid.column(tile.x(-0.5)), grid.column(tile.x(tile.width - 0.5))});
        const Interval y = down.texels_behind({grid.row(tile.y(-0.5)), grid.row(tile.y(tile.height - 0.5))});
        if (x.empty() || y.empty()) continue;
        const int64_t left = std::llround(x.first), top = std::llround(y.first);
        glimpses.push_back({plane,
                            {left, top, std::llround(x.last) - left + 1, std::llround(y.last) - top + 1},
                            pixels,
                            {tile.width * bin + 2 * margin, tile.height * bin + 2 * margin, grid.pitch_x, grid.pitch_y,
                             tile.centre_x, tile.centre_y},
                            margin});
      }
    }
  }
  return glimpses;
}

// The part's levels and its light, a spectrum, and the copy that a transform or a second set of samples needs.
double glimpse_bytes(const Beam& beam, const Views& views) {
  double most = 0;
  for (const Glimpse& glimpse : plan_glimpses(beam, views)) {
    const Beam part{part_of(beam.grid, glimpse.texels), beam.wavelength, beam.passband};
    const Views one{.focus = {views.focus[glimpse.plane]}, .pupil = views.pupil};
    const int64_t period = plan_camera(part, one, glimpse.window).period.texels();
    most = std::max(most, (1.25 * part.grid.texels() + 2.0 * period) * sizeof(Complex));
  }
  return most;
}

Grid part_of(const Grid& whole, const Region& texels) {
  return {texels.width,
          texels.height,
          whole.pitch_x,
          whole.pitch_y,
          whole.x(texels.column + 0.5 * (texels.width - 1)),
          whole.y(texels.row + 0.5 * (texels.height - 1))};
}

FramePart part_of(const Setup& setup, int channel, const Region& texels) {
  const Grid& whole = setup.modulation.grid;
  FramePart part{texels, setup.only(channel)};
  if (setup.calibration.flip_x) part.in_frame.column = whole.width - texels.column - texels.width;
  if (setup.calibration.flip_y) part.in_frame.row = whole.height - texels.row - texels.height;
  const auto cut = [&](const auto& map) { return cut_out(map, whole.width, part.in_frame); };
  part.setup.modulation.grid = part_of(whole, texels);
  if (std::shared_ptr<const Correction>& map = part.setup.calibration.channels[0].correction) {
    map = std::make_shared<const Correction>(Correction{cut(map->levels), map->two_pi});
  }
  Bench& bench = part.setup.benches[0];
  bench.gaussian.middle[0] -= static_cast<float>(part.in_frame.column);
  bench.gaussian.middle[1] -= static_cast<float>(part.in_frame.row);
  if (bench.beam) bench.beam = std::make_shared<const MeasuredBeam>(cut(bench.beam->amplitudes), bench.beam->mean);
  if (bench.wavefront) bench.wavefront = std::make_shared<const std::vector<float>>(cut(*bench.wavefront));
  return part;
}

}  // namespace holosum
