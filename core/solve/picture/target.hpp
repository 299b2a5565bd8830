// What the frames should show: each texel's column at its own depth, blurred elsewhere as incoherent light would be.
//
// The columns of one plane form a layer. Seen with another plane in focus, its light and its cover are both blurred by
// the aperture, a box. The layers are laid over one another from the back, and the light is divided by the total cover.
// What a side view sees behind a column is part of its own layer, and is looked at in its own plane too.
// A table of running sums gives a box of any size at the same cost.
#pragma once

#include <bit>

#include "core/solve/picture/pacer.hpp"
#include "core/solve/picture/plane_map.hpp"

namespace holosum::picture {

/// What one sample of a tile should show, and why it is looked at.
struct Want {
  enum Kind { kUnwatched, kBlurred, kGuarded, kBehind, kFocused };
  static constexpr int kKindBits = 3, kWhite = (1 << (16 - kKindBits)) - 1;
  uint16_t bits;

  HOLOSUM_HD static Want of(Kind kind, float amplitude) {
    return {static_cast<uint16_t>(nearest_whole(fminf(amplitude, 1) * kWhite) << kKindBits | kind)};
  }
  [[nodiscard]] HOLOSUM_HD int kind() const { return bits & ((1 << kKindBits) - 1); }
  /// As a share of the brightest.
  [[nodiscard]] HOLOSUM_HD float amplitude() const { return static_cast<float>(bits >> kKindBits) * (1.0F / kWhite); }
};

/// A texel of a target while it is laid up.
struct alignas(8) Shade {
  static constexpr float kWhite = 65535;
  float light, cover;

  HOLOSUM_HD void lay(float new_light, float new_cover) {
    light = new_light + (1 - new_cover) * light;
    cover = new_cover + (1 - new_cover) * cover;
  }
  HOLOSUM_HD void finish() { light /= std::max(cover, 1e-3F) * kWhite; }
};

/// A box of any size: a blend of boxes of whole texels that has its second moment along each axis.
struct alignas(8) Blur {
  int across, down;  ///< The radii of the smallest.
  /// The weights of a texel in that, in one that is a texel larger to each side along both axes, and along one.
  float inner, outer, mixed;
  int wider;  ///< 1 if that axis is across, and 0 if it is down.

  HOLOSUM_HD static Blur of(double width, double height) {
    std::array<int, 2> radii;
    std::array<double, 2> larger;
    for (int axis = 0; axis < 2; ++axis) {
      const double moment = square(fmin(axis == 0 ? width : height, 1e6)) + 1;  // A box of n texels has (n^2 - 1) / 12.
      radii[axis] = static_cast<int>((sqrt(moment) - 1) / 2);
      larger[axis] = (moment - square(2.0 * radii[axis] + 1)) / (8 * (radii[axis] + 1));
    }
    const auto each = [&](double share, int right, int below) {
      return static_cast<float>(share / ((2.0 * (radii[0] + right) + 1) * (2.0 * (radii[1] + below) + 1)));
    };
    const int wider = larger[0] > larger[1] ? 1 : 0;
    const double most = fmax(larger[0], larger[1]), least = fmin(larger[0], larger[1]);
    return {radii[0], radii[1], each(1 - most, 0, 0), each(least, 1, 1), each(most - least, wider, 1 - wider), wider};
  }
};

/// Running sums over the part of the picture that holds one layer, with a first row and column for none of it. Each
/// holds the count of the layer's texels above the sum of their light, in whole numbers, so that differences are exact.
struct LayerSums {
  static constexpr int kLightBits = 40;
  uint64_t* sums;
  int left, top, width, height;

  [[nodiscard]] int64_t size() const { return int64_t{width + 1} * (height + 1); }

  [[nodiscard]] HOLOSUM_HD uint64_t box(Range across, Range down) const {
    const int first = std::clamp(across.first - left, 0, width), end = std::clamp(across.end - left, 0, width);
    const uint64_t *const above = sums + std::clamp(down.first - top, 0, height) * (width + 1),
                          *const below = sums + std::clamp(down.end - top, 0, height) * (width + 1);
    return below[end] - below[first] - above[end] + above[first];
  }

