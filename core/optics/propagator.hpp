// Light from one plane to another.
#pragma once

#include <optional>
#include <span>
#include <stop_token>
#include <vector>

#include "core/base/complex.hpp"
#include "core/device/memory.hpp"
#include "core/optics/modulation.hpp"

namespace holosum {

/// Light of one wavelength as it leaves z = 0.
struct Beam {
  Grid grid;
  double wavelength = 532e-9;
  Pair passband = kNoAperture;  ///< Higher frequencies, in cycles per texel, are filtered out.
};

/// Two samples to a texel along each axis, of which the first lies on it.
inline Grid fine_grid(const Grid& grid) {
  return {2 * grid.width,
          2 * grid.height,
          grid.pitch_x / 2,
          grid.pitch_y / 2,
          grid.centre_x + grid.pitch_x / 4,
          grid.centre_y - grid.pitch_y / 4};
}

struct Pupil {
  double diameter = 4e-3;
  Triple centre{};
  /// The focal length of a lens whose back focal plane the pupil lies in. It then picks directions, not places.
  std::optional<double> eyepiece;
  bool operator==(const Pupil&) const = default;
};

/// A camera behind a Fourier lens. Its window takes the place of the beam's grid, and its planes are measured from the
/// back focus. A plane wave of amplitude 1 gives a peak of 1 at the `shortest` wavelength. A longer one spreads the
/// same power more widely.
struct FocalView {
  double focal_length = 0.2;
  Grid window;
  double shortest = 532e-9;
  Objective objective;
  bool on_wall = false;  ///< The window lies on a flat screen, a focal length away, with no lens before it.
  bool operator==(const FocalView&) const = default;
};

/// What a pixel, a texel wide, takes of the intensity at each of its edges. The usual share is the trapezoid rule's.
/// The other, for a bench that a camera has measured, comes closest to that camera's whole square.
inline float edge_share(bool like_camera) { return like_camera ? 0.2F : 0.25F; }

/// Ways to look at a beam. An image is what a camera's pixels collect, one on each texel of the grid. With `oversample`
/// times the grid's width and height it is the intensity itself, and sample (i, j) * oversample lies on texel (i, j).
struct Views {
  std::vector<double> focus;  ///< The z of each image's plane: negative is behind the hologram.
  int64_t oversample = 1;
  std::optional<Pupil> pupil;  ///< Only the light that passes it is seen.
  /// Of the iris that a Reconstructor sees a raw field through. A frame has its modulation's.
  std::optional<Pair> passband;
  std::optional<FocalView> focal;
  /// Of an eye's view that is put together from glimpses. Each is a whole number of texels wide, and as many high.
  std::optional<Grid> pixels;
  int64_t glimpse_side = 4096;  ///< In texels, at most.
  bool like_camera = false;     ///< See edge_share().

  /// The pixels of an image of a hologram on this grid, before `oversample`.
  [[nodiscard]] Grid window(const Grid& hologram) const { return focal ? focal->window : pixels.value_or(hologram); }
  bool operator==(const Views&) const = default;
};

/// image = keep * image + gain * intensity. With a `keep` of 0, the image may be uninitialised.
struct Blend {
  float keep = 0, gain = 1;
};

/// A tile of an eye's view, and the part of the hologram that the eye sees it through.
struct Glimpse {
  size_t plane = 0;  ///< Of focus.
  Region texels, pixels;
  Grid window;         ///< The texels of the plane of focus that lie under those pixels, and a margin all round.
  int64_t margin = 0;  ///< In texels.
};

/// Every span is in the back end's memory. Only the calls that return a value wait for the device.
class Propagator {
 public:
  virtual ~Propagator() = default;

  /// The intensity in each plane of focus, from one spectrum of the field. Throws Cancelled between planes.
  virtual void reconstruct(DeviceSpan<const Complex> field, const Beam& beam, const Views& views,
                           std::span<const DeviceSpan<float>> images, Blend blend = {},
                           const std::stop_token& stop = {}) = 0;

  /// Fills the glimpse's pixels of an image, each with the mean over its texels. The beam is the light of the glimpse's
  /// texels alone, whose rows start `stride` apart in `field`.
  virtual void glimpse(DeviceSpan<const Complex> field, int64_t stride, const Beam& beam, const Views& views,
                       const Glimpse& glimpse, DeviceSpan<float> image, Blend blend) = 0;

  /// From dL/d(image) for each of reconstruct()'s images, writes dL/d(re) + i dL/d(im) for each texel of the field.
  virtual void pull_back(DeviceSpan<const Complex> field, const Beam& beam, const Views& views,
                         std::span<const DeviceSpan<const float>> image_gradients, DeviceSpan<Complex> field_gradient,
                         const std::stop_token& stop = {}) = 0;

  /// Adds to `to`, on `to_grid`, the beam's field in the plane `distance` further along +z. The pitches are equal.
  /// Its adjoint is the same call from `to_grid` to the beam's grid, over the opposite distance.
  virtual void propagate(DeviceSpan<const Complex> field, const Beam& beam, double distance, const Grid& to_grid,
                         DeviceSpan<Complex> to) = 0;

  /// The beam's light on fine_grid(), and the way back, which fades towards the band's edge as a sum does.
  virtual void refine(DeviceSpan<const Complex> field, const Beam& beam, DeviceSpan<Complex> fine) = 0;
  virtual void coarsen(DeviceSpan<const Complex> fine, const Beam& beam, DeviceSpan<Complex> field) = 0;

  /// The field's transform, valid until the next call.
  virtual DeviceSpan<const Complex> spectrum(DeviceSpan<const Complex> field, const Grid& grid) = 0;

  /// Frees the Fourier transforms' plans and workspace. They come back when they are next needed.
  virtual void release_workspace() = 0;
};

}  // namespace holosum
