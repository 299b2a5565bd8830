// Films, which ffmpeg decodes a frame at a time.
#pragma once

#include <array>
#include <string_view>

#include "core/data/picture.hpp"
#include "core/io/ffmpeg/ffmpeg.hpp"

namespace holosum {

inline constexpr auto kFilmExtensions =
    std::to_array<std::string_view>({".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi"});

/// By the extension, in any letter case.
bool is_film(const std::filesystem::path& file);

struct FilmLength {
  int64_t frames = 0;  ///< Those before any damage.
  double rate = 0;     ///< In frames a second. It is 0 for a lone frame.
  std::string damage;  ///< Empty, or a message that says where it starts.
};

/// It decodes the whole film. Throws InputError if no frame is whole.
FilmLength measure_film(const std::filesystem::path& film, const std::stop_token& stop);

/// It keeps its place in the latest film, so frames that are asked for in order are decoded only once.
class FilmReader {
 public:
  /// Counted from 0, and turned upright. Throws InputError.
  Picture frame(const std::filesystem::path& film, int64_t number, const std::stop_token& stop);

 private:
  std::optional<Picture> next_frame(const std::stop_token& stop);

  std::optional<Ffmpeg> decoder_;
  std::filesystem::path film_;
  int64_t next_ = 0;
};

/// For a scene and for its depth.
struct Films {
  FilmReader picture, depth;
};

}  // namespace holosum
