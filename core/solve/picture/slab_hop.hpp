// Light from the hologram to the samples of a slab, and back.
#pragma once

#include <numeric>

#include "core/optics/angular_spectrum.hpp"
#include "core/optics/fine_spectrum.hpp"
#include "core/solve/picture/brief.hpp"
#include "core/solve/picture/layout.hpp"

namespace holosum::picture {

/// One of the slabs, among those that a frame's light goes to or comes back from.
struct Turn {
  bool first = true, last = true;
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
  /// After beams(). The window lies over `part` of their grid. With `shares`, the turns of a frame follow one another,
  /// and may share what does not depend on the slab.
  virtual void plan(std::span<const Slab> slabs, const Grid& part, const SlabWindow& window, bool shares) = 0;
  [[nodiscard]] virtual Rays rays(double z) const = 0;
  /// About what either way reads and writes.
  [[nodiscard]] virtual double bytes() const = 0;
  virtual void forward(const Complex* light, double z, BriefComplex* samples, Turn turn) = 0;
  /// The adjoint of forward() for a picture's beam of this passband. After the last turn, `light` is the sum of all.
  virtual void back(const BriefComplex* samples, double z, Pair passband, Complex* light, Turn turn) = 0;
};

template <class Executor, class Transform>
class FreeHop final : public SlabHop {
 public:
  explicit FreeHop(const Executor& executor)
      : waves_(executor), band_(executor, waves_.transform()), sent_(executor.memory()), returned_(executor.memory()) {}

  Transform& transform() { return waves_.transform(); }

  std::pair<Beam, Beam> beams(const Beam& modulator, const Modulation& modulation, double distance) override {
    const Channel& channel = modulation.channels.front();
    const BandLimit limit = channel.band_limit.value_or(BandLimit{});
    Beam cone = beam_ = reaching(modulator, distance);
    cone.passband = {std::min({beam_.passband[0], channel.passband[0], limit.x / 2}),
                     std::min({beam_.passband[1], channel.passband[1], limit.y / 2})};
    return {beam_, cone};
  }

  void plan(std::span<const Slab> slabs, const Grid& part, const SlabWindow& window, bool shares) override {
    window_ = part;
    window_.width += 2 * window.margin;
    window_.height += 2 * window.margin;
    const int common = std::gcd(kQuarters, window.step);
    samples_ = {window.width, window.height, kQuarters / common, window.step / common};
    Period period;
    for (const Slab& slab : slabs) fit_period(hop_to(slab.z, beam_.passband), period, samples_.per);
    band_.plan(period, samples_);
    shares_ = shares;
    sent_.resize(shares ? period.texels() : 0);
    returned_.resize(sent_.size());
  }

  [[nodiscard]] Rays rays(double z) const override { return {1, beam_.wavelength * z}; }
  [[nodiscard]] double bytes() const override { return 14.0 * band_.bytes(); }

  void forward(const Complex* light, double z, BriefComplex* samples, Turn turn) override {
    const int64_t width = samples_.width, stride = band_.period().width;
    Complex* const spectrum = shares_ ? sent_.data() : band_.spectrum();
    if (turn.first || !shares_) waves_.analyse(light, beam_.grid, band_.period(), spectrum);
    const Transfer transfer = waves_.tabulate(hop_to(z, beam_.passband), band_.period());
    const auto carried = [=] HOLOSUM_HD(int64_t column, int64_t row) {
      return spectrum[row * stride + column] * transfer(column, row);
    };
    const auto keep = [=] HOLOSUM_HD(int64_t column, int64_t row, Complex value) {
      samples[row * width + column] = BriefComplex::of(value);
    };
    band_.from_entries(samples_, carried, keep);
  }

  void back(const BriefComplex* samples, double z, Pair passband, Complex* light, Turn turn) override {
    const int64_t width = samples_.width, stride = band_.period().width;
    Complex* const spectrum = shares_ ? returned_.data() : band_.spectrum();
    const bool adds = shares_ && !turn.first;
    const Transfer transfer = waves_.tabulate(hop_to(z, passband), band_.period());
    const auto fetch = [=] HOLOSUM_HD(int64_t column, int64_t row) { return samples[row * width + column].value(); };
    const auto carry_back = [=] HOLOSUM_HD(int64_t column, int64_t row, Complex entry) {
      Complex& sum = spectrum[row * stride + column];
      sum = (adds ? sum : Complex{}) + entry * conjugate(transfer(column, row));
    };
    band_.to_entries(samples_, fetch, carry_back);
    if (turn.last || !shares_) waves_.add_light(spectrum, band_.period(), beam_.grid, light, !shares_ && !turn.first);
  }

 private:
  [[nodiscard]] Hop hop_to(double z, Pair passband) const {
    return hop_between({beam_.grid, beam_.wavelength, passband}, window_, z);
  }

  AngularSpectrum<Executor, Transform> waves_;
  FineSpectrum<Executor, Transform> band_;
  Buffer<Complex> sent_, returned_;  ///< The spectra that the slabs share.
  Beam beam_;
  Grid window_;
  Sampling samples_{};
  bool shares_ = false;
};

}  // namespace holosum::picture
