#include "core/export/export.hpp"

#include <algorithm>
#include <deque>
#include <future>
#include <list>

#include "core/base/error.hpp"
#include "core/data/bulk.hpp"
#include "core/export/frame_stream.hpp"
#include "core/export/sidecar.hpp"
#include "core/io/settings/settings_file.hpp"
#include "core/io/write/mat_writer.hpp"
#include "core/io/write/npy_writer.hpp"
#include "core/io/write/packing.hpp"
#include "core/scene/plane.hpp"

namespace holosum {
namespace {

/// Files that are being encoded and written while the next is computed. Each holds its contents in memory.
constexpr size_t kMostWriters = 3;

class Export final : public PendingExport {
 public:
  Export(Stages& stages, ExportJob job)
      : pipeline_(stages.pipeline),
        frames_(stages.frames),
        images_(stages.images),
        job_(std::move(job)),
        settings_(pipeline_.settings()),
        plan_(plan_files(settings_, job_.product, job_.outputs)) {}
  Export(const Export&) = delete;
  Export& operator=(const Export&) = delete;
  ~Export() override {
    if (job_.resumable) return;
    streams_.remove_if([](const FrameStream& stream) { return stream.is_continued(); });
    remove_drafts();
  }

  void run() {
    if (plan_.empty()) return;
    pipeline_.monitor = {job_.stop, [this](const Launch&, double done) { report(done); }};
    frames_.watch = {[this](double done, int64_t frames) { report(done * frames); }};
    try {
      if (team().leads()) check_files();
      job_.product == Product::kHologram ? write_holograms() : write_reconstructions();
    } catch (...) {
      release_pipeline();
      throw;
    }
    release_pipeline();
  }

  Paths commit(const std::stop_token& stop) override {
    await_writers(0);
    if (stop.stop_requested()) throw Cancelled();
    for (const std::filesystem::path& copy : commit_with_sidecars(files_)) {
      if (job_.on_kept) job_.on_kept(copy);
    }
    remove_drafts();
    Paths written;
    for (const PlannedFile& file : plan_) written.push_back(file.path);
    return written;
  }

 private:
  void check_files() {
    Paths inputs = paths_of(job_.stored);
    std::ranges::copy(job_.inputs, std::back_inserter(inputs));
    if (job_.stored.empty() && !is_pattern(settings_)) {
      std::ranges::copy(pipeline_.scene()->cloud().named_files, std::back_inserter(inputs));
    }
    check_export(settings_, job_.product, job_.outputs, inputs);
  }

  void write_holograms() {
    if (has_images()) frames_.setup();  // Its files are refused before the sum, not after it.
    steps_ = settings_.hologram.frames;
    pipeline_.require_memory(export_demand(settings_, job_.outputs));
    for (int64_t number = 0; number < steps_; ++number) {
      check_stop();
      FrameResult result = is_banded(settings_) ? stream_frame(number) : write_frame(number);
      result.file = std::ranges::lower_bound(plan_, number, {}, &PlannedFile::number)->path;
      try {
        if (job_.on_frame) job_.on_frame(result);
      } catch (...) {
        // Bands that failed a check must not be gone on from.
        if (team().leads() && !streams_.empty()) streams_.back().remove_drafts();
        throw;
      }
      report_step();
    }
  }

  FrameResult write_frame(int64_t number) {
    std::shared_ptr<const Frame> frame;
    const auto on_host = [&] {
      return frame ? frame : frame = std::make_shared<const Frame>(frames_.frame(number).to_host());
    };
    if (number % kHologramsInVideoFrame == 0) to_pack_.clear();
    if (std::ranges::any_of(plan_, &PlannedFile::packed)) to_pack_.push_back(on_host());
    const Pair pitch{grid().pitch_x, grid().pitch_y};
    bool wrote_field = false;
    for (const PlannedFile& file : files_numbered(number)) {
      if (holds_arrays(file.format)) {
        write_array(file, pipeline_.field(number), grid().width, grid().height);
        wrote_field = true;
      } else if (file.packed > 0) {
        write_later(file, [frames = to_pack_, &file, pitch, packing = Packing(settings_)](OutputFile& output) {
          const Frame video = packing.pack(frames, file.channels.front());
          write_image(output, raster_of(video, std::array{0, 1, 2}), pitch);
        });
      } else {
        write_later(file, [own = on_host(), &file, pitch, controller = settings_.controller](OutputFile& output) {
          write_image(output, raster_of(*own, file.channels), pitch, controller);
        });
      }
    }
    describe_frame(number, frames_.recorded(number));
    FrameResult result{number, job_.verify ? std::optional(pipeline_.verify(number)) : std::nullopt};
    if (frame) result.figures = frames_.figures(number);
    if (job_.on_evaluation && (result.figures.from_field || job_.verify || wrote_field)) {
      std::ranges::for_each(pipeline_.log.evaluations, job_.on_evaluation);
    }
    return result;
  }

