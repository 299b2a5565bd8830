// The aim of a picture: each texel's column in focus at its own depth, and blurred elsewhere.
#pragma once

#include "core/solve/picture/feedback.hpp"
#include "core/solve/picture/search.hpp"
#include "core/solve/picture/sequel.hpp"
#include "core/solve/picture/soft_depth.hpp"
#include "core/solve/picture/tile_camera.hpp"

namespace holosum::picture {

template <class Executor, class Transform, class Loops>
class SightAim final : public Aim {
 public:
  SightAim(const Executor& executor, Search<Executor, Transform>& search) : executor_(executor), search_(&search) {}

  bool plan(const PictureJob& job, const PictureMonitor& monitor) override {
    job_ = &job;
    monitor_ = &monitor;
    frames_ = search_->frames();
    const bool is_soft = job.steps == 0 && job.smooth;
    const Grid& frame = job.setup.modulation.grid;
    sight_ = is_soft ? soft_.of(job.sight, static_cast<int>(frame.width), static_cast<int>(frame.height)) : job.sight;
    const Sights sights{sight_, job.behind};
    extent_ = map_.measure(sights);
    if (extent_.brightest == 0) return false;

    const Modulation& modulation = job.setup.modulation;
    std::tie(beam_, cone_) =
        search_->hop().beams(search_->drive().beam(), modulation, std::max({0.0F, extent_.back, -extent_.front}));
    const bool alone = frames_ == 1 && modulation.encoding == Encoding::kPhase;
    const Freedom freedom = job.smooth ? Freedom::kSmooth : alone ? Freedom::kOneRandomFrame : Freedom::kRandom;
    const float beside = pixel_share(beam_, job.setup.benches.front().is_measured());
    cells_ = {static_cast<int>(beam_.grid.width), static_cast<int>(beam_.grid.height), samples_per_texel(beam_) - 1,
              beside > 0 ? 1 : 0};
    recall();
    const Marks marks = map_.survey(sights, extent_, beam_, cells_, freedom);
    const Planes& planes = map_.planes();
    const Appetite& appetite = search_->appetite();
    camera_.plan(plan_schedule(cells_, marks, planes, beam_, appetite.batch_samples / (frames_ * kTileSamples)), cells_,
                 planes, beam_, frames_, beside, is_soft ? cone_.passband : Pair{HUGE_VAL, HUGE_VAL});
    const Schedule& schedule = camera_.schedule();
    if (job.steps > 0) {
      target_.lay_up({sights, map_.of_texel(), cells_, Shade::kWhite / extent_.brightest}, planes, schedule,
                     camera_.jobs(), cone_, appetite.layer_sums, search_->pacer());
    }
    if (job.is_frugal) target_.tidy();
    search_->plan_hop(schedule.slabs, beam_.grid, schedule.window);
    resize_roomily(pulls_, frames_ * schedule.window.samples());
    resize_roomily(samples_, pulls_.size());
    seen_.resize(monitor.camera.look ? job.sight.size() << 2 * cells_.shift : 0);

    batches_done_ = 0;
    batches_ = ((job.first_field ? 2 : 3) + 2 * job.steps) * std::ssize(schedule.batches);
    return true;
  }

  void start() override {
    efficiency_ = 0;
    for (int frame = 0; job_->first_field && frame < frames_; ++frame) {
      job_->first_field(frame, search_->field());
      start_from(frame, search_->field());
    }
    if (!job_->first_field) start_from_sight();
  }

  /// Of frames that take no steps.
  [[nodiscard]] PictureScore estimate() const {
    return {.light = efficiency_,
            .laser_power = efficiency_ > 0 ? extent_.light / (efficiency_ * job_->sight.size()) : 0};
  }

  Judged hold_gain() override {
    loss_ = {.seen = seen_.size() > 0 ? seen_.data() : nullptr};
    look();
    const Judged found = judge();
    loss_.gain = static_cast<float>(std::sqrt(extent_.brightest / found.score.laser_power));
    // Crosstalk and two phases scatter some of a random frame's light, which the search can win back.
    constexpr float kWonBack = 1.15F;
    const bool two_phases = search_->drive().few_levels() == 2 && modulates_phase(job_->setup.modulation.encoding);
    if ((search_->drive().holds_levels() || two_phases) && !job_->smooth) loss_.gain *= kWonBack;
    return found;
  }

