// Light from the middle of a slab to its planes, tile by tile; what a camera sees there; and the gradient of its error.
#pragma once

#include "core/base/random.hpp"
#include "core/solve/picture/batch_view.hpp"
#include "core/solve/picture/slab_hop.hpp"
#include "core/solve/picture/target.hpp"

namespace holosum::picture {

/// A tile's transfer function. The beam holds nothing beyond its passband, so there the phase runs straight on and the
/// magnitude fades out: the kernel then ends within the tile's margin, where a sharp edge would ring far beyond it.
struct TileTransfer {
  float passband_x, passband_y, highest;  ///< Cycles per texel.
  float sine_x, sine_y;                   ///< Of the angle at one cycle per texel.

  HOLOSUM_HD Complex operator()(float x, float y, float wavelengths) const {
    const float inner_x = std::min(x, passband_x), inner_y = std::min(y, passband_y);
    const float sine_squared = square(inner_x * sine_x) + square(inner_y * sine_y);
    if (sine_squared >= 1) return {};
    const float cosine = sqrtf(1 - sine_squared);
    const float beyond = inner_x * square(sine_x) * (x - inner_x) + inner_y * square(sine_y) * (y - inner_y);
    const auto fade = [&](float at, float edge) {
      return 0.5F + 0.5F * phasor(0.5F * (at - edge) / (highest - edge)).re;
    };
    return phasor(-wavelengths * (sine_squared / (1 + cosine) + beyond / cosine)) *
           (fade(x, inner_x) * fade(y, inner_y));
  }
};

/// The factor on the light that goes back from the planes. A gradient is small, so dividing it by a tile's side would
/// lose its digits in half precision; and without this, the transform of a smooth one would overflow.
inline constexpr float kReturning = 1.0F / 16;

/// loss = the sum of weight (amplitude - gain target)^2 / 2.
struct Loss {
  float gain = 0;
  float focused = 0, blurred = 0;  ///< The weights.
  /// Null, or what a real camera saw of each sample in focus beyond the model's amplitude.
  const float* missed = nullptr;
};

/// The loss's slope by the intensity at each of a strip's samples, times 2 kReturning. `powers` has the intensities for
/// several filtered frames.
template <class Value>
HOLOSUM_HD Reals compare_strip(const BatchView<Value>& view, const Strip& strip, const TargetView& target,
                               const Loss& loss, const float* powers, float* seen) {
  constexpr float kDark = 1e-8F;
  constexpr float kGuardWeight = 1.0F / 3;  // That removes a bright line for 0.1 dB in focus, where 1 would cost 0.7.
  const Job job = view.jobs[strip.item];
  const int across = view.tiles[job.tile].column + strip.x - view.margin,
            top = view.tiles[job.tile].row + strip.y - view.margin;
  if (!target.holds(across, top)) return {};
  unsigned focused = 0, second = 0, guarded = 0;
  for (int i = 0; i < Strip::kRows; ++i) {
    if (!target.holds(across, top + i)) continue;
    const int64_t texel = target.texel(across, top + i);
    focused |= target.planes[texel] == job.plane ? 1U << i : 0;
    second |= target.second != nullptr && target.second[texel] == job.plane ? 1U << i : 0;
    guarded |= target.planes[texel] < job.plane ? 1U << i : 0;
  }
  if ((focused | second) == 0 && job.stack < 0) return {};

  Reals values;
  if (view.beside == 0) {
    for (int i = 0; i < Strip::kRows; ++i) values[i] = view.power(view.index(strip.item, 0, strip.x, strip.y + i));
  } else if (powers != nullptr) {
    values = view.pixels([&](int offset) { return powers[strip.index + offset]; });
  } else {
    values = view.pixels([&](int offset) { return intensity(in_float(view.light[strip.index + offset])); });
  }
  Reals slopes{};
  for (int i = 0; i < Strip::kRows; ++i) {
    const bool own = ((focused | second) >> i & 1) != 0;
    const int image = !own || job.stack >= 0    ? job.stack
                      : (focused >> i & 1) != 0 ? TargetView::kInFocus
                                                : TargetView::kSecond;
    if (!own && (job.stack < 0 || !target.holds(across, top + i))) continue;
    values[i] = sqrtf(values[i] + kDark);
    float wanted = loss.gain * target.amplitude(across, top + i, image);
    if (loss.missed != nullptr && (focused >> i & 1) != 0) wanted -= loss.missed[target.sample(across, top + i)];
    const float weight = !own ? loss.blurred : loss.focused * ((guarded >> i & 1) != 0 ? kGuardWeight : 1);
    slopes[i] = kReturning * weight * (1 - wanted / values[i]);
  }
  for (int i = 0; i < Strip::kRows; ++i) {
    if ((focused >> i & 1) != 0) seen[target.sample(across, top + i)] = values[i];
  }
  return slopes;
}

/// The sources that the search starts from.
struct FirstSources {
  const Seen* sight;
  float brightest;
  bool smooth;
  float turns;    ///< Of smooth ones.
  uint64_t seed;  ///< Of random ones.

