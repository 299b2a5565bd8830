// Between light that has one or two samples to a texel along each axis, and its spectrum in the grid's own band.
#pragma once

#include "core/optics/hop.hpp"

namespace holosum {

/// Where the entries of a transform lie in one that is longer, with zeros for the other frequencies.
struct Padding {
  int64_t length, padded;
  int64_t end;  ///< The entries from here on are negative frequencies.

  /// In cycles per texel.
  [[nodiscard]] HOLOSUM_HD float frequency(int64_t index) const {
    return static_cast<float>(index < end ? index : index - length) / static_cast<float>(length);
  }
  [[nodiscard]] HOLOSUM_HD int64_t outward(int64_t index) const {
    return index < end ? index : index + padded - length;
  }
  /// -1 for a zero.
  [[nodiscard]] HOLOSUM_HD int64_t inward(int64_t index) const {
    if (index < end) return index;
    return index - padded + length >= end ? index - padded + length : -1;
  }
};

/// The samples of some light, from the top left of a period.
struct Sampling {
  int64_t width, height;
  int fine = 1;  ///< To a texel.
};

/// A gain that changes nothing.
struct Unfiltered {
  HOLOSUM_HD Complex operator()(int64_t /*column*/, int64_t /*row*/) const { return {1, 0}; }
};

/// The transforms are not normalised, so that each direction is the other's adjoint. A `gain` takes an entry's column
/// and row.
template <class Executor, class Transform>
class FineSpectrum {
 public:
  FineSpectrum(const Executor& executor, Transform& transform) : executor_(executor), transform_(&transform) {}

  /// For light of up to this sampling. The band is one cycle per texel wide, about `centre`.
  void plan(Period period, const Sampling& largest, Pair centre = {}) {
    period_ = period;
    centre_ = centre;
    wide_.resize(std::max(period.texels(), largest.fine * period.width * largest.height));
    tall_.resize(largest.fine > 1 ? largest.fine * period.texels() : 0);
  }

  [[nodiscard]] Complex* spectrum() const { return wide_.data(); }
  [[nodiscard]] Period period() const { return period_; }
  [[nodiscard]] size_t bytes() const { return wide_.span().size_bytes(); }
  [[nodiscard]] Padding along(int axis, int fine = 1) const {
    const int64_t length = axis == 0 ? period_.width : period_.height;
    const auto end = static_cast<int64_t>(std::ceil((centre_[axis] + 0.5) * static_cast<double>(length)));
    return {length, fine * length, std::clamp<int64_t>(end, 1, length)};
  }

  /// spectrum() = gain times the transform of value(column, row).
  template <class Value, class Gain>
  void analyse(const Sampling& samples, Value value, Gain gain) {
    Complex *const wide = spectrum(), *const tall = samples.fine > 1 ? tall_.data() : wide;
    const Padding across = along(0, samples.fine), down = along(1, samples.fine);
    executor_.for_each("fetch light", across.padded, samples.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      wide[row * across.padded + column] = column < samples.width ? value(column, row) : Complex{};
    });
    transform_->rows(wide, across.padded, samples.height, Direction::kForward);
    executor_.for_each("narrow", across.length, wide != tall ? samples.height : 0,
                       [=] HOLOSUM_HD(int64_t column, int64_t row) {
                         tall[row * across.length + column] = wide[row * across.padded + across.outward(column)];
                       });
    transform_->columns(tall, {across.length, down.padded}, samples.height, Direction::kForward);
    executor_.for_each("keep band", across.length, is_idle<Gain>(samples) ? 0 : down.length,
                       [=] HOLOSUM_HD(int64_t column, int64_t row) {
                         wide[row * across.length + column] =
                             tall[down.outward(row) * across.length + column] * gain(column, row);
                       });
  }

  /// take(column, row, light) for the inverse transform of gain times spectrum(), which it spoils.
  template <class Gain, class Take>
  void synthesise(const Sampling& samples, Gain gain, Take take) {
    Complex *const wide = spectrum(), *const tall = samples.fine > 1 ? tall_.data() : wide;
    const Padding across = along(0, samples.fine), down = along(1, samples.fine);
    executor_.for_each("pad band", across.length, is_idle<Gain>(samples) ? 0 : down.padded,
                       [=] HOLOSUM_HD(int64_t column, int64_t row) {
                         const int64_t from = down.inward(row);
                         tall[row * across.length + column] =
                             from < 0 ? Complex{} : wide[from * across.length + column] * gain(column, from);
                       });
    transform_->columns(tall, {across.length, down.padded}, samples.height, Direction::kInverse);
    executor_.for_each("widen", across.padded, wide != tall ? samples.height : 0,
                       [=] HOLOSUM_HD(int64_t column, int64_t row) {
                         const int64_t from = across.inward(column);
                         wide[row * across.padded + column] = from < 0 ? Complex{} : tall[row * across.length + from];
                       });
    transform_->rows(wide, across.padded, samples.height, Direction::kInverse);
    executor_.for_each("keep light", samples.width, samples.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      take(column, row, wide[row * across.padded + column]);
    });
  }

  void release() {
    wide_.release();
    tall_.release();
  }

 private:
  /// With one sample to a texel, all steps work in place.
  template <class Gain>
  static bool is_idle(const Sampling& samples) {
    return std::is_same_v<Gain, Unfiltered> && samples.fine == 1;
  }

  Executor executor_;
  Transform* transform_;
  Period period_;
  Pair centre_{};
  Buffer<Complex> wide_{executor_.memory()}, tall_{executor_.memory()};
};

}  // namespace holosum
