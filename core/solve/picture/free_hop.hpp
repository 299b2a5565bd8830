// Light from the hologram through free space to the samples of a slab, by the angular spectrum; and back.
//
// A spectrum is kept transposed, as one *line* for each frequency across that the beam has. So every transform runs
// along memory, which is several times as quick on a GPU, and none is spent on what the iris blocks.
#pragma once

#include <numeric>

#include "core/optics/angular_spectrum.hpp"
#include "core/optics/fine_spectrum.hpp"
#include "core/solve/picture/slab_hop.hpp"

namespace holosum::picture {

template <class Executor, class Transform>
class FreeHop final : public SlabHop {
 public:
  FreeHop(const Executor& executor, int64_t most_kept) : executor_(executor), waves_(executor), most_kept_(most_kept) {}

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
    constexpr int64_t kGrain = 32;  // Of the number of lines, each of which a GPU needs a plan for.
    window_ = part;
    window_.width += 2 * window.margin;
    window_.height += 2 * window.margin;
    Period period;
    for (const Slab& slab : slabs)
      fit_period(hop_to(slab.z, beam_.passband), period, window.step / std::gcd(kQuarters, window.step));
    frame_ = {beam_.grid.width, beam_.grid.height, period};
    slab_ = {
        window.width, window.height, {period.width * kQuarters / window.step, period.height * kQuarters / window.step}};
    const auto passing = static_cast<int64_t>(2 * beam_.passband[0] * static_cast<double>(period.width)) + 2;
    lines_ = std::min(period.width, ceil_div(passing, kGrain) * kGrain);
    shares_ = shares;
    kept_.resize(slabs.size() == 1 && lines_ * period.height <= most_kept_ ? lines_ * period.height : 0);
    kept_for_.reset();
    rows_.resize(std::max(frame_.height * period.width, slab_.height * slab_.period.width));
    slab_lines_.resize(lines_ * slab_.period.height);
    sent_.resize(shares || slab_.period != period ? lines_ * period.height : 0);
    returned_.resize(shares ? sent_.size() : 0);
  }

  [[nodiscard]] Rays rays(double z) const override { return {1, beam_.wavelength * z}; }
  [[nodiscard]] double bytes() const override { return 8.0 * (rows_.size() + slab_lines_.size()) * sizeof(Complex); }

  void forward(const Complex* light, double z, BriefComplex* samples, Turn turn) override {
    Complex *const spectrum = sent_.size() > 0 ? sent_.data() : slab_lines_.data(), *const carried = slab_lines_.data();
    if (turn.first || !shares_) analyse(frame_, [=] HOLOSUM_HD(int64_t i) { return light[i]; }, spectrum);
    const Gains transfer = gains(z, beam_.passband);
    const Padding down = among(frame_.period.height, slab_.period.height);
    executor_.for_each("carry", down.padded, lines_, [=] HOLOSUM_HD(int64_t entry, int64_t line) {
      const int64_t from = down.inward(entry);
      carried[line * down.padded + entry] =
          from < 0 ? Complex{} : spectrum[line * down.length + from] * transfer(line, from);
    });
    synthesise(slab_, carried, [=] HOLOSUM_HD(int64_t i, Complex value) { samples[i] = BriefComplex::of(value); });
  }

  void back(const BriefComplex* samples, double z, Pair passband, Complex* light, Turn turn) override {
    Complex *const carried = slab_lines_.data(), *const spectrum = shares_            ? returned_.data()
                                                                   : sent_.size() > 0 ? sent_.data()
                                                                                      : carried;
    analyse(slab_, [=] HOLOSUM_HD(int64_t i) { return samples[i].value(); }, carried);
    const Gains transfer = gains(z, passband);
    const Padding down = among(frame_.period.height, slab_.period.height);
    const bool gathers = shares_ && !turn.first, adds = !shares_ && !turn.first;
    executor_.for_each("carry back", down.length, lines_, [=] HOLOSUM_HD(int64_t entry, int64_t line) {
      Complex& sum = spectrum[line * down.length + entry];
      sum = (gathers ? sum : Complex{}) +
            carried[line * down.padded + down.outward(entry)] * conjugate(transfer(line, entry));
    });
    if (shares_ && !turn.last) return;
    synthesise(frame_, spectrum,
               [=] HOLOSUM_HD(int64_t i, Complex value) { light[i] = adds ? light[i] + value : value; });
  }

  // The rest is public only because CUDA allows no device lambda in a private function.

