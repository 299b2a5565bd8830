#include "core/optics/camera.hpp"

#include <algorithm>

#include "core/base/error.hpp"

namespace holosum {
namespace {

/// Whether the texels alone determine the intensity, which they do up to half a cycle per texel. Its fringes come from
/// pairs of rays that meet, and those differ in frequency by no more than the passband's width, nor than the angle that
/// the first window fills.
bool is_smooth(const HopAxis& axis, const Hop& hop) {
  const double widest = 2 * std::min(axis.passband, axis.pitch / hop.wavelength);
  return widest <= 0.5 + 1e-9 || axis.from * square(axis.pitch) <= 0.5 * hop.wavelength * std::abs(hop.distance);
}

std::vector<Samples> plan_samples(const HopAxis& axis, const Hop& hop, const Views& views) {
  // The neighbours stand in for the edges of a smooth intensity. This weight gives the same peak for the sharpest
  // point, sinc^2(x / 2):  1 - 2 w (1 - sinc^2(1/2))  =  (1 + sinc^2(1/4)) / 2.
  constexpr float kNeighbour = 0.0796F;
  if (views.oversample == 1 && is_smooth(axis, hop)) return {{.weights = {kNeighbour, 1 - 2 * kNeighbour, kNeighbour}}};
  return pixel_samples(views);
}

/// A lens brings the light of frequency v to x = wavelength f v.
Iris iris_of(const Beam& beam, const Pupil& pupil) {
  const double x = beam.grid.pitch_x / (beam.wavelength * *pupil.eyepiece),
               y = x * beam.grid.pitch_y / beam.grid.pitch_x;
  const Iris iris{{pupil.centre[0] * x, -pupil.centre[1] * y}, {pupil.diameter / 2 * x, pupil.diameter / 2 * y}};
  const auto gap = [&](int axis) {
    return std::max(0.0, std::abs(iris.centre[axis]) - beam.passband[axis]) / iris.radius[axis];
  };
  if (std::hypot(gap(0), gap(1)) >= 1) {
    throw InputError(
        "no light from the hologram reaches the pupil: move --eye toward the axis, or give a longer --eyepiece");
  }
  return iris;
}

}  // namespace

std::vector<Samples> pixel_samples(const Views& views) {
  const int64_t oversample = views.oversample;
  const float edge = edge_share(views.like_camera);
  if (oversample == 1)
    return {{.shift = 0.5, .weights = {edge, edge, 0}}, {.weights = {0, 1 - 2 * edge, 0}, .first = false}};
  std::vector<Samples> each(oversample);
  for (int64_t i = 0; i < oversample; ++i) each[i] = {.shift = static_cast<double>(i) / oversample, .pixel = i};
  return each;
}

Camera plan_camera(const Beam& beam, const Views& views, const Grid& window) {
  Camera camera;
  Beam seen = beam;
  const double seen_at = views.pupil ? views.pupil->centre[2] : 0;
  if (views.pupil && views.pupil->eyepiece) {
    camera.iris = iris_of(beam, *views.pupil);
  } else if (views.pupil) {
    seen.grid = pupil_window(beam, *views.pupil);
    camera.eye = {*views.pupil, seen.grid, hop_between(beam, seen.grid, seen_at)};
    fit_period(camera.eye->hop, camera.period);
  }
  for (const double focus : views.focus) {
    Hop hop = hop_between(seen, window, focus - seen_at);
    fit_period(hop, camera.period);
    for (HopAxis& axis : hop.axes) {
      axis.offset -= 1;
      axis.to += 2;
    }
    camera.planes.push_back({hop, plan_samples(hop.axes[0], hop, views), plan_samples(hop.axes[1], hop, views)});
  }
  return camera;
}

}  // namespace holosum
