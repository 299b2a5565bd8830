#include "core/solve/lens/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/base/error.hpp"
#include "core/base/random.hpp"
#include "core/optics/geometry.hpp"

namespace holosum::lens {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();
constexpr int kDepthBins = 1024;
constexpr int kMostLayers = 256;
constexpr double kLayersShare = 0.4;  // Of the tolerance.
constexpr double kRoughError = 0.03;  // In radians. It takes under 0.1% of a spot's light.
constexpr int kShortestPeriod = 4 * kTile;
constexpr int kColumnGrain = 4 * kTile;  // A GPU plans a transform for each number of columns, so there are few.
constexpr int kBatchBits = 21;           // A slab takes 2^21 sources at a time, so that no launch is long.
// Adding this rounds a length to 0.2 pm, so that a row stays one line whatever arithmetic placed it.
constexpr double kRounder = 1536;

/// The least multiple of kTile from here on that transforms quickly.
int64_t fast_period(double at_least) {
  for (auto tiles = static_cast<int64_t>(std::ceil(at_least / kTile));; ++tiles) {
    int64_t rest = tiles;
    for (const int factor : {2, 3, 5}) {
      while (rest % factor == 0) rest /= factor;
    }
    if (rest == 1) return tiles * kTile;
  }
}

/// The Gaussian's copy from the next period meets the grid's edge at exp(-fade (1 - 1 / sigma)) of the Gaussian itself,
/// for a period of sigma times the grid. Dividing by it raises all other errors by up to exp(fade / (4 sigma^2)).
SheetAxis sheet_axis(int64_t texels, double oversampling, double nepers) {
  const int64_t period = fast_period(std::max<double>(oversampling * texels, kShortestPeriod));
  const double sigma = static_cast<double>(period) / texels, fade = nepers / (1 - 1 / sigma);
  return {.period = static_cast<int>(period),
          .fade = static_cast<float>(fade),
          .cutoff = static_cast<float>(nepers + fade / (4 * sigma * sigma))};
}

double radius_at(const SheetAxis& sheet, const LensAxis& axis, double depth) {
  return std::ceil(sheet.radius_for(sheet.bend(axis.chirp(0, depth).curvature)));
}

/// Narrows the sheet to the frequencies between these two, if it can.
void narrow(SheetAxis& sheet, double least, double most) {
  const double first = std::floor(least * sheet.period) - sheet.radius - sheet.play - 3;
  const double cells =
      kColumnGrain * std::ceil((most * sheet.period + sheet.radius + sheet.play + 4 - first) / kColumnGrain);
  if (cells >= sheet.period) return;
  sheet.first = static_cast<int>(std::fmod(first, sheet.period));
  sheet.cells = std::max(static_cast<int>(cells), sheet.span() * kTile);
}

/// The tile that holds the cell just before the widest patch about a frequency.
uint32_t home_tile(const SheetAxis& sheet, double per_period, double frequency) {
  const double turns = frequency - (sheet.first + sheet.radius + sheet.play + 1) * per_period;
  const double part = turns - static_cast<double>(static_cast<int64_t>(turns));  // std::floor takes far longer.
  const int tiles = sheet.period / kTile, tile = static_cast<int>((part < 0 ? part + 1 : part) * tiles);
  return std::min(tile, sheet.tiles() - 1);
}

}  // namespace

