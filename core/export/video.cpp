#include "core/export/video.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <list>

#include "core/export/sidecar.hpp"
#include "core/io/read/input.hpp"
#include "core/io/read/number_table.hpp"
#include "core/io/settings/settings_file.hpp"

namespace holosum {
namespace {

namespace fs = std::filesystem;

bool is_lossless(const fs::path& video) { return lower_case(path_text(video.extension())) == ".mkv"; }
fs::path weights_beside(fs::path video) { return video += ".weights.csv"; }

void run(const std::vector<std::string>& arguments, const fs::path& folder, const fs::path& video,
         const std::stop_token& stop) {
  const std::string complaint = Ffmpeg(arguments, folder).finish(stop);
  if (!complaint.empty())
    throw std::runtime_error(fmt::format("cannot write {}. ffmpeg says: {}", path_text(video), complaint));
}

/// Players expect H.264 with even sides and BT.709's colours.
std::vector<std::string> codec_for(const fs::path& video) {
  if (is_lossless(video)) return {"-c:v", "ffv1", "-level", "3", "-g", "1", "-f", "matroska"};
  return {"-vf",         "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p",
          "-colorspace", "bt709",
          "-crf",        "16",
          "-f",          "mp4"};
}

}  // namespace

std::optional<fs::path> video_among(const Paths& outputs, Product product) {
  const auto video = std::ranges::find_if(outputs, is_film);
  if (video == outputs.end()) return std::nullopt;
  if (outputs.size() > 1) refuse("{}: a video is written alone, so leave out the other -o", path_text(*video));
  if (is_lossless(*video)) return *video;
  if (product == Product::kHologram)
    refuse("{}: a hologram's video must keep every level, so write .mkv", path_text(*video));
  if (lower_case(path_text(video->extension())) != ".mp4")
    refuse("{}: a video is written as .mp4 or .mkv", path_text(*video));
  return *video;
}

fs::path VideoDraft::frames_of(const fs::path& video) { return draft_of(video) / "frame.png"; }

VideoDraft::VideoDraft(fs::path video, Product product, const Paths& inputs)
    : video_(std::move(video)), product_(product) {
  check_outputs(std::array{PlannedFile{video_}}, inputs);
  if (product == Product::kHologram) check_targets({weights_beside(video_)}, inputs);
  run({"-version"}, {}, video_, {});
  if (fs::is_symlink(draft_of(video_))) refuse("cannot write {}: it is a link", path_text(draft_of(video_)));
  fs::create_directory(draft_of(video_));
  if (!lock_.emplace(draft_of(video_) / "lock", OutputFile::Draft::kOpenOrCreate).try_lock()) {
    refuse("another run is writing {}", path_text(video_));
  }
}

VideoDraft::~VideoDraft() {
  lock_.reset();
  std::error_code ignored;
  remove_draft(draft_of(video_) / "lock");
  if (is_finished_ || product_ != Product::kHologram) fs::remove_all(draft_of(video_), ignored);
  fs::remove(draft_of(video_), ignored);
}

void VideoDraft::add(const Shot& shot) {
  const std::vector<PlannedFile> files = plan_files(shot.settings, product_, shot.outputs);
  for (const PlannedFile& file : files) list_ += fmt::format("file {}\n", path_text(file.path.filename()));
  pictures_ += std::ssize(files);
  const Settings written = read_settings_file(settings_file_beside(files.front().path));
  if (!first_) first_ = written;
  weights_ += fmt::format("{},{}\n", shots_++, fmt::join(written.recorded.laser_weights, ","));
}

void VideoDraft::finish(double rate, const ExportJob& job) {
  OutputFile list(draft_of(video_) / "list.txt");
  list.write(list_);
  list.commit();

  std::list<OutputFile> files;
  OutputFile& video = files.emplace_back(video_);
  const double pictures_each = static_cast<double>(pictures_) / static_cast<double>(shots_);
  std::vector<std::string> arguments{
      "-y",        "-xerror",
      "-r",        fmt::format("{:.9g}", product_ == Product::kHologram ? rate * pictures_each : rate),
      "-f",        "concat",
      "-i",        "list.txt",
      "-fps_mode", "passthrough",
      "-fflags",   "+bitexact"};
  std::ranges::copy(codec_for(video_), std::back_inserter(arguments));
  arguments.push_back(Ffmpeg::url_of(video.temporary()));
  run(arguments, draft_of(video_), video_, job.stop);
  video.close();

  Settings settings = first_.value();
  if (shots_ > 1) settings.file.film_frame = settings.rearrange.frame = std::nullopt;
  files.emplace_back(settings_file_beside(video_)).write(sidecar_text(settings, video_, product_));
  files.back().close();
  std::optional<OutputFile> table;
  if (product_ == Product::kHologram) {
    std::string heading = "frame";
    for (const double wavelength : settings.hologram.wavelengths) heading += fmt::format(",{:g}nm", wavelength * 1e9);
    table.emplace(weights_beside(video_)).write(heading + "\n" + weights_);
    table->close();
  }
  for (const fs::path& copy : commit_with_sidecars(files)) {
    if (job.on_kept) job.on_kept(copy);
  }
  if (table) table->commit();
  is_finished_ = true;
}

StoredVideo::StoredVideo(fs::path video, Settings rendered, const std::stop_token& stop)
    : video_(std::move(video)),
      rendered_(std::move(rendered)),
      pictures_(plan_files(rendered_, Product::kHologram, {"frame.png"})),
      length_(measure_film(video_, stop)) {
  const NumberTable table = read_number_table(weights_beside(video_));
  if (shots() == 0 || table.rows < shots() || table.columns != 1 + std::ssize(rendered_.hologram.wavelengths)) {
    refuse("{} does not have the laser weights of the {} frames in {}", path_text(weights_beside(video_)), shots(),
           path_text(video_));
  }
  weights_.assign(table.values.begin(), table.values.end());
}

std::vector<double> StoredVideo::unpack(int64_t shot, const fs::path& output, const std::stop_token& stop) {
  int64_t number = shot * std::ssize(pictures_);
  for (const PlannedFile& file : plan_files(rendered_, Product::kHologram, {output})) {
    const Picture picture = reader_.frame(video_, number++, stop);
    Frame frame{{picture.width, picture.height, picture.channels, picture.bits}};
    frame.bytes.resize(frame.shape.bytes());
    const Levels levels{frame.bytes.data(), picture.bits > 8};
    const int64_t pixels = picture.width * picture.height;
    for (int channel = 0; channel < picture.channels; ++channel) {
      for (int64_t i = 0; i < pixels; ++i)
        levels.set(channel * pixels + i, picture.samples[i * picture.channels + channel]);
    }
    OutputFile written(file.path);
    constexpr std::array kChannels{0, 1, 2};
    write_image(written, raster_of(frame, std::span(kChannels).first(picture.channels)), rendered_.hologram.pitch);
    written.commit();
  }
  const auto colours = std::ssize(rendered_.hologram.wavelengths);
  const auto row = weights_.begin() + shot * (colours + 1) + 1;
  return {row, row + colours};
}

}  // namespace holosum
