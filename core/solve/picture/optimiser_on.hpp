// The PictureOptimiser, on either executor.
#pragma once

#include "core/solve/picture/drive.hpp"
#include "core/solve/picture/feedback.hpp"
#include "core/solve/picture/focal_hop.hpp"
#include "core/solve/picture/lbfgs.hpp"
#include "core/solve/picture/tile_camera.hpp"

namespace holosum::picture {
/// Sums over the samples in focus, of the error e = amplitude - gain t and the target t. They keep their precision
/// where sums of the amplitude itself would cancel.
struct Residue {
  float ee, et, tt;

  HOLOSUM_HD Residue operator+(const Residue& other) const { return {ee + other.ee, et + other.et, tt + other.tt}; }
};

template <class Executor, class Transform>
class OptimiserOn final : public PictureOptimiser {
 public:
  OptimiserOn(const Executor& executor, Optics& optics, const Appetite& appetite)
      : executor_(executor), appetite_(appetite), drive_(executor, optics) {}

  PictureResult optimise(const PictureJob& job, std::span<DeviceFrame> frames, const PictureMonitor& monitor) override {
    monitor_ = &monitor;
    pacer_ = {executor_.memory(), appetite_, job.launch_budget, monitor.stop};
    frames_ = static_cast<int>(frames.size());
    const auto keep = [&] {
      for (int frame = 0; frame < frames_; ++frame) {
        const DeviceSpan<uint8_t> levels = drive_.frame(frame).bytes();
        executor_.memory().copy(frames[frame].channel(job.channel).data, levels.data(), levels.size());
      }
    };
    if (!prepare(job)) {
      field_.zero();
      for (int frame = 0; frame < frames_; ++frame) drive_.start(frame, field_.span(), unknowns_of(unknowns_, frame));
      keep();
      return {};
    }
    job.first_field ? start_from_fields(job) : start_from_sight(job);

    PictureResult result;
    const auto record = [&](const PictureScore& score, bool first = false) {
      result.steps.push_back(score);
      if (first || score.psnr > result.best.psnr) {
        result.best = score;
        keep();
      }
      if (monitor.on_step) monitor.on_step(result.steps);
    };
    // The gain is fitted once and then held. Left free, it lets a filtered picture fade to nothing.
    loss_ = {};
    look(focus_, false);
    const PictureScore plain = score();
    record(plain, true);
    loss_.gain = static_cast<float>(std::sqrt(brightest_ / plain.laser_power));
    // Crosstalk scatters some of a random frame's light, which the search can win back.
    constexpr float kWonBack = 1.15F;
    if (drive_.holds_levels() && !job.smooth) loss_.gain *= kWonBack;
    search_.start(std::ssize(unknowns_), job.steps);
    for (int step = 0; step < job.steps && plain.light > 0; ++step) {
      weigh_planes(step);
      look(all(), true);
      if (step > 0) record(score());
      take_step();
    }
    look(focus_, false);
    record(score());

    // What the model misses holds only near the frame that was photographed, so a round takes few steps.
    constexpr int kStepsInRound = 4;
    for (int round = 0; monitor.camera.look && round < monitor.camera.rounds; ++round) {
      search_.start(std::ssize(unknowns_), kStepsInRound);
      for (int step = 0; round > 0 && step < kStepsInRound; ++step) {
        look(all(), true);
        take_step();
      }
      look(focus_, false);
      missed_.assign(missed_by_model(monitor.camera, drive_.frame(0), job.setup.modulation, beam_, target_.planes(),
                                     target_.plane_of_each_texel(), seen_.to_host()));
      loss_.missed = missed_.data();
      record(score(), round == 0);
    }
    return result;
  }

  /// Of the latest look(). Public only because CUDA allows no device lambda in a private function.
  PictureScore score() {
    const TargetView target = target_.view();
    const float *const seen = seen_.data(), *const missed = loss_.missed, held = loss_.gain;
    const int width = target.width << target.shift;
    const auto residue_of = [=] HOLOSUM_HD(int64_t i) {
      const int row = static_cast<int>(i) / width;
      const float wanted = target.amplitude(static_cast<int>(i) - row * width, row, TargetView::kInFocus),
                  error = seen[i] + (missed != nullptr ? missed[i] : 0) - held * wanted;
      return Residue{error * error, error * wanted, wanted * wanted};
    };
    const Residue sums = executor_.reduce("score", std::ssize(seen_), Residue{}, residue_of, std::plus{});
    const double ee = sums.ee, et = sums.et, tt = sums.tt, samples = seen_.size();
    const double gain = held + et / tt, power = ee + held * (2 * et + held * tt);
    constexpr double kExact = 1e-10;
    return {-10 * std::log10(std::max((ee * tt - et * et) / power / samples, kExact)), square(gain) * tt / samples,
            brightest_ / square(gain)};
  }

