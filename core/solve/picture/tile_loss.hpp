// What a camera sees of a batch's tiles, and the gradient of its error.
#pragma once

#include "core/solve/picture/aim.hpp"
#include "core/solve/picture/spread.hpp"
#include "core/solve/picture/target.hpp"

namespace holosum::picture {

/// Over the samples in focus.
struct SightSums {
  Residue amplitude, lit;

  HOLOSUM_HD SightSums operator+(const SightSums& other) const {
    return {amplitude + other.amplitude, lit + other.lit};
  }
};

/// loss = the sum of weight (amplitude - gain target)^2 / 2. Each array is null, or has the picture's samples in focus.
struct Loss {
  float gain = 0;
  float focused = 0, blurred = 0;  ///< The weights.
  const float* missed = nullptr;   ///< What a real camera saw beyond the model's amplitude.
  float* seen = nullptr;           ///< Takes the model's amplitude.
  Brief* errors = nullptr;         ///< Takes that amplitude over the gain, less the target.

  /// Unless it is null, each cell's stillness times `hold` is the share of its loss that asks instead for the last
  /// picture's errors, times `carry`.
  const float* stillness = nullptr;
  const Brief* last_errors = nullptr;
  float hold = 0, carry = 1;
  float moving = 1;  ///< The weight of a cell that has no stillness.
};

/// What one thread takes of a tile: 4 x 4 samples.
struct Quad {
  static constexpr int kSide = 4, kInTile = kTileSamples / square(kSide);

  template <class T>
  struct alignas(kSide * sizeof(T)) Four : std::array<T, kSide> {};
  using Reals = std::array<Four<float>, kSide>;

  HOLOSUM_HD explicit Quad(int64_t number)
      : job(static_cast<int>(number / kInTile)),
        x(static_cast<int>(number % (kTile / kSide)) * kSide),
        y(static_cast<int>(number % kInTile / (kTile / kSide)) * kSide) {}

  template <class T>
  [[nodiscard]] HOLOSUM_HD Four<T> load(const T* tile, int row) const {
    return *reinterpret_cast<const Four<T>*>(tile + (y + row) * kTile + x);
  }
  template <class T>
  HOLOSUM_HD void store(const Four<T>& values, T* tile, int row) const {
    *reinterpret_cast<Four<T>*>(tile + (y + row) * kTile + x) = values;
  }

  /// Adds what a camera's pixels see of value(a tile's sample). They take `beside` of the samples on either side of
  /// their own, along each axis. The filter is its own adjoint.
  template <class T, class Value>
  HOLOSUM_HD void add_pixels(const T* tile, float beside, Value value, Reals& sums) const {
    std::array<Four<float>, kSide + 2> rows{};
    for (int row = -1; row <= kSide; ++row) {
      if (y + row < 0 || y + row >= kTile || (beside == 0 && (row < 0 || row == kSide))) continue;
      const Four<T> samples = load(tile, row);
      std::array<float, kSide + 2> line{};
      for (int i = 0; i < kSide; ++i) line[i + 1] = value(samples[i]);
      if (beside > 0 && x > 0) line.front() = value(tile[(y + row) * kTile + x - 1]);
      if (beside > 0 && x + kSide < kTile) line.back() = value(tile[(y + row) * kTile + x + kSide]);
      for (int i = 0; i < kSide; ++i)
        rows[row + 1][i] = beside * (line[i] + line[i + 2]) + (1 - 2 * beside) * line[i + 1];
    }
    for (int row = 0; row < kSide; ++row) {
      for (int i = 0; i < kSide; ++i)
        sums[row][i] += beside * (rows[row][i] + rows[row + 2][i]) + (1 - 2 * beside) * rows[row + 1][i];
    }
  }

  int job;  ///< Within the batch.
  int x, y;
};

struct TileLoss {
  Spread batch;
  Loss loss;
  const Want* wants;  ///< Of all jobs.
  float beside;       ///< As add_pixels() takes it.
  bool descends;      ///< The light is replaced with the loss's gradient, here or else by finish().
  float* slopes;      ///< Room for a tile for each job, if the pixels take anything beside them.

  /// Of a Quad's number.
  HOLOSUM_HD SightSums operator()(int64_t number) const {
    const Quad quad(number);
    const Job job = batch.jobs[batch.first_job + quad.job];
    if (!descends && !job.focused) return {};
    std::array<Quad::Four<Want>, Quad::kSide> own;
    int kinds = 0;
    for (int row = 0; row < Quad::kSide; ++row) {
      own[row] = quad.load(wants + int64_t{batch.first_job + quad.job} * kTileSamples, row);
      for (const Want want : own[row]) kinds |= want.kind();
    }
    Quad::Reals values{};
    SightSums sums;
    if ((descends ? kinds : kinds & Want::kFocused) != 0) {
      const auto power = [](BriefComplex light) { return intensity(light.value()); };
      for (int frame = 0; frame < batch.frames; ++frame)
        quad.add_pixels(batch.tile(batch.first_job + quad.job, frame), beside, power, values);
      sums = compare(quad, job, own, (kinds & Want::kFocused) != 0, values);
    }
    if (!descends) return sums;
    if (beside == 0) scale(quad, values);
    for (int row = 0; beside > 0 && row < Quad::kSide; ++row)
      quad.store(values[row], slopes + int64_t{quad.job} * kTileSamples, row);
    return sums;
  }

