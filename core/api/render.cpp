// A workplace's way from points or a scene to finished frames.
#include "core/api/recollection.hpp"
#include "core/api/workplace.hpp"
#include "core/io/read/input.hpp"
#include "core/settings/table.hpp"

namespace holosum::api {

Report Workplace::render(const Sources& sources, const Settings& settings, Output frames, const Control& control) {
  stage(sources, settings, control);
  return render_staged(settings, frames, control, {});
}

Report Workplace::render(const Scene& scene, const Settings& settings, Output frames, const Control& control,
                         const PictureCamera& camera) {
  stage(scene, settings, control);
  return render_staged(settings, frames, control, camera);
}

Report Workplace::render_staged(const Settings& settings, Output frames, const Control& control,
                                const PictureCamera& camera) {
  require_result(frames, settings.frames(), settings, "frames");
  pipeline_.reload(Stage::kSum);  // The files of a calibration may have changed.
  return deliver_frames(stages_, frames, control, camera);
}

Report Workplace::deliver_frames(Stages& stages, Output frames, const Control& control, const PictureCamera& camera) {
  Pipeline& pipeline = stages.pipeline;
  FrameMaker& maker = stages.frames;
  const holosum::Recipe& recipe = pipeline.recipe();
  if (camera.look && recipe.method != Method::kPicture) {
    refuse("only an optimised picture can be refined, and this scene's method is {}. A SpotSolver corrects spots",
           recipe.record.method);
  }
  const int64_t count = recipe.settings.hologram.frames;
  Recorded recorded;
  for (int64_t number = 0; number < count; ++number) {
    pipeline.monitor = monitor_of(control, number, count);
    maker.watch = {[=, report = control.on_progress](double done, int64_t together) {
                     if (report) report((number + done * together) / static_cast<double>(count));
                   },
                   {},
                   camera};
    const DeviceSpan<const std::byte> levels = maker.frame(number).bytes().bytes();
    recorded = maker.recorded(number);
    if (recipe.has_scene()) {
      remember(pipeline, levels,
               {.laser_weights = recorded.laser_weights,
                .scene_centre = recipe.is_list ? std::nullopt : recorded.scene_centre,
                .recipe = recipe.record});
    }
    copy_out(levels, frames, number * (frames.count / count));
  }

  Report report = recipe.has_scene() ? describe_scene(pipeline, count - 1) : Report{.recipe = recipe_of(recipe.record)};
  report.notes = maker.notes();
  report.laser_weights = recorded.laser_weights;
  report.encoding = find_setting("encoding").format(recipe.settings);
  const FrameFigures& figures = maker.figures(count - 1);
  if (!figures.pictures.empty()) {
    const PictureScore score = overall(figures.pictures);
    if (pipeline.live.steps != 0) {
      report.psnr_db = score.psnr;
      report.light = score.light;
      report.lit_error = score.lit_error;
    }
    report.ripple = score.ripple;
  }
  if (const std::optional<SpotScore> worst = worst_of(figures.spots)) {
    report.uniformity = worst->uniformity;
    report.efficiency = worst->efficiency;
  }
  return report;
}

}  // namespace holosum::api
