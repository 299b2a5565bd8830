#pragma once

#include "app/viewer/model/request.hpp"
#include "core/export/sequence.hpp"
#include "core/pipeline/picture_stream.hpp"

namespace holosum::viewer {

/// Turns a request for a frame of a reel into one for a still, as `holosum render` would make that frame.
class Projector {
 public:
  /// The pipeline that shows the frames must outlive it.
  explicit Projector(Pipeline& pipeline) : pipeline_(&pipeline) { first_.allows_darkness = true; }

  /// `opened` is null, or the scene of the request's own settings. Throws InputError.
  Request still_of(Request request, const std::shared_ptr<const Scene>& opened, const std::stop_token& stop);

  /// Gives the pipeline the scene that its settings name. A film goes on from the frame that was read last.
  void load();

  /// Whether the frames of a film can go to the pipeline as pixels, which is several times as quick as load().
  [[nodiscard]] bool can_stream(const Settings& settings) const;
  /// The pipeline's own settings name no frame of the film, so that it keeps its scene from one to the next.
  void stream(const FileSettings& frame);

 private:
  Pipeline* pipeline_;
  Pipeline first_{pipeline_->backend()};  ///< Places the first frame, whose scale and recipe the others keep.
  /// What `kept_` was made from, and the first frame's settings and a later one's.
  std::optional<Settings> kept_for_;
  std::vector<Shot> kept_;
  Films films_;
  PictureStream pictures_{*pipeline_};
  FileSettings streamed_;
  bool has_alpha_ = false;
};

}  // namespace holosum::viewer
