// Light from the hologram to the middle of a slab, where it is sampled as finely as its intensity needs; and back.
#pragma once

#include "core/optics/angular_spectrum.hpp"
#include "core/solve/picture/brief.hpp"
#include "core/solve/picture/layout.hpp"

namespace holosum::picture {

/// The samples of the frame and of a tile's margin around it.
struct SlabWindow {
  int width, height;

  static SlabWindow of(const Beam& beam) {
    const int fine = samples_per_texel(beam);
    return {fine * static_cast<int>(beam.grid.width + 2 * kMargin),
            fine * static_cast<int>(beam.grid.height + 2 * kMargin)};
  }
  [[nodiscard]] int64_t samples() const { return int64_t{width} * height; }
  [[nodiscard]] HOLOSUM_HD bool holds(int column, int row) const { return column < width && row < height; }
  /// Frame follows frame.
  [[nodiscard]] HOLOSUM_HD int64_t index(int frame, int column, int row) const {
    return int64_t{frame * height + row} * width + column;
  }
};

/// Where the entries of a transform lie in one that is longer, with zeros for the higher frequencies.
struct Padding {
  int64_t length, padded;

  [[nodiscard]] HOLOSUM_HD int64_t outward(int64_t index) const {
    return 2 * index < length ? index : index + padded - length;
  }
  /// -1 for a zero.
  [[nodiscard]] HOLOSUM_HD int64_t inward(int64_t index) const {
    if (2 * index < length) return index;
    return 2 * (index - padded + length) >= length ? index - padded + length : -1;
  }
};

template <class Executor, class Transform>
class SlabHop {
 public:
  explicit SlabHop(const Executor& executor) : executor_(executor), waves_(executor) {}

  Transform& transform() { return waves_.transform(); }

  void plan(const Beam& beam, std::span<const Slab> slabs) {
    beam_ = beam;
    window_ = SlabWindow::of(beam);
    period_ = {};
    for (const Slab& slab : slabs) fit_period(hop_to(slab.z, beam.passband), period_);
    const int fine = samples_per_texel(beam);
    across_ = {period_.width, fine * period_.width};
    down_ = {period_.height, fine * period_.height};
    spectrum_.resize(std::max(period_.texels(), across_.padded * window_.height));
    tall_.resize(fine > 1 ? period_.width * down_.padded : 0);
  }

  /// About what either way reads and writes.
  [[nodiscard]] double bytes() const { return 10.0 * spectrum_.span().size_bytes(); }

  void forward(const Complex* light, double z, BriefComplex* samples) {
    Complex *const spectrum = spectrum_.data(), *const tall = tall_or_spectrum(), *const wide = spectrum;
    const Padding across = across_, down = down_;
    const SlabWindow window = window_;
    waves_.analyse(light, beam_.grid, period_, spectrum);
    const Transfer transfer = waves_.tabulate(hop_to(z, beam_.passband), period_);
    executor_.for_each("to slab", across.length, down.padded, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const int64_t from = down.inward(row);
      tall[row * across.length + column] =
          from < 0 ? Complex{} : spectrum[from * across.length + column] * transfer(column, from);
    });
    transform().columns(tall, {across.length, down.padded}, window.height, Direction::kInverse);
    executor_.for_each("widen", across.padded, wide != tall ? window.height : 0,
                       [=] HOLOSUM_HD(int64_t column, int64_t row) {
                         const int64_t from = across.inward(column);
                         wide[row * across.padded + column] = from < 0 ? Complex{} : tall[row * across.length + from];
                       });
    transform().rows(wide, across.padded, window.height, Direction::kInverse);
    executor_.for_each("keep slab", window.width, window.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      samples[row * window.width + column] = BriefComplex::of(wide[row * across.padded + column]);
    });
  }

  /// The adjoint of forward() through an aperture of this passband, added to `light`.
  void back(const BriefComplex* samples, double z, Pair passband, Complex* light) {
    Complex *const spectrum = spectrum_.data(), *const tall = tall_or_spectrum(), *const wide = spectrum;
    const Padding across = across_, down = down_;
    const SlabWindow window = window_;
    executor_.for_each("fetch slab", across.padded, window.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      wide[row * across.padded + column] =
          column < window.width ? samples[row * window.width + column].value() : Complex{};
    });
    transform().rows(wide, across.padded, window.height, Direction::kForward);
    executor_.for_each("narrow", across.length, wide != tall ? window.height : 0,
                       [=] HOLOSUM_HD(int64_t column, int64_t row) {
                         tall[row * across.length + column] = wide[row * across.padded + across.outward(column)];
                       });
    transform().columns(tall, {across.length, down.padded}, window.height, Direction::kForward);
    const Transfer transfer = waves_.tabulate(hop_to(z, passband), period_);
    executor_.for_each("from slab", across.length, down.length, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      spectrum[row * across.length + column] =
          tall[down.outward(row) * across.length + column] * conjugate(transfer(column, row));
    });
    waves_.add_light(spectrum, period_, beam_.grid, light);
  }

 private:
  [[nodiscard]] Hop hop_to(double z, Pair passband) const {
    Grid window = beam_.grid;
    window.width += 2 * kMargin;
    window.height += 2 * kMargin;
    return hop_between({beam_.grid, beam_.wavelength, passband}, window, z);
  }
  /// With one sample to a texel, all steps work in place.
  [[nodiscard]] Complex* tall_or_spectrum() const { return tall_.size() > 0 ? tall_.data() : spectrum_.data(); }

  Executor executor_;
  AngularSpectrum<Executor, Transform> waves_;
  Beam beam_;
  SlabWindow window_{};
  Period period_;
  Padding across_{}, down_{};
  Buffer<Complex> spectrum_{executor_.memory()}, tall_{executor_.memory()};
};

}  // namespace holosum::picture
