#include "app/viewer/model/projector.hpp"

#include <future>

#include "app/viewer/model/exported.hpp"
#include "core/base/error.hpp"
#include "core/io/read/load.hpp"

namespace holosum::viewer {

Request Projector::still_of(Request request, const std::shared_ptr<const Scene>& opened, const std::stop_token& stop) {
  const Reel& reel = *request.reel;
  const int64_t number = request.frame;
  if (reel.kind == Reel::Kind::kExported) {
    const std::optional<Exported> own = find_exported(reel.files[number]);
    if (!own) throw InputError(reel.files[number].string() + " is not an exported frame with its settings file");
    request.stored = own->frames;
    request.settings.recorded.laser_weights = own->settings.recorded.laser_weights;
    return request;
  }
  if (reel.kind != Reel::Kind::kMoves) {
    if (const Settings first = reel.settings_of(request.settings, 0); first != kept_for_) {
      kept_for_.reset();
      first_.monitor = {stop};
      first_.set_settings(first);
      if (opened && first.file == request.settings.file) first_.set_scene(opened);
      kept_ = {{first}, {first}};
      const Recipe& recipe = first_.recipe();
      if (reel.kind != Reel::Kind::kTurntable) keep_placement(kept_, first_.scene()->cloud(), first_.placement());
      keep_recipe(kept_, recipe);
      kept_for_ = first;
    }
    request.settings = kept_[number == 0 ? 0 : 1].settings;
  }
  request.settings = reel.settings_of(request.settings, number);
  return request;
}

void Projector::load() {
  Pipeline& pipeline = *pipeline_;
  if (pipeline.log.scene) return;
  const FileSettings& file = pipeline.settings().file;
  const Stopwatch watch;
  pipeline.set_scene(
      std::make_shared<const Scene>(load_cloud(file, pipeline.monitor.stop, &films_), file.scene.string()));
  pipeline.log.times.load_ms = watch.elapsed_ms();
}

bool Projector::can_stream(const Settings& settings) const {
  const FileSettings& file = settings.file;
  return is_film(file.scene) && (file.depth.empty() || is_film(file.depth)) && file.depth_in != DepthIn::kAlpha &&
         !has_alpha_ && file.dump.empty() && !file.dumps_outside && file.depths.empty() &&
         settings.hologram.frames == 1;
}

void Projector::stream(const FileSettings& frame) {
  if (pipeline_->log.scene && frame == streamed_) return;
  const Stopwatch watch;
  const std::stop_token& stop = pipeline_->monitor.stop;
  const int64_t number = frame.film_frame.value_or(0);
  std::future<Picture> reading = std::async(std::launch::async, [&] {
    return frame.depth.empty() ? Picture{} : films_.depth.frame(frame.depth, number, stop);
  });
  const Picture picture = films_.picture.frame(frame.scene, number, stop), depth = reading.get();
  has_alpha_ = !picture.alpha.empty();
  pictures_.show(picture, frame.depth.empty() ? nullptr : &depth);
  streamed_ = frame;
  pipeline_->log.times.load_ms = watch.elapsed_ms();
}

}  // namespace holosum::viewer
