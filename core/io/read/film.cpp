#include "core/io/read/film.hpp"

#include <algorithm>
#include <map>

#include "core/io/read/cells.hpp"
#include "core/io/read/input.hpp"
#include "core/io/read/picture_codecs.hpp"

namespace holosum {
namespace {

namespace fs = std::filesystem;

/// Each stored frame of the first video stream goes to the pipe once. A playlist, which could lead to other files, is
/// no film.
Ffmpeg decode(const fs::path& film, std::vector<std::string> before, const std::vector<std::string>& after) {
  if (std::error_code absent; !fs::is_regular_file(film, absent)) refuse("{}: no such file", path_text(film));
  before.insert(before.end(),
                {"-protocol_whitelist", "file", "-format_whitelist", "mov,matroska,avi", "-max_pixels",
                 std::to_string(kMostPixels), "-i", Ffmpeg::url_of(film), "-map", "0:V:0", "-fps_mode", "passthrough"});
  before.insert(before.end(), after.begin(), after.end());
  before.emplace_back("pipe:1");
  return Ffmpeg(before);
}

}  // namespace

bool is_film(const fs::path& file) {
  return std::ranges::count(kFilmExtensions, lower_case(path_text(file.extension()))) > 0;
}

// The listing starts with its unit of time, as in "#tb 0: 1001/30000". Each frame's line has its time in the third
// place.
FilmLength measure_film(const fs::path& film, const std::stop_token& stop) {
  constexpr std::string_view kUnit = "#tb 0:";
  Ffmpeg listing = decode(film, {"-xerror", "-err_detect", "explode"}, {"-f", "framecrc"});
  FilmLength length;
  double unit = 0, first = 0, last = 0;
  while (const std::optional<std::string> line = listing.line(stop)) {
    if (line->starts_with(kUnit))
      unit = std::stod(line->substr(kUnit.size())) / std::stod(line->substr(line->find('/') + 1));
    if (line->starts_with('#')) continue;
    last = std::stod(line->substr(line->find(',', line->find(',') + 1) + 1));
    if (length.frames++ == 0) first = last;
  }
  const std::string complaint = listing.finish(stop);
  if (length.frames == 0) refuse("{}: it holds no film that can be read. ffmpeg says: {}", path_text(film), complaint);
  if (last > first) length.rate = static_cast<double>(length.frames - 1) / ((last - first) * unit);
  if (complaint.empty()) return length;
  length.damage = fmt::format("{} is damaged after its first {} frames. ffmpeg says: {}", path_text(film),
                              length.frames, complaint);
  return length;
}

Picture FilmReader::frame(const fs::path& film, int64_t number, const std::stop_token& stop) {
  constexpr int64_t kMostSkipped = 256;
  if (!decoder_ || film != film_ || number < next_ || number > next_ + kMostSkipped) {
    decoder_ = decode(film, {}, {"-vf", fmt::format("trim=start_frame={}", number), "-f", "image2pipe", "-c:v", "pam"});
    film_ = film;
    next_ = number;
  }
  try {
    while (std::optional<Picture> picture = next_frame(stop)) {
      if (next_++ == number) return *std::move(picture);
    }
    const std::string complaint = decoder_->finish(stop);
    refuse("{}: it has no frame {}{}", path_text(film), number, complaint.empty() ? "" : ". ffmpeg says: " + complaint);
  } catch (...) {
    decoder_.reset();
    throw;
  }
}

// A PAM picture has lines of a word and a number, and then its samples with their high bytes first.
std::optional<Picture> FilmReader::next_frame(const std::stop_token& stop) {
  std::map<std::string, int64_t> header;
  for (std::optional<std::string> line; (line = decoder_->line(stop)) != "ENDHDR";) {
    if (!line) return std::nullopt;
    const size_t space = line->find(' ');
    header[line->substr(0, space)] = parse_count(std::string_view(*line).substr(space + 1)).value_or(0);
  }
  const int64_t width = header["WIDTH"], channels = header["DEPTH"], top = header["MAXVAL"];
  check_picture_size(width, header["HEIGHT"]);
  Picture picture = blank_picture(width, header["HEIGHT"], static_cast<int>(channels),
                                  top > UINT8_MAX ? 16
                                  : top > 1       ? 8
                                                  : 1);
  std::vector<uint16_t> words(picture.bits == 16 ? width * channels : 0);
  std::vector<uint8_t> bytes(width * channels + words.size());
  for (int64_t row = 0; row < picture.height; ++row) {
    if (!decoder_->read({reinterpret_cast<char*>(bytes.data()), bytes.size()}, stop)) return std::nullopt;
    for (size_t i = 0; i < words.size(); ++i) words[i] = static_cast<uint16_t>(bytes[2 * i] << 8 | bytes[2 * i + 1]);
    words.empty() ? put_pixels(picture, row * width, bytes.data(), width)
                  : put_pixels(picture, row * width, words.data(), width);
  }
  simplify(picture);
  return picture;
}

}  // namespace holosum
