#pragma once

#include "app/viewer/model/request.hpp"
#include "core/export/sequence.hpp"

namespace holosum::viewer {

/// Turns a request for a frame of a reel into one for a still, as `holosum render` would make that frame.
class Projector {
 public:
  /// The back end must outlive it.
  explicit Projector(Backend& backend) : first_(backend) { first_.allows_darkness = true; }

  /// `opened` is null, or the scene of the request's own settings. Throws InputError.
  Request still_of(Request request, const std::shared_ptr<const Scene>& opened, const std::stop_token& stop);

  /// Gives the pipeline the scene that its settings name. A film goes on from the frame that was read last.
  void load(Pipeline& pipeline);

 private:
  Pipeline first_;  ///< Places the first frame, whose scale and recipe the others keep.
  /// What `kept_` was made from, and the first frame's settings and a later one's.
  std::optional<Settings> kept_for_;
  std::vector<Shot> kept_;
  Films films_;
};

}  // namespace holosum::viewer
