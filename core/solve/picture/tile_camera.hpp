// Light from a slab to its planes, a batch of tiles at a time; what a camera sees there; and the way back.
#pragma once

#include "core/base/random.hpp"
#include "core/solve/picture/tile_loss.hpp"

namespace holosum::picture {

/// The transfer function along one axis, where the other has its mean square frequency. The beam holds nothing beyond
/// its passband. So from there to the passband's first copy, the phase runs straight on and the magnitude fades out:
/// the kernel then ends soon after its rays do, where a sharp edge would ring far beyond them.
struct AxisTransfer {
  float passband, copy;  ///< Cycles per texel.
  float sine;            ///< Of the angle at one cycle per texel.
  float other, both;     ///< The mean squared sine of the other axis, and the sum of the two.
  float per_taper;

  HOLOSUM_HD Complex operator()(float frequency, float wavelengths) const {
    const auto cosine = [](float sine_squared) { return sqrtf(std::max(1 - sine_squared, 1e-6F)); };
    const auto lag = [&](float sine_squared) { return sine_squared / (1 + cosine(sine_squared)); };
    const float inner = std::min(frequency, passband), beyond = frequency - inner, own = square(inner * sine) + other;
    return phasor(-wavelengths * (lag(own) - lag(both) / 2 + inner * square(sine) * beyond / cosine(own))) *
           (0.5F + 0.5F * phasor(0.5F * beyond / (copy - passband)).re) *
           std::max(0.0F, 1 - square(square(frequency * per_taper)));
  }
};

/// The sources that the search starts from.
struct FirstSources {
  const Seen* sight;
  const TwoPlanes* planes;
  float brightest;
  bool smooth;
  float turns;    ///< Of smooth ones.
  uint64_t seed;  ///< Of random ones.

  [[nodiscard]] HOLOSUM_HD Complex at(int64_t texel, int frame) const {
    return phasor(smooth ? turns : random_unit(random_bits(seed, frame), texel)) *
           sqrtf(sight[texel].light / brightest);
  }
};

template <class Executor, class Loops>
class TileCamera {
 public:
  TileCamera(const Executor& executor, Loops& loops) : executor_(executor), loops_(&loops) {}

  /// The light fades out toward the frequencies of `taper`, so that its edges ring less.
  void plan(Schedule schedule, const Cells& cells, const Planes& planes, const Beam& beam, int frames, float beside,
            Pair taper) {
    schedule_ = std::move(schedule);
    cells_ = cells;
    frames_ = frames;
    beside_ = beside;
    jobs_.assign(schedule_.jobs);
    starts_.assign(schedule_.starts);
    int64_t most = 0;
    for (const Batch& batch : schedule_.batches) most = std::max<int64_t>(most, batch.end_job - batch.first_job);
    resize_roomily(tiles_, most * frames * kTileSamples);
    resize_roomily(slopes_, beside > 0 ? most * kTileSamples : 0);
    while (sums_.size() < schedule_.batches.size()) sums_.emplace_back(executor_.memory());
    tabulate_taps(planes, beam, taper);
  }

  [[nodiscard]] const Schedule& schedule() const { return schedule_; }
  [[nodiscard]] DeviceSpan<const Job> jobs() const { return jobs_.span(); }

  /// Looks at the frames' `samples` in a batch's slab. With `descends`, the tiles then hold the loss's gradient.
  void compare(const Batch& batch, BriefComplex* samples, const Want* wants, const Loss& loss, bool descends) {
    const Spread spread = spread_of(batch, samples, !descends);
    loops_->spread(ToPlanes{spread});
    const TileLoss tiles{spread, loss, wants, beside_, descends, slopes_.data()};
    const int64_t quads = int64_t{batch.end_job - batch.first_job} * Quad::kInTile;
    executor_.reduce_to_parts("compare", quads, SightSums{}, tiles, std::plus{},
                              sums_[&batch - schedule_.batches.data()]);
    executor_.for_each("descend", descends && beside_ > 0 ? quads : 0, [=] HOLOSUM_HD(int64_t i) { tiles.finish(i); });
  }

  /// Of the latest comparisons.
  [[nodiscard]] SightSums sums() const {
    SightSums all;
    for (size_t batch = 0; batch < schedule_.batches.size(); ++batch) {
      for (const SightSums& part : sums_[batch].to_host()) all = all + part;
    }
    return all;
  }

  /// In place of compare(): a source on each texel that is in focus.
  void light_sources(const Batch& batch, const FirstSources& sources) {
    const Spread spread = spread_of(batch, nullptr, true);
    const int64_t quads = int64_t{batch.end_job - batch.first_job} * Quad::kInTile;
    executor_.for_each("light sources", quads, frames_, [=] HOLOSUM_HD(int64_t number, int64_t frame) {
      const Quad quad(number);
      const Cells& cells = spread.cells;
      const Job job = spread.jobs[spread.first_job + quad.job];
      for (int row = 0; job.focused && row < Quad::kSide; ++row) {
        Quad::Four<BriefComplex> lit{};
        for (int i = 0; i < Quad::kSide; ++i) {
          const int x = quad.x + i - cells.ring, y = quad.y + row - cells.ring;
          if (((x | y) & cells.shift) != 0 || !cells.has_sample(job, x, y)) continue;
          const int64_t texel = int64_t{job.row * cells.texels() + (y >> cells.shift)} * cells.width +
                                job.column * cells.texels() + (x >> cells.shift);
          if (sources.planes[texel].own == job.plane) lit[i] = BriefComplex::of(sources.at(texel, frame));
        }
        quad.store(lit, spread.tile(spread.first_job + quad.job, frame), row);
      }
    });
  }

