// The aim of a picture: each texel's column in focus at its own depth, and blurred elsewhere.
#pragma once

#include "core/solve/picture/aim.hpp"
#include "core/solve/picture/feedback.hpp"
#include "core/solve/picture/search.hpp"
#include "core/solve/picture/tile_camera.hpp"

namespace holosum::picture {

/// Over the samples in focus.
struct SightSums {
  Residue amplitude, lit;

  HOLOSUM_HD SightSums operator+(const SightSums& other) const {
    return {amplitude + other.amplitude, lit + other.lit};
  }
};

template <class Executor, class Transform>
class SightAim final : public Aim {
 public:
  SightAim(const Executor& executor, Search<Executor, Transform>& search) : executor_(executor), search_(&search) {}

  bool plan(const PictureJob& job, const PictureMonitor& monitor) override {
    job_ = &job;
    monitor_ = &monitor;
    frames_ = search_->frames();
    const Extent extent = target_.measure({job.sight, job.behind});
    brightest_ = extent.brightest;
    if (brightest_ == 0) return false;

    const Modulation& modulation = job.setup.modulation;
    std::tie(beam_, cone_) =
        search_->hop().beams(search_->drive().beam(), modulation, std::max({0.0F, extent.back, -extent.front}));
    const Beam& beam = beam_;
    const bool alone = frames_ == 1 && modulation.encoding == Encoding::kPhase;
    const Freedom freedom = job.smooth ? Freedom::kSmooth : alone ? Freedom::kOneRandomFrame : Freedom::kRandom;
    target_.survey({job.sight, job.behind}, extent, beam, freedom);
    target_.lay_up({job.sight, job.behind}, cone_, monitor_->stop);

    const Planes& planes = target_.planes();
    slabs_ = cut_slabs(planes, beam);
    search_->hop().plan(slabs_, beam.grid);
    const float beside = pixel_share(beam, job.setup.benches.front().is_measured());
    const auto plan_for = [&](Camera& camera, std::span<const int> stack) {
      camera.plan(plan_schedule(target_.cells(), stack, slabs_, beam, search_->appetite().batch_samples / frames_),
                  planes, slabs_, beam, frames_, beside);
    };
    plan_for(focus_, {});
    if (!planes.stack.empty()) plan_for(stack_, planes.stack);
    pulls_.resize(frames_ * SlabWindow::of(beam).samples());
    samples_.resize(std::max(pulls_.size(), 2 * frames_ * job.sight.size()));
    seen_.resize(square(samples_per_texel(beam)) * beam.grid.texels());

    work_done_ = 0;
    work_ = (job.first_field ? 2 : 3) * work_of(focus_) + 2 * job.steps * work_of(all());
    return true;
  }

  void start() override {
    if (!job_->first_field) return start_from_sight();
    for (int frame = 0; frame < frames_; ++frame) {
      job_->first_field(frame, search_->field());
      search_->start(frame, search_->field());
    }
  }

  Judged hold_gain() override {
    loss_ = {};
    look();
    const Judged found = judge();
    loss_.gain = static_cast<float>(std::sqrt(brightest_ / found.score.laser_power));
    // Crosstalk and two phases scatter some of a random frame's light, which the search can win back.
    constexpr float kWonBack = 1.15F;
    const bool two_phases = search_->drive().few_levels() == 2 && modulates_phase(job_->setup.modulation.encoding);
    if ((search_->drive().holds_levels() || two_phases) && !job_->smooth) loss_.gain *= kWonBack;
    return found;
  }

  void look() override { pass(focus_, false); }

  void descend(int step) override {
    weigh_planes(step);
    pass(all(), true);
  }

  Judged judge() override {
    const TargetView target = target_.view();
    const float *const seen = seen_.data(), *const missed = loss_.missed, held = loss_.gain;
    const int width = target.width << target.shift;
    const auto sums_of = [=] HOLOSUM_HD(int64_t i) {
      const int row = static_cast<int>(i) / width;
      const float wanted = target.amplitude(static_cast<int>(i) - row * width, row, TargetView::kInFocus),
                  own = seen[i] + (missed != nullptr ? missed[i] : 0);
      return SightSums{Residue::of(own, wanted, held),
                       wanted >= kLit ? Residue::of(square(own), square(wanted), square(held)) : Residue{}};
    };
    const SightSums sums = executor_.reduce("score", std::ssize(seen_), SightSums{}, sums_of, std::plus{});
    const double samples = seen_.size(), gain = sums.amplitude.gain(held), psnr = sums.amplitude.psnr(held, samples);
    return {
        {psnr, square(gain) * sums.amplitude.tt / samples, brightest_ / square(gain), sums.lit.misfit(square(held))},
        psnr};
  }

