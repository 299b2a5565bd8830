#include "app/viewer/model/renderer.hpp"

#include "app/viewer/model/painting.hpp"
#include "app/viewer/model/performance_log.hpp"
#include "core/base/error.hpp"
#include "core/export/plan.hpp"
#include "core/io/write/packing.hpp"

namespace holosum::viewer {
namespace {

constexpr int64_t kSketchedPoints = 100'000;
constexpr double kQuietMs = 300;  // A sum this short is not worth watching fill in.
constexpr double kLiveMs = 50;    // Spots that are solved this quickly are solved during a drag too.
constexpr int64_t kIdleFrames = 16;
constexpr double kIdleAveragingMs = 6000;
constexpr size_t kMostSlmBytes = size_t{2} << 30;

std::optional<FocalField> focal_field(const Modulation& modulation) {
  const Geometry& geometry = geometry_of(modulation);
  if (!geometry.traits().is_far_field) return std::nullopt;
  Sum sum = modulation.sum(0);
  sum.band_limit = sum.band_limit.value_or(BandLimit{});
  const Triple zero = geometry.zero_order(modulation, 0).value_or(Triple{});
  return FocalField{*sum.fourier_lens, geometry.reach(sum).half, {zero[0], zero[1]}};
}

}  // namespace

Renderer::Renderer(std::unique_ptr<Backend> backend, Board& board, Hook between_launches)
    : backend_(std::move(backend)), board_(&board), between_launches_(std::move(between_launches)) {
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
  // The window shows one image of a focal stack or a sweep.
  pipeline_.set_settings(with_one_image(request.stored.empty() ? request.settings : as_rendered(request.settings), 0));
  pipeline_.monitor = {stop, [this](const Launch& launch, double done) { on_launch(launch, done); }};

  if (!framed_ || !same_through(Stage::kCalibrate, *framed_, request)) {
    const bool new_field = !framed_ || !same_through(Stage::kModulate, *framed_, request);
    framed_.reset();
    frame_ = nullptr;
    // The recipe depends on the scene, which the board may already have.
    if (request.stored.empty() && !is_pattern(request.settings)) load_scene();
    if (new_field) sum();
    read_stored_frames();
    frames_.drafting = true;
    post_frame();
    framed_ = request;
    // The plain frame is no draft of a rearrangement's.
    const bool at_once = solve_ms_ < kLiveMs || !request.settings.rearrange.target.empty();
    if (pipeline_.recipe().method == Method::kSpots && at_once) take_steps(stop);
  }
  show_frame(stop);
}

void Renderer::show_frame(const std::stop_token& stop) {
  const Request& request = request_;
  if (request.hologram &&
      !(painted_ && same_through(Stage::kCalibrate, *painted_, request) && painted_->view == request.view)) {
    HologramView view = request.view;
    if (!pipeline_.recipe().has_scene()) view.kind = HologramKind::kFrame;
    paint_hologram(pipeline_, *frame_, view, board_->hologram);
    painted_ = request;
  }
  if (request.slm && slm_frames_ == 0 && !is_draft()) add_slm_frame(*frame_);
  if (!request.slm) {
    slm_frames_ = 0;
    board_->note([](Results& results) { results.slm_images.clear(); });
  }
  if (request.reconstruction) reconstruct(stop);
  if (request.target && has_target() &&
      !(targeted_ && same_through(Stage::kModulate, *targeted_, request) && targeted_->exposure == request.exposure)) {
    paint_target(pipeline_, request.exposure, board_->target);
    targeted_ = request;
  }

  board_->note([&](Results& results) {
    results.performance.times = pipeline_.log.times;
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
  const Modulation& modulation = pipeline_.modulation();
  Sketch sketch{.points = pipeline_.preview(kSketchedPoints), .grid = modulation.grid, .lens = focal_field(modulation)};
  const auto post = [&] {
    const double z = sketch.placement ? sketch.placement->focus : request_.settings.scene.centre_distance();
    sketch.figures = geometry_of(modulation).figures(modulation.sum(0), z);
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
  const bool has_scene = pipeline_.recipe().has_scene();
  verified_ = !has_scene;
  board_->note([&](Results& results) {
    results.verified_error.reset();
    if (!has_scene) results.sketch.reset();
  });
  if (!has_scene) return;
  pipeline_.require_memory({.field = field_bytes(request_.settings)});
  sketch_scene();

  sum_clock_ = {};
  piece_.reset();
  next_post_ms_ = kQuietMs / 3;
  next_picture_ms_ = kQuietMs;
  pipeline_.field();
  board_->note(
      [&](Results& results) { record_evaluations(results.performance, pipeline_.log.evaluations, board_->seconds()); });
}

void Renderer::on_launch(const Launch& launch, double done) {
  board_->note([&](Results& results) {
    Performance& performance = results.performance;
    if (piece_ != pipeline_.log.piece_in_progress) {
      if (!piece_) begin_evaluation(performance);
      const auto& earlier = performance.launches;
      piece_start_ms_ = earlier.empty() ? 0 : earlier.back().start_ms + earlier.back().duration_ms;
      piece_ = pipeline_.log.piece_in_progress;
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
    paint_unfinished(pipeline_, board_->hologram);
    const double cost_ms = sum_clock_.elapsed_ms() - progress.elapsed_ms;
    next_picture_ms_ = progress.elapsed_ms + std::max(100.0, 20 * cost_ms);  // At most 5% of the sum's time.
  }
  const std::vector<KernelReport> kernels = backend_->kernels();
  board_->post([&](Results& results) { record_kernels(results.performance, kernels, board_->seconds()); });
  // Drawing the window may take the very cores that the CPU sums on.
  next_post_ms_ = progress.elapsed_ms + (backend_->description().gpu ? 30 : 200);
}

void Renderer::read_stored_frames() {
  std::vector<Frame> stored;
  for (const StoredFiles& files : request_.stored) {
    stored.push_back(std::get<Frame>(read_stored(pipeline_.settings(), files)));
    if (stored.size() * stored.back().bytes.size() > kMostSlmBytes) break;
  }
  frames_.set_stored(stored);
  frame_count_ = pipeline_.recipe().has_scene() ? request_.settings.hologram.frames : std::ssize(stored);
}

void Renderer::post_frame() {
  const Recipe& recipe = pipeline_.recipe();
  frame_ = &frames_.frame();
  stages_.images.forget();
  painted_.reset();
  reconstructed_.reset();
  surveyed_ = !recipe.has_spots();
  slm_frames_ = 0;
  const std::vector<PictureResult>& pictures = frames_.figures().pictures;
  board_->note([&](Results& results) {
    results.recipe = recipe.method == Method::kStored ? request_.settings.recorded.recipe : recipe.record;
    results.has_target = has_target();
    results.can_average = frames_to_average() > 1;
    results.has_spots = recipe.has_spots();
    results.spots.reset();
    if (!is_draft()) results.move_frames = frames_.figures().move_frames;
    results.score = pictures.empty() ? std::nullopt : std::optional(overall(pictures));
    results.notes = frames_.notes();
    results.readout.reset();
    if (!frames_.drafting) return;
    results.psnr_by_step.clear();
    ++results.holograms;
  });
}

void Renderer::take_steps(const std::stop_token& stop) {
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
  pipeline_.monitor = {stop};
  frames_.watch = {on_progress, on_step};
  frames_.drafting = false;
  try {
    post_frame();
  } catch (...) {
    frames_.drafting = true;
    throw;
  }
  if (pipeline_.recipe().method == Method::kSpots) solve_ms_ = pipeline_.log.times.optimise_ms;
}

void Renderer::add_slm_frame(const DeviceFrame& frame) {
  Settings one_frame = request_.settings;
  one_frame.hologram.frames = 1;
  const std::vector<PlannedFile> images = plan_files(one_frame, Product::kHologram, {"slm.png"});
  const auto on_host = std::make_shared<const Frame>(frame.to_host());
  const bool packs = images.front().packed > 0;
  const int each = packs ? kHologramsInVideoFrame : 1;
  if (slm_frames_ % each == 0) slm_waiting_.clear();
  slm_waiting_.push_back(on_host);
  ++slm_frames_;
  if (slm_frames_ % each != 0 && slm_frames_ < slm_frames_wanted()) return;

  std::vector<SlmImage> ready;
  ready.reserve(images.size());
  for (const PlannedFile& image : images) {
    ready.push_back(
        packs ? SlmImage{std::make_shared<const Frame>(Packing(one_frame).pack(slm_waiting_, image.channels.front())),
                         {0, 1, 2}}
              : SlmImage{on_host, image.channels});
  }
  board_->post([&](Results& results) {
    if (slm_frames_ <= each) results.slm_images.clear();
    std::ranges::move(ready, std::back_inserter(results.slm_images));
  });
}

bool Renderer::has_target() {
  return pipeline_.recipe().method == Method::kPicture && !pipeline_.log.scene->cloud().field;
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
  paint_reconstruction(frames > 1 ? further_frames(stop) : stages_, frames, request_.exposure, board_->reconstruction);
  std::vector<float> profile =
      pipeline_.recipe().is_shape() && !is_draft() ? profile_of(stages_, frames) : std::vector<float>();
  board_->post([&](Results& results) { results.profile = std::move(profile); });
}

void Renderer::set_activity(Activity activity) {
  board_->post([&](Results& results) { results.activity = activity; });
}

bool Renderer::refine(const std::stop_token& stop) {
  if (!framed_) return false;
  if (is_draft()) {
    take_steps(stop);
    show_frame(stop);
    set_activity(Activity::kRefining);
  } else if (slm_frames_ < slm_frames_wanted()) {
    add_slm_frame(further_frames(stop).frames.frame(slm_frames_));
  } else if (!surveyed_) {
    pipeline_.monitor = {stop};
    auto survey = std::make_shared<const SpotSurvey>(survey_spots(frames_.spot_figures()));
    surveyed_ = true;
    board_->post([&](Results& results) { results.spots = std::move(survey); });
  } else if (!verified_) {
    pipeline_.monitor = {stop};
    const double error = pipeline_.verify();
    verified_ = true;
    board_->post([&](Results& results) { results.verified_error = error; });
  } else if (wants_averaging()) {
    const Stopwatch clock;
    const int64_t frames = pipeline_.recipe().has_scene() ? averaged_ + 1 : frame_count_;
    paint_mean(frames, stop);
    averaged_ = frames;
    averaging_ms_ += clock.elapsed_ms();
    board_->post([&](Results& results) { results.averaged_frames = averaged_; });
  } else {
    return false;
  }
  return true;
}

Stages& Renderer::further_frames(const std::stop_token& stop) {
  pipeline_.monitor = {stop};
  if (const Method method = pipeline_.recipe().method; method != Method::kPlain && method != Method::kSpots)
    return stages_;
  if (!further_) further_.emplace(*backend_);
  further_->pipeline.set_settings(pipeline_.settings());
  further_->pipeline.set_scene(pipeline_.log.scene);
  further_->pipeline.monitor = {stop, [this](const Launch& /*launch*/, double /*done*/) {
                                  board_->note([](Results& results) { ++results.launches; });
                                  between_launches_(std::nullopt);
                                }};
  return *further_;
}

int64_t Renderer::slm_frames_wanted() {
  return request_.slm ? std::min<int64_t>(frame_count_, kMostSlmBytes / frame_->shape().bytes()) : 0;
}

// With several frames set, or optimised ones, the mean is what the modulator will show. Otherwise it is a preview,
// which a slow device is not kept busy with for long. Sources with phases of their own give the same frame every time.
int64_t Renderer::frames_to_average() {
  if (frame_count_ > 1 || pipeline_.recipe().method != Method::kPlain) return frame_count_;
  const Cloud& cloud = pipeline_.log.scene->cloud();
  const bool has_phases = cloud.field || (!cloud.phases.empty() && !cloud.sources_if_physical);
  return has_phases ? 1 : kIdleFrames;
}

bool Renderer::wants_averaging() {
  const bool shown =
      request_.reconstruction && reconstructed_ && same_through(Stage::kWrite, *reconstructed_, request_);
  const bool is_preview = frame_count_ == 1;
  return shown && request_.average && averaged_ < frames_to_average() &&
         !(is_preview && averaging_ms_ >= kIdleAveragingMs);
}

void Renderer::read_out(Texel texel) {
  if (frame_ == nullptr) return;
  const FrameShape& shape = frame_->shape();
  if (texel.column >= shape.width || texel.row >= shape.height) return;
  Memory& memory = backend_->memory();

  Readout readout{texel};
  for (int channel = 0; channel < shape.channels; ++channel) {
    const int64_t at = (channel * shape.height + texel.row) * shape.width + texel.column;
    auto bytes = download(memory, frame_->bytes().subspan(at * shape.texel_bytes(), shape.texel_bytes()));
    readout.levels.push_back(Levels{bytes.data(), shape.bits > 8}.get(0));
    if (pipeline_.log.whole_field == 0)
      readout.field.push_back(download(memory, pipeline_.field().subspan(at, 1)).front());
  }
  board_->post([&](Results& results) { results.readout = std::move(readout); });
}

}  // namespace holosum::viewer
