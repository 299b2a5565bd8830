#include "core/solve/fit/checks.hpp"

#include <numeric>

#include "core/io/read/input.hpp"
#include "core/solve/fit/bases.hpp"

namespace holosum::fit {
namespace {

/// Rows are skipped so that about this many pixels are looked at.
constexpr int64_t kEnoughPixels = 1 << 19;

struct Likeness {
  double correlation, shift;
};

/// Of the amplitudes. The shift, in pixels, is right while it is smaller than the pictures' detail.
Likeness likeness(const Photograph& a, const Photograph& b) {
  LeastSquares<4> equations;
  double power = 0;
  const auto at = [](const Photograph& photograph, int64_t i) {
    return std::sqrt(static_cast<float>(photograph.counts[i]));
  };
  for (int64_t row = 1; row < a.height - 1; row += ceil_div(a.width * a.height, kEnoughPixels)) {
    for (int64_t i = row * a.width + 1; i < (row + 1) * a.width - 1; ++i) {
      equations.add({1, at(a, i), (at(a, i + 1) - at(a, i - 1)) / 2, (at(a, i + a.width) - at(a, i - a.width)) / 2},
                    at(b, i));
      power += b.counts[i];
    }
  }
  const auto& [sums, with_b] = equations;
  const double count = sums[0][0];
  const double spread = (sums[1][1] - square(sums[0][1]) / count) * (power - square(with_b[0]) / count);
  const auto best = equations.solve();
  return {spread > 0 ? (with_b[1] - sums[0][1] * with_b[0] / count) / std::sqrt(spread) : 0,
          std::hypot(best[2], best[3]) / std::max(best[1], 1e-9)};
}

/// In counts, from the steps between neighbours.
double noise_of(const Photograph& photograph) {
  const int64_t steps = std::min(std::ssize(photograph.counts) - 1, kEnoughPixels);
  int64_t total = 0;
  for (int64_t i = 0; i < steps; ++i) total += std::abs(photograph.counts[i + 1] - photograph.counts[i]);
  return std::sqrt(kPi) / 2 * total / std::max<int64_t>(steps, 1);
}

}  // namespace

Exposure Exposure::of(const Photograph& photograph, double lit) {
  constexpr int64_t kFew = 30;
  std::vector<int64_t> above(photograph.full_scale + 1);  // How many pixels have each count or more.
  for (const int count : photograph.counts) ++above[std::min(count, photograph.full_scale)];
  std::partial_sum(above.rbegin(), above.rend(), above.rbegin());
  const auto count_of = [&](double pixels) {
    return static_cast<int>(std::ranges::partition_point(above, [=](int64_t own) { return own >= pixels; }) -
                            above.begin()) -
           1;
  };
  const auto all = static_cast<double>(above.front());
  Exposure exposure{count_of(0.995 * all), count_of(std::max(4.0, 0.02 * lit * all)), count_of(kFew)};
  const int64_t bright = above[std::min(exposure.black + photograph.full_scale / 20, photograph.full_scale)];
  exposure.saturated = above.back() < kFew ? 0 : static_cast<double>(above.back()) / bright;
  return exposure;
}

void require_exposed(const Capture& capture) {
  constexpr double kMostSaturated = 0.25, kLeastSignal = 9;
  const Exposure exposure = Exposure::of(capture.photograph);
  if (exposure.saturated > kMostSaturated) {
    refuse("{} is saturated: {:.0f}% of its bright pixels are at {} counts. Shorten the exposure, or dim the light",
           capture.name, 100 * exposure.saturated, capture.photograph.full_scale);
  }
  // Speckle that is finer than the pixels looks like noise too, but it is bright.
  const int signal = exposure.peak - exposure.black;
  if (signal < capture.photograph.full_scale / 4 &&
      signal < kLeastSignal * std::max(noise_of(capture.photograph), 0.5)) {
    refuse(
        "{} is dark: its brightest pixels are {} counts above black, of {}. Check the laser, the shutter and the "
        "exposure",
        capture.name, signal, capture.photograph.full_scale);
  }
}

void require_fresh(const Capture& earlier, const Capture& later) {
  constexpr double kSame = 0.97;
  const Photograph &before = earlier.photograph, &after = later.photograph;
  if (before.width != after.width || before.height != after.height) {
    refuse("{} has {}x{} pixels, and {} has {}x{}", later.name, after.width, after.height, earlier.name, before.width,
           before.height);
  }
  if (earlier.frame == later.frame || likeness(before, after).correlation < kSame) return;
  refuse(
      "{} is stale: it shows the same light as {}, though the frame has changed. The camera lags or is frozen, or "
      "the modulator does not show the frames. Flush the camera's buffer, and let the modulator settle",
      later.name, earlier.name);
}

void refuse_moved(const Capture& earlier, const Capture& later) {
  refuse(
      "the camera or the beam has moved: {} does not match {}, which shows the same frame. Fasten the bench, and "
      "take the photographs again",
      later.name, earlier.name);
}

double drift(const Capture& earlier, const Capture& later) {
  constexpr double kAlike = 0.8;
  const Likeness found = likeness(earlier.photograph, later.photograph);
  if (found.correlation < kAlike) refuse_moved(earlier, later);
  return found.shift;
}

void require_usable(const Rig& rig, std::span<const Capture> captures) {
  constexpr int64_t kShortestSide = 32, kLongestSide = 1 << 15;
  if (captures.empty()) refuse("there are no photographs to fit");
  for (const auto& [frame, photograph, name] : captures) {
    if (frame.shape != rig.frame_shape()) {
      refuse("the frame of {} has {}x{} pixels of {} bits, and the modulator has {}x{} of {}", name, frame.shape.width,
             frame.shape.height, frame.shape.bits, rig.grid.width, rig.grid.height, rig.bits);
    }
    for (int64_t i = 0; rig.bits % 8 != 0 && i < rig.grid.texels(); ++i) {
      if (frame.level(0, i, 0) > frame.shape.max_level())
        refuse("the frame of {} has levels above {}", name, frame.shape.max_level());
    }
    if (std::min(photograph.width, photograph.height) < kShortestSide ||
        std::max(photograph.width, photograph.height) > kLongestSide) {
      refuse("{} has {}x{} pixels, and each side needs {} to {}", name, photograph.width, photograph.height,
             kShortestSide, kLongestSide);
    }
  }
  Workers().run(std::ssize(captures), [&](int64_t i) {
    require_exposed(captures[i]);
    if (i > 0) require_fresh(captures[i - 1], captures[i]);
  });
}

}  // namespace holosum::fit