  void photograph() override {
    missed_.assign(missed_by_model(monitor_->camera, search_->drive().frame(0), job_->setup.modulation, beam_,
                                   target_.planes().z, target_.plane_of_each_texel(), seen_.to_host()));
    loss_.missed = missed_.data();
  }

 private:
  using Camera = TileCamera<Executor, Transform>;

  /// What the busiest launch moves for each sample of a batch, and about how many such launches one way takes.
  static constexpr int kSampleBytes = 4 * sizeof(typename Camera::Value), kLaunchesEachWay = 2;

  Camera& all() { return target_.planes().stack.empty() ? focus_ : stack_; }
  BriefComplex* samples_of(const Buffer<BriefComplex>& array, int frame) const {
    return array.data() + frame * SlabWindow::of(beam_).samples();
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

  /// The plain encoding, of a source on each texel.
  void start_from_sight() {
    const PictureJob& job = *job_;
    const int64_t texels = std::ssize(job.sight);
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
        search_->hop().back(samples_of(pulls_, frame), z, cone_.passband, field.data());
        if (slab + 1 == slabs_.size()) search_->start(frame, field);
      }
    }
  }

  /// Fills `seen_` from the frames and, with `descends`, the gradient too.
  void pass(Camera& camera, bool descends) {
    for (size_t slab = 0; slab < slabs_.size(); ++slab) {
      const double z = slabs_[slab].z;
      for (int frame = 0; frame < frames_; ++frame) search_->send(frame, z, samples_of(samples_, frame));
      if (descends) pulls_.zero();
      for_each_batch(camera, slab, descends ? 2 : 1, [&](const Batch& batch) {
        camera.forward(batch, samples_.data());
        camera.compare(batch, target_.view(), loss_, seen_.data(), descends);
        if (descends) camera.back(batch, pulls_.data());
      });
      for (int frame = 0; descends && frame < frames_; ++frame) {
        search_->bring_back(frame, samples_of(pulls_, frame), z, beam_.passband, slab > 0);
      }
    }
  }

  static double work_of(const Camera& camera) {
    return camera.schedule().jobs.size() * square<double>(camera.schedule().side);
  }

  /// `ways` is 2 for work that goes there and back.
  template <class Visit>
  void for_each_batch(const Camera& camera, size_t slab, int ways, Visit visit) {
    for (const Batch& batch : camera.schedule().batches[slab]) {
      const double samples = ways * batch.jobs * square<double>(camera.schedule().side);
      search_->pacer().queue(samples * frames_ * kSampleBytes * kLaunchesEachWay);
      visit(batch);
      work_done_ += samples;
      if (monitor_->on_progress) monitor_->on_progress(std::min(1.0, work_done_ / work_));
    }
  }

  Executor executor_;
  Search<Executor, Transform>* search_;
  Target<Executor> target_{executor_};
  BatchRoom<typename Camera::Value> room_{executor_.memory()};
  /// For the planes that are in focus somewhere in a tile; and for those of the stack as well.
  Camera focus_{executor_, search_->transform(), room_}, stack_{executor_, search_->transform(), room_};

  const PictureJob* job_ = nullptr;
  const PictureMonitor* monitor_ = nullptr;
  int frames_ = 1;
  Beam beam_, cone_;  ///< The light that can reach the picture, and that of one source.
  float brightest_ = 0;
  std::vector<Slab> slabs_;
  Loss loss_;
  double work_ = 1, work_done_ = 0;
  Buffer<float> seen_{executor_.memory()}, missed_{executor_.memory()};
  /// Each frame's light in the middle of one slab, and the gradient there.
  Buffer<BriefComplex> samples_{executor_.memory()}, pulls_{executor_.memory()};
};

}  // namespace holosum::picture
