// Sequences as videos. Their frames are exported to a folder beside the video, which ffmpeg then joins.
#pragma once

#include "core/export/sequence.hpp"
#include "core/io/write/output_file.hpp"

namespace holosum {

inline constexpr double kUsualVideoRate = 30;

/// The video among the outputs, if there is one. Throws InputError unless it is alone, and can hold the product.
std::optional<std::filesystem::path> video_among(const Paths& outputs, Product product);

/// The folder stays until the video is whole, so that a sequence that was stopped can be resumed.
class VideoDraft {
 public:
  /// The output that its frames are exported to.
  static std::filesystem::path frames_of(const std::filesystem::path& video);

  /// Throws InputError if ffmpeg is missing, if the video would replace one of `inputs`, or if another run is making
  /// it.
  VideoDraft(std::filesystem::path video, Product product, const Paths& inputs);
  VideoDraft(const VideoDraft&) = delete;
  VideoDraft& operator=(const VideoDraft&) = delete;
  /// It removes a folder that holds nothing to resume.
  ~VideoDraft();

  /// A shot that has been exported comes next.
  void add(const Shot& shot);
  /// Writes the video with so many shots a second, and the first one's settings beside it. A hologram's also gets a
  /// table of each shot's laser weights.
  void finish(double rate, const ExportJob& job);

 private:
  std::filesystem::path video_;
  Product product_;
  std::optional<OutputFile> lock_;
  std::optional<Settings> first_;
  std::string list_, weights_;  ///< The files for ffmpeg, and the table.
  int64_t shots_ = 0, pictures_ = 0;
  bool is_finished_ = false;
};

/// A video of holograms, read back a shot at a time.
class StoredVideo {
 public:
  /// `rendered` are the settings beside it. Throws InputError.
  StoredVideo(std::filesystem::path video, Settings rendered, const std::stop_token& stop);

  [[nodiscard]] int64_t shots() const { return length_.frames / std::ssize(pictures_); }
  [[nodiscard]] double rate() const { return length_.rate / static_cast<double>(pictures_.size()); }
  [[nodiscard]] const std::string& damage() const { return length_.damage; }

  /// Writes a shot's frames as an export to `output` would have, and returns its laser weights.
  std::vector<double> unpack(int64_t shot, const std::filesystem::path& output, const std::stop_token& stop);

 private:
  std::filesystem::path video_;
  Settings rendered_;
  std::vector<PlannedFile> pictures_;  ///< Of one shot.
  FilmLength length_;
  std::vector<double> weights_;  ///< Row by row.
  FilmReader reader_;
};

}  // namespace holosum
