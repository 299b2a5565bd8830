#include "core/solve/picture/layout.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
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

/// How light gets from a slab to its planes.
class Reaching {
 public:
  explicit Reaching(const Beam& beam) : beam_(beam) {
    constexpr double kRinging = 1.5;  // Periods of the gap between the passband and its first copy.
    constexpr double kCrossTerm = 0.05;
    const double highest = std::max(beam.passband[0], beam.passband[1]);
    step = highest > 1.0 / 3 ? 3 : 4;
    ringing_ = kRinging / (static_cast<double>(kQuarters) / step - 2 * highest);
    // The transfer function is taken as a product of one for each axis. So far off, that errs by 44 dB under the light.
    const double x = square(beam.passband[0] * beam.wavelength / beam.grid.pitch_x),
                 y = square(beam.passband[1] * beam.wavelength / beam.grid.pitch_y);
    if (x + y < 1) furthest_ = kCrossTerm * beam.wavelength * std::pow(1 - x - y, 1.5) / (x * y);
  }

  /// In texels.
  [[nodiscard]] double reach(double distance) const {
    return std::ranges::max(lateral_travel(beam_, distance)) + ringing_;
  }

  /// Slabs within which light moves at most `travel` texels. Each is sampled as near to most of its jobs as that
  /// allows.
  [[nodiscard]] std::vector<Slab> cut(std::span<const double> z, std::span<const int> jobs, double travel) const {
    const double half = std::min(furthest_, travel / std::ranges::max(lateral_travel(beam_, 1)));
    std::vector<Slab> slabs;
    for (int first = 0, end = 0; first < std::ssize(z); first = end) {
      double moment = 0, weight = 0;
      for (; end < std::ssize(z) && z[end] - z[first] <= 2 * half; ++end) {
        moment += (jobs[end] + 1) * (z[end] - z[first]);
        weight += jobs[end] + 1;
      }
      slabs.push_back({z[first] + std::min(half, std::max(moment / weight, z[end - 1] - z[first] - half)), first, end});
    }
    return slabs;
  }

  /// In the time that a transform of the whole frame takes for one of its texels.
  [[nodiscard]] double cost(std::span<const Slab> slabs, std::span<const double> z, std::span<const int> jobs,
                            const Cells& cells) const {
    constexpr double kTileProduct = 35;
    double total = 0;
    for (const Slab& slab : slabs) {
      const Pair travel = lateral_travel(beam_, slab.z);
      total += (cells.width + std::min<double>(travel[0], cells.width)) *
               (cells.height + std::min<double>(travel[1], cells.height));
      for (int plane = slab.first_plane; plane < slab.end_plane; ++plane) {
        const double samples = (cells.texels() + 2 * reach(z[plane] - slab.z)) * kQuarters / step;
        total += kTileProduct * jobs[plane] * square(samples / kTile + 0.5);
      }
    }
    return total;
  }

  int step;

 private:
  Beam beam_;
  double ringing_, furthest_ = 0;
};

SlabWindow window_of(const Grid& grid, int margin, int step) {
  const auto samples = [&](int64_t texels) {
    return static_cast<int>(2 * ceil_div<int64_t>((texels + 2 * margin) * kQuarters, 2 * step));
  };
  return {samples(grid.width), samples(grid.height), margin, step};
}

/// visit(plane, whether it is in focus) for a cell's jobs in a slab.
template <class Visit>
void for_each_plane(const Marks& marks, const Marks& stack, int cell, const Slab& slab, Visit visit) {
  for (int first = slab.first_plane / 32 * 32; first < slab.end_plane; first += 32) {
    const uint32_t focused = marks.word(cell, first, true);
    for (uint32_t left = focused | marks.word(cell, first, false) | stack.word(0, first, true); left != 0;
         left &= left - 1) {
      const int plane = first + std::countr_zero(left);
      if (plane >= slab.first_plane && plane < slab.end_plane) visit(plane, (focused >> plane % 32 & 1) != 0);
    }
  }
}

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

SlabWindow SlabWindow::for_shape(const Beam& beam) {
  const int fine = samples_per_texel(beam);
  return {fine * static_cast<int>(beam.grid.width + 2 * kMargin),
          fine * static_cast<int>(beam.grid.height + 2 * kMargin), kMargin, kQuarters / fine};
}

Schedule plan_schedule(const Cells& cells, const Marks& marks, const Planes& planes, const Beam& beam,
                       int64_t batch_jobs) {
  std::array<uint32_t, kMostPlanes / 32> stacked{};
  const Marks stack{stacked.data(), marks.planes};
  for (const int plane : planes.stack) stack.word(0, plane, true) |= 1U << plane % 32;
  const int columns = cells.columns(), rows = cells.rows(), side = cells.texels();

  Schedule schedule{.bounds = std::vector<std::array<Range, 2>>(marks.planes)};
  std::vector<int> jobs(marks.planes);
  for (int row = 0, cell = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column, ++cell) {
      for_each_plane(marks, stack, cell, {0, 0, marks.planes}, [&](int plane, bool focused) {
        ++jobs[plane];
        if (!focused && (marks.word(cell, plane, false) >> plane % 32 & 1) == 0) return;
        auto& [across, down] = schedule.bounds[plane];
        across = {std::min(across.first, column * side), std::clamp(column * side + side, across.end, cells.width)};
        down = {std::min(down.first, row * side), std::min(row * side + side, cells.height)};
      });
    }
  }

  const Reaching reaching(beam);
  double least = HUGE_VAL;
  for (const double travel : {8, 12, 18, 27, 40, 60}) {
    std::vector<Slab> slabs = reaching.cut(planes.z, jobs, travel);
    if (const double cost = reaching.cost(slabs, planes.z, jobs, cells); cost < least) {
      least = cost;
      schedule.slabs = std::move(slabs);
    }
  }
  for (const Slab& slab : schedule.slabs) {
    for (int plane = slab.first_plane; plane < slab.end_plane; ++plane)
      schedule.reaches.push_back(static_cast<int>(std::ceil(kQuarters * reaching.reach(planes.z[plane] - slab.z))));
  }
  // The margin is a whole number of samples, and changes seldom as a scene moves.
  schedule.window =
      window_of(beam.grid, 6 * ceil_div(std::ranges::max(schedule.reaches) + 1, 6 * kQuarters), reaching.step);

  schedule.jobs.reserve(std::reduce(jobs.begin(), jobs.end()));
  schedule.starts.reserve(schedule.slabs.size() * cells.count() + 1);
  for (int number = 0; const Slab& slab : schedule.slabs) {
    const auto first = static_cast<int>(schedule.jobs.size());
    for (int row = 0, cell = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column, ++cell) {
        schedule.starts.push_back(static_cast<int>(schedule.jobs.size()));
        for_each_plane(marks, stack, cell, slab, [&](int plane, bool focused) {
          schedule.jobs.push_back({column, row, static_cast<int16_t>(plane),
                                   static_cast<int16_t>(schedule.reaches[plane]), focused,
                                   (stack.word(0, plane, true) >> plane % 32 & 1) != 0});
        });
      }
    }
    const int64_t count = std::ssize(schedule.jobs) - first,
                  batches = std::max<int64_t>(1, ceil_div(count, batch_jobs));
    for (int64_t i = 0; i < batches; ++i) {
      schedule.batches.push_back(
          {number, static_cast<int>(first + i * count / batches), static_cast<int>(first + (i + 1) * count / batches)});
    }
    ++number;
  }
  schedule.starts.push_back(static_cast<int>(schedule.jobs.size()));
  return schedule;
}

}  // namespace holosum::picture