 private:
  using Camera = TileCamera<Executor, Transform>;

  /// What the busiest launch moves for each sample of a batch, and about how many such launches one way takes.
  static constexpr int kSampleBytes = 4 * sizeof(typename Camera::Value), kLaunchesEachWay = 2;

  Camera& all() { return target_.planes().stack.empty() ? focus_ : stack_; }
  float* unknowns_of(const Buffer<float>& array, int frame) const {
    return array.data() + frame * drive_.unknowns_per_frame();
  }
  BriefComplex* samples_of(const Buffer<BriefComplex>& array, int frame) const {
    return array.data() + frame * SlabWindow::of(beam_).samples();
  }

  /// False if the target is black.
  bool prepare(const PictureJob& job) {
    drive_.plan(job.setup, frames_);
    field_.resize(job.sight.size());
    unknowns_.resize(frames_ * drive_.unknowns_per_frame());
    const Extent extent = target_.measure({job.sight, job.behind});
    brightest_ = extent.brightest;
    if (brightest_ == 0) return false;

    const Modulation& modulation = job.setup.modulation;
    hop_ = modulation.fourier_lens ? static_cast<SlabHop*>(&focal_hop_) : &free_hop_;
    std::tie(beam_, cone_) = hop_->beams(drive_.beam(), modulation, std::max({0.0F, extent.back, -extent.front}));
    const Beam& beam = beam_;
    const bool alone = frames_ == 1 && modulation.encoding == Encoding::kPhase;
    const Freedom freedom = job.smooth ? Freedom::kSmooth : alone ? Freedom::kOneRandomFrame : Freedom::kRandom;
    target_.survey({job.sight, job.behind}, extent, beam, freedom);
    target_.lay_up({job.sight, job.behind}, cone_, monitor_->stop);

    const Planes& planes = target_.planes();
    slabs_ = cut_slabs(planes, beam);
    hop_->plan(slabs_);
    const float beside = pixel_share(beam, job.setup.benches.front().wavefront != nullptr);
    const auto plan = [&](Camera& camera, std::span<const int> stack) {
      camera.plan(plan_schedule(target_.cells(), stack, slabs_, beam, appetite_.batch_samples / frames_), planes,
                  slabs_, beam, frames_, beside);
    };
    plan(focus_, {});
    if (!planes.stack.empty()) plan(stack_, planes.stack);
    pulls_.resize(frames_ * SlabWindow::of(beam).samples());
    samples_.resize(std::max(pulls_.size(), 2 * frames_ * field_.size()));
    gradient_.resize(unknowns_.size());
    seen_.resize(square(samples_per_texel(beam)) * beam.grid.texels());

    work_done_ = 0;
    work_ = (job.first_field ? 2 : 3) * work_of(focus_) + 2 * job.steps * work_of(all());
    return true;
  }

  /// The planes out of focus share a weight that halves over the first ten steps. Their haze is slow to clear and the
  /// speckle in focus quick, so this gains 0.2 dB over any fixed weight. A texel's weights add up to about 1, which
  /// suits the first step's length.
  void weigh_planes(int step) {
    constexpr double kFirst = 1.485, kUsual = 0.84, kHalvingSteps = 9;
    const Planes& planes = target_.planes();
    const double stacked = planes.stack.size(), blurred = stacked > 0 ? 1 - 1.0 / planes.z.size() : 0;
    const double total = square(samples_per_texel(beam_)) * (1 + kUsual * blurred);
    const double shared = kFirst * std::exp2(-std::min(1.0, step / kHalvingSteps));
    loss_.focused = static_cast<float>(1 / total);
    loss_.blurred = static_cast<float>(shared / std::max(stacked, 1.0) / total);
  }

  void start_from_fields(const PictureJob& job) {
    for (int frame = 0; frame < frames_; ++frame) {
      job.first_field(frame, field_.span());
      drive_.start(frame, field_.span(), unknowns_of(unknowns_, frame));
    }
  }

