// ducc's transform, with a line in each lane of a vector. Whoever includes this gives ducc a namespace of its own
// first.
#pragma once

#define DUCC0_NO_LOWLEVEL_THREADING
#include <ducc0/fft/fft1d_impl.h>

#include <ducc0/infra/threading.cc>  // NOLINT(bugprone-suspicious-include): it belongs in the same namespace.

#include "core/optics/line_transform.hpp"

namespace holosum::DUCC0_NAMESPACE {

namespace ducc = ::DUCC0_NAMESPACE;

class DuccTransform final : public LineTransform {
 public:
  explicit DuccTransform(int64_t length) : length_(length), stride_(length + 3), plan_(length) {}

  void run(const Lines& lines, bool forward) const override {
    ducc::aligned_array<Values> room(kVectorsAtOnce * stride_ + plan_.bufsize());
    int64_t line = 0;
    for (; lines.line_step == 1 && line + kLinesAtOnce <= lines.count; line += kLinesAtOnce) {
      transform<kVectorsAtOnce>(lines, line, Fixed<1>{}, Fixed<kLanes>{}, room.data(), forward);
    }
    for (; line + kLanes <= lines.count; line += kLanes) {
      transform<1>(lines, line, lines.line_step, Fixed<kLanes>{}, room.data(), forward);
    }
    if (line < lines.count) transform<1>(lines, line, lines.line_step, lines.count - line, room.data(), forward);
  }

 private:
  using Vector = ducc::native_simd<float>;
  using Values = ducc::Cmplx<Vector>;
  template <int64_t kValue>
  using Fixed = std::integral_constant<int64_t, kValue>;
  static constexpr int64_t kLanes = Vector::size(), kVectorsAtOnce = kLinesAtOnce / kLanes;

  /// Of `lanes` lines for each vector, from `line` on. Where the step and the lanes are Fixed, the copies are shuffles.
  template <int64_t kVectors, class Step, class Count>
  void transform(const Lines& lines, int64_t line, Step step, Count lanes, Values* room, bool forward) const {
    Complex* const first = lines.first + line * step;
    const int64_t value_step = lines.value_step, stride = stride_;
    for (int64_t i = 0, end = lines.read; i < end; ++i) {
      for (int64_t v = 0; v < kVectors; ++v)
        room[v * stride + i] = gather(first + i * value_step + v * kLanes * step, step, lanes);
    }
    const Values* result = room;
    Values* const spare = room + kVectorsAtOnce * stride;
    for (Values* values = room; values < room + kVectors * stride; values += stride) {
      std::fill(values + lines.read, values + length_, Values{0.0F, 0.0F});
      if constexpr (kVectors == 1) {
        result = plan_.exec(values, spare, 1, forward);
      } else {
        plan_.exec_copyback(values, spare, 1, forward);
      }
    }
    for (int64_t i = 0, end = lines.written; i < end; ++i) {
      for (int64_t v = 0; v < kVectors; ++v)
        scatter(result[v * stride + i], step, lanes, first + i * value_step + v * kLanes * step);
    }
  }

  static Values gather(const Complex* from, int64_t step, int64_t lanes) {
    float re[kLanes]{}, im[kLanes]{};
    for (int64_t lane = 0; lane < lanes; ++lane) {
      re[lane] = from[lane * step].re;
      im[lane] = from[lane * step].im;
    }
    return {ducc::loadu<Vector>(re), ducc::loadu<Vector>(im)};
  }

  static void scatter(const Values& from, int64_t step, int64_t lanes, Complex* to) {
    float re[kLanes], im[kLanes];
    ducc::storeu(from.r, re);
    ducc::storeu(from.i, im);
    for (int64_t lane = 0; lane < lanes; ++lane) to[lane * step] = {re[lane], im[lane]};
  }

  int64_t length_;
  int64_t stride_;  ///< It keeps the gathered lines off each other's cache sets.
  ducc::detail_fft::pocketfft_c<float> plan_;
};

}  // namespace holosum::DUCC0_NAMESPACE
