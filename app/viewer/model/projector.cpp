#include "app/viewer/model/projector.hpp"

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

void Projector::load(Pipeline& pipeline) {
  if (pipeline.log.scene) return;
  const FileSettings& file = pipeline.settings().file;
  const Stopwatch watch;
  pipeline.set_scene(
      std::make_shared<const Scene>(load_cloud(file, pipeline.monitor.stop, &films_), file.scene.string()));
  pipeline.log.times.load_ms = watch.elapsed_ms();
}

}  // namespace holosum::viewer
