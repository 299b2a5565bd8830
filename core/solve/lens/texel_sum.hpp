// The sum by texels: every source's whole wave at every texel, with the phase of its vortex or its disc.
#pragma once

#include "core/optics/encoding.hpp"
#include "core/solve/lens/line_sum.hpp"

// A GPU keeps a short loop's arrays in registers only if it is unrolled, and GCC makes vectors of it only if it is not.
#ifdef __CUDA_ARCH__
#define HOLOSUM_SIDE_BY_SIDE _Pragma("unroll")
#elif defined(__CUDACC__)
#define HOLOSUM_SIDE_BY_SIDE
#else
#define HOLOSUM_SIDE_BY_SIDE _Pragma("GCC unroll 1")
#endif

namespace holosum::lens {

/// As phasor(), for under 2^22 turns. A CPU can do several at once.
HOLOSUM_HD inline Complex quick_phasor(float turns) {
  constexpr float kRounder = 0x1.8p23F;
  const float half = static_cast<float>(kPi) * (turns - ((turns + kRounder) - kRounder));
#ifdef __CUDA_ARCH__
  return {__cosf(2 * half), __sinf(2 * half)};
#else
  const float s = half * half;
  const float sine =
      half *
      (1 + s * (-1.0F / 6 + s * (1.0F / 120 + s * (-1.0F / 5040 + s * (1.0F / 362880 - s * (1.0F / 39916800))))));
  const float cosine =
      1 + s * (-0.5F + s * (1.0F / 24 + s * (-1.0F / 720 + s * (1.0F / 40320 - s * (1.0F / 3628800)))));
  return {1 - 2 * sine * sine, 2 * sine * cosine};
#endif
}

/// What a texel adds to a wave's phase, in turns: for each metre of Z, each unit of charge and each metre of radius.
struct alignas(16) TexelPhases {
  float depth, angle, spreading;
  float passes;  ///< 1 within the pupil, and 0 beyond it.
};

struct alignas(8) TexelWave {
  uint32_t first, across, down;  ///< The phase of its tilt at texel 0, and from each to the next. 2^32 is a turn.
  float z, charge, radius;

  HOLOSUM_HD static TexelWave of(const LensAxes& axes, const Source& source, Shape shape) {
    const auto fixed = [](double turns) {
      return static_cast<uint32_t>(static_cast<int64_t>((turns - rint(turns)) * 0x1p32));
    };
    const Chirp x = axes.x.chirp(source.x, 0), y = axes.y.chirp(source.y, 0);
    return {fixed(x.turns + y.turns - x.frequency * axes.x.middle - y.frequency * axes.y.middle),
            fixed(x.frequency),
            fixed(y.frequency),
            static_cast<float>(source.z),
            shape.charge,
            shape.radius};
  }
  [[nodiscard]] HOLOSUM_HD uint32_t tilt(int64_t column, int64_t row) const {
    return first + across * static_cast<uint32_t>(column) + down * static_cast<uint32_t>(row);
  }
};

HOLOSUM_HD inline Complex wave_at(uint32_t tilt, float z, float charge, float radius, float depth, float angle,
                                  float spreading) {
  return quick_phasor(static_cast<float>(static_cast<int32_t>(tilt)) * 0x1p-32F + charge * angle + radius * spreading +
                      z * depth);
}

/// It works in pieces of kPiece sources.
template <class Executor>
class TexelSum {
 public:
  explicit TexelSum(const Executor& executor) : executor_(executor) {}

  void set_points(const Plan& plan, const Placed& placed, const PointHints& hints) {
    const LensAxes axes = plan.axes;
    width_ = axes.x.texels;
    height_ = axes.y.texels;
    order_ = placed.order;
    waves_.resize(plan.order.size());
    shapes_.assign(hints.shapes);
    TexelWave* const waves = waves_.data();
    const Shape* const shapes = hints.shapes.empty() ? nullptr : shapes_.data();
    executor_.for_each("texel waves", std::ssize(waves_), [=] HOLOSUM_HD(int64_t i) {
      const uint32_t own = placed.order[i];
      waves[i] = TexelWave::of(axes, placed.sources[own], shapes != nullptr ? shapes[own] : Shape{});
    });
    if (plan.kept) return;
    phases_.resize(width_ * height_);
    TexelPhases* const phases = phases_.data();
    const float* const spreading = hints.spreading;
    const auto per_wavelength = static_cast<float>(axes.x.per_wavelength);
    executor_.for_each("texel phases", width_, height_, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const int64_t i = row * axes.x.texels + column;
      const float squared = axes.squared_sine(column, row);
      phases[i] = axes.passes(squared) ? TexelPhases{axes.depth(squared) * per_wavelength,
                                                     argument_turns({axes.x.slope(column), axes.y.slope(row)}),
                                                     spreading != nullptr ? spreading[i] : 0, 1}
                                       : TexelPhases{};
    });
  }

  [[nodiscard]] int64_t pieces() const { return ceil_div(std::ssize(waves_), kPiece); }