  bool resume() override {
    if (!has_past_) return false;
    const Drive<Executor>& drive = search_->drive();
    sequel_.resume(
        {search_->unknowns(), static_cast<int>(drive.unknowns_per_frame() / job_->sight.size()), drive.wraps()},
        job_->smooth, static_cast<float>(depth_of_focus(beam_)), loss_);
    search_->show();
    return resumed_ = true;
  }

  /// After resume(). Random light takes longer to keep still than to keep clean.
  [[nodiscard]] bool needs_all_steps() const { return loss_.stillness != nullptr && !job_->smooth; }

  void start_over() override {
    loss_.stillness = nullptr;
    resumed_ = false;
    executor_.memory().copy(search_->unknowns().data(), sequel_.kept().data(), sequel_.kept().size_bytes());
    search_->show();
  }

  void keep(const PictureScore& score) override {
    if (job_->continues) sequel_.keep(search_->unknowns(), score.psnr, loss_.errors != nullptr);
  }
  void finish() override {
    if (job_->continues) sequel_.finish();
  }
  void forget() { sequel_.forget(); }

  void look() override { pass(false); }

  void descend(int step) override {
    weigh_planes(step);
    pass(true);
  }

  Judged judge() override {
    const SightSums sums = camera_.sums();
    const double samples = job_->sight.size() << 2 * cells_.shift, held = loss_.gain;
    const double gain = sums.amplitude.gain(held), psnr = sums.amplitude.psnr(held, samples);
    return {{psnr, square(gain) * sums.amplitude.tt / samples, extent_.brightest / square(gain),
             sums.lit.misfit(square(held))},
            psnr};
  }

  void photograph() override {
    missed_.assign(missed_by_model(monitor_->camera, search_->drive().frame(0), job_->setup.modulation, beam_,
                                   map_.planes().z, map_.own_planes(), seen_.to_host()));
    loss_.missed = missed_.data();
    look();
  }

 private:
  /// What the launches of one way move for each sample of a batch.
  static constexpr int kSampleBytes = 40;

  BriefComplex* samples_of(const Buffer<BriefComplex>& array, int frame) const {
    return array.data() + frame * camera_.schedule().window.samples();
  }
  [[nodiscard]] Turn turn_of(int slab) const { return {slab == 0, slab + 1 == std::ssize(camera_.schedule().slabs)}; }

  void recall() {
    const Modulation& modulation = job_->setup.modulation;
    Drive<Executor>& drive = search_->drive();
    // A carrier that moves with smooth light would be out of step with that of the fresh light beside it.
    const bool deflects = modulation.lens || modulation.reference || modulation.channels.front().carrier != Pair{};
    const bool may_pan = !modulation.fourier_lens && (drive.is_direct() || !deflects);
    resumed_ = false;
    has_past_ = job_->continues && sequel_.recall(job_->channel, job_->sight, cells_, extent_.brightest, may_pan);
    if (has_past_) drive.pair_as_moved(sequel_.travelled().across, sequel_.travelled().down);
  }

  /// The planes out of focus share a weight that halves over the first ten steps. Their haze is slow to clear and the
  /// speckle in focus quick, so this gains 0.2 dB over any fixed weight. Frames that go on from earlier ones
  /// have the last of those weights. A texel's weights add up to about 1, which suits the first step's length.
  void weigh_planes(int step) {
    constexpr double kFirst = 1.485, kUsual = 0.84, kHalvingSteps = 9;
    const Planes& planes = map_.planes();
    const double stacked = planes.stack.size(), blurred = stacked > 0 ? 1 - 1.0 / planes.z.size() : 0;
    const double total = square(samples_per_texel(beam_)) * (1 + kUsual * blurred);
    const double shared = kFirst * std::exp2(resumed_ ? -1 : -std::min(1.0, step / kHalvingSteps));
    loss_.focused = static_cast<float>(1 / total);
    loss_.blurred = static_cast<float>(shared / std::max(stacked, 1.0) / total);
  }

