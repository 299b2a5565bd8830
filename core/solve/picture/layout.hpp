// How a scene's depths become planes of focus, and how the work on those is cut up.
//
// The whole frame's light is propagated to one depth in each *slab* of planes. From there to a plane it moves only a
// little sideways, so each *cell* of the picture goes on by itself, to just the planes that it needs. A cell in one
// plane is a *job*, and its samples are a *tile*.
#pragma once

#include <span>
#include <vector>

#include "core/optics/propagator.hpp"

namespace holosum::picture {

inline constexpr int kMostPlanes = 256;
/// In texels: what is looked at around a shape, and the least that light must be able to reach around a picture.
inline constexpr int kMargin = 16;
inline constexpr int kTile = 32, kTileSamples = kTile * kTile;
/// Every sample lies a whole number of quarters of a texel from every other.
inline constexpr int kQuarters = 4;

/// Intensity has twice the field's bandwidth, so a wide beam is sampled at half the pitch.
inline int samples_per_texel(const Beam& beam) {
  return std::max(beam.passband[0], beam.passband[1]) > 0.25 + 1e-9 ? 2 : 1;
}

/// What a camera's pixel, a texel wide, takes of the samples on either side of its own. See edge_share().
inline float pixel_share(const Beam& beam, bool like_camera) {
  if (samples_per_texel(beam) == 2) return edge_share(like_camera);
  return like_camera ? 0.05F : 0;
}

/// The depth over which the steepest light along an axis falls an eighth of a turn behind.
double depth_of_focus(const Beam& beam);

/// The part of a beam that can still fall within its own outline at this distance. From afar, that needs few planes.
Beam reaching(Beam beam, double distance);

struct Planes {
  std::vector<double> z;        ///< From the back.
  std::vector<uint8_t> of_bin;  ///< The plane that stands for each bin of depths.
  std::vector<int> stack;       ///< Those in which the blur is looked at too.
};

/// What the frames have to work with.
enum class Freedom {
  kOneRandomFrame,  ///< All of it goes into the focus, and none is left for the blur.
  kRandom,
  kSmooth,  ///< The light keeps close to the axis, so depth matters less.
};

/// `occupied` marks the bins of depths that hold something: the first is at `back`, and they are `step` apart.
Planes choose_planes(std::span<const uint32_t> occupied, double back, double step, const Beam& beam, Freedom freedom);

struct alignas(16) Job {
  int column, row;  ///< Of its cell.
  int16_t plane;
  int16_t reach;  ///< How far light moves sideways between its slab and its plane, in quarters.
  bool focused;   ///< Some of its cell is in focus here.
  bool stacked;   ///< The blur of the rest is looked at too.
};

/// The cells of a picture. A tile has a ring of samples around its cell's if a camera's pixel takes in its neighbours.
struct Cells {
  int width, height;  ///< Of the picture, in texels.
  int shift;          ///< From samples to texels: 0 or 1.
  int ring;           ///< 0 or 1.

  /// Along a cell's side.
  [[nodiscard]] HOLOSUM_HD int samples() const { return kTile - 2 * ring; }
  [[nodiscard]] HOLOSUM_HD int texels() const { return samples() >> shift; }
  /// Between samples, in quarters.
  [[nodiscard]] HOLOSUM_HD int step() const { return kQuarters >> shift; }

  [[nodiscard]] HOLOSUM_HD int columns() const { return ceil_div(width, texels()); }
  [[nodiscard]] HOLOSUM_HD int rows() const { return ceil_div(height, texels()); }
  [[nodiscard]] HOLOSUM_HD int count() const { return columns() * rows(); }
  /// The picture's column or row of samples that is a tile's first.
  [[nodiscard]] HOLOSUM_HD int first_sample(int cell) const { return cell * samples() - ring; }
  /// Whether a place from a job's first sample is one of its cell, and of the picture.
  [[nodiscard]] HOLOSUM_HD bool has_sample(const Job& job, int x, int y) const {
    return x >= 0 && y >= 0 && x < samples() && y < samples() && job.column * samples() + x < width << shift &&
           job.row * samples() + y < height << shift;
  }
};

/// A bit for each plane in each cell, and then as many again.
struct Marks {
  uint32_t* words;
  int planes;

  [[nodiscard]] HOLOSUM_HD int each() const { return ceil_div(planes, 32); }
  /// Of the planes that are in focus somewhere in the cell or, if not `focused`, that are looked at for another reason.
  [[nodiscard]] HOLOSUM_HD uint32_t& word(int cell, int plane, bool focused) const {
    return words[(2 * int64_t{cell} + (focused ? 0 : 1)) * each() + plane / 32];
  }
};

/// The samples of a slab, over a picture and a margin around it.
struct SlabWindow {
  int width, height;  ///< In samples.
  int margin;         ///< In texels. The first sample lies at its corner.
  int step;           ///< Between samples, in quarters.

  /// As finely as the intensity needs.
  static SlabWindow for_shape(const Beam& beam);

  [[nodiscard]] HOLOSUM_HD int64_t samples() const { return int64_t{width} * height; }
};

struct Slab {
  double z;
  int first_plane, end_plane;
};

/// Jobs of one slab that follow one another.
struct Batch {
  int slab, first_job, end_job;
};

/// Columns or rows, from the first to one past the last.
struct Range {
  int first = 1 << 30, end = 0;

  [[nodiscard]] HOLOSUM_HD int length() const { return end > first ? end - first : 0; }
};

struct Schedule {
  SlabWindow window{};
  std::vector<Slab> slabs;
  std::vector<int> reaches;  ///< Of each plane, as a Job has it.
  std::vector<Job> jobs;     ///< By slab, by cell and by plane.
  std::vector<int> starts;   ///< The first job of each slab's cells, and the end of the last.
  std::vector<Batch> batches;
  std::vector<std::array<Range, 2>> bounds;  ///< Of the texels of each plane's marked cells.
};

/// Each cell has a job in the planes that `marks` give it, and in those of the stack. They are on the host.
Schedule plan_schedule(const Cells& cells, const Marks& marks, const Planes& planes, const Beam& beam,
                       int64_t batch_jobs);

}  // namespace holosum::picture
