// The scenes that benchmarks quote.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "core/engine/sum.hpp"

namespace holosum {

/// Sources of random amplitude and phase at 532 nm, uniform over 80% of the hologram's width and height and over a
/// range of depths behind it.
struct StandardScene {
  std::string_view name;
  int64_t count;
  int64_t width, height;
  double pitch, nearest, farthest;

  [[nodiscard]] Sum sum() const { return {{width, height, pitch, pitch}}; }
  /// The first of them, for any `first`, are an even sample of the whole.
  [[nodiscard]] std::vector<Source> sources(int64_t first) const;
};

inline constexpr std::array kStandardScenes = {
    StandardScene{"hd", 100'000, 1920, 1080, 8e-6, 0.100, 0.150},
    StandardScene{"uhd", 1'000'000, 3840, 2160, 3.74e-6, 0.200, 0.250},
    StandardScene{"close", 1'000'000, 3840, 2160, 8e-6, 0.100, 0.150},
    StandardScene{"dense", 10'000'000, 3840, 2160, 3.74e-6, 0.200, 0.250},
    StandardScene{"deep", 100'000, 1920, 1080, 8e-6, 0.050, 1.000},
    StandardScene{"shallow", 100'000, 1920, 1080, 8e-6, 0.010, 0.020},
    StandardScene{"wide", 1'000'000, 16384, 16384, 1e-6, 0.020, 0.025},
};

}  // namespace holosum
