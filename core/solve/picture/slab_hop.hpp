// Light from the hologram to the middle of a slab, where it is sampled as finely as its intensity needs; and back.
#pragma once

#include "core/optics/angular_spectrum.hpp"
#include "core/optics/fine_spectrum.hpp"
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

/// Light that leaves the modulator at x, where its phase rises by v turns in a metre, meets a plane at
/// `keep` x + `throws` v.
struct Rays {
  double keep, throws;
};

/// From the modulator's light to the samples in the middle of a slab, in one geometry.
class SlabHop {
 public:
  virtual ~SlabHop() = default;

  /// Of the modulator's light: what can reach a picture at this distance, and what one source sends out through the
  /// iris.
  virtual std::pair<Beam, Beam> beams(const Beam& modulator, const Modulation& modulation, double distance) = 0;
  /// After beams(). The samples cover `part` of their grid, and a margin.
  virtual void plan(std::span<const Slab> slabs, const Grid& part) = 0;
  [[nodiscard]] virtual Rays rays(double z) const = 0;
  /// About what either way reads and writes.
  [[nodiscard]] virtual double bytes() const = 0;
  virtual void forward(const Complex* light, double z, BriefComplex* samples) = 0;
  /// The adjoint of forward() for a picture's beam of this passband, added to `light`.
  virtual void back(const BriefComplex* samples, double z, Pair passband, Complex* light) = 0;
};

template <class Executor, class Transform>
class FreeHop final : public SlabHop {
 public:
  explicit FreeHop(const Executor& executor) : waves_(executor), band_(executor, waves_.transform()) {}

  Transform& transform() { return waves_.transform(); }

  std::pair<Beam, Beam> beams(const Beam& modulator, const Modulation& modulation, double distance) override {
    const Channel& channel = modulation.channels.front();
    const BandLimit limit = channel.band_limit.value_or(BandLimit{});
    Beam cone = beam_ = reaching(modulator, distance);
    cone.passband = {std::min({beam_.passband[0], channel.passband[0], limit.x / 2}),
                     std::min({beam_.passband[1], channel.passband[1], limit.y / 2})};
    return {beam_, cone};
  }

  void plan(std::span<const Slab> slabs, const Grid& part) override {
    part_ = part;
    const SlabWindow window = SlabWindow::of({part, beam_.wavelength, beam_.passband});
    window_ = {window.width, window.height, samples_per_texel(beam_)};
    Period period;
    for (const Slab& slab : slabs) fit_period(hop_to(slab.z, beam_.passband), period);
    band_.plan(period, window_);
  }

  [[nodiscard]] Rays rays(double z) const override { return {1, beam_.wavelength * z}; }
  [[nodiscard]] double bytes() const override { return 10.0 * band_.bytes(); }

  void forward(const Complex* light, double z, BriefComplex* samples) override {
    const int64_t width = window_.width;
    const auto keep = [=] HOLOSUM_HD(int64_t column, int64_t row, Complex value) {
      samples[row * width + column] = BriefComplex::of(value);
    };
    waves_.analyse(light, beam_.grid, band_.period(), band_.spectrum());
    band_.synthesise(window_, waves_.tabulate(hop_to(z, beam_.passband), band_.period()), keep);
  }

  void back(const BriefComplex* samples, double z, Pair passband, Complex* light) override {
    const int64_t width = window_.width;
    const Transfer transfer = waves_.tabulate(hop_to(z, passband), band_.period());
    const auto fetch = [=] HOLOSUM_HD(int64_t column, int64_t row) { return samples[row * width + column].value(); };
    const auto returning = [=] HOLOSUM_HD(int64_t column, int64_t row) { return conjugate(transfer(column, row)); };
    band_.analyse(window_, fetch, returning);
    waves_.add_light(band_.spectrum(), band_.period(), beam_.grid, light);
  }

 private:
  [[nodiscard]] Hop hop_to(double z, Pair passband) const {
    Grid window = part_;
    window.width += 2 * kMargin;
    window.height += 2 * kMargin;
    return hop_between({beam_.grid, beam_.wavelength, passband}, window, z);
  }

  AngularSpectrum<Executor, Transform> waves_;
  FineSpectrum<Executor, Transform> band_;
  Beam beam_;
  Grid part_;
  Sampling window_{};
};

}  // namespace holosum::picture
