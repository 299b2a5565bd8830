#pragma once

#include <functional>

#include "app/viewer/model/board.hpp"
#include "app/viewer/model/patience.hpp"

namespace holosum::viewer {

/// Answers requests on one device, on the worker's thread. Its calls throw what a Pipeline throws.
class Renderer {
 public:
  /// `between_launches` is given the progress of a request's own sum, and nothing while refining.
  using Hook = std::function<void(std::optional<Progress>)>;

  Renderer(std::unique_ptr<Backend> backend, Board& board, Hook between_launches);
  ~Renderer();

  /// Makes whatever the request wants that is not on the board already. A new frame is a plain one, unless it
  /// is for spots that are quickly solved.
  void render(const Request& request, const std::stop_token& stop);

  /// Does the next piece of the work that can wait until the user pauses: the optimiser, the SLM's further
  /// frames, the spots' figures, the verified error, and speckle averaging. Returns false if none was left.
  bool refine(const std::stop_token& stop);

  /// Posts the values at a texel of the finished hologram.
  void read_out(Texel texel);

 private:
  void load_scene();
  void sketch_scene();
  void sum();
  void on_launch(const Launch& launch, double done);
  void show_progress(const Progress& progress);
  void finish_frame();
  void read_stored_frames();
  void optimise(const std::stop_token& stop);
  void show_frame(const std::stop_token& stop);
  void set_settings(bool plain);
  void add_slm_frame(const DeviceFrame& frame);
  void reconstruct(const std::stop_token& stop);
  void paint_mean(int64_t frames, const std::stop_token& stop);
  void set_activity(Activity activity);

  Pipeline& further_frames(const std::stop_token& stop);
  [[nodiscard]] bool is_stored() const { return !request_.stored.empty(); }
  [[nodiscard]] bool has_field() const { return !is_stored() && frame_source(request_.settings).has_field; }
  [[nodiscard]] bool has_scene() const { return !is_stored() && frame_source(request_.settings).has_scene; }
  [[nodiscard]] int64_t slm_frames_wanted() const;
  [[nodiscard]] int64_t frames_to_average(bool optimised) const;
  [[nodiscard]] bool wants_averaging() const;

  std::unique_ptr<Backend> backend_;
  Board* board_;
  Hook between_launches_;
  Pipeline pipeline_;
  /// Frames after the first go through a pipeline of their own, or each would evict the results that a change of
  /// focus or of view starts from.
  std::optional<Pipeline> further_;

  Request request_;
  /// The requests that the board's frame, hologram, reconstruction and target answer.
  std::optional<Request> framed_, painted_, reconstructed_, targeted_;
  enum class Finish { kPlain, kPending, kOptimised };
  Finish finish_ = Finish::kPlain;  ///< Of the board's frame.
  Grid grid_;
  DeviceSpan<const Complex> field_;
  std::vector<DeviceFrame> stored_;
  const DeviceFrame* frame_ = nullptr;
  bool solves_spots_ = false;
  double solve_ms_ = std::numeric_limits<double>::infinity();  ///< Of the latest spots.

  Stopwatch sum_clock_;
  std::optional<Piece> piece_;
  double piece_start_ms_ = 0, next_post_ms_ = 0, next_picture_ms_ = 0;

  bool verified_ = false, surveyed_ = false;
  int64_t slm_frames_ = 0;
  int64_t averaged_ = 1;
  double averaging_ms_ = 0;
};

}  // namespace holosum::viewer
