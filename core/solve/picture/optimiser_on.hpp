// The PictureOptimiser, on either executor.
#pragma once

#include "core/solve/picture/shape_aim.hpp"
#include "core/solve/picture/sight_aim.hpp"

namespace holosum::picture {

template <class Executor, class Transform, class Loops>
class OptimiserOn final : public PictureOptimiser {
 public:
  OptimiserOn(const Executor& executor, Optics& optics, const Appetite& appetite)
      : executor_(executor), search_(executor, optics, appetite) {}

  PictureResult optimise(const PictureJob& job, std::span<DeviceFrame> frames, const PictureMonitor& monitor) override {
    constexpr double kNoticeable = 0.05, kWorse = 0.2, kSoonMadeUp = 0.7;  // In dB.
    search_.plan(job, static_cast<int>(frames.size()), monitor.stop);
    const auto keep = [&] {
      for (int frame = 0; frame < search_.frames(); ++frame) {
        const DeviceSpan<uint8_t> levels = search_.drive().frame(frame).bytes();
        executor_.memory().copy(frames[frame].channel(job.channel).data, levels.data(), levels.size());
      }
    };
    Aim& aim = job.shape ? static_cast<Aim&>(shape_) : sight_;
    if (!aim.plan(job, monitor)) {
      clear(executor_.memory(), search_.field());
      for (int frame = 0; frame < search_.frames(); ++frame) search_.start(frame, search_.field());
      keep();
      return {};
    }
    aim.start();
    if (job.steps == 0 && !job.shape) {
      keep();
      return {.best = sight_.estimate()};
    }

    PictureResult result;
    double best = 0;
    const auto record = [&](const Judged& judged, bool first = false) {
      result.steps.push_back(judged.score);
      if (first || judged.merit > best) {
        best = judged.merit;
        result.best = judged.score;
        keep();
        aim.keep(judged.score);
      }
      if (monitor.on_step) monitor.on_step(result.steps);
    };
    const Judged first = aim.hold_gain();
    record(first, true);
    // The signs of two-level unknowns make a brighter frame than the plain one, and the search goes on from that.
    if (search_.drive().few_levels() == 2) {
      search_.show();
      aim.hold_gain();
    }
    int steps = first.score.light > 0 ? job.steps : 0;
    bool continued = steps > 0 && aim.resume();
    if (continued) {
      aim.descend(0);
      const Judged resumed = aim.judge();
      record(resumed);
      if (resumed.merit > first.merit + fresh_gains_[job.channel] - kSoonMadeUp && !sight_.needs_all_steps())
        steps = job.steps_when_ahead.value_or(steps);
      continued = resumed.merit > first.merit - kWorse;
      if (!continued) aim.start_over();
    }
    search_.begin(steps);
    for (int step = 0; step < steps; ++step) {
      if (step > 0 || !continued) aim.descend(step);
      if (step > 0) record(aim.judge());
      search_.step();
    }
    aim.look();
    record(aim.judge());
    if (!continued) fresh_gains_[job.channel] = best - first.merit;
    result.has_gained = best > first.merit + kNoticeable;

    // What the model misses holds only near the frame that was photographed, so a round takes few steps.
    constexpr int kStepsInRound = 4;
    for (int round = 0; monitor.camera.look && round < monitor.camera.rounds; ++round) {
      search_.begin(kStepsInRound);
      for (int step = 0; round > 0 && step < kStepsInRound; ++step) {
        aim.descend(job.steps - 1);
        search_.step();
      }
      aim.look();
      aim.photograph();
      record(aim.judge(), round == 0);
    }
    aim.finish();
    return result;
  }

  void forget() override { sight_.forget(); }

 private:
  Executor executor_;
  std::map<int, double> fresh_gains_;  ///< By channel: what the steps gained after its latest fresh start.
  Search<Executor, Transform> search_;
  SightAim<Executor, Transform, Loops> sight_{executor_, search_};
  ShapeAim<Executor, Transform> shape_{executor_, search_};
};

}  // namespace holosum::picture