  /// The plain encoding, of a source on each texel.
  void start_from_sight(const PictureJob& job) {
    const int64_t texels = std::ssize(field_);
    // The frames' fields are added up in the room of the samples, which has no use yet.
    const DeviceSpan<Complex> fields(reinterpret_cast<Complex*>(samples_.data()), frames_ * texels);
    clear(executor_.memory(), fields);
    for (size_t slab = 0; slab < slabs_.size(); ++slab) {
      const double z = slabs_[slab].z;
      const FirstSources sources{job.sight.data(), brightest_, job.smooth, fraction_of_turn(z / cone_.wavelength),
                                 job.seed};
      pulls_.zero();
      for_each_batch(focus_, slab, 1, [&](const Batch& batch) {
        focus_.light_sources(batch, target_.view(), sources);
        focus_.back(batch, pulls_.data());
      });
      for (int frame = 0; frame < frames_; ++frame) {
        const DeviceSpan<Complex> field = fields.subspan(frame * texels, texels);
        hop_->back(samples_of(pulls_, frame), z, cone_.passband, field.data());
        if (slab + 1 == slabs_.size()) drive_.start(frame, field, unknowns_of(unknowns_, frame));
      }
    }
  }

  /// Fills `seen_` from the drive's frames and, with `descend`, the gradient too.
  void look(Camera& camera, bool descend) {
    for (size_t slab = 0; slab < slabs_.size(); ++slab) {
      const double z = slabs_[slab].z;
      for (int frame = 0; frame < frames_; ++frame) {
        pacer_.queue(hop_->bytes());
        hop_->forward(drive_.light(frame), z, samples_of(samples_, frame));
      }
      if (descend) pulls_.zero();
      for_each_batch(camera, slab, descend ? 2 : 1, [&](const Batch& batch) {
        camera.forward(batch, samples_.data());
        camera.compare(batch, target_.view(), loss_, seen_.data(), descend);
        if (descend) camera.back(batch, pulls_.data());
      });
      for (int frame = 0; descend && frame < frames_; ++frame) {
        pacer_.queue(hop_->bytes());
        field_.zero();
        hop_->back(samples_of(pulls_, frame), z, beam_.passband, field_.data());
        drive_.pull_back(frame, field_.data(), unknowns_of(gradient_, frame), slab > 0);
      }
    }
  }

  /// Along the gradient of the latest look().
  void take_step() {
    for (int frame = 0; frame < frames_; ++frame) {
      drive_.project(unknowns_of(unknowns_, frame), unknowns_of(gradient_, frame));
    }
    search_.step(unknowns_.span(), gradient_.span(), appetite_.slice_unknowns, pacer_);
    for (int frame = 0; frame < frames_; ++frame) drive_.show(frame, unknowns_of(unknowns_, frame));
  }

  static double work_of(const Camera& camera) {
    return camera.schedule().jobs.size() * square<double>(camera.schedule().side);
  }

  /// `ways` is 2 for work that goes there and back.
  template <class Visit>
  void for_each_batch(const Camera& camera, size_t slab, int ways, Visit visit) {
    for (const Batch& batch : camera.schedule().batches[slab]) {
      const double samples = ways * batch.jobs * square<double>(camera.schedule().side);
      pacer_.queue(samples * frames_ * kSampleBytes * kLaunchesEachWay);
      visit(batch);
      work_done_ += samples;
      if (monitor_->on_progress) monitor_->on_progress(std::min(1.0, work_done_ / work_));
    }
  }

  Executor executor_;
  Appetite appetite_;
  Drive<Executor> drive_;
  Target<Executor> target_{executor_};
  FreeHop<Executor, Transform> free_hop_{executor_};
  FocalHop<Executor, Transform> focal_hop_{executor_, free_hop_.transform()};
  SlabHop* hop_ = nullptr;
  BatchRoom<typename Camera::Value> room_{executor_.memory()};
  /// For the planes that are in focus somewhere in a tile; and for those of the stack as well.
  Camera focus_{executor_, free_hop_.transform(), room_}, stack_{executor_, free_hop_.transform(), room_};
  Lbfgs<Executor> search_{executor_};

  const PictureMonitor* monitor_ = nullptr;
  Pacer pacer_;
  int frames_ = 1;
  Beam beam_, cone_;  ///< The light that can reach the picture, and that of one source.
  float brightest_ = 0;
  std::vector<Slab> slabs_;
  Loss loss_;
  double work_ = 1, work_done_ = 0;
  Buffer<Complex> field_{executor_.memory()};
  Buffer<float> unknowns_{executor_.memory()}, gradient_{executor_.memory()}, seen_{executor_.memory()};
  Buffer<float> missed_{executor_.memory()};
  /// Each frame's light in the middle of one slab, and the gradient there.
  Buffer<BriefComplex> samples_{executor_.memory()}, pulls_{executor_.memory()};
};

}  // namespace holosum::picture
