// Steps for unknowns that are rounded to a few levels.
//
// The loss is then a staircase, and has no curvature for L-BFGS to learn. Momentum averages the gradients at the levels
// that an unknown passes through, and a rate that falls to zero lets it settle on one. It is Adam, with one second
// moment for all the unknowns.
#pragma once

#include <algorithm>
#include <functional>

#include "core/solve/picture/brief.hpp"
#include "core/solve/picture/pacer.hpp"

namespace holosum::picture {

template <class Executor>
class Adam {
 public:
  struct Pace {
    float rate;   ///< The rms of the first move.
    float limit;  ///< Of each unknown's magnitude.
  };

  explicit Adam(const Executor& executor) : executor_(executor) {}

  void start(int64_t count, int steps, const Pace& pace) {
    momenta_.resize(count);
    momenta_.zero();
    pace_ = pace;
    steps_ = steps;
    taken_ = 0;
    power_ = 0;
  }

  void step(DeviceSpan<float> unknowns, DeviceSpan<const float> gradient, int64_t slice, Pacer& pacer) {
    constexpr float kMomentum = 0.45F;
    constexpr double kMemory = 0.9;
    constexpr int kBytesEach = 3 * sizeof(float) + 2 * sizeof(Brief);
    const int64_t count = std::ssize(unknowns);
    const auto squared = [=] HOLOSUM_HD(int64_t i) { return square(gradient[i]); };
    power_ =
        std::lerp(executor_.reduce("gradient's power", count, 0.0F, squared, std::plus{}) / count, power_, kMemory);
    const double left = 1 - static_cast<double>(taken_++) / steps_;
    const double usual = std::sqrt(power_ / (1 - std::pow(kMemory, taken_)));
    if (!(usual > 0)) return;
    const auto rate = static_cast<float>(pace_.rate * left / usual / (1 - std::pow(kMomentum, taken_)));
    const float limit = pace_.limit;
    Brief* const momenta = momenta_.data();
    for (int64_t first = 0; first < count; first += slice) {
      const int64_t length = std::min(count - first, slice);
      pacer.queue(static_cast<double>(length) * kBytesEach);
      executor_.for_each("coarse move", length, [=] HOLOSUM_HD(int64_t within) {
        const int64_t i = first + within;
        const float momentum = kMomentum * momenta[i].value() + (1 - kMomentum) * gradient[i];
        momenta[i] = Brief::of(momentum);
        unknowns[i] = fminf(fmaxf(unknowns[i] - rate * momentum, -limit), limit);
      });
    }
  }

 private:
  Executor executor_;
  Buffer<Brief> momenta_{executor_.memory()};
  Pace pace_{};
  int steps_ = 1, taken_ = 0;
  double power_ = 0;
};

}  // namespace holosum::picture
