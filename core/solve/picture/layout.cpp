#include "core/solve/picture/layout.hpp"

#include <algorithm>
#include <utility>

#include "core/optics/hop.hpp"

namespace holosum::picture {
namespace {

/// Each plane lies in the middle of the bins that it takes, so a depth map of a few levels keeps them exactly.
Planes gather_bins(std::span<const uint32_t> occupied, double back, double step, double thickness) {
  Planes planes{.of_bin = std::vector<uint8_t>(occupied.size())};
  int64_t first = 0;
  for (int64_t bin = 0; bin < std::ssize(occupied); ++bin) {
    planes.of_bin[bin] = bin > 0 ? planes.of_bin[bin - 1] : 0;
    if (occupied[bin] == 0) continue;
    if (planes.z.empty() || (bin - first) * step > thickness) {
      first = bin;
      planes.z.emplace_back();
    }
    planes.z.back() = back + 0.5 * (first + bin) * step;
    planes.of_bin[bin] = static_cast<uint8_t>(planes.z.size() - 1);
  }
  return planes;
}

/// At most `most` planes, spread evenly and no closer than `gap`.
std::vector<int> spread_stack(std::span<const double> z, double gap, int64_t most) {
  const double depth = z.back() - z.front();
  const int64_t count = std::clamp<int64_t>(std::llround(std::min<double>(depth / gap + 1, most)), 1, std::ssize(z));
  std::vector<int> stack;
  for (int64_t i = 0; i < count; ++i) {
    const double wanted = z.front() + (depth + depth / z.size()) * (i + 0.5) / count - 0.5 * depth / z.size();
    const auto nearest = std::ranges::min_element(z, {}, [&](double at) { return std::abs(at - wanted); });
    const auto plane = static_cast<int>(nearest - z.begin());
    if (stack.empty() || stack.back() != plane) stack.push_back(plane);
  }
  return stack;
}

/// The planes that each tile needs, for tiles of one size.
struct Tiling {
  Tiling(std::span<const PlaneSet> cells, const PlaneSet& everywhere, const Grid& grid, int cells_per_side)
      : inner(cells_per_side * kCell),
        columns(ceil_div<int>(grid.width, inner)),
        rows(ceil_div<int>(grid.height, inner)),
        planes(int64_t{columns} * rows, everywhere) {
    const auto cell_columns = ceil_div<int64_t>(grid.width, kCell);
    for (int64_t cell = 0; cell < std::ssize(cells); ++cell) {
      planes[cell / cell_columns / cells_per_side * columns + cell % cell_columns / cells_per_side] |= cells[cell];
    }
  }

  /// A tile's own transforms cost about as much as one plane's.
  [[nodiscard]] int64_t cost() const {
    int64_t transforms = 0;
    for (const PlaneSet& set : planes) transforms += 1 + static_cast<int64_t>(set.count());
    return transforms * square(inner + 2 * kMargin);
  }

