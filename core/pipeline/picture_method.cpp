// From a model straight to optimised frames.
#include <algorithm>

#include "core/pipeline/frame_method.hpp"
#include "core/scene/picking.hpp"

namespace holosum {
namespace {

constexpr int kFreshLiveSteps = 5;

/// What frames must share with their predecessors to go on from them.
struct Lineage {
  explicit Lineage(Pipeline& target)
      : modulation(target.recipe().modulation),
        calibration(target.recipe().settings.calibration),
        bench(target.recipe().settings.bench),
        frames(target.recipe().settings.hologram.frames),
        files(target.log.revision.files),
        seed(target.recipe().settings.scene.seed),
        smooth(target.recipe().smooth) {}
  bool operator==(const Lineage&) const = default;

  Modulation modulation;
  CalibrationSettings calibration;
  BenchSettings bench;
  int64_t frames, files;
  decltype(SceneSettings::seed) seed;
  bool smooth;
};

class PictureMethod final : public FrameMethod {
 public:
  explicit PictureMethod(Backend& backend) : backend_(&backend) {}

  FrameFigures make(Pipeline& target, const Setup& setup, int64_t number, const StepWatch& watch) override {
    const Settings& settings = target.recipe().settings;
    const FrameGroup group = group_of(number, settings.hologram.frames, setup.modulation);
    target.require_memory({.field = optimiser_bytes(setup.modulation, group.count, target.scene()->cloud().planes()),
                           .frame = group.count * frame_bytes(settings)});
    target.placement(0);
    const Stopwatch clock;
    const bool continues = target.live.continues && group.count == settings.hologram.frames;
    const Lineage lineage(target);
    const bool is_related = std::exchange(lineage_, lineage) == lineage;
    if (!is_related) is_frugal_ = false;
    if (!is_related || !continues) optimiser_->forget();
    while (std::ssize(frames_) < group.count) frames_.emplace_back(target.backend().memory());
    const std::span frames = std::span(frames_).first(group.count);
    for (DeviceFrame& frame : frames) frame.reshape(setup.frame_shape());

    FrameFigures figures{.group = group};
    for (int channel = 0; channel < setup.channels(); ++channel) {
      const auto on_progress = [&](double done) {
        if (watch.on_progress) watch.on_progress((channel + done) / setup.channels(), group.count);
      };
      const auto on_step = [&](std::span<const PictureScore> scores) {
        if (watch.on_step) watch.on_step(channel, scores);
      };
      const PictureResult& result = figures.pictures.emplace_back(within_memory([&] {
        PictureJob job = job_for(target, setup, channel, group.first);
        job.is_frugal = is_frugal_;
        job.continues = continues && job.steps > 0 && !is_frugal_;
        if (target.live.steps == Liveness::kFew) job.steps_when_ahead = job.smooth ? 2 : 3;
        return optimiser_->optimise(job, frames, {target.monitor.stop, on_progress, on_step, watch.camera});
      }));
      // The score is of the light on each of the scene's texels, which behind a lens are larger for longer waves.
      const Grid grid = geometry_of(setup.modulation).scene_grid(setup.modulation.sum(channel));
      figures.strengths.push_back({.laser_power = result.best.laser_power * grid.pitch_x * grid.pitch_y});
    }
    target.log.times.optimise_ms = lap_ms(target, clock);
    if (!target.live.steps && std::ranges::none_of(figures.pictures, &PictureResult::has_gained)) {
      figures.notes.emplace_back("The steps gained nothing over the frames that they started from.");
    }
    const auto is_lit = [](const PictureResult& own) { return own.best.light > 0; };
    const bool may_be_black = target.live.continues && target.scene()->cloud().from_picture;
    return may_be_black || std::ranges::any_of(figures.pictures, is_lit) ? figures : FrameFigures{};
  }

  [[nodiscard]] const DeviceFrame& frame(int64_t index) const override { return frames_[index]; }

 private:
  /// If the device runs out of memory, this and later jobs of the same lineage go a slower way, and leave nothing
  /// allocated.
  PictureResult within_memory(const std::function<PictureResult()>& optimise) {
    for (;;) {
      try {
        PictureResult result = optimise();
        if (is_frugal_) optimiser_ = backend_->make_picture_optimiser();
        return result;
      } catch (const OutOfDeviceMemory&) {
        optimiser_ = backend_->make_picture_optimiser();
        if (std::exchange(is_frugal_, !is_frugal_)) throw;
      }
    }
  }

  static PictureJob job_for(Pipeline& target, const Setup& setup, int channel, int64_t first) {
    const Recipe& recipe = target.recipe();
    const SceneSettings& scene = recipe.settings.scene;
    PictureJob job{setup.only(channel),
                   channel,
                   {},
                   target.live.steps == Liveness::kFew ? kFreshLiveSteps : target.live.steps.value_or(recipe.steps()),
                   recipe.smooth,
                   phase_seed(scene.seed, first),
                   recipe.settings.engine.launch_budget};
    const auto sum = [&target, first, channel](int frame, DeviceSpan<Complex> field) {
      target.sum_piece({first + frame, 0, channel}, field);
    };
    const Cloud& cloud = target.scene()->cloud();
    if (recipe.is_shape()) {
      job.steps = std::max(job.steps, 1);
      // Speckled light is pushed out of the picture, where smooth light needs only its ground.
      const bool dumps = cloud.dumps || (!recipe.smooth && cloud.planes() == 1);
      job.shape = {cloud.planes(), {}, target.placement(0).centre(2), dumps};
      if (!cloud.field) job.shape->sight = [&target, channel](int plane) { return target.sight(channel, plane); };
      job.first_field = sum;
      return job;
    }
    job.sight = target.sight(channel);
    // The sources may hold light that the middle view does not see. A picture has nothing behind it.
    if (!recipe.geometry().traits().is_far_field && scene.hide && scene.views > 1 && !job.smooth &&
        !cloud.from_picture) {
      job.behind = target.behind_sight(channel);
      job.first_field = sum;
    }
    return job;
  }

  Backend* backend_;
  std::unique_ptr<PictureOptimiser> optimiser_ = backend_->make_picture_optimiser();
  bool is_frugal_ = false;
  std::vector<DeviceFrame> frames_;
  std::optional<Lineage> lineage_;
};

}  // namespace

std::unique_ptr<FrameMethod> make_picture_method(Backend& backend) { return std::make_unique<PictureMethod>(backend); }

FrameGroup group_of(int64_t number, int64_t frames, const Modulation& modulation) {
  constexpr int64_t kMostUnknowns = 80'000'000, kMostFrames = 64;  // Eight frames of the largest modulators.
  const int64_t unknowns = modulation.grid.texels() * (modulates_phase(modulation.encoding) ? 1 : 2);
  const int64_t most = std::clamp<int64_t>(kMostUnknowns / unknowns, 1, kMostFrames);
  const int64_t groups = ceil_div(frames, most), within = number % frames;
  const int64_t group = ((within + 1) * groups - 1) / frames, first = group * frames / groups;
  return {number - within + first, (group + 1) * frames / groups - first};
}

}  // namespace holosum