  [[nodiscard]] HOLOSUM_HD Complex at(int64_t texel, int frame) const {
    return phasor(smooth ? turns : random_unit(random_bits(seed, frame), texel)) *
           sqrtf(sight[texel].light / brightest);
  }
};

/// Room for one batch, which cameras may share.
template <class Value>
struct BatchRoom {
  explicit BatchRoom(Memory& memory) : spectra(memory), light(memory), powers(memory), slopes(memory) {}

  Buffer<Value> spectra, light;
  Buffer<float> powers, slopes;
};

template <class Executor, class Transform>
class TileCamera {
 public:
  using Value = Transform::TileValue;
  using View = BatchView<Value>;

  TileCamera(const Executor& executor, Transform& transform, BatchRoom<Value>& room)
      : executor_(executor), transform_(&transform), room_(&room) {}

  void plan(Schedule schedule, const Planes& planes, std::span<const Slab> slabs, const Beam& beam, int frames,
            float beside) {
    schedule_ = std::move(schedule);
    window_ = SlabWindow::of(beam);
    frames_ = frames;
    beside_ = beside;
    tiles_.assign(schedule_.tiles);
    jobs_.assign(schedule_.jobs);
    const int side = schedule_.side, fine = samples_per_texel(beam);
    const auto squares = [&](int items) {
      return ceil_div<int64_t>(items * frames, kTileGrain) * kTileGrain * square(side);
    };
    const auto reserve = [](auto& array, size_t size) { array.resize(std::max(array.size(), size)); };
    reserve(room_->spectra, squares(schedule_.most_tiles));
    reserve(room_->light, squares(schedule_.most_jobs));
    reserve(room_->slopes, beside > 0 ? schedule_.most_jobs * square(side) : 0);
    reserve(room_->powers, beside > 0 && frames > 1 ? schedule_.most_jobs * square(side) : 0);

    std::vector<float> offsets;
    for (const Slab& slab : slabs) {
      for (int plane = slab.first_plane; plane < slab.end_plane; ++plane) {
        offsets.push_back(static_cast<float>((planes.z[plane] - slab.z) / beam.wavelength));
      }
    }
    offsets_.assign(offsets);
    transfers_.resize(offsets.size() * square(side));
    const TileTransfer transfer{static_cast<float>(beam.passband[0]), static_cast<float>(beam.passband[1]), 0.5F * fine,
                                static_cast<float>(beam.wavelength / beam.grid.pitch_x),
                                static_cast<float>(beam.wavelength / beam.grid.pitch_y)};
    const float* const wavelengths = offsets_.data();
    Value* const transfers = transfers_.data();
    executor_.for_each("tile transfers", side, side * std::ssize(offsets), [=] HOLOSUM_HD(int64_t x, int64_t row) {
      const auto frequency = [&](int64_t i) { return static_cast<float>(fine * std::min(i, side - i)) / side; };
      transfers[row * side + x] = Value(transfer(frequency(x), frequency(row % side), wavelengths[row / side]));
    });
  }

  [[nodiscard]] const Schedule& schedule() const { return schedule_; }

  /// From the frames' samples in the slab to their light in each job's plane. Each transform's input is divided by the
  /// side, which keeps its norm, and so every value within half precision's range.
  void forward(const Batch& batch, const BriefComplex* samples) {
    const View view = view_of(batch);
    const SlabWindow window = window_;
    const float per_side = 1.0F / view.side;
    for_each_strip(executor_, "cut tiles", view.side, batch.tiles, frames_, [=] HOLOSUM_HD(const Strip& strip) {
      const int across = view.tiles[strip.item].column + strip.x, down = view.tiles[strip.item].row + strip.y;
      Values cut{};
      for (int i = 0; i < Strip::kRows; ++i) {
        if (window.holds(across, down + i))
          cut[i] = samples[window.index(strip.frame, across, down + i)].value() * per_side;
      }
      view.store(cut, view.spectra + strip.index);
    });
    transform_->tiles(view.spectra, view.side, batch.tiles * frames_, Direction::kForward);
    for_each_strip(executor_, "to planes", view.side, batch.tiles, frames_, [=] HOLOSUM_HD(const Strip& strip) {
      Values spectrum = view.load(view.spectra + strip.index);
      for (Complex& value : spectrum) value = value * per_side;
      const Tile tile = view.tiles[strip.item];
      for (int job = tile.first_job; job < tile.end_job; ++job) {
        Values carried = view.load(view.transfer(job, strip.x, strip.y));
        for (int i = 0; i < Strip::kRows; ++i) carried[i] = spectrum[i] * carried[i];
        view.store(carried, view.light + view.index(job, strip.frame, strip.x, strip.y));
      }
    });
    transform_->tiles(view.light, view.side, batch.jobs * frames_, Direction::kInverse);
  }

