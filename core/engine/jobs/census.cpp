#include "core/engine/jobs/census.hpp"

#include <algorithm>

namespace holosum::engine {
namespace {

/// Draws one axis's lines of one tier.
struct FanDrawer {
  const SlabView& view;
  const Layer &first, &last;
  int axis;

  /// The tangents from a tile's centre to the centres of the cells that may light it. It may be less than empty.
  [[nodiscard]] Interval directions(int tile) const {
    const Axis& along = view.space.axis[axis];
    const Tiling& tiling = view.tiling(axis);
    const double centre = tiling.centre(tile) * along.step;
    const double low = first.origin[axis] - centre, high = low + first.cells[axis] / double{first.per_length[axis]};
    const double slack = 1e-6 * (along.last() + std::abs(low) + std::abs(high));  // Cells are found in float.
    const double cell = std::min(high - low, view.slab.scheme.cell[axis] * last.front / view.slab.swarm.depth.low);
    const double cone = along.tangent * first.back / first.middle * (1 + 1e-5) + (cell / 2 + slack) / first.front;
    const double before = centre - std::max(tiling.first_texel(tile), 0) * along.step;
    const double after = (std::min(tiling.first_texel(tile + 1), along.texels) - 1) * along.step - centre;
    const auto over_depths = [&](double offset) {
      return Interval{std::min(offset / first.middle, offset / last.middle),
                      std::max(offset / first.middle, offset / last.middle)};
    };
    return {std::max(over_depths(low - slack).low, over_depths(-before).low - cone),
            std::min(over_depths(high + slack).high, over_depths(after).high + cone)};
  }

  /// `stretch` holds every column's, for the rows.
  void draw(double width, Interval stretch, Census::Fans& fans, std::vector<PencilLine>& lines) const {
    const size_t start = lines.size();
    std::vector<Census::Fan>& own = fans.along[axis];
    for (int tile = 0; tile < view.tiling(axis).count; ++tile) {
      const Interval seen = directions(tile);
      if (seen.length() <= 0) continue;
      if (own.empty()) fans.first_tile[axis] = tile;
      own.resize(tile - fans.first_tile[axis]);
      const double low = std::min(seen.low / stretch.low, seen.low / stretch.high);
      const double length = std::max(seen.high / stretch.low, seen.high / stretch.high) - low;
      const int count = static_cast<int>(std::ceil(length / width));
      const auto from = static_cast<float>(view.tiling(axis).centre(tile) * view.space.axis[axis].step -  //
                                           first.origin[axis]);
      own.push_back({static_cast<int>(lines.size() - start), count});
      for (int i = 0; i < count; ++i) {
        PencilLine line{from, i == 0 ? static_cast<float>(low) : lines.back().high,
                        static_cast<float>(low + length * (i + 1) / count), 1, tile - fans.first_tile[axis]};
        if (axis == 0) line.stretch = std::sqrt(1 + square(line.middle()));
        lines.push_back(line);
      }
    }
  }
};

}  // namespace

Census::Census(Memory& memory) : device_tiers_(memory), device_lines_(memory), counts_(memory) {}

void Census::clear() {
  tiers_.clear();
  fans_.clear();
  lines_.clear();
  pencils_ = strips_ = units_ = 0;
  runs_ = 0;
}

void Census::add(const SlabView& view) {
  const Scheme& scheme = view.slab.scheme;
  const int each = scheme.layers / scheme.tiers;
  for (int index = 0; index < scheme.tiers; ++index) {
    const Layer &first = view.layers[index * each], &last = view.layers[(index + 1) * each - 1];
    Tier tier{.first_layer = view.slab.first_layer + index * each,
              .layers = each,
              .first_pencil = pencils_,
              .first_strip = strips_,
              .first_unit = units_,
              .job_sources = static_cast<uint32_t>(scheme.job_sources),
              .depth = static_cast<float>(middle_depth(first.front, last.back))};
    Fans& fans = fans_.emplace_back();
    Interval stretch{1, 1};
    for (int a = 0; a < 2; ++a) {
      tier.first_line[a] = static_cast<int>(lines_.size());
      FanDrawer{view, first, last, a}.draw(scheme.pencil_width(a, first.front / view.slab.swarm.depth.low), stretch,
                                           fans, lines_);
      tier.lines[a] = static_cast<int>(lines_.size()) - tier.first_line[a];
      if (a > 0 || tier.lines[a] == 0) continue;
      const auto [least, most] = std::ranges::minmax(std::span(lines_).last(tier.lines[a]), {}, &PencilLine::stretch);
      stretch = {least.stretch, most.stretch};
    }
    // A row's curvature falls with the stretch, so it takes the middle of that range.
    const auto nearness = static_cast<float>((1 / stretch.low + 1 / stretch.high) / 2 / tier.depth);
    fans.row_chirps.reserve(tier.lines[1]);
    for (const PencilLine& row : std::span(lines_).last(tier.lines[1])) {
      const float upright = 1 / std::sqrt(1 + square(row.middle()));
      const double step = view.space.axis[1].step;
      const ChirpShape shape = ChirpShape::of(-row.middle() * upright, square(upright) * upright * nearness, step);
      fans.row_chirps.emplace_back(shape, shape.wrapped(step));
    }
    tier.fans_across = static_cast<int>(fans.along[0].size());
    const int pencils = tier.lines[0] * tier.lines[1];
    pencils_ += pencils;
    strips_ += tier.lines[1] * tier.fans_across;
    units_ += ceil_div(pencils, kLanes) * each;
    runs_ += pencils * scheme.runs;
    tiers_.push_back(tier);
  }
}

void Census::start(const Layer* layers, const uint32_t* cell_starts, const Machine& machine, Scheduler& scheduler) {
  tallies_.resize(strips_);
  if (units_ == 0) return;
  device_tiers_.assign(tiers_);
  device_lines_.assign(lines_);
  counts_.resize(strips_ + ceil_div(pencils_, 2));
  counts_.zero();
  tables_ = {layers, cell_starts, device_tiers_.data(), device_lines_.data(),
             reinterpret_cast<uint32_t*>(counts_.data() + strips_)};
  scheduler.prepare(CensusWork{tables_, static_cast<int>(tiers_.size()), counts_.data()},
                    {units_, runs_ * machine.cell_run});
}

void Census::read(Kernels& kernels) {
  kernels.read_marked(tallies_.data(), counts_.data(), tallies_.size() * sizeof(StripTally));
}

}  // namespace holosum::engine
