// How a scene's depths become planes of focus, and how the work on those is cut up.
//
// Light hops from the hologram to the middle of each *slab* of planes, over the whole frame. From there to a plane it
// moves only a few texels sideways, so each *tile* of the frame goes on by itself, to just the planes that it needs.
#pragma once

#include <bitset>
#include <span>
#include <vector>

#include "core/optics/propagator.hpp"

namespace holosum::picture {

inline constexpr int kMostPlanes = 256;
/// In texels. A tile has this margin around the part that it answers for, and that part is made of whole cells.
inline constexpr int kMargin = 16, kCell = 32;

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

/// One plane, as one tile sees it.
struct Job {
  int tile;  ///< Within the batch.
  int plane;
  int stack;  ///< The plane's place among those with blur, or -1.
};

struct Tile {
  int column, row;         ///< Of the first sample that it answers for.
  int first_job, end_job;  ///< Within the batch.
};

/// Tiles that do not overlap, with their jobs.
struct Batch {
  int first_tile, tiles, first_job, jobs;
};

struct Slab {
  double z;
  int first_plane, end_plane;
};

std::vector<Slab> cut_slabs(const Planes& planes, const Beam& beam);

struct Schedule {
  int side = 0, margin = 0;  ///< Of a tile, in samples.
  std::vector<Tile> tiles;
  std::vector<Job> jobs;
  std::vector<std::vector<Batch>> batches;  ///< Of each slab.
  int most_tiles = 0, most_jobs = 0;        ///< In a batch.
};

using PlaneSet = std::bitset<kMostPlanes>;

/// `cells` has the planes that are in focus in each cell, row by row. Every tile gets those of the `stack` too.
/// A batch holds about `batch_samples`.
Schedule plan_schedule(std::span<const PlaneSet> cells, std::span<const int> stack, std::span<const Slab> slabs,
                       const Beam& beam, int64_t batch_samples);

}  // namespace holosum::picture