const Plan& Planner::plan(std::span<const Source> sources, const Sum& sum, const EngineOptions& options,
                          const PointHints& hints) {
  plan_.kept = hints.moved && sum == sum_ && options == options_ && still_fits(sources);
  if (plan_.kept) return plan_;
  planned_.clear();
  plan_.axes = LensAxes(sum);
  survey(sources, sum);
  plan_.layers = layers_within(kLayersShare * options.tolerance);
  plan_.rough_layers = layers_within(std::max(kLayersShare * options.tolerance, kRoughError));
  const auto count = static_cast<double>(counted_.size()), texels = static_cast<double>(sum.grid.texels());
  const double sheet =
      options.engine == Engine::kDirect || count == 0 ? kNever : lay_sheet(sources, options, hints.moved);
  const double across = count * sum.grid.width * costs_.phasor, lines = (sheet - across) / texels;
  const bool may_choose = options.engine == Engine::kAuto || sheet == kNever;
  const bool by_lines = may_choose && lines >= 1 && find_lines(sources, static_cast<int64_t>(std::min(lines, count)));
  plan_.way = by_lines ? Way::kLines : Way::kSheet;
  // A float holds a wave's phase by texels only to about this.
  constexpr double kTightestByTexels = 5e-4;
  const double layered =
      plan_.layers.count * ((by_lines ? across + plan_.lines() * texels : sheet) + costs_.layer * texels);
  if (!hints.shapes.empty() || plan_.layers.count > kMostLayers ||
      (may_choose && options.tolerance >= kTightestByTexels && costs_.texel * count * texels < layered)) {
    plan_.way = Way::kTexels;
    plan_.layers = plan_.rough_layers = {};
    plan_.order = counted_;
  }
  if (plan_.way == Way::kSheet) find_tiles(sources);
  if (hints.moved && plan_.missing == 0) planned_.assign(sources.begin(), sources.end());
  sum_ = sum;
  options_ = options;
  return plan_;
}

// A sheet is not kept for sources that have gone far, so lines are found again when the sources come to form some.
bool Planner::still_fits(std::span<const Source> sources) const {
  if (sources.empty() || sources.size() != planned_.size()) return false;
  const auto play = [&](const SheetAxis& sheet, const LensAxis& axis) {
    return plan_.way != Way::kSheet ? kNever : sheet.play / std::abs(axis.chirp(1, 0).frequency * sheet.period);
  };
  const double across = play(plan_.across, plan_.axes.x), down = play(plan_.down, plan_.axes.y);
  const Reach reach = behind_lens().reach(sum_);
  for (size_t i = 0; i < sources.size(); ++i) {
    const Source &now = sources[i], &then = planned_[i];
    if (!(std::abs(now.x - then.x) < across && std::abs(now.y - then.y) < down && now.z == then.z) ||
        (now.amplitude != 0) != (then.amplitude != 0) || !(now.amplitude == 0 || reach.holds(now))) {
      return false;
    }
  }
  for (int64_t line = 0; plan_.way == Way::kLines && line < plan_.lines(); ++line) {
    const auto members = std::span(plan_.order).first(plan_.starts[line + 1]).subspan(plan_.starts[line]);
    const double y = sources[members.front()].y + kRounder;
    if (std::ranges::any_of(members, [&](uint32_t i) { return sources[i].y + kRounder != y; })) return false;
  }
  return true;
}

void Planner::survey(std::span<const Source> sources, const Sum& sum) {
  const Reach reach = behind_lens().reach(sum);
  Box box{{kNever, kNever, kNever}, {-kNever, -kNever, -kNever}};
  counted_.resize(sources.size());
  size_t count = 0, missing = 0;
  for (size_t i = 0; i < sources.size(); ++i) {
    const Source& source = sources[i];
    if (!std::isfinite(source.x + source.y + source.z + source.amplitude + source.phase)) {
      throw InputError(fmt::format("source {} has a value that is not a finite number", i + 1));
    }
    if (source.amplitude == 0) continue;
    if (!reach.holds(source)) {
      ++missing;
      continue;
    }
    counted_[count++] = static_cast<uint32_t>(i);
    const double at[3] = {source.x, source.y, source.z};
    for (int axis = 0; axis < 3; ++axis) {
      box.least[axis] = std::min(box.least[axis], at[axis]);
      box.most[axis] = std::max(box.most[axis], at[axis]);
    }
  }
  counted_.resize(count);
  plan_.missing = static_cast<int64_t>(missing);
  box_ = box;
}