  // A thread takes a few rows of one column.
  void forward(int64_t piece, const Complex* weights, Complex* field, bool add) {
    const int64_t width = width_, height = height_, count = count_of(piece);
    const TexelWave* const waves = waves_.data() + piece * kPiece;
    const uint32_t* const order = order_ + piece * kPiece;
    const TexelPhases* const phases = phases_.data();
    executor_.for_each(
        "by texels", width, ceil_div<int64_t>(height, kRun), [=] HOLOSUM_HD(int64_t column, int64_t run) {
          float depth[kRun], angle[kRun], spreading[kRun], passes[kRun], re[kRun] = {}, im[kRun] = {}, open = 0;
          for (int k = 0; k < kRun; ++k) {
            const int64_t row = run * kRun + k;
            const TexelPhases own = row < height ? phases[row * width + column] : TexelPhases{};
            depth[k] = own.depth;
            angle[k] = own.angle;
            spreading[k] = own.spreading;
            open += passes[k] = own.passes;
          }
          for (int64_t i = 0; i < (open > 0 ? count : 0); ++i) {
            const TexelWave wave = waves[i];
            const Complex weight = weights[order[i]];
            const uint32_t tilt = wave.tilt(column, run * kRun);
            HOLOSUM_SIDE_BY_SIDE
            for (uint32_t k = 0; k < kRun; ++k) {
              const Complex term = weight * wave_at(tilt + k * wave.down, wave.z, wave.charge, wave.radius, depth[k],
                                                    angle[k], spreading[k]);
              re[k] += term.re;
              im[k] += term.im;
            }
          }
          for (int k = 0; k < kRun; ++k) {
            const int64_t i = (run * kRun + k) * width + column;
            if (run * kRun + k < height) field[i] = (add ? field[i] : Complex{}) + Complex{re[k], im[k]} * passes[k];
          }
        });
  }

  // A thread takes a few sources down a part of one column. Its neighbours take the other sources, so the
  // field is read once. Two more passes add up those parts.
  void adjoint(int64_t piece, const Complex* field, Complex* values) {
    const int64_t width = width_, height = height_, count = count_of(piece);
    const int64_t strips = ceil_div(height, +kStrip), parts = strips * width, groups = ceil_div<int64_t>(count, kRun);
    const TexelWave* const waves = waves_.data() + piece * kPiece;
    const uint32_t* const order = order_ + piece * kPiece;
    const TexelPhases* const phases = phases_.data();
    parts_.resize(count * parts);
    lanes_.resize(count * kLanes);
    Complex *const sums = parts_.data(), *const lanes = lanes_.data();
    executor_.for_each("from texels", width, strips * groups, [=] HOLOSUM_HD(int64_t column, int64_t unit) {
      const int64_t strip = unit / groups, first = unit % groups * kRun;
      uint32_t tilt[kRun], down[kRun];
      float z[kRun], charge[kRun], radius[kRun], re[kRun] = {}, im[kRun] = {};
      for (int k = 0; k < kRun; ++k) {
        const TexelWave wave = waves[first + k < count ? first + k : first];
        tilt[k] = wave.tilt(column, strip * kStrip);
        down[k] = wave.down;
        z[k] = wave.z;
        charge[k] = wave.charge;
        radius[k] = wave.radius;
      }
      // Each texel is on its way from memory while the one before it is used.
      const auto steps = static_cast<uint32_t>(std::min(+kStrip, height - strip * kStrip));
      int64_t next = strip * kStrip * width + column;
      TexelPhases next_phases = phases[next];
      Complex next_light = field[next];
      for (uint32_t step = 0; step < steps; ++step) {
        const TexelPhases own = next_phases;
        const Complex light = next_light;
        next += step + 1 < steps ? width : 0;
        next_phases = phases[next];
        next_light = field[next];
        if (own.passes == 0) continue;
        HOLOSUM_SIDE_BY_SIDE
        for (int k = 0; k < kRun; ++k) {
          const Complex term = light * conjugate(wave_at(tilt[k] + step * down[k], z[k], charge[k], radius[k],
                                                         own.depth, own.angle, own.spreading));
          re[k] += term.re;
          im[k] += term.im;
        }
      }
      for (int k = 0; k < kRun; ++k) {
        if (first + k < count) sums[(first + k) * parts + strip * width + column] = {re[k], im[k]};
      }
    });
    executor_.for_each("add up columns", kLanes, count, [=] HOLOSUM_HD(int64_t lane, int64_t i) {
      Complex sum{};
      for (int64_t part = lane; part < parts; part += kLanes) sum = sum + sums[i * parts + part];
      lanes[lane * count + i] = sum;
    });
    executor_.for_each("add up texel lanes", count, [=] HOLOSUM_HD(int64_t i) {
      Complex sum{};
      for (int64_t lane = 0; lane < kLanes; ++lane) sum = sum + lanes[lane * count + i];
      values[order[i]] = sum;
    });
  }

 private:
  static constexpr int kRun = 8;
  static constexpr int64_t kPiece = 128, kStrip = 128, kLanes = 128;

  [[nodiscard]] int64_t count_of(int64_t piece) const { return std::min(kPiece, std::ssize(waves_) - piece * kPiece); }

  Executor executor_;
  int64_t width_ = 0, height_ = 0;
  const uint32_t* order_ = nullptr;
  Buffer<TexelWave> waves_{executor_.memory()};
  Buffer<Shape> shapes_{executor_.memory()};
  Buffer<TexelPhases> phases_{executor_.memory()};
  Buffer<Complex> parts_{executor_.memory()}, lanes_{executor_.memory()};
};

}  // namespace holosum::lens