  HOLOSUM_HD void lay_over(Shade& shade, int column, int row, const Blur& blur) const {
    const auto about = [&](int wider, int higher) {
      const int across = blur.across + wider, down = blur.down + higher;
      return box({column - across, column + across + 1}, {row - down, row + down + 1});
    };
    const uint64_t largest = about(1, 1);
    if (largest == 0) return;
    float light = 0, cover = 0;
    const auto add = [&](uint64_t sum, float weight) {
      constexpr int kLow = kLightBits / 2, kMask = (1 << kLow) - 1;
      light += weight * (static_cast<float>(static_cast<int>(sum >> kLow) & kMask) * (1 << kLow) +
                         static_cast<float>(static_cast<int>(sum) & kMask));
      cover += weight * static_cast<float>(static_cast<int>(sum >> kLightBits));
    };
    add(largest, blur.outer);
    add(about(0, 0), blur.inner);
    if (blur.mixed > 0) add(about(blur.wider, 1 - blur.wider), blur.mixed);
    shade.lay(light, cover);
  }
};

/// A picture, with its texels in their planes.
struct Layered {
  Sights sights;
  const TwoPlanes* planes;
  Cells cells;
  float per_light;  ///< To a Shade's.

  /// Negative if the layer does not have this texel.
  [[nodiscard]] HOLOSUM_HD float light(int texel, int layer) const {
    const TwoPlanes two = planes[texel];
    if (two.own != layer && (two.second != layer || !sights.has_behind(texel))) return -1;
    return std::min((two.own == layer ? sights.front : sights.behind)[texel].light * per_light, +Shade::kWhite);
  }
  /// The texels along a cell's side that its samples lie between.
  [[nodiscard]] HOLOSUM_HD int side() const { return cells.texels() + cells.shift; }
  /// From a job's first, and held within the picture.
  [[nodiscard]] HOLOSUM_HD int column(const Job& job, int x) const {
    return std::clamp(job.column * cells.texels() + x, 0, cells.width - 1);
  }
  [[nodiscard]] HOLOSUM_HD int row(const Job& job, int y) const {
    return std::clamp(job.row * cells.texels() + y, 0, cells.height - 1);
  }
  [[nodiscard]] HOLOSUM_HD int texel(const Job& job, int x, int y) const {
    return row(job, y) * cells.width + column(job, x);
  }
  /// Whether a job has a sample that takes light from this texel.
  [[nodiscard]] HOLOSUM_HD bool needs(const Job& job, int x, int y) const {
    const auto has = [&](int left, int up) { return planes[texel(job, x - left, y - up)].has(job.plane); };
    return job.stacked || has(0, 0) || (cells.shift > 0 && (has(1, 0) || has(0, 1) || has(1, 1)));
  }
};

template <class Executor, class Loops>
class Target {
 public:
  Target(const Executor& executor, Loops& loops) : executor_(executor), loops_(&loops) {}

  /// `cone` is the beam of one source, and `most_sums` how many are kept at once. Throws Cancelled.
  void lay_up(const Layered& picture, const Planes& planes, const Schedule& schedule, DeviceSpan<const Job> jobs,
              const Beam& cone, int64_t most_sums, Pacer& pacer) {
    tabulate_blurs(planes, cone);
    resize_roomily(shades_, jobs.size() * square(picture.side()));
    std::vector<LayerSums> layers;
    int64_t all = 0, largest = 0;
    for (const auto& [across, down] : schedule.bounds) {
      layers.push_back({nullptr, across.first, down.first, across.length(), down.length()});
      all += layers.back().size();
      largest = std::max(largest, layers.back().size());
    }
    resize_roomily(sums_, std::max(largest, std::min(all, most_sums)));
    for (int first = 0, end = 0; first < std::ssize(layers); first = end) {
      int64_t used = 0;
      for (; end < std::min<int>(layers.size(), first + 32) && used + layers[end].size() <= std::ssize(sums_); ++end) {
        layers[end].sums = sums_.data() + used;
        used += layers[end].size();
      }
      pacer.queue(4.0 * used * sizeof(uint64_t));
      layers_.assign(std::span(layers).subspan(first, end - first));
      add_up(picture, first, used);
      lay(picture, jobs, first, static_cast<int>(layers.size()), pacer);
    }
    pacer.queue(static_cast<double>(jobs.size()) * kTileSamples * 4 * sizeof(Want));
    sample(picture, jobs);
  }

