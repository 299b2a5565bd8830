#include "core/export/export.hpp"

#include <algorithm>
#include <list>

#include "core/base/error.hpp"
#include "core/io/write/npy_writer.hpp"
#include "core/settings/settings_file.hpp"

namespace holosum {
namespace {

/// A field is downloaded in pieces of this many values, which stay in the cache on their way to the file.
constexpr size_t kPieceValues = 1 << 18;

class Export {
 public:
  Export(Pipeline& pipeline, const ExportJob& job)
      : pipeline_(pipeline),
        job_(job),
        settings_(pipeline.settings()),
        plan_(plan_files(settings_, job.product, job.outputs)) {
    pipeline_.set_monitor({job.stop, [this](const Launch&, double done) { report(done); }});
  }
  Export(const Export&) = delete;
  Export& operator=(const Export&) = delete;
  ~Export() {
    pipeline_.set_monitor({});
    if (pipeline_.settings() != settings_) pipeline_.set_settings(settings_);
  }

  void write_holograms() {
    if (has_images()) pipeline_.calibration();  // Its files are refused before the sum, not after it.
    steps_ = settings_.hologram.frames;
    for (int64_t number = 0; number < steps_; ++number) {
      std::optional<Frame> frame;
      for (const PlannedFile& file : files_numbered(number)) {
        if (file.format == FileFormat::kNpy) {
          write_array(file, pipeline_.field(number), grid().width, grid().height);
        } else {
          if (!frame) frame = pipeline_.frame(number).to_host();
          write_image(open(file.path), raster_of(*frame, file.channels), {grid().pitch_x, grid().pitch_y});
        }
        Settings settings = settings_;
        settings.recorded = pipeline_.recorded(number);
        finish(file, settings);
      }
      if (job_.on_frame) job_.on_frame(number);
      step();
    }
  }

  void write_reconstructions() {
    const int64_t planes = plan_.back().number + 1;
    const int64_t plane_bytes = grid().texels() * square(settings_.reconstruction.oversample) *
                                std::ssize(settings_.hologram.wavelengths) * int64_t{sizeof(float)};
    // The Fourier transforms take the rest of the workspace.
    const int64_t batch = std::max<int64_t>(1, settings_.engine.workspace / 4 / plane_bytes);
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
      for (int64_t number = first; number < std::min(planes, first + batch); ++number) {
        write_plane(images, static_cast<int>(number - first), white, number);
      }
    }
  }

  Paths commit() {
    check_stop();
    for (OutputFile& file : files_) file.commit();
    Paths written;
    for (const PlannedFile& file : plan_) written.push_back(file.path);
    return written;
  }

 private:
  const Grid& grid() { return pipeline_.modulation().grid; }
  [[nodiscard]] bool has_images() const {
    return std::ranges::any_of(plan_, [](const PlannedFile& file) { return file.format != FileFormat::kNpy; });
  }
  [[nodiscard]] int64_t holograms() const {
    return job_.stored.empty() ? settings_.hologram.frames : std::ssize(job_.stored);
  }

  [[nodiscard]] std::span<const PlannedFile> files_numbered(int64_t number) const {
    return std::ranges::equal_range(plan_, number, {}, &PlannedFile::number);
  }

  /// The settings, with only `count` of their planes of focus.
  [[nodiscard]] Settings with_planes(int64_t first, int64_t count) const {
    Settings settings = settings_;
    const std::vector<double>& focus = settings_.reconstruction.focus;
    settings.reconstruction.focus.assign(focus.begin() + first,
                                         focus.begin() + std::min(first + count, std::ssize(focus)));
    return settings;
  }

  Reconstructor& reconstruct(int64_t first_plane, int64_t planes) {
    pipeline_.set_settings(with_planes(first_plane, planes));
    Reconstructor* images = nullptr;
    for (int64_t number = 0; number < holograms(); ++number) {
      images =
          job_.stored.empty() ? &pipeline_.reconstruction(number + 1) : &add_stored(pipeline_, job_.stored[number]);
      step();
    }
    return *images;
  }

  void write_plane(Reconstructor& images, int plane, double white, int64_t number) {
    const auto oversample = static_cast<double>(settings_.reconstruction.oversample);
    for (const PlannedFile& file : files_numbered(number)) {
      if (file.format == FileFormat::kNpy) {
        write_array(file, images.intensity(plane), images.width(), images.height());
      } else {
        const std::vector<Rgba> picture = images.picture(plane, white);
        const Rgba& corner = picture.front();
        write_image(open(file.path),
                    {{images.width(), images.height(), 3, 8}, {&corner.r, &corner.g, &corner.b}, sizeof(Rgba)},
                    {grid().pitch_x / oversample, grid().pitch_y / oversample});
      }
      finish(file, with_planes(number, 1));
    }
    step();
  }

  template <class Value>
  void write_array(const PlannedFile& file, DeviceSpan<const Value> values, int64_t width, int64_t height) {
    OutputFile& output = open(file.path);
    const NpyWriter<Value> npy(std::ssize(values) / (width * height), height, width);
    npy.write_header(output);
    std::vector<Value> piece;
    for (size_t first = 0; first < values.size(); first += piece.size()) {
      check_stop();
      piece.resize(std::min(kPieceValues, values.size() - first));
      pipeline_.backend().memory().download(piece.data(), &values[first], piece.size() * sizeof(Value));
      npy.write_values(output, static_cast<int64_t>(first), piece);
    }
  }

  OutputFile& open(const std::filesystem::path& path) { return files_.emplace_back(path); }

  /// Closes the file that was opened last, and adds its settings file.
  void finish(const PlannedFile& file, const Settings& settings) {
    files_.back().close();
    const std::filesystem::path path = settings_file_beside(file.path);
    open(path).write(format_settings(settings, path));
    files_.back().close();
  }

  void step() {
    check_stop();
    ++steps_done_;
    report(0);
  }
  void report(double share_of_step) const {
    if (job_.on_progress)
      job_.on_progress((static_cast<double>(steps_done_) + share_of_step) / static_cast<double>(steps_));
  }
  void check_stop() const {
    if (job_.stop.stop_requested()) throw Cancelled();
  }

  Pipeline& pipeline_;
  const ExportJob& job_;
  const Settings settings_;
  const std::vector<PlannedFile> plan_;  ///< In the order of their numbers.
  std::list<OutputFile> files_;
  int64_t steps_ = 1, steps_done_ = 0;
};

}  // namespace

Paths export_files(Pipeline& pipeline, const ExportJob& job) {
  if (job.outputs.empty()) return {};
  check_export(pipeline.settings(), job.product, job.outputs, paths_of(job.stored));
  Export work(pipeline, job);
  if (job.product == Product::kHologram) {
    work.write_holograms();
  } else {
    work.write_reconstructions();
  }
  return work.commit();
}

}  // namespace holosum
