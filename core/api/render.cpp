// A workplace's way from points or a scene to finished frames.
#include "core/api/workplace.hpp"
#include "core/settings/table.hpp"

namespace holosum::api {

Report Workplace::render(const Sources& sources, const Settings& settings, Output frames, const Control& control) {
  stage(sources, settings, control);
  return render_staged(settings, frames, control);
}

Report Workplace::render(const Scene& scene, const Settings& settings, Output frames, const Control& control) {
  stage(scene, settings, control);
  return render_staged(settings, frames, control);
}

Report Workplace::render_staged(const Settings& settings, Output frames, const Control& control) {
  require_result(frames, settings.frames(), "frames");
  pipeline_.set_settings(settings.state().values);  // Now the scene has its say in the encoding.
  pipeline_.reload(Stage::kSum);                    // The files of a calibration may have changed.
  const int64_t count = pipeline_.settings().hologram.frames;
  for (int64_t number = 0; number < count; ++number) {
    pipeline_.set_monitor(monitor_of(control, number, count));
    pipeline_.set_picture_watch({[&](double done, int64_t together) {
      if (control.on_progress) control.on_progress((number + done * together) / static_cast<double>(count));
    }});
    copy_out(pipeline_.frame(number).bytes().bytes(), frames, number * (frames.count / count));
  }
  pipeline_.set_picture_watch({});

  Report report =
      frame_source(pipeline_.settings()).has_scene ? describe_scene(count - 1) : Report{.notes = pipeline_.notes()};
  report.laser_weights = pipeline_.recorded(count - 1).laser_weights;
  report.encoding = find_setting("encoding").format({.encoding = {pipeline_.modulation().encoding}});
  if (!pipeline_.pictures().empty()) {
    const PictureScore score = overall(pipeline_.pictures());
    report.psnr_db = score.psnr;
    report.light = score.light;
  }
  for (const auto& [score, power] : pipeline_.spot_scores()) {
    if (power == 0) continue;
    report.uniformity = std::min(report.uniformity.value_or(score.uniformity), score.uniformity);
    report.efficiency = std::min(report.efficiency.value_or(score.efficiency), score.efficiency);
  }
  return report;
}

}  // namespace holosum::api