  /// Frees what only lay_up() needs.
  void tidy() {
    sums_.release();
    runs_.release();
    shades_.release();
  }

  /// A tile for each job.
  [[nodiscard]] const Want* wants() const { return wants_.data(); }

  // The rest is public only because CUDA allows no device lambda in a private function.

  void tabulate_blurs(const Planes& planes, const Beam& cone) {
    const int64_t count = std::ssize(planes.z);
    depths_.assign(planes.z);
    blurs_.resize(square(count));
    const double* const z = depths_.data();
    Blur* const blurs = blurs_.data();
    const std::array<float, 2> travel = travel_per_metre(cone);
    executor_.for_each("blurs", count, count, [=] HOLOSUM_HD(int64_t layer, int64_t focus) {
      const double apart = 2 * fabs(z[focus] - z[layer]);
      blurs[focus * count + layer] = Blur::of(apart * travel[0], apart * travel[1]);
    });
  }

  /// The columns are added up in runs, to give a GPU enough threads. Then one sum along all rows of all layers leaves
  /// each row with a constant, which no box sees.
  void add_up(const Layered& picture, int first_layer, int64_t sums) {
    constexpr int kRun = 32;
    const LayerSums* const layers = layers_.data();
    const int columns = picture.cells.width + 1, runs = ceil_div(picture.cells.height, kRun);
    runs_.resize(layers_.size() * runs * columns);
    uint64_t* const totals = runs_.data();
    const auto add_down = [=] HOLOSUM_HD(int64_t x, int64_t line, bool writes) {
      const int number = static_cast<int>(line) / runs, run = static_cast<int>(line) % runs;
      const LayerSums layer = layers[number];
      if (x > layer.width || run * kRun >= layer.height) return;
      uint64_t total = 0;
      for (int before = 1; writes && before <= run; ++before) total += totals[(line - before) * columns + x];
      const bool is_empty = x == 0 || (writes && totals[line * columns + x] == 0);
      if (writes && run == 0) layer.sums[x] = 0;
      constexpr int kRows = 8;
      for (int y = run * kRun; y < std::min(run * kRun + kRun, layer.height); y += kRows) {
        // All are read before the first is written, so that the reads need not wait for one another.
        std::array<float, kRows> lights;
        for (int i = 0; i < kRows; ++i) {
          const int texel = (layer.top + y + i) * picture.cells.width + layer.left + static_cast<int>(x) - 1;
          lights[i] = !is_empty && y + i < layer.height ? picture.light(texel, first_layer + number) : -1;
        }
        for (int i = 0; i < kRows; ++i) {
          if (lights[i] >= 0) total += (1ULL << LayerSums::kLightBits) + nearest_whole(lights[i]);
          if (writes && y + i < layer.height) layer.sums[(y + i + 1) * (layer.width + 1) + x] = total;
        }
      }
      if (!writes) totals[line * columns + x] = total;
    };
    const int64_t lines = runs * std::ssize(layers_);
    executor_.for_each("add up runs", columns, lines,
                       [=] HOLOSUM_HD(int64_t x, int64_t line) { add_down(x, line, false); });
    executor_.for_each("add up layers", columns, lines,
                       [=] HOLOSUM_HD(int64_t x, int64_t line) { add_down(x, line, true); });
    loops_->add_up(sums_.span().first(sums));
  }

