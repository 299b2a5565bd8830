// How the sum behind a lens is taken, and the order of its sources. This is all on the host.
//
// By *lines*: the sources of one Y and Z share their wave along y, so the field is a matrix product over the lines.
// By a *sheet*: each source is spread over a few cells of a fine focal plane, and one Fourier transform gives the
// field.
//
// Both give the sources' chirps. The rest of the exact wave is a smooth function of Z, so it is interpolated between a
// few *layers*: each is such a sum, with a share of every weight, times the rest at the layer's own Z.
//
// By *texels*: every wave is evaluated at every texel. That suits a few sources in depth, and any that have a shape.
#pragma once

#include <span>
#include <vector>

#include "core/engine/sum.hpp"
#include "core/optics/lens_wave.hpp"
#include "core/solve/wave_sum.hpp"

namespace holosum::lens {

/// The side of a tile of the sheet, in cells.
inline constexpr int kTile = 32;
/// No patch reaches further from its centre, in cells.
inline constexpr int kWidestRadius = 256;

/// What a device takes for each part, as a multiple of its time for one line at one texel.
struct Costs {
  double phasor;
  double transform;      ///< For each texel.
  double texel;          ///< For each source at each texel, by texels.
  double layer;          ///< For each texel, beyond its sum.
  double cell, padding;  ///< For each cell of a patch whose sides are longer by that many.
};

/// One axis of the sheet. A source's wave is multiplied by the Gaussian exp(-fade (n / period)^2), which the field is
/// later divided by. The product's transform is a Gaussian too, and is cut off at exp(-cutoff).
struct SheetAxis {
  int period;        ///< The length of the transform.
  int first, cells;  ///< The sheet holds these of its frequencies, and wraps round.
  int radius;        ///< No patch reaches further from its centre.
  float fade, cutoff;
  int play = 0;  ///< A source may move by so many cells and keep its home tile. It does not change the span.

  [[nodiscard]] HOLOSUM_HD int tiles() const { return cells / kTile; }
  /// A patch lies in its home tile and in the ones after it: this many in all.
  [[nodiscard]] HOLOSUM_HD constexpr int span() const { return (kTile + 2 * radius + 2) / kTile + 1; }

  /// The imaginary part that a curvature gives to `fade`.
  [[nodiscard]] HOLOSUM_HD float bend(double curvature) const {
    return static_cast<float>(kTwoPi * curvature * period * period);
  }
  [[nodiscard]] HOLOSUM_HD float radius_for(float bent) const {
    return sqrtf((square(fade) + square(bent)) * cutoff / fade) * static_cast<float>(1 / kPi);
  }
};

/// Chebyshev's points over the sources' depths. There are none where the rest does not matter.
struct Layers {
  int count = 0;
  double middle = 0, half = 0;

  [[nodiscard]] double place(int layer) const { return std::cos(kPi * (layer + 0.5) / count); }
  /// Lagrange's polynomial for the layer at `place`.
  [[nodiscard]] HOLOSUM_HD float share(float place, double z) const {
    const float own = half > 0 ? static_cast<float>((z - middle) / half) : 0;
    float sum = 1, here[2] = {1, own}, there[2] = {1, place};
    for (int degree = 1; degree < count; ++degree) {
      sum += 2 * here[1] * there[1];
      const float next_here = 2 * own * here[1] - here[0], next_there = 2 * place * there[1] - there[0];
      here[0] = here[1];
      there[0] = there[1];
      here[1] = next_here;
      there[1] = next_there;
    }
    return sum / static_cast<float>(count);
  }
};

enum class Way { kLines, kSheet, kTexels };

struct Plan {
  LensAxes axes;
  Way way = Way::kLines;
  Layers layers, rough_layers;  ///< See WaveSum::set_rough().
  /// The sources that count: line by line, or slab by slab and, within each, tile by tile.
  std::vector<uint32_t> order;
  std::vector<uint32_t> starts;  ///< Of each line or tile in that order, and the end of the last.
  int64_t missing = 0;           ///< Sources that are out of reach.

  SheetAxis across{}, down{};
  std::vector<double> slabs;  ///< The Z of each one's sheet. The further a source is from it, the wider its patch.

  bool kept = false;  ///< The sources have moved too little to change any of this.

  [[nodiscard]] int64_t lines() const { return std::ssize(starts) - 1; }
  [[nodiscard]] int64_t tiles() const { return int64_t{across.tiles()} * down.tiles(); }
};

/// Keeps its allocations, since spots that move are planned again for every frame.
class Planner {
 public:
  explicit Planner(const Costs& costs) : costs_(costs) {}

  /// Valid until the next call. Throws InputError for a source that is not finite.
  const Plan& plan(std::span<const Source> sources, const Sum& sum, const EngineOptions& options,
                   const PointHints& hints);

 private:
  struct Box {
    double least[3], most[3];
  };

  [[nodiscard]] bool still_fits(std::span<const Source> sources) const;
  void survey(std::span<const Source> sources, const Sum& sum);
  /// As few as leave no wave wrong by more than this many radians.
  [[nodiscard]] Layers layers_within(double error) const;
  /// Returns the cost, which is infinite if no sheet will do.
  double lay_sheet(std::span<const Source> sources, const EngineOptions& options, bool moving);
  double cut_slabs(std::span<const Source> sources);
  /// False if there are more than `most`.
  bool find_lines(std::span<const Source> sources, int64_t most);
  void find_tiles(std::span<const Source> sources);
  void sort_by_keys(size_t count);
  [[nodiscard]] size_t bin_of(double z) const { return static_cast<size_t>((z - box_.least[2]) * bins_per_metre_); }

  Costs costs_;
  Plan plan_;
  Box box_{};
  double bins_per_metre_ = 0;
  std::vector<uint32_t> slab_of_bin_;
  std::vector<uint32_t> counted_, keys_;  ///< The sources that count, and the line or the tile of each.
  std::vector<uint32_t> slots_;
  // What the plan was made for, if its sources move.
  std::vector<Source> planned_;
  Sum sum_;
  EngineOptions options_;
};

}  // namespace holosum::lens
