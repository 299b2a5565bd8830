// The ffmpeg program, started without a shell.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

struct reproc_t;

namespace holosum {

/// One run, which is killed if it is dropped before its end. A call that waits throws Cancelled when it is stopped.
class Ffmpeg {
 public:
  /// It is the one beside this program, or else on the PATH. Throws InputError if there is none.
  explicit Ffmpeg(const std::vector<std::string>& arguments, const std::filesystem::path& folder = {});

  /// Whatever a file is called, this form of its name is no option, and no address on a network.
  static std::string url_of(const std::filesystem::path& file);

  /// Of its output, without the line's end. Nothing if the output has ended.
  std::optional<std::string> line(const std::stop_token& stop);
  /// False if the output ends first.
  bool read(std::span<char> bytes, const std::stop_token& stop);
  /// Waits for its end. Returns its first complaint, which is empty if all went well.
  std::string finish(const std::stop_token& stop);

 private:
  /// Takes the next part of its output, and any complaints on the way. False at the end of both.
  bool refill(const std::stop_token& stop);

  std::unique_ptr<reproc_t, reproc_t* (*)(reproc_t*)> process_;
  std::vector<char> room_ = std::vector<char>(1 << 16);
  std::span<const char> waiting_;
  std::string complaints_;
};

}  // namespace holosum