  /// Lays the layers that have been added up, of `count` in all, over the jobs.
  void lay(const Layered& picture, DeviceSpan<const Job> jobs, int first_layer, int count, Pacer& pacer) {
    constexpr int64_t kTexelsAtOnce = 1 << 22;
    const LayerSums* const layers = layers_.data();
    const Blur* const blurs = blurs_.data() + first_layer;
    const int side = picture.side();
    reached_.resize(jobs.size());
    reached_.zero();
    uint32_t* const reached = reached_.data();
    executor_.for_each("find layers", std::ssize(jobs), std::ssize(layers_), [=] HOLOSUM_HD(int64_t i, int64_t number) {
      const Job job = jobs[i];
      const Blur blur = blurs[job.plane * count + number];
      const auto about = [&](int first, int radius) { return Range{first - radius - 1, first + side + radius + 1}; };
      if (layers[number].box(about(picture.column(job, 0), blur.across), about(picture.row(job, 0), blur.down)) != 0)
        set_shared(reached[i], 1U << number);
    });
    Shade* const shades = shades_.data();
    const bool last = first_layer + std::ssize(layers_) == count;
    for (int64_t first = 0, step = kTexelsAtOnce / square(side); first < std::ssize(jobs); first += step) {
      const int64_t some = std::min(step, std::ssize(jobs) - first);
      pacer.queue(static_cast<double>(some * square(side)) * 8 * sizeof(Shade));
      executor_.for_each("lay layers", square(side), some, [=] HOLOSUM_HD(int64_t within, int64_t counted) {
        const int64_t i = first + counted;
        if (reached[i] == 0 && first_layer > 0 && !last) return;
        const Job job = jobs[i];
        const int y = static_cast<int>(within) / side, x = static_cast<int>(within) - y * side;
        if (!picture.needs(job, x, y)) return;
        Shade shade = first_layer > 0 ? shades[i * square(side) + within] : Shade{};
        const float own = picture.light(picture.texel(job, x, y), job.plane);
        for (uint32_t left = reached[i]; left != 0; left &= left - 1) {
          const int number = lowest_bit(left), layer = first_layer + number;
          if (layer == job.plane) {
            if (own >= 0) shade = {own, 1};
          } else if (layer > job.plane || own < 0) {
            layers[number].lay_over(shade, picture.column(job, x), picture.row(job, y),
                                    blurs[job.plane * count + number]);
          }
        }
        if (last) shade.finish();
        shades[i * square(side) + within] = shade;
      });
    }
  }

  /// The intensity between texels lies on straight lines.
  void sample(const Layered& picture, DeviceSpan<const Job> jobs) {
    resize_roomily(wants_, jobs.size() * kTileSamples);
    Want* const wants = wants_.data();
    const Shade* const shades = shades_.data();
    constexpr int kRows = 2, kStrips = kTileSamples / kRows;
    executor_.for_each("sample target", kStrips, std::ssize(jobs), [=] HOLOSUM_HD(int64_t strip, int64_t i) {
      const Cells& cells = picture.cells;
      const Job job = jobs[i];
      const int column = static_cast<int>(strip) % kTile, top = static_cast<int>(strip) / kTile * kRows;
      const int x = column - cells.ring, side = picture.side(), right = x & cells.shift;
      const Shade* const line = shades + i * square(side) + (x >> cells.shift);
      std::array<Want, kRows> found{};
      for (int row = 0; row < kRows; ++row) {
        const int y = top + row - cells.ring;
        if (!cells.has_sample(job, x, y)) continue;
        const TwoPlanes two = picture.planes[picture.texel(job, x >> cells.shift, y >> cells.shift)];
        if (!two.has(job.plane) && !job.stacked) continue;
        const Shade *const own = line + (y >> cells.shift) * side, *const below = own + (y & cells.shift) * side;
        const float light = cells.shift == 0
                                ? own->light
                                : 0.25F * (own[0].light + own[right].light + below[0].light + below[right].light);
        found[row] = Want::of(two.own == job.plane      ? Want::kFocused
                              : two.second != job.plane ? Want::kBlurred
                              : two.own < job.plane     ? Want::kGuarded
                                                        : Want::kBehind,
                              sqrtf(std::max(0.0F, light)));
      }
      for (int row = 0; row < kRows; ++row) wants[i * kTileSamples + (top + row) * kTile + column] = found[row];
    });
  }

 private:
  HOLOSUM_HD static int lowest_bit(uint32_t bits) {
#ifdef __CUDA_ARCH__
    return __ffs(static_cast<int>(bits)) - 1;
#else
    return std::countr_zero(bits);
#endif
  }

  Executor executor_;
  Loops* loops_;
  Buffer<double> depths_{executor_.memory()};
  Buffer<Blur> blurs_{executor_.memory()};  ///< By the plane in focus, and then by the layer.
  Buffer<LayerSums> layers_{executor_.memory()};
  Buffer<uint64_t> sums_{executor_.memory()}, runs_{executor_.memory()};
  Buffer<uint32_t> reached_{executor_.memory()};  ///< For each job, a bit for each of the layers whose blur it has.
  Buffer<Shade> shades_{executor_.memory()};
  Buffer<Want> wants_{executor_.memory()};
};

}  // namespace holosum::picture
