// Each point's distance to its 8th neighbour.
//
// The points are sorted along a Morton curve, and a complete binary tree of boxes is laid over runs of them. Unlike a
// grid, that costs the same for a volume, a surface and a scan whose density varies a millionfold.
#pragma once

#include <bit>
#include <stop_token>

#include "core/scene/batches.hpp"
#include "core/scene/sort.hpp"
#include "core/scene/space.hpp"

namespace holosum {

inline constexpr int kNeighbours = 8;

/// The radius of a disc that holds kNeighbours of the samples of a surface.
inline float spacing_on(double area, int64_t samples) {
  return static_cast<float>(std::sqrt(kNeighbours * area / (kPi * static_cast<double>(samples))));
}

namespace neighbours {

inline constexpr int kAxisBits = 20;
inline constexpr int kLeafPoints = 16;
/// A search that takes more steps, as from the centre of a hollow sphere, settles for the neighbours it has found.
inline constexpr int kMostSteps = 4096;
inline constexpr int64_t kPointsPerLaunch = 1 << 19;

/// Moves bit n to bit 3 n.
HOLOSUM_HD inline uint64_t spread_bits(uint64_t bits) {
  bits = (bits | bits << 32) & 0x1F00000000FFFFULL;
  bits = (bits | bits << 16) & 0x1F0000FF0000FFULL;
  bits = (bits | bits << 8) & 0x100F00F00F00F00FULL;
  bits = (bits | bits << 4) & 0x10C30C30C30C30C3ULL;
  return (bits | bits << 2) & 0x1249249249249249ULL;
}

/// `cell` is the side of the lattice's cubes, and `at` is measured from its corner.
HOLOSUM_HD inline uint64_t morton_key(const vec3& at, float cell) {
  const auto along = [=](float t) {
    return spread_bits(static_cast<uint32_t>(smaller(larger(t / cell, 0), (1 << kAxisBits) - 1)));
  };
  return along(at.x) | along(at.y) << 1 | along(at.z) << 2;
}

template <class Executor>
Buffer<uint32_t> morton_order(const Executor& executor, DeviceSpan<const vec3> points, vec3 corner, float cell) {
  Buffer<uint64_t> keys(executor.memory(), points.size());
  Buffer<uint32_t> order(executor.memory(), points.size());
  uint64_t* const key = keys.data();
  uint32_t* const index = order.data();
  executor.for_each("morton keys", std::ssize(points), [=] HOLOSUM_HD(int64_t i) {
    key[i] = morton_key(points[i] - corner, cell);
    index[i] = static_cast<uint32_t>(i);
  });
  sort_by_key(executor, keys, order, 3 * kAxisBits);
  return order;
}

/// Without fused multiply-adds, so that distances kept from one back end are the ones another would measure.
HOLOSUM_HD inline float squared_length(float x, float y, float z) {
#ifdef __CUDA_ARCH__
  return __fmul_rn(x, x) + __fmul_rn(y, y) + __fmul_rn(z, z);
#else
  return x * x + y * y + z * z;
#endif
}

/// The smallest squared distances so far, in rising order. The first is the point's own.
struct Nearest {
  float squared[kNeighbours + 1];

  HOLOSUM_HD Nearest() {
    for (float& value : squared) value = std::numeric_limits<float>::max();
  }
  [[nodiscard]] HOLOSUM_HD float worst() const { return squared[kNeighbours]; }
  HOLOSUM_HD void offer(float value) {
    if (value >= worst()) return;
    for (int i = kNeighbours; i > 0; --i) squared[i] = smaller(squared[i], larger(squared[i - 1], value));
    squared[0] = smaller(squared[0], value);
  }
};

/// Node n has the children 2 n and 2 n + 1. The root is 1, and the first leaf is `leaves`.
struct Tree {
  const vec3* points;
  Box<float>* boxes;
  int count, leaves;
  float close_enough;  ///< A squared distance under which the keys no longer order the points.

