#include "core/solve/spots/list.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "core/base/random.hpp"
#include "core/io/read/input.hpp"
#include "core/optics/geometry.hpp"
#include "core/settings/quantity.hpp"

namespace holosum::spots {
namespace {

std::string length(double metres) { return describe_quantity(metres, Quantity::kLength); }

std::string place_of(const Source& spot) {
  return fmt::format("x = {}, y = {}{}", length(spot.x), length(spot.y), spot.z != 0 ? ", z = " + length(spot.z) : "");
}

bool is_on(const Source& spot) { return spot.amplitude != 0; }

/// Spots, in a hash table of cells that are `cell` times as large as an ellipsoid about each.
class Neighbours {
 public:
  Neighbours(std::span<const Source> spots, const Triple& radii, double cell)
      : spots_(spots),
        scale_{1 / radii[0], 1 / radii[1], 1 / radii[2]},
        per_cell_(1 / cell),
        latest_(std::bit_ceil(2 * spots.size()), 0),
        earlier_(spots.size()) {}

  void add(size_t i) {
    const auto [x, y, z] = scaled(i);
    earlier_[i] = std::exchange(slot(cell_of(x), cell_of(y), cell_of(z)), static_cast<uint32_t>(i + 1));
  }

  /// One that was added, and lies within the ellipsoid about spot i.
  std::optional<size_t> near(size_t i) {
    const auto [x, y, z] = scaled(i);
    for (int64_t layer = cell_of(z - 1); layer <= cell_of(z + 1); ++layer) {
      for (int64_t row = cell_of(y - 1); row <= cell_of(y + 1); ++row) {
        for (int64_t column = cell_of(x - 1); column <= cell_of(x + 1); ++column) {
          for (uint32_t number = slot(column, row, layer); number != 0; number = earlier_[number - 1]) {
            const Triple other = scaled(number - 1);
            if (square(other[0] - x) + square(other[1] - y) + square(other[2] - z) < 1) return number - 1;
          }
        }
      }
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] Triple scaled(size_t i) const {
    return {spots_[i].x * scale_[0], spots_[i].y * scale_[1], spots_[i].z * scale_[2]};
  }
  [[nodiscard]] int64_t cell_of(double at) const {
    constexpr double kFarthest = 1e15, kOffCentre = 0.382;  // So that round numbers lie on no cell's edge.
    return static_cast<int64_t>(std::min(kFarthest, std::max(-kFarthest, at * per_cell_)) + (0x1p40 + kOffCentre));
  }
  uint32_t& slot(int64_t x, int64_t y, int64_t z) {
    return latest_[random_bits(x + (static_cast<uint64_t>(z) << 32), y) & (latest_.size() - 1)];
  }

  std::span<const Source> spots_;
  Triple scale_;
  double per_cell_;
  std::vector<uint32_t> latest_, earlier_;  ///< Numbers from 1.
};

/// The first two spots within an ellipsoid of these radii. Cells that hold about one spot find them soonest.
std::optional<std::pair<size_t, size_t>> first_pair(std::span<const Source> spots, const Triple& radii, double cell) {
  Neighbours before(spots, radii, cell);
  for (size_t i = 0; i < spots.size(); ++i) {
    if (!is_on(spots[i])) continue;
    if (const std::optional<size_t> other = before.near(i)) return std::pair(*other, i);
    before.add(i);
  }
  return std::nullopt;
}

void require_shapes(const SpotList& list, const Sum& sum) {
  constexpr float kMostCharge = 1000;
  const Reach reach = geometry_of(sum).reach(sum);
  for (size_t i = 0; i < list.shapes.size(); ++i) {
    const auto [charge, radius] = list.shapes[i];
    if (list.shapes[i] == Shape{}) continue;
    if (!sum.fourier_lens)
      refuse("{}: spot {} has a charge or a radius, which need a --fourier-lens", list.name, i + 1);
    if (!(std::abs(charge) <= kMostCharge) || charge != std::round(charge)) {
      refuse("{}: the charge of spot {} is not a whole number from -{} to {}", list.name, i + 1, kMostCharge,
             kMostCharge);
    }
    if (!(radius >= 0)) {
      refuse("{}: the radius of spot {} is not a length from 0 up. It may have a unit only if x and y have", list.name,
             i + 1);
    }
    const Source& spot = list.spots[i];
    if (is_on(spot) && !reach.holds({std::abs(spot.x) + radius, std::abs(spot.y) + radius, spot.z})) {
      refuse("{}: the disc of spot {}, of radius {}, is partly out of reach. Check its unit", list.name, i + 1,
             length(radius));
    }
  }
}

Triple times(const Triple& size, double factor) { return {size[0] * factor, size[1] * factor, size[2] * factor}; }

/// The evenly spaced rows that spots lie in.
struct Rows {
  Pair centre, spacing, count;
};

std::optional<Rows> rows_of(std::span<const Source> spots) {
  constexpr double kFewestSpots = 8, kSlack = 0.35;  // Along the longer side. A honeycomb's rows are that uneven.
  constexpr double kSameRow = 1e-9;
  Pair least{spots[0].x, spots[0].y}, most = least;
  std::set<double> rows;
  for (const Source& spot : spots) {
    least = {std::min(least[0], spot.x), std::min(least[1], spot.y)};
    most = {std::max(most[0], spot.x), std::max(most[1], spot.y)};
    rows.insert(kSameRow * std::round(spot.y / kSameRow));
    if (spot.z != spots[0].z || square(rows.size()) > 16 * spots.size()) return std::nullopt;
  }
  const Pair count{static_cast<double>(spots.size()) / rows.size(), static_cast<double>(rows.size())};
  const auto gap = [&](int axis) { return count[axis] > 1 ? (most[axis] - least[axis]) / (count[axis] - 1) : 1; };
  const auto is_uneven = [&](double low, double high) { return std::abs((high - low) / gap(1) - 1) > 2 * kSlack; };
  if (std::max(count[0], count[1]) < kFewestSpots || gap(0) == 0 ||
      std::ranges::adjacent_find(rows, is_uneven) != rows.end()) {
    return std::nullopt;
  }
  return Rows{{(least[0] + most[0]) / 2, (least[1] + most[1]) / 2}, {gap(0), gap(1)}, count};
}

}  // namespace

Triple spot_size(std::span<const Source> spots, const Sum& sum) {
  const Geometry& geometry = geometry_of(sum);
  double nearest = std::numeric_limits<double>::infinity();
  for (const Source& spot : spots.first(geometry.traits().is_far_field ? 0 : spots.size())) {
    nearest = std::min(nearest, std::abs(spot.z));
  }
  const Figures figures = geometry.figures(sum, nearest);
  return {figures.resolution[0], figures.resolution[1], figures.depth_of_field};
}

void require_spots(const SpotList& list, const Sum& sum) {
  if (std::ssize(list.spots) > kMostSpots) {
    refuse("{}: {} spots are over the limit of {}", list.name, list.spots.size(), kMostSpots);
  }
  require_reach(list, sum);
  require_shapes(list, sum);
  if (std::ranges::none_of(list.spots, is_on)) refuse("{}: every spot has an intensity of 0", list.name);
}

void require_reach(const SpotList& list, const Sum& sum) {
  const Geometry& geometry = geometry_of(sum);
  const Reach reach = geometry.reach(sum);
  const auto is_beyond = [&](const Source& spot) { return is_on(spot) && !reach.holds(spot); };
  for (size_t i = 0; i < list.spots.size(); ++i) {
    const Source& spot = list.spots[i];
    if (!std::isfinite(spot.x + spot.y + spot.z + spot.amplitude)) {
      refuse("{}: spot {} has a value that is not a finite number", list.name, i + 1);
    }
    if (!is_beyond(spot)) continue;
    const auto others = std::ranges::count_if(list.spots, is_beyond) - 1;
    refuse("{}: spot {} at {} is out of reach{}{}{}", list.name, i + 1, place_of(spot),
           geometry.beyond_reach(sum, spot),
           sum.band_limit != BandLimit{} ? ", and the band that the encoding, the carrier and --aperture leave" : "",
           others > 0 ? fmt::format(". {} more are too", others) : "");
  }
}

void require_apart(const SpotList& list, const Sum& sum) {
  constexpr double kCoincide = 1e-3, kCell = 1024;
  if (const auto pair = first_pair(list.spots, times(spot_size(list.spots, sum), kCoincide), kCell)) {
    refuse("{}: spots {} and {} coincide, at {}. Leave one out, or check the unit", list.name, pair->first + 1,
           pair->second + 1, place_of(list.spots[pair->first]));
  }
}

// Darkness beside a spot would push it aside, and two dark spots in one place would both take out the same light.
std::vector<uint8_t> find_dark(const SpotList& list, const Triple& size) {
  constexpr double kClearance = 2, kCell = 4;
  if (std::ranges::all_of(list.spots, is_on)) return {};
  double widest = 0;
  for (const Shape& shape : list.shapes) widest = std::max(widest, shape.radius + std::abs(shape.charge) * size[0]);
  const double across = kClearance * (std::max(size[0], size[1]) + widest);
  Neighbours taken(list.spots, {across, across, kClearance * size[2]}, kCell);
  for (size_t i = 0; i < list.spots.size(); ++i) {
    if (is_on(list.spots[i])) taken.add(i);
  }
  std::vector<uint8_t> dark(list.spots.size());
  for (size_t i = 0; i < dark.size(); ++i) {
    dark[i] = static_cast<uint8_t>(!is_on(list.spots[i]) && !taken.near(i));
    if (dark[i] != 0) taken.add(i);
  }
  return dark;
}

std::vector<std::string> notes_on(const SpotList& list, const Modulation& modulation, int channel) {
  constexpr double kZeroOrderSizes = 2, kCell = 8;
  const Sum sum = modulation.sum(channel);
  const Triple size = spot_size(list.spots, sum);
  std::vector<std::string> notes;
  if (const auto pair = first_pair(list.spots, size, kCell)) {
    notes.push_back(
        fmt::format("Spots {} and {} overlap, and others may: a spot measures {} by {} from its peak to its edge.",
                    pair->first + 1, pair->second + 1, length(size[0]), length(size[1])));
  }
  const std::optional<Triple> found = geometry_of(sum).zero_order(modulation, channel);
  if (!found) return notes;
  const Triple& zero = *found;
  const auto on_it = std::ranges::find_if(list.spots, [&](const Source& spot) {
    return is_on(spot) && square((spot.x - zero[0]) / size[0]) + square((spot.y - zero[1]) / size[1]) +
                                  square((spot.z - zero[2]) / size[2]) <
                              square(kZeroOrderSizes);
  });
  if (on_it != list.spots.end()) {
    notes.push_back(
        fmt::format("Spot {} at {} lies on the zero order. On a bench, the light that the modulator misses adds to it: "
                    "move the spots aside.",
                    on_it - list.spots.begin() + 1, place_of(*on_it)));
  }
  return notes;
}

float brightest(const SpotList& list) {
  float amplitude = 0;
  for (const Source& spot : list.spots) amplitude = std::max(amplitude, std::abs(spot.amplitude));
  return amplitude;
}

double power_of(const SpotList& list) {
  double power = 0;
  for (const Source& spot : list.spots) power += square<double>(spot.amplitude);
  return power;
}

// With the phases pi i^2 / n, the n spots of a row add up to light of an even magnitude, which a phase frame loses
// nothing of. But weights hardly move such spots' intensities, so a slightly weaker chirp gives up 1% of the light and
// is evened out three times as well. A little noise breaks its symmetry, which the search could not leave.
std::vector<float> first_phases(std::span<const Source> spots, uint64_t seed, bool lattice) {
  constexpr float kNoise = 0.15F;
  constexpr double kChirp = 0.93;
  const std::optional<Rows> rows = lattice ? rows_of(spots) : std::nullopt;
  std::vector<float> turns(spots.size());
  for (size_t i = 0; i < spots.size(); ++i) {
    turns[i] = random_unit(seed, i);
    if (!rows) continue;
    const auto along = [&](int axis, double at) {
      return kChirp * square((at - rows->centre[axis]) / rows->spacing[axis]) / (2 * rows->count[axis]);
    };
    turns[i] = fraction_of_turn(along(0, spots[i].x) + along(1, spots[i].y)) + kNoise * turns[i];
  }
  return turns;
}

std::vector<double> planes_of(std::span<const Source> spots, int most) {
  std::set<double> depths;
  for (const Source& spot : spots) {
    if (is_on(spot)) depths.insert(spot.z);
  }
  if (std::ssize(depths) <= most) return {depths.begin(), depths.end()};
  std::vector<double> planes(most);
  for (int i = 0; i < most; ++i) planes[i] = std::lerp(*depths.begin(), *depths.rbegin(), i / (most - 1.0));
  return planes;
}

Motion compare_lists(std::span<const Source> from, std::span<const Source> to, std::span<const Stride> earlier,
                     std::vector<Stride>& strides) {
  constexpr float kMostOnward = 1.25F;
  Motion motion;
  float along = 0, before = 0;
  strides.resize(to.size());
  for (size_t i = 0; i < to.size(); ++i) {
    motion.amplitudes_change |= to[i].amplitude != from[i].amplitude;
    const auto x = static_cast<float>(to[i].x - from[i].x), y = static_cast<float>(to[i].y - from[i].y),
               z = static_cast<float>(to[i].z - from[i].z);
    strides[i] = {x, y, z};
    if (earlier.empty() || !is_on(to[i])) continue;
    along += x * earlier[i][0] + y * earlier[i][1] + z * earlier[i][2];
    before += square(earlier[i][0]) + square(earlier[i][1]) + square(earlier[i][2]);
  }
  if (along > 0 && before > 0 && !motion.amplitudes_change) motion.onward = std::min(along / before, kMostOnward);
  return motion;
}

}  // namespace holosum::spots