  FrameResult stream_frame(int64_t number) {
    FrameStream& stream = streams_.emplace_back(frames_, team(), job_, files_numbered(number));
    FrameResult result = stream.run([this](double done) { report(done); });
    if (team().leads()) {
      stream.finish(files_);
      describe_frame(number, stream.recorded());
      if (number > 0) stream.unlock();
    }
    return result;
  }

  void write_reconstructions() {
    const int64_t planes = plan_.back().number + 1;
    const Views views = plan_views(settings_, std::nullopt);
    const int64_t plane_bytes = views.window(grid()).texels() * square(views.oversample) *
                                std::ssize(settings_.hologram.wavelengths) * int64_t{sizeof(float)};
    const int64_t batch = planes_per_batch(settings_, plane_bytes);
    const bool pictures = has_images();
    // One exposure serves the whole stack, so a stack of several batches is looked through first.
    const bool preview = pictures && batch < planes;
    steps_ = planes + (preview ? 2 : 1) * ceil_div(planes, batch) * holograms();
    double white = 0;
    for (int64_t first = 0; preview && first < planes; first += batch) {
      white = std::max(white, reconstruct(first, batch).exposure());
    }
    for (int64_t first = 0; first < planes; first += batch) {
      Reconstructor& images = reconstruct(first, batch);
      if (pictures && !preview) white = images.exposure();
      if (job_.white != nullptr) white = *job_.white = *job_.white > 0 ? *job_.white : white;
      for (int64_t number = first; number < std::min(planes, first + batch); ++number) {
        write_plane(images, static_cast<int>(number - first), white, number);
      }
    }
  }

  Team& team() { return job_.team != nullptr ? *job_.team : alone_; }
  [[nodiscard]] Grid grid() const { return receiving_plane(settings_.hologram).grid; }
  [[nodiscard]] bool has_images() const {
    return std::ranges::any_of(plan_, [](const PlannedFile& file) { return !holds_arrays(file.format); });
  }
  [[nodiscard]] int64_t holograms() const {
    return job_.stored.empty() ? settings_.hologram.frames : std::ssize(job_.stored);
  }

  [[nodiscard]] std::span<const PlannedFile> files_numbered(int64_t number) const {
    return std::ranges::equal_range(plan_, number, {}, &PlannedFile::number);
  }

  Reconstructor& reconstruct(int64_t first_plane, int64_t planes) {
    pipeline_.set_settings(
        batch_of_planes(job_.stored.empty() ? settings_ : as_rendered(settings_), first_plane, planes));
    images_.forget();
    // A picture is painted on the device, copied to the host, and packed and compressed there.
    const Views views = plan_views(pipeline_.settings(), std::nullopt);
    const auto pixels = static_cast<double>(views.window(grid()).texels() * square(views.oversample));
    const auto colours = static_cast<double>(settings_.hologram.wavelengths.size());
    pipeline_.require_memory({.images = image_bytes(pipeline_.modulation(), views) + (has_images() ? 4 * pixels : 0),
                              .host = pixels * (has_images() ? 10 : colours * sizeof(float))});
    Reconstructor* images = nullptr;
    for (int64_t number = 0; number < holograms(); ++number) {
      images =
          job_.stored.empty() ? &images_.mean(number + 1) : &add_stored(job_.stored[number], views.pixels.has_value());
      step();
    }
    return *images;
  }

  Reconstructor& add_stored(const StoredFiles& files, bool in_parts) {
    const auto add = [&](const auto& hologram) -> Reconstructor& { return images_.add(hologram); };
    if (!in_parts) return std::visit(add, read_stored(pipeline_.settings(), files));
    return images_.add(open_stored(pipeline_.settings(), files), [this](double done) {
      check_stop();
      report(done);
    });
  }

  void write_plane(Reconstructor& images, int plane, double white, int64_t number) {
    const auto oversample = static_cast<double>(images.width()) / static_cast<double>(images.window().width);
    const FrameShape shape{images.width(), images.height(), 3, 8};
    const Pair pitch{images.window().pitch_x / oversample, images.window().pitch_y / oversample};
    for (const PlannedFile& file : files_numbered(number)) {
      if (holds_arrays(file.format)) {
        write_array(file, images.intensity(plane), shape.width, shape.height);
      } else {
        write_later(file, [picture = images.picture(plane, white), shape, pitch](OutputFile& output) {
          const Rgba& corner = picture.front();
          write_image(output, {shape, {&corner.r, &corner.g, &corner.b}, sizeof(Rgba)}, pitch);
        });
      }
      describe(file, with_one_image(settings_, number));
    }
    step();
  }

