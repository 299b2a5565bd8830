#include "app/viewer/model/renderer.hpp"

#include "app/viewer/model/painting.hpp"
#include "core/base/error.hpp"
#include "core/export/plan.hpp"
#include "core/io/write/packing.hpp"

namespace holosum::viewer {
namespace {

constexpr int64_t kSketchedPoints = 100'000;
constexpr double kQuietMs = 300;        // A sum this short is not worth watching fill in.
constexpr double kLiveMs = 50;          // Spots that are solved this quickly are solved during a drag too.
constexpr double kWatchPeriodMs = 250;  // Frames in motion have their launches timed only this often.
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
  board.post([&](Results& results) {
    results.device = backend_->description();
    results.performance = {};
  });
}

Renderer::~Renderer() {
  board_->hologram.release();
  board_->reconstruction.release();
  board_->target.release();
}

void Renderer::render(const Request& asked, const std::stop_token& stop) {
  const Stopwatch clock;
  check_shown_size(asked.settings);
  if (asked.reloads != request_.reloads) {
    pipeline_.reload();
    further_.reset();
    projector_.reset();
    request_.reloads = asked.reloads;
  }
  const Request request = still_of(asked, stop);
  const HologramSettings &hologram = request.settings.hologram, &before = request_.settings.hologram;
  if (hologram.size != before.size || hologram.frames != before.frames ||
      hologram.wavelengths.size() != before.wavelengths.size())
    pacer_ = {};
  if (Changes(request_.settings, request.settings).start_at(Stage::kWrite)) slm_frames_ = 0;
  // The frame that ends a motion is made as those before it were, so that speckle does not flash up.
  const bool in_motion = request.motion != Motion::kStill || request_.motion != Motion::kStill;
  request_ = request;
  opened_ = asked.settings.file;
  // The window shows one image of a focal stack or a sweep.
  Settings settings = with_one_image(request.stored.empty() ? request.settings : as_rendered(request.settings), 0);
  // The card breaks off a launch to draw the window, and that time must fit in the budget too.
  if (double& budget = settings.engine.launch_budget; backend_->description().gpu && budget >= 1e-3) budget /= 2;
  const bool streams = request.motion == Motion::kPlayed && projector_ && projector_->can_stream(settings);
  if (streams) settings.file.film_frame.reset();
  if (std::exchange(streams_, streams) != streams) {
    pipeline_.set_scene(nullptr);
    framed_.reset();
  }
  pipeline_.set_settings(settings);
  pipeline_.monitor = {stop, [this](const Launch& launch, double done) { on_launch(launch, done); }};
  pipeline_.allows_darkness = request.reel || is_film(opened_.scene);
  sum_clock_ = {};
  next_picture_ms_ = kQuietMs;

  if (framed_ && same_through(Stage::kCalibrate, *framed_, request)) return show_frame(stop);
  watch_launches(false);
  if (!in_motion || since_watched_.elapsed_ms() >= kWatchPeriodMs) {
    since_watched_ = {};
    performance_.begin();
    watch_launches(true);
  }
  const std::optional<int> steps =
      make_frame(!framed_ || !same_through(Stage::kModulate, *framed_, request), in_motion, stop);
  show_frame(stop);
  const double ms = clock.elapsed_ms(), optimise_ms = pipeline_.log.times.optimise_ms;
  steps ? pacer_.record(*steps, optimise_ms, ms - optimise_ms, true) : pacer_.record_plain(ms);
}

Request Renderer::still_of(const Request& request, const std::stop_token& stop) {
  std::shared_ptr<const Scene> opened;
  board_->note([&](Results& results) {
    results.still.reset();
    const LoadedScene& loaded = results.loaded;
    if (loaded.file == request.settings.file && loaded.reloads == request.reloads) opened = loaded.scene;
  });
  if (!request.reel) {
    projector_.reset();
    return request;
  }
  if (!projector_) projector_.emplace(pipeline_);
  const auto still = std::make_shared<const Request>(projector_->still_of(request, opened, stop));
  board_->note([&](Results& results) { results.still = still; });
  return *still;
}

std::optional<int> Renderer::make_frame(bool new_field, bool in_motion, const std::stop_token& stop) {
  framed_.reset();
  frame_ = nullptr;
  // The recipe depends on the scene, which the board may already have.
  if (request_.stored.empty() && !is_pattern(request_.settings)) load_scene();
  const bool has_scene = pipeline_.recipe().has_scene();
  if (new_field) {
    verified_ = !has_scene;
    board_->note([&](Results& results) {
      results.verified_error.reset();
      if (!has_scene) results.sketch.reset();
    });
    if (has_scene) sketch_scene();
  }
  read_stored_frames();

  const Recipe& recipe = pipeline_.recipe();
  const bool has_time = in_motion && recipe.method == Method::kPicture && recipe.steps() > 0;
  const std::optional<int> steps = has_time ? pacer_.steps_within(request_.frame_ms, recipe.steps()) : std::nullopt;
  // The plain frame is no draft of a rearrangement's.
  const bool solves = recipe.method == Method::kSpots &&
                      (solve_ms_ < kLiveMs || request_.reel || !request_.settings.rearrange.target.empty());
  pipeline_.live = {steps.has_value(), steps};
  frames_.watch = {};
  frames_.drafting = !steps && !(solves && request_.reel);
  if (frames_.drafting && new_field && has_scene) sum();
  post_frame();
  board_->note([](Results& results) {
    results.psnr_by_step.clear();
    ++results.holograms;
  });
  framed_ = request_;
  if (solves && frames_.drafting) take_steps(stop);
  return steps;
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
  const bool plays = request.motion == Motion::kPlayed;
  if (request.slm && slm_frames_ == 0 && (plays || !is_draft())) add_slm_frame(*frame_);
  while (plays && slm_frames_ < slm_frames_wanted()) add_slm_frame(further_frames(stop).frames.frame(slm_frames_));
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
  watch_launches(watches_);
  post_performance();
}

// Setting the watcher again brings in the launches that it has yet to hear of.
void Renderer::watch_launches(bool on) {
  constexpr double kPostPeriodMs = 30;
  watches_ = on;
  if (!on) return backend_->watch_launches({});
  since_posted_ = {};
  backend_->watch_launches([this](const KernelReport& kernel, double ms) {
    performance_.add_launch(kernel, ms);
    if (since_posted_.elapsed_ms() >= kPostPeriodMs && sum_clock_.elapsed_ms() >= kQuietMs / 3) post_performance();
  });
}

void Renderer::post_performance() {
  since_posted_ = {};
  performance_.sample(board_->seconds());
  Performance& now = performance_.now;
  now.times = pipeline_.log.times;
  now.bytes_in_use = backend_->memory().bytes_in_use();
  now.peak_bytes = backend_->memory().peak_bytes();
  board_->post([&](Results& results) { results.performance = now; });
}

void Renderer::load_scene() {
  if (streams_) return projector_->stream(request_.settings.file);
  if (request_.settings.file != opened_) return projector_->load();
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
  pipeline_.require_memory({.field = field_bytes(request_.settings)});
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
  sum_clock_ = since_posted_ = {};
  pipeline_.field();
  performance_.add_evaluations(pipeline_.log.evaluations);
}

void Renderer::on_launch(const Launch& launch, double done) {
  const bool on_gpu = backend_->description().gpu.has_value();
  if (watches_ && !on_gpu) performance_.add_launch({launch.kernel}, launch.duration_ms);
  performance_.add_region(launch.region);
  board_->note([&](Results& results) {
    results.done = done;
    ++results.launches;
  });
  const Progress progress{sum_clock_.elapsed_ms(), done};
  between_launches_(progress);
  show_progress(progress);
  // Drawing the window may take the very cores that the CPU sums on.
  if (since_posted_.elapsed_ms() >= (on_gpu ? kQuietMs / 3 : 200)) post_performance();
}

void Renderer::show_progress(const Progress& progress) {
  if (request_.hologram && progress.elapsed_ms >= next_picture_ms_ && progress.remaining_ms() > kQuietMs) {
    painted_.reset();
    paint_unfinished(pipeline_, board_->hologram);
    const double cost_ms = sum_clock_.elapsed_ms() - progress.elapsed_ms;
    next_picture_ms_ = progress.elapsed_ms + std::max(100.0, 20 * cost_ms);  // At most 5% of the sum's time.
  }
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
    results.live_steps = pipeline_.live.steps;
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
  const bool was_hurried = std::exchange(pipeline_.live, {}).steps.has_value();
  try {
    post_frame();
  } catch (...) {
    frames_.drafting = true;
    if (was_hurried) framed_.reset();  // Its frame was in the optimiser's own memory.
    throw;
  }
  const StageTimes& times = pipeline_.log.times;
  const Recipe& recipe = pipeline_.recipe();
  if (recipe.method == Method::kSpots) solve_ms_ = times.optimise_ms;
  if (recipe.method == Method::kPicture)
    pacer_.record(recipe.steps(), times.optimise_ms, times.prepare_ms + times.reconstruct_ms, false);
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
  if (is_draft() || pipeline_.live.steps) {
    if (!watches_) performance_.begin();
    watch_launches(true);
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
  further_->pipeline.allows_darkness = pipeline_.allows_darkness;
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
