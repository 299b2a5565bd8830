// The pipeline's stage from a model straight to optimised frames.
#include <algorithm>

#include "core/pipeline/stages.hpp"
#include "core/scene/picking.hpp"
#include "core/scene/views.hpp"

namespace holosum {

void Pipeline::set_picture_watch(PictureWatch watch) { stages_->picture_watch = std::move(watch); }

int Pipeline::steps() {
  Stages& s = *stages_;
  modulation();
  if (s.settings.encoding.optimise == 0 || !frame_source(s.settings).has_field) return 0;
  if (!s.steps && s.arrays) s.steps = choose_steps(s.settings, s.modulation, nullptr, {.points = s.arrays->count});
  if (!s.steps) s.steps = choose_steps(s.settings, s.modulation, scene().get(), placement(0));
  return s.steps->count;
}

DeviceSpan<const Seen> Pipeline::sight(int channel) {
  Stages& s = *stages_;
  placement(0);
  s.sight.resize(s.modulation.grid.texels());
  s.active_emitter().look(channel, s.sight.span(), s.monitor.stop);
  return s.sight.span();
}

const DeviceFrame* Pipeline::optimised_frame(int64_t number) {
  Stages& s = *stages_;
  const FrameGroup group = group_of(number, s.settings.hologram.frames, s.modulation);
  if (s.optimised != group) optimise(group);
  return s.has_picture() ? &s.group_frames[number - group.first] : nullptr;
}

void Pipeline::optimise(const FrameGroup& group) {
  Stages& s = *stages_;
  s.optimised.reset();
  require_memory({.field = optimiser_bytes(s.modulation, group.count), .frame = group.count * frame_bytes(s.settings)});
  placement(0);
  const Stopwatch watch;
  while (std::ssize(s.group_frames) < group.count) s.group_frames.emplace_back(s.backend.memory());
  const std::span frames = std::span(s.group_frames).first(group.count);
  for (DeviceFrame& frame : frames) frame.reshape(frame_shape(s.modulation, *s.calibration));
  const uint64_t seed = phase_seed(s.settings.scene.seed, group.first);
  s.pictures.clear();
  for (int channel = 0; channel < s.channels(); ++channel) {
    const PictureWatch& watcher = s.picture_watch;
    const PictureMonitor monitor{s.monitor.stop,
                                 [&](double done) {
                                   if (watcher.on_progress)
                                     watcher.on_progress((channel + done) / s.channels(), group.count);
                                 },
                                 [&](std::span<const PictureScore> scores) {
                                   if (watcher.on_step) watcher.on_step(channel, scores);
                                 }};
    const Pair aperture = given_aperture(s.settings).value_or(s.modulation.channels[channel].passband);
    PictureJob job{s.modulation,   *s.calibration, channel,
                   sight(channel), aperture,       steps(),
                   s.smooth,       seed,           s.settings.engine.launch_budget};
    if (s.modulation.fourier_lens) {
      job.smooth = false;  // Smooth light would all have to come from the modulator's centre.
    } else if (view_lattice(s.settings.scene, s.sums).count > 1 && !s.smooth && !scene()->cloud().from_picture) {
      // The sources may hold light that the middle view does not see. A picture has nothing behind it.
      if (const Visibility visibility = sum(channel).visibility; visibility.entries != nullptr) {
        s.behind.resize(job.sight.size());
        s.emitter->look_behind(channel, sources(channel), visibility, job.sight, s.behind.span(), s.monitor.stop);
        job.behind = s.behind.span();
      }
      job.first_field = [&](int frame, DeviceSpan<Complex> field) {
        sum_piece({group.first + frame, 0, channel}, field, {.stop = s.monitor.stop});
      };
    }
    s.pictures.push_back(s.backend.picture_optimiser().optimise(job, frames, monitor));
  }
  s.times.optimise_ms = s.lap_ms(watch);
  s.optimised = group;
}

std::span<const PictureResult> Pipeline::pictures() const {
  return stages_->has_picture() ? std::span(stages_->pictures) : std::span<PictureResult>();
}

}  // namespace holosum
