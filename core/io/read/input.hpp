// What every reader starts from: a file's bytes, threads to parse them on, and errors that name the place.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/thread_pool.hpp"
#include "core/data/bulk.hpp"

namespace holosum {

inline constexpr int64_t kMostFileBytes = int64_t{32} << 30;
inline constexpr size_t kMostHeaderBytes = size_t{1} << 20;

/// Rows are converted this many at a time, so that a block of every column stays in the cache.
inline constexpr int64_t kBlockRows = 512;

class Workers {
 public:
  explicit Workers(std::stop_token stop = {}) : stop_(std::move(stop)) {}

  [[nodiscard]] int size() const { return pool_.size(); }
  [[nodiscard]] bool stop_requested() const { return stop_.stop_requested(); }
  void throw_if_stopped() const {
    if (stop_requested()) throw Cancelled();
  }

  /// Of the jobs that fail, the first in order is the one reported, so a message never depends on timing.
  void run(int64_t count, const ThreadPool::Job& job);

  /// Covers rows 0 to `rows` - 1 with blocks of at most kBlockRows.
  void for_each_block(int64_t rows, const std::function<void(int64_t first, int64_t count)>& job);

 private:
  ThreadPool pool_;
  std::stop_token stop_;
};

/// An InputError at a byte of a text file. Its line is counted only when the error is reported.
struct TextError : InputError {
  TextError(std::string_view where, const std::string& cause) : InputError(cause), place(where) {}
  std::string_view place;
};

template <typename... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> cause, Args&&... args) {
  throw InputError(fmt::format(cause, std::forward<Args>(args)...));
}

template <typename... Args>
[[noreturn]] void refuse_at(std::string_view place, fmt::format_string<Args...> cause, Args&&... args) {
  throw TextError(place, fmt::format(cause, std::forward<Args>(args)...));
}

/// Part of a file as a message may show it: in quotes, short, and with no control characters.
std::string excerpt(std::string_view text);

std::string lower_case(std::string_view text);
std::string path_text(const std::filesystem::path& path);

/// Calls `read`, and puts the file's name, and the line where there is one, in front of its InputError.
void naming_file(const std::filesystem::path& path, std::string_view bytes, const std::function<void()>& read);

using Decoder = std::function<void(std::string_view bytes)>;

/// Hands a file's bytes to `decode`, as naming_file() does. The start of a large file goes to `check_start` first, to
/// be refused before gigabytes are read. The file is copied, not mapped: a mapping crashes if the file is rewritten.
void decode_file(const std::filesystem::path& path, Workers& workers, const Decoder& decode,
                 const Decoder& check_start = {});

/// The same, for a reader that returns its result and needs no threads.
template <typename Read>
auto decoded_file(const std::filesystem::path& path, Read read) {
  Workers workers;
  decltype(read(std::string_view())) result;
  decode_file(path, workers, [&](std::string_view bytes) { result = read(bytes); });
  return result;
}

}  // namespace holosum
