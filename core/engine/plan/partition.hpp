// A partition cuts the sources into slabs, each with its own method and tiles, and each slab into layers of cells.
#pragma once

#include <array>
#include <vector>

#include "core/engine/maths/truncation.hpp"
#include "core/engine/plan/machine.hpp"
#include "core/engine/plan/survey.hpp"

namespace holosum::engine {

enum class Method { kDirect, kPatch, kEnvelope };

/// What a plan is for: one run forward, or any number of runs either way.
enum class Use { kOnce, kBothWays };

struct Interval {
  double low, high;

  [[nodiscard]] double length() const { return high - low; }
};

/// Sources on one side of the plane, of one grade, within a factor of 1.6 in depth.
struct Swarm {
  int64_t count = 0;
  bool in_front = false;
  int grade = 0;
  std::array<Interval, 2> across;
  Interval depth;
};

/// A warp gives each of a tier's layers a lane at least.
inline constexpr int kMostTierLayers = 32;

/// The depth from which two others differ equally in curvature.
inline double middle_depth(double front, double back) { return 2 / (1 / front + 1 / back); }

/// One way to sum a swarm. work/pencils.hpp has the envelopes' words.
struct Scheme {
  Method method = Method::kDirect;
  std::array<Tiling, 2> tiling;
  bool split = false;              ///< Whether operands have a high and a low part.
  int design = 0;                  ///< Of the interpolator.
  int tiers = 1, layers = 1;       ///< Geometric in depth, with equally many layers in each tier.
  std::array<double, 2> cell{};    ///< The largest side of a cell in the first layer. It grows with the depth.
  std::array<double, 2> pencil{};  ///< The largest width of a pencil in the first tier, as a tangent.
  double widening = 0;
  Allowance allowance{};
  int job_sources = 0;  ///< The most sources in one job.
  double runs = 0;      ///< The rows of cells in one pencil.
  double cost_ms = 0;

  /// In a tier whose front is `growth` times as deep as the first's.
  [[nodiscard]] double pencil_width(int axis, double growth) const {
    return pencil[axis] * (1 + widening * (growth - 1));
  }
};

/// A lattice of cells, numbered along its rows from `first_cell`.
struct Layer {
  float origin[2], per_length[2];
  int cells[2];
  uint32_t first_cell;
  float middle;  ///< Its depth, as pencils take it.
  double front, back;

  [[nodiscard]] HOLOSUM_HD uint32_t cell(int column, int row) const { return first_cell + row * cells[0] + column; }
  /// The line of cells that holds position x, or the nearest.
  [[nodiscard]] HOLOSUM_HD int line(int axis, float x) const {
    return static_cast<int>(std::min(std::max((x - origin[axis]) * per_length[axis], 0.0F), cells[axis] - 1.0F));
  }
  /// How many lines have their centres before a ray that leaves the hologram `from` the origin. Every kernel must find
  /// the same number, so the compiler is left no products to fuse.
  [[nodiscard]] HOLOSUM_HD int lines_before(int axis, float from, float tangent) const {
    const float place = fmaf(fmaf(tangent, middle, from), per_length[axis], -0.5F);
    return static_cast<int>(ceilf(std::min(std::max(place, 0.0F), static_cast<float>(cells[axis]))));
  }
};

struct Slab {
  Swarm swarm;
  Scheme scheme;
  int first_layer = 0, first_tier = 0;  ///< Only envelopes have tiers.
};

/// The layers of the slab that holds a bin of the survey.
struct BinLayers {
  int first, count;
  float per_front, per_octave;
};

struct Partition {
  std::vector<Slab> slabs;  ///< Those of envelopes come first, since such a pass need not read the field.
  std::vector<Layer> layers;
  std::vector<BinLayers> bins;
  uint32_t cells = 0;
  uint32_t listed_cells = 0;  ///< The first so many are those of the other methods, whose jobs the host finds.
};

/// A partition as the sort's kernels read it.
struct CellFinder {
  Space space;
  const BinLayers* bins;
  const Layer* layers;
  uint32_t cells;

  /// `cells` for a source that is in none, which sorts it last.
  [[nodiscard]] HOLOSUM_HD uint32_t cell_of(const Source& source) const {
    const Sighting seen = sight(source, space);
    if (seen.bin >= kBins) return cells;
    const BinLayers& slab = bins[seen.bin];
    const float index = log2f(seen.at[2] * slab.per_front) * slab.per_octave;
    const Layer& layer = layers[slab.first + static_cast<int>(std::min(std::max(index, 0.0F), slab.count - 1.0F))];
    return layer.cell(layer.line(0, seen.at[0]), layer.line(1, seen.at[1]));
  }
};

/// Gives each swarm the cheapest scheme that the options allow and that holds the tolerance.
Partition partition_sources(const Survey& survey, const Space& space, const EngineOptions& options,
                            const Machine& machine, Use use);

}  // namespace holosum::engine