// Through m of Chebyshev's points, exp(i a t) is met on [-1, 1] to within 2 (a / 2)^m / m!.
Layers Planner::layers_within(double error) const {
  const double least = box_.least[2], most = box_.most[2];
  if (counted_.empty() || !plan_.axes.has_rest(std::max(-least, most), error)) return {};
  Layers layers{1, (least + most) / 2, (most - least) / 2};
  const double radians = kTwoPi * plan_.axes.widest_rest * layers.half;
  for (double left = radians; left > error && layers.count <= kMostLayers;) left *= radians / (2 * ++layers.count);
  return layers;
}

double Planner::lay_sheet(std::span<const Source> sources, const EngineOptions& options, bool moving) {
  // Each axis has two errors of up to exp(-nepers). A tight tolerance leaves no room for a float's rounding to be
  // raised much. Sources that crowd within one spot's width can send all their light to just beyond the grid's edge.
  constexpr double kErrors = 4, kTight = 5e-4, kLongestPeriod = 1 << 24;
  const LensAxis &x = plan_.axes.x, &y = plan_.axes.y;
  const auto widths = [&](const LensAxis& axis, int along) {
    return 1 + std::abs(axis.chirp(box_.most[along] - box_.least[along], 0).frequency) * axis.texels;
  };
  const double crowd = std::max(1.0, static_cast<double>(counted_.size()) / (widths(x, 0) * widths(y, 1)));
  const double error = options.tolerance / std::sqrt(crowd);
  const double oversampling = error < kTight ? 2 : 1.5, nepers = std::log(kErrors / error);
  if (oversampling * std::max(x.texels, y.texels) > kLongestPeriod) return kNever;
  SheetAxis &across = plan_.across, &down = plan_.down;
  across = sheet_axis(x.texels, oversampling, nepers);
  down = sheet_axis(y.texels, oversampling, nepers);
  const double cost = cut_slabs(sources);
  if (cost == kNever) return kNever;

  for (SheetAxis* sheet : {&across, &down}) {
    sheet->play = moving ? ((sheet->span() - 1) * kTile - 2 * sheet->radius - 3) / 2 : 0;
  }
  across.cells = across.period;
  down.cells = down.period;
  const double slack = std::abs(x.chirp(0, box_.most[2] - box_.least[2]).frequency);
  narrow(across, x.chirp(box_.least[0], 0).frequency - slack, x.chirp(box_.most[0], 0).frequency + slack);
  const double values = static_cast<double>(across.cells) * down.period + static_cast<double>(across.period) * y.texels;
  return values * sizeof(Complex) > options.workspace ? kNever : cost;
}

// A slab costs a transform, and a thick one costs wide patches. Each lies in the middle of the depths that it takes, so
// that a few flat arrays get a sheet each.
double Planner::cut_slabs(std::span<const Source> sources) {
  struct Depths {
    double least = kNever, most = -kNever;
  };
  const double depth = box_.most[2] - box_.least[2];
  bins_per_metre_ = depth > std::numeric_limits<float>::min() ? (kDepthBins - 1) / depth : 0;
  std::vector<Depths> bins(1, {box_.least[2], box_.most[2]});
  if (bins_per_metre_ > 0) {
    bins.assign(kDepthBins, {});
    for (const uint32_t i : counted_) {
      Depths& bin = bins[bin_of(sources[i].z)];
      bin = {std::min(bin.least, sources[i].z), std::max(bin.most, sources[i].z)};
    }
  }
  const LensAxis &x = plan_.axes.x, &y = plan_.axes.y;
  double least_cost = kNever;
  std::vector<uint32_t> slab_of_bin(bins.size());
  for (size_t parts = 1; parts <= bins.size(); parts += 1 + parts / 4) {
    std::vector<Depths> slabs;
    double thickest = 0;
    for (size_t i = 0; i < bins.size(); ++i) {
      if (bins[i].least == kNever) continue;
      if (slabs.empty() || bins[i].most - slabs.back().least > depth / parts) slabs.push_back(bins[i]);
      slabs.back().most = bins[i].most;
      thickest = std::max(thickest, slabs.back().most - slabs.back().least);
      slab_of_bin[i] = static_cast<uint32_t>(slabs.size() - 1);
    }
    const double transforms = costs_.transform * slabs.size() * x.texels * y.texels;
    if (transforms >= least_cost) break;
    const double across = radius_at(plan_.across, x, thickest / 2), down = radius_at(plan_.down, y, thickest / 2);
    const auto fits = [](double radius, const SheetAxis& axis) {
      return radius <= std::min(+kWidestRadius, axis.period / 2 - kTile - 2);
    };
    const double cost =
        transforms + costs_.cell * counted_.size() * (2 * across + costs_.padding) * (2 * down + costs_.padding);
    if (!fits(across, plan_.across) || !fits(down, plan_.down) || cost >= least_cost) continue;
    least_cost = cost;
    plan_.across.radius = static_cast<int>(across);
    plan_.down.radius = static_cast<int>(down);
    slab_of_bin_ = slab_of_bin;
    plan_.slabs.clear();
    for (const Depths& slab : slabs) plan_.slabs.push_back(0.5 * (slab.least + slab.most));
  }
  return least_cost;
}

