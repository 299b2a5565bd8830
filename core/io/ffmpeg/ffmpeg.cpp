#include "core/io/ffmpeg/ffmpeg.hpp"

#include <reproc/reproc.h>

#include <algorithm>
#include <cctype>

#include "core/io/read/input.hpp"

namespace holosum {
namespace {

namespace fs = std::filesystem;

/// Windows looks beside the program by itself.
std::string find_ffmpeg() {
  std::error_code absent;
  const fs::path beside = fs::read_symlink("/proc/self/exe", absent).replace_filename("ffmpeg");
  return !absent && fs::exists(beside, absent) ? path_text(beside) : "ffmpeg";
}

}  // namespace

Ffmpeg::Ffmpeg(const std::vector<std::string>& arguments, const fs::path& folder)
    : process_(reproc_new(), reproc_destroy) {
  const std::string program = find_ffmpeg(), place = path_text(folder);
  std::vector<const char*> words{program.c_str(), "-nostdin", "-loglevel", "error"};
  for (const std::string& argument : arguments) words.push_back(argument.c_str());
  words.push_back(nullptr);
  reproc_options options{};
  options.working_directory = place.empty() ? nullptr : place.c_str();
  options.redirect.in.type = REPROC_REDIRECT_DISCARD;
  options.redirect.err.type = REPROC_REDIRECT_PIPE;
  options.stop.first = {REPROC_STOP_KILL, REPROC_INFINITE};
  if (const int result = reproc_start(process_.get(), words.data(), options); result < 0) {
    refuse(
        "films and videos need the ffmpeg program, which could not be started ({}). Install ffmpeg 5.1 or later on the "
        "PATH",
        reproc_strerror(result));
  }
}

std::string Ffmpeg::url_of(const fs::path& file) { return "file:" + path_text(fs::absolute(file)); }

bool Ffmpeg::refill(const std::stop_token& stop) {
  constexpr int kMilliseconds = 20;
  for (waiting_ = {}; waiting_.empty();) {
    if (stop.stop_requested()) throw Cancelled();
    reproc_event_source source{process_.get(), REPROC_EVENT_OUT | REPROC_EVENT_ERR, 0};
    if (reproc_poll(&source, 1, kMilliseconds) == REPROC_EPIPE) return false;
    if (source.events == 0) continue;
    const bool complains = (source.events & REPROC_EVENT_ERR) != 0;
    const int count = reproc_read(process_.get(), complains ? REPROC_STREAM_ERR : REPROC_STREAM_OUT,
                                  reinterpret_cast<uint8_t*>(room_.data()), room_.size());
    if (count > 0 && !complains) waiting_ = std::span(room_).first(count);
    if (count > 0 && complains && complaints_.size() < room_.size()) complaints_.append(room_.data(), count);
  }
  return true;
}

bool Ffmpeg::read(std::span<char> bytes, const std::stop_token& stop) {
  while (!bytes.empty() && (!waiting_.empty() || refill(stop))) {
    const size_t count = std::min(bytes.size(), waiting_.size());
    std::copy_n(waiting_.begin(), count, bytes.begin());
    bytes = bytes.subspan(count);
    waiting_ = waiting_.subspan(count);
  }
  return bytes.empty();
}

std::optional<std::string> Ffmpeg::line(const std::stop_token& stop) {
  std::string text;
  for (char next = 0; read({&next, 1}, stop); text += next) {
    if (next == '\n') return text;
  }
  return std::nullopt;
}

std::string Ffmpeg::finish(const std::stop_token& stop) {
  constexpr int kInterrupted = 255;
  while (refill(stop)) {
  }
  const int status = reproc_wait(process_.get(), REPROC_INFINITE);
  if (status == kInterrupted && complaints_.empty()) throw Cancelled();
  std::string first = complaints_.substr(0, complaints_.find_first_of("\r\n"));
  // A line may start with the name and the address of the part that wrote it.
  while (first.starts_with('[') && first.find("] ") != std::string::npos) first.erase(0, first.find("] ") + 2);
  std::erase_if(first, [](unsigned char c) { return std::iscntrl(c) != 0; });
  return first.empty() && status != 0 ? fmt::format("it ended with the status {}", status) : first;
}

}  // namespace holosum