  void start_from(int frame, DeviceSpan<const Complex> field) {
    if (job_->steps == 0 && frame == 0) efficiency_ = search_->drive().efficiency(field);
    search_->start(frame, field);
  }

  /// The plain encoding, of a source on each texel.
  void start_from_sight() {
    const PictureJob& job = *job_;
    const std::vector<Slab>& slabs = camera_.schedule().slabs;
    const int64_t texels = std::ssize(job.sight);
    const bool apart = frames_ > 1 && slabs.size() > 1;
    fields_.resize(apart ? frames_ * texels : 0);
    for (int slab = 0; slab < std::ssize(slabs); ++slab) {
      const double z = slabs[slab].z;
      const FirstSources sources{
          sight_.data(), map_.of_texel(), extent_.brightest, job.smooth, fraction_of_turn(z / cone_.wavelength),
          job.seed};
      for_each_batch(slab, 1, [&](const Batch& batch) {
        camera_.light_sources(batch, sources);
        camera_.back(batch, pulls_.data(), true);
      });
      for (int frame = 0; frame < frames_; ++frame) {
        const DeviceSpan<Complex> field = apart ? fields_.span().subspan(frame * texels, texels) : search_->field();
        search_->pacer().queue(search_->hop().bytes());
        search_->hop().back(samples_of(pulls_, frame), z, cone_.passband, field.data(), turn_of(slab));
        if (turn_of(slab).last) start_from(frame, field);
      }
    }
  }

  /// Looks at the frames and, with `descends`, finds the gradient too.
  void pass(bool descends) {
    if (job_->continues && loss_.gain > 0) loss_.errors = sequel_.errors();
    const std::vector<Slab>& slabs = camera_.schedule().slabs;
    for (int slab = 0; slab < std::ssize(slabs); ++slab) {
      const double z = slabs[slab].z;
      for (int frame = 0; frame < frames_; ++frame) search_->send(frame, z, samples_of(samples_, frame), turn_of(slab));
      for_each_batch(slab, descends ? 2 : 1, [&](const Batch& batch) {
        camera_.compare(batch, samples_.data(), target_.wants(), loss_, descends);
        if (descends) camera_.back(batch, pulls_.data(), false);
      });
      for (int frame = 0; descends && frame < frames_; ++frame)
        search_->bring_back(frame, samples_of(pulls_, frame), z, beam_.passband, turn_of(slab));
    }
  }

  /// `ways` is 2 for work that goes there and back.
  template <class Visit>
  void for_each_batch(int slab, int ways, Visit visit) {
    for (const Batch& batch : std::ranges::equal_range(camera_.schedule().batches, slab, {}, &Batch::slab)) {
      search_->pacer().queue(1.0 * ways * (batch.end_job - batch.first_job) * frames_ * kTileSamples * kSampleBytes);
      visit(batch);
      batches_done_ += ways;
      if (monitor_->on_progress) monitor_->on_progress(std::min(1.0, batches_done_ / batches_));
    }
  }

  Executor executor_;
  Search<Executor, Transform>* search_;
  Loops loops_{executor_};
  PlaneMap<Executor> map_{executor_};
  Target<Executor, Loops> target_{executor_, loops_};
  TileCamera<Executor, Loops> camera_{executor_, loops_};
  Sequel<Executor> sequel_{executor_};
  SoftDepth<Executor> soft_{executor_};

  const PictureJob* job_ = nullptr;
  const PictureMonitor* monitor_ = nullptr;
  int frames_ = 1;
  Beam beam_, cone_;  ///< The light that can reach the picture, and that of one source.
  DeviceSpan<const Seen> sight_;
  Cells cells_{};
  Extent extent_;
  Loss loss_;
  bool has_past_ = false, resumed_ = false;
  double efficiency_ = 0, batches_ = 1, batches_done_ = 0;
  Buffer<float> seen_{executor_.memory()}, missed_{executor_.memory()};
  Buffer<Complex> fields_{executor_.memory()};  ///< The first ones, where several frames add up several slabs.
  /// Each frame's light in one slab, and the gradient there.
  Buffer<BriefComplex> samples_{executor_.memory()}, pulls_{executor_.memory()};
};

}  // namespace holosum::picture