  /// The transfer function at an entry of a line.
  struct Gains {
    Transfer transfer;
    Padding across;
    const Complex* kept;  ///< Null, or all of them.
    int64_t length;

    HOLOSUM_HD Complex operator()(int64_t line, int64_t entry) const {
      return kept != nullptr ? kept[line * length + entry] : transfer(across.outward(line), entry);
    }
  };

  Gains gains(double z, Pair passband) {
    Gains own{waves_.tabulate(hop_to(z, passband), frame_.period), among(lines_, frame_.period.width), nullptr,
              frame_.period.height};
    if (kept_.size() == 0) return own;
    Complex* const kept = kept_.data();
    const bool is_new = std::exchange(kept_for_, passband) != passband;
    executor_.for_each("keep transfer", own.length, is_new ? lines_ : 0, [=] HOLOSUM_HD(int64_t entry, int64_t line) {
      kept[line * own.length + entry] = own(line, entry);
    });
    own.kept = kept;
    return own;
  }

  /// Samples at the top left of a period.
  struct Side {
    int64_t width, height;
    Period period;
  };

  /// The transform of value(a sample's index).
  template <class Value>
  void analyse(const Side side, Value value, Complex* lines) {
    Complex* const rows = rows_.data();
    const Padding across = among(lines_, side.period.width);
    executor_.for_each("pad rows", across.padded, side.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      rows[row * across.padded + column] = column < side.width ? value(row * side.width + column) : Complex{};
    });
    transform().rows(rows, across.padded, side.height, Direction::kForward);
    const auto entry = [=] HOLOSUM_HD(int64_t row, int64_t line) {
      return row < side.height ? rows[row * across.padded + across.outward(line)] : Complex{};
    };
    transpose("to lines", side.period.height, lines_, entry, lines);
    transform().rows(lines, side.period.height, lines_, Direction::kForward);
  }

  /// Its adjoint, which spoils the lines: take(a sample's index, its value).
  template <class Take>
  void synthesise(const Side side, Complex* lines, Take take) {
    Complex* const rows = rows_.data();
    const Padding across = among(lines_, side.period.width);
    transform().rows(lines, side.period.height, lines_, Direction::kInverse);
    const auto entry = [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const int64_t line = across.inward(column);
      return line < 0 ? Complex{} : lines[line * side.period.height + row];
    };
    transpose("to rows", across.padded, side.height, entry, rows);
    transform().rows(rows, across.padded, side.height, Direction::kInverse);
    executor_.for_each("crop rows", side.width, side.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      take(row * side.width + column, rows[row * across.padded + column]);
    });
  }

  /// Fills an array with entry(column, row). A thread takes several rows, whose entries lie side by side in memory.
  template <class Entry>
  void transpose(const char* name, int64_t width, int64_t height, Entry entry, Complex* to) {
    constexpr int kRows = 8;
    executor_.for_each(name, width, ceil_div<int64_t>(height, kRows), [=] HOLOSUM_HD(int64_t column, int64_t group) {
      std::array<Complex, kRows> values;
      for (int i = 0; i < kRows; ++i) values[i] = entry(column, std::min(group * kRows + i, height - 1));
      for (int i = 0; i < kRows; ++i) {
        if (group * kRows + i < height) to[(group * kRows + i) * width + column] = values[i];
      }
    });
  }

 private:
  /// The frequencies nearest to 0, among those of a longer transform.
  static Padding among(int64_t length, int64_t padded) { return {length, padded, (length + 1) / 2}; }

  [[nodiscard]] Hop hop_to(double z, Pair passband) const {
    return hop_between({beam_.grid, beam_.wavelength, passband}, window_, z);
  }

  Executor executor_;
  AngularSpectrum<Executor, Transform> waves_;
  int64_t most_kept_;
  Buffer<Complex> kept_{executor_.memory()};  ///< The transfer function to a lone slab,
  std::optional<Pair> kept_for_;              ///< for this passband.
  Beam beam_;
  Grid window_;
  Side frame_{}, slab_{};
  int64_t lines_ = 0;
  bool shares_ = false;
  Buffer<Complex> rows_{executor_.memory()}, slab_lines_{executor_.memory()};
  /// The frame's lines, unless they can lie in the slab's; and those that come back, if the slabs share them.
  Buffer<Complex> sent_{executor_.memory()}, returned_{executor_.memory()};
};

}  // namespace holosum::picture
