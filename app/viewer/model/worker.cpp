#include "app/viewer/model/worker.hpp"

#include "core/backends/open.hpp"
#include "core/base/error.hpp"

namespace holosum::viewer {
namespace {

/// Longer than the gaps within a drag, so that refining never gets in a drag's way.
constexpr std::chrono::milliseconds kPause{250};

}  // namespace

Worker::Worker(Board& board, OpenDevice open) : board_(&board), open_(std::move(open)), thread_([this] { serve(); }) {}

Worker::~Worker() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
    stop_.request_stop();
  }
  wake_.notify_one();
  thread_.join();
}

int64_t Worker::submit(const Request& request) {
  const std::scoped_lock lock(mutex_);
  wanted_ = request;
  // Whether a sum is worth finishing is decided between its launches. None of these is.
  if (task_ == Task::kRefine || request.stopped || !same_through(Stage::kLoad, request, running_)) stop_.request_stop();
  wake_.notify_one();
  return ++wanted_number_;
}

void Worker::probe(Texel texel) {
  const std::scoped_lock lock(mutex_);
  probe_ = texel;
  wake_.notify_one();
}

void Worker::serve() {
  for (Task task = await_task(); task != Task::kNone; task = await_task()) {
    const Stopwatch clock;
    try {
      if (task == Task::kRender) render();
      if (task == Task::kPlay) play();
      if (task == Task::kRefine) refine();
      serve_probe();
    } catch (const Cancelled&) {
      if (task == Task::kRender || task == Task::kPlay) wasted_ms_ += clock.elapsed_ms();
    } catch (const DeviceLost& loss) {
      if (gpu_lost_) {
        fail(task, loss.what());
      } else {
        lose_device(loss.what());
      }
    } catch (const InputError& refusal) {  // Also of spots that are found to coincide when they are solved.
      fail(Task::kRender, refusal.what());
    } catch (const std::bad_alloc&) {
      fail(task, "There is not enough memory for these settings. Lower the size, or the number of samples.");
    } catch (const std::exception& failure) {
      fail(task, failure.what());
    }
  }
  renderer_.reset();
}

Worker::Task Worker::await_task() {
  std::unique_lock lock(mutex_);
  task_ = Task::kNone;
  const auto must_render = [&] { return retry_ || running_number_ != wanted_number_; };
  const auto called = [&] { return closing_ || probe_ || must_render(); };
  const bool plays = wanted_.motion == Motion::kPlayed;
  if (const std::optional<Clock::time_point> due = plays ? board_->playhead.next_cue() : refine_at_) {
    wake_.wait_until(lock, *due, called);
  } else {
    wake_.wait(lock, called);
  }
  if (closing_) return Task::kNone;

  stop_ = {};
  if (!must_render()) return task_ = probe_ ? Task::kProbe : plays ? Task::kPlay : Task::kRefine;
  running_ = wanted_;
  running_number_ = wanted_number_;
  retry_ = false;
  return task_ = Task::kRender;
}

void Worker::render() {
  refine_at_.reset();
  if (running_.motion == Motion::kPlayed) return;  // The change waits for the next frame's cue.
  if (running_.stopped) return answer(Activity::kStopped);
  open_device();
  renderer_->render(running_, stop_.get_token());
  refine_at_ = Clock::now() + kPause;
  answer(Activity::kRefining);
}

void Worker::play() {
  const std::optional<Playhead::Cue> cue = board_->playhead.cue(Clock::now());
  // The window may have given the playhead another reel, whose request is on its way.
  if (cue && cue->frame < running_.reel->frames) {
    Request request = running_;
    request.frame = cue->frame;
    request.frame_ms = cue->frame_ms;
    open_device();
    renderer_->render(request, stop_.get_token());
    std::vector<SlmImage> images;
    board_->note([&](const Results& results) { images = results.slm_images; });
    board_->playhead.finish(*cue, std::move(images), Clock::now());
  }
  answer(Activity::kPlaying);
}

void Worker::answer(Activity activity) {
  wasted_ms_ = 0;
  board_->post([&](Results& results) {
    results.answered = running_number_;
    results.activity = activity;
    results.error.clear();
  });
}

void Worker::refine() {
  if (renderer_->refine(stop_.get_token())) return;
  refine_at_.reset();
  board_->post([](Results& results) { results.activity = Activity::kIdle; });
}

void Worker::serve_probe() {
  std::unique_lock lock(mutex_);
  const std::optional<Texel> texel = std::exchange(probe_, std::nullopt);
  lock.unlock();
  if (texel && renderer_) renderer_->read_out(*texel);
}

void Worker::open_device() {
  DeviceChoice device = running_.settings.device;
  if (gpu_lost_) device = {.kind = DeviceChoice::Kind::kCpu, .threads = device.threads};
  if (renderer_ && device == device_) return;

  renderer_.reset();
  board_->post([](Results& results) { results.activity = Activity::kStarting; });
  OpenedBackend opened = open_(device);
  board_->note([&](Results& results) { results.why_not_gpu = opened.why_not_gpu; });
  renderer_.emplace(std::move(opened.backend), *board_, [this](auto progress) { between_launches(progress); });
  device_ = device;
}

void Worker::lose_device(const std::string& what) {
  renderer_.reset();
  refine_at_.reset();
  gpu_lost_ = retry_ = true;
  board_->post([&](Results& results) { results.lost_gpu = what; });
}

// The hologram is already there when refining fails otherwise, most likely for want of memory, so that is only a note.
void Worker::fail(Task task, const std::string& what) {
  refine_at_.reset();
  if (running_.motion == Motion::kPlayed)
    board_->playhead.change([](Playhead::State& state) { state.playing = false; });
  board_->post([&](Results& results) {
    results.answered = running_number_;
    results.activity = Activity::kIdle;
    if (task == Task::kRender || task == Task::kPlay) {
      results.error = what;
    } else {
      results.notes.push_back(what);
    }
  });
}

void Worker::between_launches(std::optional<Progress> progress) {
  if (!progress) {
    serve_probe();
    return;
  }
  const std::scoped_lock lock(mutex_);
  const bool outdated = !same_through(Stage::kModulate, wanted_, running_) ||
                        (wanted_.frame != running_.frame && running_.motion != Motion::kPlayed);
  if (outdated && worth_restarting(*progress, wasted_ms_)) stop_.request_stop();
}

}  // namespace holosum::viewer