  /// From the tiles to the slab. Once all of its batches have come back in their order, `samples` has their sum.
  void back(const Batch& batch, BriefComplex* samples, bool only_focused) {
    const Spread spread = spread_of(batch, samples, only_focused);
    const Slab& slab = schedule_.slabs[batch.slab];
    const SlabWindow& window = schedule_.window;
    const int longest = std::max(schedule_.reaches[slab.first_plane], schedule_.reaches[slab.end_plane - 1]);
    const int64_t first_cell = int64_t{batch.slab} * cells_.count();
    const bool first = batch.first_job == schedule_.starts[first_cell];
    const bool alone = first && batch.end_job == schedule_.starts[first_cell + cells_.count()];
    Range rows{0, ceil_div(window.height, kTile)};
    if (!alone) {
      if (first) clear(executor_.memory(), DeviceSpan<BriefComplex>(samples, frames_ * window.samples()));
      const int top = spread.place(schedule_.jobs[batch.first_job].row) - longest,
                bottom = spread.place(schedule_.jobs[batch.end_job - 1].row) + kTile * cells_.step() + longest;
      rows = {std::max(top, 0) / (kTile * window.step), std::min(rows.end, bottom / (kTile * window.step) + 1)};
    }
    loops_->spread(FromPlanes{spread, starts_.data() + first_cell, longest, rows, !alone});
  }

  /// Public only because CUDA allows no device lambda in a private function.
  void tabulate_taps(const Planes& planes, const Beam& beam, Pair taper) {
    std::vector<Way> ways;
    for (const Slab& slab : schedule_.slabs) {
      for (int plane = slab.first_plane; plane < slab.end_plane; ++plane)
        ways.push_back({static_cast<float>((planes.z[plane] - slab.z) / beam.wavelength), schedule_.reaches[plane]});
    }
    ways_.assign(ways);
    const int longest = std::ranges::max(schedule_.reaches);
    taps_.resize(2 * ways.size() * (longest + 1));
    const double rate = static_cast<double>(kQuarters) / schedule_.window.step;
    const Pair sines{beam.wavelength / beam.grid.pitch_x, beam.wavelength / beam.grid.pitch_y};
    const Pair means{square(sines[0] * beam.passband[0]) / 3, square(sines[1] * beam.passband[1]) / 3};
    const auto along = [&](int axis) {
      return AxisTransfer{static_cast<float>(beam.passband[axis]), static_cast<float>(rate - beam.passband[axis]),
                          static_cast<float>(sines[axis]),         static_cast<float>(means[1 - axis]),
                          static_cast<float>(means[0] + means[1]), static_cast<float>(1 / taper[axis])};
    };
    const AxisTransfer across = along(0), down = along(1);
    const Way* const way_to = ways_.data();
    Complex* const taps = taps_.data();
    const auto per_sample = static_cast<float>(1 / rate);
    executor_.for_each("taps", longest + 1, 2 * std::ssize(ways), [=] HOLOSUM_HD(int64_t offset, int64_t line) {
      const Way way = way_to[line / 2];
      const AxisTransfer transfer = line % 2 == 0 ? across : down;
      // With so many terms, the kernel's periodic copies lie beyond its reach.
      const int terms = offset <= way.reach ? 3 * way.reach / kQuarters + 8 : 0;
      Complex sum{};
      for (int i = 0; i < terms; ++i) {
        const float width = transfer.copy / static_cast<float>(terms),
                    frequency = (static_cast<float>(i) + 0.5F) * width;
        sum = sum + transfer(frequency, way.wavelengths) * (2 * width * phasor(frequency * offset / kQuarters).re);
      }
      taps[line * (longest + 1) + offset] = sum * per_sample;
    });
    loops_->set_taps({taps, static_cast<int>(ways.size()), longest}, schedule_.window.step, cells_.step());
  }

  /// From a slab to one of its planes.
  struct Way {
    float wavelengths;
    int reach;
  };

 private:
  [[nodiscard]] Spread spread_of(const Batch& batch, BriefComplex* samples, bool only_focused) const {
    return {cells_,          schedule_.window, frames_, only_focused, jobs_.data(),
            batch.first_job, batch.end_job,    samples, tiles_.data()};
  }

  Executor executor_;
  Loops* loops_;
  Schedule schedule_;
  Cells cells_{};
  int frames_ = 1;
  float beside_ = 0;
  Buffer<Job> jobs_{executor_.memory()};
  Buffer<int> starts_{executor_.memory()};
  Buffer<Way> ways_{executor_.memory()};
  Buffer<Complex> taps_{executor_.memory()};
  Buffer<BriefComplex> tiles_{executor_.memory()};
  Buffer<float> slopes_{executor_.memory()};
  std::vector<Buffer<SightSums>> sums_;  ///< Of each batch.
};

}  // namespace holosum::picture
