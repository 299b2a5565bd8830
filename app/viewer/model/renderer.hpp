#pragma once

#include <functional>

#include "app/viewer/model/board.hpp"
#include "app/viewer/model/patience.hpp"
#include "app/viewer/model/performance_log.hpp"
#include "app/viewer/model/projector.hpp"
#include "app/viewer/model/step_pacer.hpp"
#include "core/pipeline/imager.hpp"

namespace holosum::viewer {

/// Answers requests on one device, on the worker's thread. Its calls throw what a Pipeline throws.
class Renderer {
 public:
  /// `between_launches` is given the progress of a request's own sum, and nothing while refining.
  using Hook = std::function<void(std::optional<Progress>)>;

  Renderer(std::unique_ptr<Backend> backend, Board& board, Hook between_launches);
  ~Renderer();

  /// Makes whatever the request wants that is not on the board already. A new frame is a plain one, unless it
  /// is for spots that are quickly solved, or is in motion and has time for steps.
  void render(const Request& request, const std::stop_token& stop);

  /// Does the next piece of the work that can wait until the user pauses: the optimiser, the SLM's further
  /// frames, the spots' figures, the verified error, and speckle averaging. Returns false if none was left.
  bool refine(const std::stop_token& stop);

  /// Posts the values at a texel of the finished hologram.
  void read_out(Texel texel);

 private:
  Request still_of(const Request& request, const std::stop_token& stop);
  /// Returns the optimiser's steps, if it took any.
  std::optional<int> make_frame(bool new_field, bool in_motion, const std::stop_token& stop);
  void load_scene();
  void sketch_scene();
  void sum();
  void watch_launches(bool on);
  void post_performance();
  void on_launch(const Launch& launch, double done);
  void show_progress(const Progress& progress);
  void read_stored_frames();
  void post_frame();
  void take_steps(const std::stop_token& stop);
  void show_frame(const std::stop_token& stop);
  void add_slm_frame(const DeviceFrame& frame);
  void reconstruct(const std::stop_token& stop);
  void paint_mean(int64_t frames, const std::stop_token& stop);
  void set_activity(Activity activity);

  /// The stages that make the frames after the first.
  Stages& further_frames(const std::stop_token& stop);
  /// The board has a plain frame in place of one that takes steps.
  bool is_draft() { return frames_.drafting && pipeline_.recipe().steps() > 0; }
  bool has_target();
  int64_t slm_frames_wanted();
  int64_t frames_to_average();
  bool wants_averaging();

  std::unique_ptr<Backend> backend_;
  Board* board_;
  Hook between_launches_;
  Stages stages_{*backend_};
  Pipeline& pipeline_ = stages_.pipeline;
  FrameMaker& frames_ = stages_.frames;
  /// Frames that are made one at a time go through stages of their own after the first, or each would evict the results
  /// that a change of focus or of view starts from.
  std::optional<Stages> further_;
  std::optional<Projector> projector_;  ///< While there is a reel.
  StepPacer pacer_;

  bool streams_ = false;  ///< The pipeline's scene is the blank one of a PictureStream.
  Request request_;       ///< For a still.
  FileSettings opened_;   ///< The file that the user chose, of which the request may be for another frame.
  /// The requests that the board's frame, hologram, reconstruction and target answer.
  std::optional<Request> framed_, painted_, reconstructed_, targeted_;
  const DeviceFrame* frame_ = nullptr;
  int64_t frame_count_ = 0;                                    ///< That the modulator would show in turn.
  double solve_ms_ = std::numeric_limits<double>::infinity();  ///< Of the latest spots.

  Stopwatch sum_clock_;
  double next_picture_ms_ = 0;
  PerformanceLog performance_;
  bool watches_ = false;
  Stopwatch since_watched_, since_posted_;

  bool verified_ = false, surveyed_ = false;
  int64_t slm_frames_ = 0;
  std::vector<std::shared_ptr<const Frame>> slm_waiting_;  ///< Those of the latest video frame.
  int64_t averaged_ = 1;
  double averaging_ms_ = 0;
};

}  // namespace holosum::viewer
