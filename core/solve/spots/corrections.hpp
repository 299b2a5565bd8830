// What a camera has found out about a bench: by how much to raise a spot's amplitude at each place.
#pragma once

#include <span>

#include "core/solve/spots/spots.hpp"

namespace holosum::spots {

/// The logarithm of the correction is a quadratic trend over the field. Near each place that was measured, it also has
/// what the trend missed there.
struct CorrectionMap {
  static constexpr int kTerms = 7;
  static constexpr float kWidest = 0.693F;  ///< A factor of 2 in amplitude, either way.

  using Place = std::array<float, 3>;  ///< From the centre, where a sample reaches as far as 1.
  using Terms = std::array<float, kTerms>;
  struct Sample {
    Place place;
    float rest;
  };

  Triple centre{}, per_metre{};
  Place per_extent{};
  Terms trend{};
  uint32_t cells = 0;                ///< Of a hash table of unit squares. With none, nothing was measured.
  const Sample* samples = nullptr;   ///< Cell by cell.
  const uint32_t* starts = nullptr;  ///< Of each cell's, and the end of the last.

  [[nodiscard]] HOLOSUM_HD Place place(double x, double y, double z) const {
    const auto along = [&](int axis, double at) {
      return fminf(fmaxf(static_cast<float>((at - centre[axis]) * per_metre[axis]), -1e9F), 1e9F);
    };
    return {along(0, x), along(1, y), along(2, z)};
  }
  [[nodiscard]] HOLOSUM_HD uint32_t cell(const Place& at, int right = 0, int up = 0) const {
    constexpr uint32_t kRow = 0x9E3779B5;
    const auto whole = [](float along) { return static_cast<int>(floorf(along)); };
    return (static_cast<uint32_t>(whole(at[0]) + right) + kRow * static_cast<uint32_t>(whole(at[1]) + up)) &
           (cells - 1);
  }
  /// The trend is followed to twice the extent of the samples, and is level from there on.
  [[nodiscard]] HOLOSUM_HD Terms terms(const Place& at) const {
    const auto along = [&](int axis) { return fminf(fmaxf(at[axis] * per_extent[axis], -2), 2); };
    const float x = along(0), y = along(1);
    return {1, x, y, along(2), x * x, x * y, y * y};
  }
  [[nodiscard]] HOLOSUM_HD float trend_at(const Place& at) const {
    const Terms own = terms(at);
    float sum = 0;
    for (int k = 0; k < kTerms; ++k) sum += trend[k] * own[k];
    return sum;
  }

  /// Shepard's interpolation, with weights that end at a distance of 1.
  [[nodiscard]] HOLOSUM_HD float at(const Source& spot) const {
    if (cells == 0) return 0;
    const Place here = place(spot.x, spot.y, spot.z);
    float sum = 0, total = 0.1F;
    for (int beside = 0; beside < 9; ++beside) {
      const uint32_t own = cell(here, beside % 3 - 1, beside / 3 - 1);
      for (uint32_t i = starts[own]; i < starts[own + 1]; ++i) {
        const Place& there = samples[i].place;
        const float squared = square(there[0] - here[0]) + square(there[1] - here[1]) + square(there[2] - here[2]);
        const float weight = squared < 1 ? square(1 / sqrtf(squared + 1e-12F) - 1) : 0;
        sum += weight * samples[i].rest;
        total += weight;
      }
    }
    return fminf(fmaxf(trend_at(here) + sum / total, -kWidest), +kWidest);
  }
};

class Corrections {
 public:
  /// From the intensities that a camera saw of the spots, of which NaN is none. The corrections at their places go
  /// `gain` of the way to what would even them out, or less once only noise is left. `size` is a spot's. Returns
  /// sentences on spots that cannot be corrected. Throws InputError, and is then as it was.
  std::vector<std::string> learn(std::span<const double> measured, double gain, const SpotList& list,
                                 const Triple& size);
  /// The spots have moved, so the next round has new errors to find.
  void end_rounds() { misses_.clear(); }

  /// Its arrays are these two, on the host.
  [[nodiscard]] CorrectionMap map() const;
  [[nodiscard]] std::span<const CorrectionMap::Sample> samples() const { return samples_; }
  [[nodiscard]] std::span<const uint32_t> starts() const { return starts_; }

 private:
  struct Known {
    Source spot;
    float correction;
  };

  double temper(double gain, std::vector<float> misses);
  void lay_out(std::span<const Known> known, const Triple& size);

  std::vector<Known> known_;
  CorrectionMap map_;
  std::vector<CorrectionMap::Sample> samples_;
  std::vector<uint32_t> starts_;
  std::vector<float> misses_;  ///< Of the last round.
  int noisy_rounds_ = 0;
};

}  // namespace holosum::spots
