// A batch of tiles and jobs, as its kernels see it.
#pragma once

#include <algorithm>
#include <array>

#include "core/base/complex.hpp"
#include "core/solve/picture/layout.hpp"

namespace holosum::picture {

/// What one thread takes of a square: a few samples down a column, which share the work of finding them.
struct Strip {
  static constexpr int kRows = 4;
  int item, frame;  ///< The tile or the job, and the frame.
  int x, y;
  int index;  ///< Of its first sample, in the array of squares.
};

/// A back end whose tiles are not in float has an overload beside their type.
HOLOSUM_HD inline Complex in_float(Complex value) { return value; }

using Values = std::array<Complex, Strip::kRows>;
using Reals = std::array<float, Strip::kRows>;

/// The arrays of a batch hold squares, one under the other. Each tile and each job has one for every frame.
template <class Value>
struct BatchView {
  int side, margin, frames;
  float beside;  ///< What a camera's pixel takes of the samples on either side of its own, along each axis.
  const Tile* tiles;
  const Job* jobs;
  const Value* transfers;  ///< A square for each plane.
  Value *spectra, *light;  ///< The tiles' and the jobs'.

  [[nodiscard]] HOLOSUM_HD int index(int item, int frame, int x, int y) const {
    return ((item * frames + frame) * side + y) * side + x;
  }
  [[nodiscard]] HOLOSUM_HD const Value* transfer(int job, int x, int y) const {
    return transfers + (jobs[job].plane * side + y) * side + x;
  }
  /// Whether a sample is among those that its tile answers for, or within `ring` of them.
  [[nodiscard]] HOLOSUM_HD bool inside(int x, int y, int ring = 0) const {
    return std::min(x, y) >= margin - ring && std::max(x, y) < side - margin + ring;
  }

  /// A strip's pixels, from value(offset) at offsets from its first sample. The filter is its own adjoint.
  template <class Sample>
  [[nodiscard]] HOLOSUM_HD Reals pixels(Sample value) const {
    const auto blend = [&](float before, float own, float after) {
      return beside * before + (1 - 2 * beside) * own + beside * after;
    };
    std::array<float, Strip::kRows + 2> rows;
    for (int i = 0; i < Strip::kRows + 2; ++i)
      rows[i] = blend(value((i - 1) * side - 1), value((i - 1) * side), value((i - 1) * side + 1));
    Reals filtered;
    for (int i = 0; i < Strip::kRows; ++i) filtered[i] = blend(rows[i], rows[i + 1], rows[i + 2]);
    return filtered;
  }

  /// The mean intensity over a job's frames, from its first frame's sample.
  [[nodiscard]] HOLOSUM_HD float power(int first) const {
    float sum = 0;
    for (int frame = 0; frame < frames; ++frame) sum += intensity(in_float(light[first + frame * side * side]));
    return sum * (1.0F / frames);
  }

  /// Multiplies the light of a job's strip, in every frame.
  HOLOSUM_HD void scale(const Strip& strip, const Reals& factors) const {
    for (int frame = 0; frame < frames; ++frame) {
      Value* const own = light + index(strip.item, frame, strip.x, strip.y);
      Values scaled{};
      for (int i = 0; i < Strip::kRows; ++i) {
        if (factors[i] != 0) scaled[i] = in_float(own[i * side]) * factors[i];
      }
      store(scaled, own);
    }
  }

  [[nodiscard]] HOLOSUM_HD Values load(const Value* first) const {
    Values values;
    for (int i = 0; i < Strip::kRows; ++i) values[i] = in_float(first[i * side]);
    return values;
  }

  template <class T, class Stored>
  HOLOSUM_HD void store(const std::array<T, Strip::kRows>& values, Stored* first) const {
    for (int i = 0; i < Strip::kRows; ++i) first[i * side] = Stored(values[i]);
  }
};

/// body(strip) over `items` times `frames` squares.
template <class Executor, class Body>
void for_each_strip(const Executor& executor, const char* name, int side, int items, int frames, Body body) {
  const unsigned strips = side / Strip::kRows;
  executor.for_each(name, side, int64_t{items} * frames * strips, [=] HOLOSUM_HD(int64_t column, int64_t row) {
    const auto x = static_cast<int>(column), line = static_cast<int>(row), square = static_cast<int>(line / strips);
    const int item = frames == 1 ? square : square / frames;
    body(Strip{item, square - item * frames, x, line * Strip::kRows - square * side, line * Strip::kRows * side + x});
  });
}

}  // namespace holosum::picture