  HOLOSUM_HD void bound(int node) const {
    auto box = Box<float>::empty();
    if (node < leaves) {
      box = boxes[2 * node] + boxes[2 * node + 1];
    } else {
      for (int i = first(node); i < end(node); ++i) box = box + Box<float>{points[i], points[i]};
    }
    boxes[node] = box;
  }

  /// Climbs from the point's own leaf, and searches the other branch at each fork.
  [[nodiscard]] HOLOSUM_HD float spacing(int index) const {
    const vec3 point = points[index];
    const int leaf = leaves + index / kLeafPoints;
    Nearest nearest;
    scan(leaf, point, nearest);
    int steps = 0;
    for (int node = leaf; node > 1 && nearest.worst() > close_enough; node /= 2)
      search(node ^ 1, point, nearest, steps);
    return sqrtf(nearest.worst());
  }

 private:
  [[nodiscard]] HOLOSUM_HD int first(int leaf) const { return (leaf - leaves) * kLeafPoints; }
  [[nodiscard]] HOLOSUM_HD int end(int leaf) const { return std::min(count, first(leaf) + kLeafPoints); }

  /// Depth first with no stack, from the end of the branch that lies next to the point along the curve.
  HOLOSUM_HD void search(int branch, const vec3& point, Nearest& nearest, int& steps) const {
    const int first_child = ~branch & 1;
    for (int node = branch; steps < kMostSteps; ++steps) {
      if (squared_distance(point, boxes[node]) < nearest.worst()) {
        if (node < leaves) {
          node = 2 * node + first_child;
          continue;
        }
        scan(node, point, nearest);
      }
      while (node != branch && (node & 1) != first_child) node >>= 1;
      if (node == branch) return;
      node ^= 1;
    }
  }

  HOLOSUM_HD void scan(int leaf, const vec3& point, Nearest& nearest) const {
    for (int i = first(leaf); i < end(leaf); ++i) {
      nearest.offer(squared_length(points[i].x - point.x, points[i].y - point.y, points[i].z - point.z));
    }
  }

  HOLOSUM_HD static float squared_distance(const vec3& point, const Box<float>& box) {
    const auto gap = [](float at, float low, float high) { return smaller(larger(at, low), high) - at; };
    return squared_length(gap(point.x, box.min.x, box.max.x), gap(point.y, box.min.y, box.max.y),
                          gap(point.z, box.min.z, box.max.z));
  }
};

}  // namespace neighbours

/// There must be more than kNeighbours points. `bounds` need only hold most of them.
template <class Executor>
void measure_spacing(const Executor& executor, DeviceSpan<const vec3> points, const Box<float>& bounds,
                     DeviceSpan<float> spacing, const std::stop_token& stop) {
  using namespace neighbours;
  Memory& memory = executor.memory();
  const int count = static_cast<int>(points.size());
  const float cell = largest(bounds.size()) / (1 << kAxisBits);

  const Buffer<uint32_t> permutation = morton_order(executor, points, bounds.min, cell);
  const Buffer<vec3> sorted_points(memory, count);
  const uint32_t* const order = permutation.data();
  vec3* const sorted = sorted_points.data();
  executor.for_each("gather points", count, [=] HOLOSUM_HD(int64_t i) { sorted[i] = points[order[i]]; });

  const auto leaves = static_cast<int>(std::bit_ceil<uint32_t>(ceil_div(count, kLeafPoints)));
  const Buffer<Box<float>> boxes(memory, 2 * leaves);
  const Tree tree{sorted, boxes.data(), count, leaves, square(2 * cell)};
  for (int level = leaves; level > 0; level /= 2) {
    executor.for_each("bound nodes", level, [=] HOLOSUM_HD(int64_t i) { tree.bound(level + static_cast<int>(i)); });
  }

  for_each_in_batches(executor, "find neighbours", count, kPointsPerLaunch, stop,
                      [=] HOLOSUM_HD(int64_t i) { spacing[order[i]] = tree.spacing(static_cast<int>(i)); });
  memory.finish();
}

}  // namespace holosum