bool Planner::find_lines(std::span<const Source> sources, int64_t most) {
  using Line = std::array<uint64_t, 2>;
  std::vector<Line> lines;
  slots_.assign(std::bit_ceil<size_t>(2 * most + 2), 0);  // A hash table of each line's number, from 1.
  keys_.resize(counted_.size());
  for (size_t i = 0; i < counted_.size(); ++i) {
    const Source& source = sources[counted_[i]];
    const Line line{std::bit_cast<uint64_t>(source.y + kRounder), std::bit_cast<uint64_t>(source.z + kRounder)};
    const size_t mask = slots_.size() - 1;
    size_t slot = random_bits(line[0], line[1]) & mask;
    while (slots_[slot] != 0 && lines[slots_[slot] - 1] != line) slot = (slot + 1) & mask;
    if (slots_[slot] == 0) {
      if (std::ssize(lines) == most) return false;
      lines.push_back(line);
      slots_[slot] = static_cast<uint32_t>(lines.size());
    }
    keys_[i] = slots_[slot] - 1;
  }
  sort_by_keys(lines.size());
  return true;
}

void Planner::find_tiles(std::span<const Source> sources) {
  const std::vector<double> depths = plan_.slabs;
  for (size_t batch = 0; batch < (counted_.size() - 1) >> kBatchBits; ++batch) {
    plan_.slabs.insert(plan_.slabs.end(), depths.begin(), depths.end());
  }
  const LensAxis x = plan_.axes.x, y = plan_.axes.y;
  const SheetAxis across = plan_.across, down = plan_.down;
  const double per_column = 1.0 / across.period, per_row = 1.0 / down.period;
  keys_.resize(counted_.size());
  for (size_t i = 0; i < counted_.size(); ++i) {
    const Source& source = sources[counted_[i]];
    const size_t slab = slab_of_bin_[bin_of(source.z)];
    const double z = source.z - depths[slab];
    const size_t row = ((i >> kBatchBits) * depths.size() + slab) * down.tiles() +
                       home_tile(down, per_row, y.chirp(source.y, z).frequency);
    keys_[i] =
        static_cast<uint32_t>(row * across.tiles() + home_tile(across, per_column, x.chirp(source.x, z).frequency));
  }
  sort_by_keys(plan_.slabs.size() * plan_.tiles());
}

void Planner::sort_by_keys(size_t count) {
  std::vector<uint32_t>& starts = plan_.starts;
  starts.assign(count + 2, 0);
  for (const uint32_t key : keys_) ++starts[key + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  plan_.order.resize(counted_.size());
  for (size_t i = 0; i < counted_.size(); ++i) plan_.order[starts[keys_[i] + 1]++] = counted_[i];
  starts.pop_back();
}

}  // namespace holosum::lens