  int inner, columns, rows;
  std::vector<PlaneSet> planes;
};

}  // namespace

double depth_of_focus(const Beam& beam) {
  const double highest = std::max(beam.passband[0] / beam.grid.pitch_x, beam.passband[1] / beam.grid.pitch_y);
  return 1 / (4 * beam.wavelength * square(highest));
}

Beam reaching(Beam beam, double distance) {
  constexpr double kFresnelZones = 4;  // Diffraction brings in light from a little beyond.
  const Grid& grid = beam.grid;
  const auto narrow = [&](double& passband, int64_t texels, double pitch) {
    const double across = (texels + 2 * kMargin) * pitch + kFresnelZones * std::sqrt(beam.wavelength * distance);
    passband = std::min(passband, across / std::hypot(across, distance) * pitch / beam.wavelength);
  };
  narrow(beam.passband[0], grid.width, grid.pitch_x);
  narrow(beam.passband[1], grid.height, grid.pitch_y);
  return beam;
}

Planes choose_planes(std::span<const uint32_t> occupied, double back, double step, const Beam& beam, Freedom freedom) {
  const double focus = depth_of_focus(beam);
  // Random light through a narrow aperture has the least to spare, and the fewest planes to pay for.
  const bool finer = freedom == Freedom::kRandom && samples_per_texel(beam) == 1;
  Planes planes;
  for (double thickness = (finer ? 1 : 1.2) * focus; planes.z.empty() || planes.z.size() > kMostPlanes;
       thickness *= 1.25) {
    planes = gather_bins(occupied, back, step, thickness);
  }
  // The blur's error is mostly haze, which all planes share: twice as many gain 0.1 to 0.3 dB.
  const int64_t most = freedom == Freedom::kSmooth ? 4 : 6;
  if (freedom != Freedom::kOneRandomFrame) planes.stack = spread_stack(planes.z, 2.5 * focus, most);
  return planes;
}

std::vector<Slab> cut_slabs(const Planes& planes, const Beam& beam) {
  // The rest of the margin is for diffraction, which carries the light of a narrow beam further beyond its rays.
  const double room = kMargin - (samples_per_texel(beam) == 2 ? 3 : 6);
  const Pair travel = lateral_travel(beam, 1);
  const double thickness = 2 * room / std::max(travel[0], travel[1]);
  std::vector<Slab> slabs;
  for (int plane = 0; plane < std::ssize(planes.z); ++plane) {
    if (slabs.empty() || planes.z[plane] - planes.z[slabs.back().first_plane] > thickness) slabs.push_back({0, plane});
    slabs.back().z = 0.5 * (planes.z[slabs.back().first_plane] + planes.z[plane]);
    slabs.back().end_plane = plane + 1;
  }
  return slabs;
}

Schedule plan_schedule(std::span<const PlaneSet> cells, std::span<const int> stack, std::span<const Slab> slabs,
                       const Beam& beam, int64_t batch_samples) {
  PlaneSet everywhere;
  std::vector<int> place(kMostPlanes, -1);
  for (int i = 0; i < std::ssize(stack); ++i) {
    everywhere.set(stack[i]);
    place[stack[i]] = i;
  }
  constexpr int kLargestSide = 256;  // In half precision, cuFFT takes several times as long per sample at 512.
  const int fine = samples_per_texel(beam);
  std::vector<Tiling> tilings;
  for (int side = 1; fine * (side * kCell + 2 * kMargin) <= kLargestSide; side = 2 * side + 1)
    tilings.emplace_back(cells, everywhere, beam.grid, side);
  const Tiling& tiling = *std::ranges::min_element(tilings, {}, &Tiling::cost);

  Schedule schedule{.side = fine * (tiling.inner + 2 * kMargin), .margin = fine * kMargin};
  const int64_t most_jobs = std::max<int64_t>(2, batch_samples / square(schedule.side));
  for (const Slab& slab : slabs) {
    std::vector<Batch>& batches = schedule.batches.emplace_back();
    bool open = false;
    const auto add = [&](int column, int row, int plane) {
      if (!std::exchange(open, true) || batches.back().jobs == most_jobs) {
        batches.push_back({static_cast<int>(schedule.tiles.size()), 0, static_cast<int>(schedule.jobs.size()), 0});
      }
      Batch& batch = batches.back();
      if (batch.tiles == 0 || schedule.tiles.back().column != column || schedule.tiles.back().row != row) {
        schedule.tiles.push_back({column, row, batch.jobs});
        schedule.most_tiles = std::max(schedule.most_tiles, ++batch.tiles);
      }
      schedule.jobs.push_back({batch.tiles - 1, plane, place[plane]});
      schedule.tiles.back().end_job = ++batch.jobs;
      schedule.most_jobs = std::max(schedule.most_jobs, batch.jobs);
    };
    // Tiles whose columns and rows are both alike in parity do not overlap.
    for (int parity = 0; parity < 4; ++parity, open = false) {
      for (int row = parity / 2; row < tiling.rows; row += 2) {
        for (int column = parity % 2; column < tiling.columns; column += 2) {
          for (int plane = slab.first_plane; plane < slab.end_plane; ++plane) {
            if (tiling.planes[row * tiling.columns + column][plane])
              add(column * fine * tiling.inner, row * fine * tiling.inner, plane);
          }
        }
      }
    }
  }
  return schedule;
}

}  // namespace holosum::picture