  /// The adjoint of forward(), added to `samples`.
  void back(const Batch& batch, BriefComplex* samples) {
    const View view = view_of(batch);
    const SlabWindow window = window_;
    const float per_side = 1.0F / view.side;
    transform_->tiles(view.light, view.side, batch.jobs * frames_, Direction::kForward);
    for_each_strip(executor_, "from planes", view.side, batch.tiles, frames_, [=] HOLOSUM_HD(const Strip& strip) {
      Values sums{};
      for (int job = view.tiles[strip.item].first_job; job < view.tiles[strip.item].end_job; ++job) {
        const Values light = view.load(view.light + view.index(job, strip.frame, strip.x, strip.y));
        const Values transfer = view.load(view.transfer(job, strip.x, strip.y));
        for (int i = 0; i < Strip::kRows; ++i) sums[i] = sums[i] + light[i] * conjugate(transfer[i]);
      }
      for (Complex& sum : sums) sum = sum * per_side;
      view.store(sums, view.spectra + strip.index);
    });
    transform_->tiles(view.spectra, view.side, batch.tiles * frames_, Direction::kInverse);
    for_each_strip(executor_, "paste tiles", view.side, batch.tiles, frames_, [=] HOLOSUM_HD(const Strip& strip) {
      const int across = view.tiles[strip.item].column + strip.x, down = view.tiles[strip.item].row + strip.y;
      Values sums = view.load(view.spectra + strip.index);
      for (int i = 0; i < Strip::kRows; ++i) {
        if (!window.holds(across, down + i)) continue;
        sums[i] = samples[window.index(strip.frame, across, down + i)].value() + sums[i] * (per_side / kReturning);
      }
      for (int i = 0; i < Strip::kRows; ++i) {
        if (window.holds(across, down + i))
          samples[window.index(strip.frame, across, down + i)] = BriefComplex::of(sums[i]);
      }
    });
  }

  /// In place of forward(): a source on each texel that is in focus.
  void light_sources(const Batch& batch, const TargetView& target, const FirstSources& sources) {
    const View view = view_of(batch);
    for_each_strip(executor_, "light sources", view.side, batch.jobs, frames_, [=] HOLOSUM_HD(const Strip& strip) {
      const Job job = view.jobs[strip.item];
      const int across = view.tiles[job.tile].column + strip.x - view.margin;
      Values lit{};
      for (int i = 0; i < Strip::kRows && view.inside(strip.x, strip.y); ++i) {
        const int down = view.tiles[job.tile].row + strip.y + i - view.margin;
        if (((across | down) & target.shift) != 0 || !target.holds(across, down)) continue;
        const int64_t texel = target.texel(across, down);
        if (target.planes[texel] == job.plane) lit[i] = sources.at(texel, strip.frame) * kReturning;
      }
      view.store(lit, view.light + strip.index);
    });
  }

  /// Writes the amplitudes that are in focus to `seen`. With `descend`, it replaces the light with the loss's gradient.
  void compare(const Batch& batch, const TargetView& target, const Loss& loss, float* seen, bool descend) {
    const View view = view_of(batch);
    float *const powers = room_->powers.data(), *const slopes = room_->slopes.data();
    const bool filtered = beside_ > 0, averaged = filtered && frames_ > 1;
    for_each_strip(executor_, "powers", view.side, averaged ? batch.jobs : 0, 1, [=] HOLOSUM_HD(const Strip& strip) {
      if (!view.inside(strip.x, strip.y, Strip::kRows)) return;
      Reals means;
      for (int i = 0; i < Strip::kRows; ++i) means[i] = view.power(view.index(strip.item, 0, strip.x, strip.y + i));
      view.store(means, powers + strip.index);
    });
    for_each_strip(executor_, "compare", view.side, batch.jobs, 1, [=] HOLOSUM_HD(const Strip& strip) {
      Reals slope{};
      if (view.inside(strip.x, strip.y))
        slope = compare_strip(view, strip, target, loss, averaged ? powers : nullptr, seen);
      if (descend && !filtered) view.scale(strip, slope);
      if (descend && filtered && view.inside(strip.x, strip.y, 2 * Strip::kRows))
        view.store(slope, slopes + strip.index);
    });
    for_each_strip(
        executor_, "descend", view.side, filtered && descend ? batch.jobs : 0, 1, [=] HOLOSUM_HD(const Strip& strip) {
          const bool reached = view.inside(strip.x, strip.y, Strip::kRows);
          view.scale(strip, reached ? view.pixels([&](int offset) { return slopes[strip.index + offset]; }) : Reals{});
        });
  }

 private:
  [[nodiscard]] View view_of(const Batch& batch) const {
    return {schedule_.side,
            schedule_.margin,
            frames_,
            beside_,
            tiles_.data() + batch.first_tile,
            jobs_.data() + batch.first_job,
            transfers_.data(),
            room_->spectra.data(),
            room_->light.data()};
  }

  Executor executor_;
  Transform* transform_;
  BatchRoom<Value>* room_;
  Schedule schedule_;
  SlabWindow window_{};
  int frames_ = 1;
  float beside_ = 0;
  Buffer<Tile> tiles_{executor_.memory()};
  Buffer<Job> jobs_{executor_.memory()};
  Buffer<float> offsets_{executor_.memory()};
  Buffer<Value> transfers_{executor_.memory()};
};

}  // namespace holosum::picture