  HOLOSUM_HD void finish(int64_t number) const {
    const Quad quad(number);
    Quad::Reals factors{};
    quad.add_pixels(slopes + int64_t{quad.job} * kTileSamples, beside, [](float slope) { return slope; }, factors);
    scale(quad, factors);
  }

 private:
  /// Replaces the intensities, added up over the frames, with twice the loss's slope by their mean.
  HOLOSUM_HD SightSums compare(const Quad& quad, const Job& job, const std::array<Quad::Four<Want>, Quad::kSide>& own,
                               bool has_focus, Quad::Reals& values) const {
    constexpr float kDark = 1e-8F;
    constexpr float kGuardWeight = 1.0F / 3;  // That removes a bright line for 0.1 dB in focus, where 1 would cost 0.7.
    const Cells& cells = batch.cells;
    const bool holds = loss.stillness != nullptr;
    const float still = holds ? loss.stillness[job.row * cells.columns() + job.column] : 0, hold = loss.hold * still;
    const float of_cell = holds ? loss.moving + (1 - loss.moving) * still : 1;
    const float per_frame = 1.0F / static_cast<float>(batch.frames), per_gain = loss.gain > 0 ? 1 / loss.gain : 0;
    const bool keeps = loss.missed != nullptr || loss.seen != nullptr || loss.errors != nullptr;
    SightSums sums;
    for (int row = 0; row < Quad::kSide; ++row) {
      Quad::Four<float> seen, target, wanted, weights;
      for (int i = 0; i < Quad::kSide; ++i) {
        const int kind = own[row][i].kind();
        seen[i] = values[row][i] * per_frame + kDark;
        values[row][i] = inverse_root(seen[i]);
        seen[i] *= values[row][i];
        target[i] = own[row][i].amplitude();
        wanted[i] = loss.gain * target[i];
        weights[i] = static_cast<float>(kind == Want::kFocused) * loss.focused +
                     (1 - hold) * (static_cast<float>(kind == Want::kBlurred) * loss.blurred +
                                   static_cast<float>(kind == Want::kGuarded) * (loss.focused * kGuardWeight) +
                                   static_cast<float>(kind == Want::kBehind) * loss.focused);
      }
      const int first = (cells.first_sample(job.row) + quad.y + row) * (cells.width << cells.shift) +
                        cells.first_sample(job.column) + quad.x;
      for (int i = 0; has_focus && i < Quad::kSide; ++i) {
        if (own[row][i].kind() != Want::kFocused) continue;
        if (keeps) {
          if (hold > 0) wanted[i] += loss.gain * hold * loss.carry * loss.last_errors[first + i].value();
          if (loss.errors != nullptr) loss.errors[first + i] = Brief::of(seen[i] * per_gain - target[i]);
          if (loss.seen != nullptr) loss.seen[first + i] = seen[i];
          const float missed = loss.missed != nullptr ? loss.missed[first + i] : 0;
          wanted[i] -= missed;
          seen[i] += missed;
        }
        sums.amplitude = sums.amplitude + Residue::of(seen[i], target[i], loss.gain);
        if (target[i] >= kLit) sums.lit = sums.lit + Residue::of(square(seen[i]), square(target[i]), square(loss.gain));
      }
      for (int i = 0; i < Quad::kSide; ++i) values[row][i] = of_cell * weights[i] * (1 - wanted[i] * values[row][i]);
    }
    return sums;
  }

  HOLOSUM_HD static float inverse_root(float value) {
#ifdef __CUDA_ARCH__
    return rsqrtf(value);
#else
    return 1 / sqrtf(value);
#endif
  }

  /// Multiplies the light of every frame.
  HOLOSUM_HD void scale(const Quad& quad, const Quad::Reals& factors) const {
    for (int frame = 0; frame < batch.frames; ++frame) {
      BriefComplex* const tile = batch.tile(batch.first_job + quad.job, frame);
      std::array<Quad::Four<BriefComplex>, Quad::kSide> light;
      for (int row = 0; row < Quad::kSide; ++row) light[row] = quad.load(tile, row);
      for (int row = 0; row < Quad::kSide; ++row) {
        for (int i = 0; i < Quad::kSide; ++i) light[row][i] = BriefComplex::of(light[row][i].value() * factors[row][i]);
        quad.store(light[row], tile, row);
      }
    }
  }
};

}  // namespace holosum::picture