  template <class Value>
  void write_array(const PlannedFile& file, DeviceSpan<const Value> on_device, int64_t width, int64_t height) {
    Bulk<Value> host(on_device.size());
    pipeline_.backend().memory().download(host.data(), on_device.data(), on_device.size_bytes());
    write_later(file, [values = std::move(host), width, height, format = file.format](OutputFile& output) {
      if (format == FileFormat::kMat) return write_mat<Value>(output, values, height, width);
      const NpyWriter<Value> npy(std::ssize(values) / (width * height), height, width);
      npy.write_header(output);
      npy.write_values(output, 0, values);
    });
  }

  void write_later(const PlannedFile& file, std::function<void(OutputFile&)> write) {
    await_writers(kMostWriters - 1);
    OutputFile& output = files_.emplace_back(file.path);
    writers_.push_back(std::async(std::launch::async, [&output, task = std::move(write)] {
      task(output);
      output.close();
    }));
  }

  void await_writers(size_t most_left) {
    for (; writers_.size() > most_left; writers_.pop_front()) writers_.front().get();
  }

  void describe_frame(int64_t number, const Recorded& recorded) {
    Settings settings = settings_;
    settings.reconstruction = usable_views(settings);
    settings.recorded = recorded;
    for (const PlannedFile& file : files_numbered(number)) describe(file, settings);
  }

  void describe(const PlannedFile& file, const Settings& settings) {
    write_later({settings_file_beside(file.path)},
                [text = sidecar_text(settings, file.path, job_.product)](OutputFile& output) { output.write(text); });
  }

  void release_pipeline() {
    pipeline_.monitor = {};
    frames_.watch = {};
    pipeline_.set_settings(settings_);
  }
  void remove_drafts() noexcept {
    for (; team().leads() && !streams_.empty(); streams_.pop_front()) streams_.front().remove_drafts();
  }

  void step() {
    check_stop();
    report_step();
  }
  void report_step() {
    ++steps_done_;
    report(0);
  }
  /// Frames that are optimised together are all done before the first is counted.
  void report(double further_steps) {
    done_ = std::clamp((static_cast<double>(steps_done_) + further_steps) / static_cast<double>(steps_), done_, 1.0);
    if (job_.on_progress) job_.on_progress(done_);
  }
  void check_stop() const {
    if (job_.stop.stop_requested()) throw Cancelled();
  }

  Pipeline& pipeline_;
  FrameMaker& frames_;
  Imager& images_;
  const ExportJob job_;
  const Settings settings_;
  const std::vector<PlannedFile> plan_;                ///< In the order of their numbers.
  std::vector<std::shared_ptr<const Frame>> to_pack_;  ///< Of the video frame that is being filled.
  Team alone_;
  std::list<FrameStream> streams_;  ///< The first holds the lock on all the drafts until they have their names.
  std::list<OutputFile> files_;
  std::deque<std::future<void>> writers_;  ///< After `files_`, so that they end before their files do.
  int64_t steps_ = 1, steps_done_ = 0;
  double done_ = 0;
};

}  // namespace

// What is on its way to the disk lies on the host, and an image's writer takes about as much again.
MemoryDemand export_demand(const Settings& settings, const Paths& outputs) {
  Settings one_frame = settings;
  one_frame.hologram.frames = 1;
  const double field = field_bytes(settings);
  double arrays = 0, frame = 0, image = 0, turned = 0;
  for (const PlannedFile& file : plan_files(one_frame, Product::kHologram, outputs)) {
    if (holds_arrays(file.format)) {
      arrays = field;
      if (file.format == FileFormat::kMat) turned = field;
      continue;
    }
    frame = frame_bytes(settings);
    if (file.format == FileFormat::kPng || file.format == FileFormat::kBmp) {
      image = frame * file.channels.size() / settings.hologram.wavelengths.size();
    }
  }
  const Bands bands = plan_bands(settings);
  if (bands.count() > 1) {
    return {.field = piece_bytes(settings),
            .host = 2 * std::max({(arrays + frame) * bands.rows / bands.height, image, turned})};
  }
  // A frame's files and its sidecars take turns among the writers, so two frames may be with them at once.
  const double copies = settings.hologram.frames > 1 ? 2 : 1;
  return {.field = field, .frame = frame, .host = copies * (arrays + turned + frame) + image};
}

std::unique_ptr<PendingExport> start_export(Stages& stages, const ExportJob& job) {
  auto work = std::make_unique<Export>(stages, job);
  work->run();
  return work;
}

}  // namespace holosum
