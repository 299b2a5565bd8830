#include "app/viewer/model/renderer.hpp"

#include <fmt/format.h>

#include "app/viewer/model/painting.hpp"
#include "app/viewer/model/performance_log.hpp"
#include "core/base/error.hpp"
#include "core/export/plan.hpp"
#include "core/optics/focal.hpp"

namespace holosum::viewer {
namespace {

constexpr int64_t kSketchedPoints = 100'000;
constexpr double kQuietMs = 300;  // A sum this short is not worth watching fill in.
constexpr double kLiveMs = 50;    // Spots that are solved this quickly are solved during a drag too.
constexpr int64_t kIdleFrames = 16;
constexpr double kIdleAveragingMs = 6000;
constexpr size_t kMostSlmBytes = size_t{2} << 30;

std::optional<FocalField> focal_field(const Modulation& modulation) {
  if (!modulation.fourier_lens) return std::nullopt;
  Sum sum = modulation.sum(0);
  sum.band_limit = sum.band_limit.value_or(BandLimit{});
  return FocalField{*sum.fourier_lens, reach_of(sum).half, zero_order(sum, modulation.channels.front().carrier)};
}

}  // namespace

Renderer::Renderer(std::unique_ptr<Backend> backend, Board& board, Hook between_launches)
    : backend_(std::move(backend)),
      board_(&board),
      between_launches_(std::move(between_launches)),
      pipeline_(*backend_) {
  Performance performance{.kernels = backend_->kernels()};
  board.post([&](Results& results) {
    results.device = backend_->description();
    results.performance = std::move(performance);
  });
}

Renderer::~Renderer() {
  board_->hologram.release();
  board_->reconstruction.release();
  board_->target.release();
}

void Renderer::render(const Request& request, const std::stop_token& stop) {
  check_shown_size(request.settings);
  if (request.reloads != request_.reloads) {
    pipeline_.reload();
    further_.reset();
  }
  if (Changes(request_.settings, request.settings).start_at(Stage::kWrite)) slm_frames_ = 0;
  request_ = request;
  const bool new_frame = !framed_ || !same_through(Stage::kCalibrate, *framed_, request);
  if (new_frame) finish_ = Finish::kPlain;
  set_settings(finish_ != Finish::kOptimised);
  pipeline_.set_monitor({stop, [this](const Launch& launch, double done) { on_launch(launch, done); }});

  const bool new_field = !framed_ || !same_through(Stage::kModulate, *framed_, request);
  if (new_frame) {
    framed_.reset();
    frame_ = nullptr;
    // The encoding may depend on the scene, which the board may already have.
    if (has_scene()) load_scene();
    grid_ = pipeline_.modulation().grid;
    if (new_field) sum();
    finish_frame();
    if (finish_ == Finish::kPending && solves_spots_ && solve_ms_ < kLiveMs) optimise(stop);
  }
  show_frame(stop);
}

// The window shows one image of a focal stack or a sweep.
void Renderer::set_settings(bool plain) {
  Settings settings = with_one_image(request_.settings, 0);
  if (plain) settings.encoding.optimise = 0;
  // A render names any other encoding in its settings file, so the scene has no say.
  if (is_stored()) settings.encoding.encoding = settings.encoding.encoding.value_or(Encoding::kPhase);
  pipeline_.set_settings(settings);
}

void Renderer::show_frame(const std::stop_token& stop) {
  const Request& request = request_;
  if (request.hologram &&
      !(painted_ && same_through(Stage::kCalibrate, *painted_, request) && painted_->view == request.view)) {
    HologramView view = request.view;
    if (!has_field()) view.kind = HologramKind::kFrame;
    paint_hologram(pipeline_, *frame_, view, board_->hologram);
    painted_ = request;
  }
  if (request.slm && slm_frames_ == 0 && finish_ != Finish::kPending) add_slm_frame(*frame_);
  if (!request.slm) {
    slm_frames_ = 0;
    board_->note([](Results& results) { results.slm_images.clear(); });
  }
  if (request.reconstruction) reconstruct(stop);
  if (request.target && finish_ != Finish::kPlain && !solves_spots_ &&
      !(targeted_ && same_through(Stage::kModulate, *targeted_, request) && targeted_->exposure == request.exposure)) {
    paint_target(pipeline_, request.exposure, board_->target);
    targeted_ = request;
  }

  board_->note([&](Results& results) {
    results.performance.times = pipeline_.times();
    results.performance.bytes_in_use = backend_->memory().bytes_in_use();
    results.performance.peak_bytes = backend_->memory().peak_bytes();
  });
}

void Renderer::load_scene() {
  LoadedScene loaded;
  board_->note([&](const Results& results) { loaded = results.loaded; });
  if (loaded.scene && loaded.file == request_.settings.file && loaded.reloads == request_.reloads) {
    pipeline_.set_scene(loaded.scene);
    return;
  }
  set_activity(Activity::kLoading);
  loaded = {request_.settings.file, request_.reloads, pipeline_.scene()};
  board_->post([&](Results& results) {
    results.loaded = std::move(loaded);
    results.activity = Activity::kPreparing;
  });
}

// The points are posted even if they light nothing, since seeing where they are is how that gets put right.
void Renderer::sketch_scene() {
  Sketch sketch{
      .points = pipeline_.preview(kSketchedPoints), .grid = grid_, .lens = focal_field(pipeline_.modulation())};
  const auto post = [&] {
    sketch.figures = pipeline_.figures();
    auto shared = std::make_shared<const Sketch>(std::move(sketch));
    board_->post([&](Results& results) {
      results.sketch = std::move(shared);
      results.activity = Activity::kSumming;
      results.done = 0;
    });
  };
  try {
    sketch.placement = pipeline_.placement();
  } catch (const InputError&) {
    post();
    throw;
  }
  post();
}

void Renderer::sum() {
  field_ = {};
  verified_ = !has_field();
  board_->note([&](Results& results) {
    results.verified_error.reset();
    if (!has_scene()) results.sketch.reset();
  });
  if (!has_scene()) return;
  pipeline_.require_memory({.field = has_field() ? field_bytes(request_.settings) : 0});
  sketch_scene();
  if (!has_field()) return;

  sum_clock_ = {};
  piece_.reset();
  next_post_ms_ = kQuietMs / 3;
  next_picture_ms_ = kQuietMs;
  field_ = pipeline_.field();
  board_->note(
      [&](Results& results) { record_evaluations(results.performance, pipeline_.evaluations(), board_->seconds()); });
}

void Renderer::on_launch(const Launch& launch, double done) {
  board_->note([&](Results& results) {
    Performance& performance = results.performance;
    if (piece_ != pipeline_.piece_in_progress()) {
      if (!piece_) begin_evaluation(performance);
      const auto& earlier = performance.launches;
      piece_start_ms_ = earlier.empty() ? 0 : earlier.back().start_ms + earlier.back().duration_ms;
      piece_ = pipeline_.piece_in_progress();
    }
    record_launch(performance, launch, piece_start_ms_);
    results.done = done;
    ++results.launches;
  });
  const Progress progress{sum_clock_.elapsed_ms(), done};
  between_launches_(progress);
  if (progress.elapsed_ms >= next_post_ms_) show_progress(progress);
}

void Renderer::show_progress(const Progress& progress) {
  if (request_.hologram && progress.elapsed_ms >= next_picture_ms_ && progress.remaining_ms() > kQuietMs) {
    painted_.reset();
    paint_unfinished(pipeline_, grid_, board_->hologram);
    const double cost_ms = sum_clock_.elapsed_ms() - progress.elapsed_ms;
    next_picture_ms_ = progress.elapsed_ms + std::max(100.0, 20 * cost_ms);  // At most 5% of the sum's time.
  }
  const std::vector<KernelReport> kernels = backend_->kernels();
  board_->post([&](Results& results) { record_kernels(results.performance, kernels, board_->seconds()); });
  // Drawing the window may take the very cores that the CPU sums on.
  next_post_ms_ = progress.elapsed_ms + (backend_->description().gpu ? 30 : 200);
}

void Renderer::finish_frame() {
  Steps steps;
  if (has_field()) {
    steps = choose_steps(request_.settings, pipeline_.modulation(), pipeline_.scene().get(), pipeline_.placement());
  }
  read_stored_frames();
  frame_ = is_stored() ? &stored_.front() : &pipeline_.frame();
  solves_spots_ = steps.count > 0 && steps.of_spots;
  surveyed_ = !has_scene() || !(solves_spots_ || pipeline_.has_spots());
  framed_ = request_;
  finish_ = steps.count > 0 ? Finish::kPending : Finish::kPlain;
  slm_frames_ = 0;
  std::vector<std::string> notes = pipeline_.notes();
  if (!steps.note.empty()) notes.push_back(steps.note);
  board_->note([&](Results& results) {
    results.has_target = steps.count > 0 && !solves_spots_;
    results.can_average = frames_to_average(steps.count > 0) > 1;
    results.has_spots = !surveyed_;
    results.spots.reset();
    results.psnr_by_step.clear();
    results.score.reset();
    results.notes = std::move(notes);
    results.readout.reset();
    ++results.holograms;
  });
}

void Renderer::read_stored_frames() {
  stored_.clear();
  for (const StoredFiles& files : request_.stored) {
    const Frame frame = std::get<Frame>(read_stored(pipeline_.settings(), files));
    const FrameShape shape = frame_shape(pipeline_.modulation(), pipeline_.calibration());
    if (frame.shape != shape) {
      throw InputError(fmt::format("{} is {}x{}, but its settings file says {}x{}", files.front().path.string(),
                                   frame.shape.width, frame.shape.height, shape.width, shape.height));
    }
    stored_.emplace_back(backend_->memory()).assign(frame);
    if (stored_.size() * shape.bytes() > kMostSlmBytes) break;
  }
}

void Renderer::optimise(const std::stop_token& stop) {
  board_->post([](Results& results) {
    results.activity = Activity::kOptimising;
    results.done = 0;
  });
  const auto on_progress = [this](double done, int64_t /*frames*/) {
    board_->note([&](Results& results) { results.done = done; });
  };
  const auto on_step = [this](int /*channel*/, std::span<const PictureScore> scores) {
    board_->post([&](Results& results) {
      results.psnr_by_step.clear();
      for (const PictureScore& score : scores) results.psnr_by_step.push_back(static_cast<float>(score.psnr));
    });
  };
  set_settings(false);
  pipeline_.set_monitor({stop});
  pipeline_.set_picture_watch({on_progress, on_step});
  frame_ = &pipeline_.frame();
  finish_ = Finish::kOptimised;
  painted_.reset();
  reconstructed_.reset();
  if (solves_spots_) solve_ms_ = pipeline_.times().optimise_ms;
  board_->note([&](Results& results) {
    results.notes = pipeline_.notes();
    if (!pipeline_.pictures().empty()) results.score = overall(pipeline_.pictures());
    results.readout.reset();
  });
}

void Renderer::add_slm_frame(const DeviceFrame& frame) {
  Settings one_frame = request_.settings;
  one_frame.hologram.frames = 1;
  const std::vector<PlannedFile> images = plan_files(one_frame, Product::kHologram, {"slm.png"});
  const auto on_host = std::make_shared<const Frame>(frame.to_host());
  board_->post([&](Results& results) {
    if (slm_frames_ == 0) results.slm_images.clear();
    for (const PlannedFile& image : images) results.slm_images.push_back({on_host, image.channels});
  });
  ++slm_frames_;
}

void Renderer::reconstruct(const std::stop_token& stop) {
  const bool same =
      reconstructed_ && same_through(Stage::kWrite, *reconstructed_, request_) && (request_.average || averaged_ == 1);
  if (same && reconstructed_->exposure == request_.exposure) return;
  reconstructed_.reset();
  if (!same) {
    averaged_ = 1;
    averaging_ms_ = 0;
  }
  if (!backend_->description().gpu) set_activity(Activity::kReconstructing);  // Long enough to show the hologram first.

  std::string error;
  try {
    paint_mean(averaged_, stop);
    reconstructed_ = request_;
  } catch (const InputError& failure) {
    error = failure.what();
  } catch (const OutOfDeviceMemory& failure) {
    error = failure.what();
  }
  board_->note([&](Results& results) {
    results.reconstruction_error = std::move(error);
    results.averaged_frames = averaged_;
  });
}

void Renderer::paint_mean(int64_t frames, const std::stop_token& stop) {
  Pipeline& holder = frames > 1 && !is_stored() ? further_frames(stop) : pipeline_;
  const auto reconstruct = [&]() -> Reconstructor& {
    if (!is_stored()) return holder.reconstruction(frames);
    holder.set_monitor({stop});
    set_settings(true);  // This starts a new mean.
    for (int64_t number = 1; number < frames; ++number) holder.reconstruct_stored(stored_[number]);
    return holder.reconstruct_stored(stored_.front());
  };
  paint_reconstruction(holder, reconstruct, request_.exposure, board_->reconstruction);
}

void Renderer::set_activity(Activity activity) {
  board_->post([&](Results& results) { results.activity = activity; });
}

bool Renderer::refine(const std::stop_token& stop) {
  if (!framed_) return false;
  if (finish_ == Finish::kPending) {
    optimise(stop);
    show_frame(stop);
    set_activity(Activity::kRefining);
  } else if (slm_frames_ < slm_frames_wanted()) {
    add_slm_frame(is_stored() ? stored_[slm_frames_] : further_frames(stop).frame(slm_frames_));
  } else if (!surveyed_) {
    pipeline_.set_monitor({stop});
    auto survey = std::make_shared<const SpotSurvey>(survey_spots(pipeline_));
    surveyed_ = true;
    board_->post([&](Results& results) { results.spots = std::move(survey); });
  } else if (!verified_) {
    pipeline_.set_monitor({stop});
    const double error = pipeline_.verify();
    verified_ = true;
    board_->post([&](Results& results) { results.verified_error = error; });
  } else if (wants_averaging()) {
    const Stopwatch clock;
    const int64_t frames = is_stored() ? std::ssize(stored_) : averaged_ + 1;
    paint_mean(frames, stop);
    averaged_ = frames;
    averaging_ms_ += clock.elapsed_ms();
    board_->post([&](Results& results) { results.averaged_frames = averaged_; });
  } else {
    return false;
  }
  return true;
}

Pipeline& Renderer::further_frames(const std::stop_token& stop) {
  if (finish_ == Finish::kOptimised && !solves_spots_) {  // They were all made together.
    pipeline_.set_monitor({stop});
    return pipeline_;
  }
  if (!further_) further_.emplace(*backend_);
  further_->set_settings(pipeline_.settings());
  further_->set_scene(pipeline_.loaded_scene());
  further_->set_monitor({stop, [this](const Launch& /*launch*/, double /*done*/) {
                           board_->note([](Results& results) { ++results.launches; });
                           between_launches_(std::nullopt);
                         }});
  return *further_;
}

int64_t Renderer::slm_frames_wanted() const {
  if (!request_.slm) return 0;
  if (!has_scene()) return std::ssize(stored_);
  return std::min<int64_t>(request_.settings.hologram.frames, kMostSlmBytes / frame_->shape().bytes());
}

// With several frames set, or optimised ones, the mean is what the modulator will show. Otherwise it is a preview,
// which a slow device is not kept busy with for long. Sources with phases of their own give the same frame every time.
int64_t Renderer::frames_to_average(bool optimised) const {
  if (!has_scene()) return std::ssize(stored_);
  const int64_t frames = request_.settings.hologram.frames;
  if (frames > 1 || optimised) return frames;
  const Cloud& cloud = pipeline_.loaded_scene()->cloud();
  const bool has_phases = cloud.field || (!cloud.phases.empty() && !cloud.sources_if_physical);
  return has_phases ? 1 : kIdleFrames;
}

bool Renderer::wants_averaging() const {
  const bool shown =
      request_.reconstruction && reconstructed_ && same_through(Stage::kWrite, *reconstructed_, request_);
  const bool is_preview = has_scene() && request_.settings.hologram.frames == 1;
  return shown && request_.average && averaged_ < frames_to_average(finish_ == Finish::kOptimised) &&
         !(is_preview && averaging_ms_ >= kIdleAveragingMs);
}

void Renderer::read_out(Texel texel) {
  if (frame_ == nullptr || texel.column >= grid_.width || texel.row >= grid_.height) return;
  const FrameShape& shape = frame_->shape();
  const int64_t index = texel.row * grid_.width + texel.column;
  Memory& memory = backend_->memory();

  Readout readout{texel};
  for (int channel = 0; channel < shape.channels; ++channel) {
    const int64_t at = channel * grid_.texels() + index;
    auto bytes = download(memory, frame_->bytes().subspan(at * shape.texel_bytes(), shape.texel_bytes()));
    readout.levels.push_back(Levels{bytes.data(), shape.bits > 8}.get(0));
    if (!field_.empty()) readout.field.push_back(download(memory, field_.subspan(at, 1)).front());
  }
  board_->post([&](Results& results) { results.readout = std::move(readout); });
}

}  // namespace holosum::viewer
