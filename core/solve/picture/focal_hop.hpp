// Light from the modulator through a Fourier lens, to the middle of a slab about the back focus; and back.
//
// There the picture lies on the focal grid, and the light that leaves the modulator at x travels at a sine of x / (n
// f). So it is a beam like any other, whose passband is the modulator's outline, and the tiles take it on as in free
// space.
#pragma once

#include "core/optics/far_field.hpp"
#include "core/optics/geometry.hpp"
#include "core/solve/picture/slab_hop.hpp"

namespace holosum::picture {

template <class Executor, class Transform>
class FocalHop final : public SlabHop {
 public:
  FocalHop(const Executor& executor, Transform& transform) : executor_(executor), far_field_(executor, transform) {}

  std::pair<Beam, Beam> beams(const Beam& modulator, const Modulation& modulation, double /*distance*/) override {
    modulator_ = modulator;
    focal_length_ = modulation.fourier_lens.value();
    axes_ = {modulator.grid, modulator.wavelength, focal_length_, modulation.objective};
    picture_ = {behind_lens().scene_grid(modulation.sum(0)), modulator.wavelength / modulation.objective.index};
    return {picture_, picture_};
  }

  void plan(std::span<const Slab> /*slabs*/, const Grid& part, const SlabWindow& window, bool /*shares*/) override {
    picture_.grid = part;
    window_ = window;
    half_way_.resize(window.width * modulator_.grid.height);
    light_.resize(window.samples());

    // The factors put back the phases that the far field leaves out, and keep the light's power as a hop does.
    factors_.resize(window.width + window.height);
    Complex* const factors = factors_.data();
    for (const int axis : {0, 1}) {
      const Zoom zoom = zoom_along(axis, 0);
      const ExactChirp phase(zoom.left_out());
      const auto gain = static_cast<float>(std::sqrt(zoom.texels));
      const int64_t first = axis * window.width;
      executor_.for_each("focal factors", zoom.samples,
                         [=] HOLOSUM_HD(int64_t i) { factors[first + i] = phase.at(i) * gain; });
    }
  }

  [[nodiscard]] Rays rays(double z) const override {
    return {-z * axes_.x.bend / focal_length_, modulator_.wavelength * focal_length_};
  }
  [[nodiscard]] double bytes() const override {
    return 20.0 * sizeof(Complex) * std::max(window_.samples(), modulator_.grid.texels());
  }

  void forward(const Complex* light, double z, BriefComplex* samples, Turn /*turn*/) override {
    const SlabWindow window = window_;
    const Complex *const factors = factors_.data(), *const focal = light_.data();
    far_field_.forward(zoom_along(0, z), modulator_.grid.height, exact_.forward(axes_, z, light), half_way_.data());
    far_field_.forward(zoom_along(1, z), window.width, half_way_.data(), light_.data());
    executor_.for_each("keep focal slab", window.width, window.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const int64_t i = row * window.width + column;
      samples[i] = BriefComplex::of(focal[i] * factors[column] * factors[window.width + row]);
    });
  }

  // The modulator's outline is the picture's only passband.
  void back(const BriefComplex* samples, double z, Pair /*passband*/, Complex* light, Turn turn) override {
    if (turn.first) clear(executor_.memory(), DeviceSpan<Complex>(light, modulator_.grid.texels()));
    const SlabWindow window = window_;
    Complex *const factors = factors_.data(), *const focal = light_.data();
    executor_.for_each("fetch focal slab", window.width, window.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const int64_t i = row * window.width + column;
      focal[i] = samples[i].value() * conjugate(factors[column] * factors[window.width + row]);
    });
    half_way_.zero();
    far_field_.back(zoom_along(1, z), window.width, focal, half_way_.data());
    Complex* const room = exact_.room_for(axes_, z, light);
    far_field_.back(zoom_along(0, z), modulator_.grid.height, half_way_.data(), room);
    exact_.back(axes_, z, room, light);
  }

 private:
  [[nodiscard]] Zoom zoom_along(int axis, double z) const {
    const Grid& grid = picture_.grid;
    const double fine = static_cast<double>(kQuarters) / window_.step, aperture = modulator_.passband[axis];
    return axis == 0 ? Zoom(axes_.x, grid.x(-window_.margin), grid.pitch_x / fine, window_.width, z, aperture)
                     : Zoom(axes_.y, grid.y(-window_.margin), -grid.pitch_y / fine, window_.height, z, aperture);
  }

  Executor executor_;
  FarField<Executor, Transform> far_field_;
  ExactFocus<Executor> exact_{executor_};
  Beam modulator_, picture_;
  double focal_length_ = 0;
  LensAxes axes_;
  SlabWindow window_{};
  Buffer<Complex> factors_{executor_.memory()};  ///< The columns', then the rows'.
  Buffer<Complex> half_way_{executor_.memory()}, light_{executor_.memory()};
};

}  // namespace holosum::picture
