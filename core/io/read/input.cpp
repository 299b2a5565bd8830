#include "core/io/read/input.hpp"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <exception>
#include <fstream>
#include <mutex>
#include <new>
#include <system_error>

#include "core/io/read/lines.hpp"

namespace holosum {
namespace {

constexpr int64_t kReadBytes = int64_t{8} << 20;

int64_t checked_size(const std::filesystem::path& path) {
  std::error_code error;
  if (std::filesystem::is_directory(path, error)) refuse("this is a folder, not a file");
  const auto size = static_cast<int64_t>(std::filesystem::file_size(path, error));
  if (error) refuse("cannot be opened: {}", error.message());
  if (size == 0) refuse("the file is empty");
  if (size > kMostFileBytes) refuse("the file has {} GB, and the limit is {} GB", size >> 30, kMostFileBytes >> 30);
  return size;
}

Bulk<char> read_bytes(const std::filesystem::path& path, int64_t size, Workers& workers) {
  Bulk<char> bytes(size);
  workers.run((size + kReadBytes - 1) / kReadBytes, [&](int64_t part) {
    const int64_t offset = part * kReadBytes;
    std::ifstream file(path, std::ios::binary);
    if (!file) refuse("cannot be opened: {}", std::generic_category().message(errno));
    if (!file.seekg(offset).read(bytes.data() + offset, std::min(kReadBytes, size - offset))) {
      refuse("reading stopped at byte {} of {}; is the file still being written?", offset + file.gcount(), size);
    }
  });
  return bytes;
}

}  // namespace

void Workers::run(int64_t count, const ThreadPool::Job& job) {
  std::atomic<int64_t> first_failed = count;
  std::exception_ptr failure;
  std::mutex mutex;
  pool_.run(count, [&](int64_t index) {
    throw_if_stopped();
    if (index > first_failed) return;
    try {
      job(index);
    } catch (const InputError&) {
      const std::scoped_lock lock(mutex);
      if (index > first_failed) return;
      first_failed = index;
      failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

void Workers::for_each_block(int64_t rows, const std::function<void(int64_t, int64_t)>& job) {
  constexpr int64_t kJobRows = 256 * kBlockRows;
  run((rows + kJobRows - 1) / kJobRows, [&](int64_t index) {
    const int64_t end = std::min(rows, (index + 1) * kJobRows);
    for (int64_t first = index * kJobRows; first < end; first += kBlockRows) {
      job(first, std::min(kBlockRows, end - first));
    }
  });
}

std::string excerpt(std::string_view text) {
  constexpr size_t kLongest = 60;
  return fmt::format("{:?}{}", text.substr(0, kLongest), text.size() > kLongest ? "..." : "");
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::string path_text(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

void naming_file(const std::filesystem::path& path, std::string_view bytes, const std::function<void()>& read) {
  try {
    read();
  } catch (const TextError& error) {
    const auto line = 1 + std::ranges::count(bytes.substr(0, error.place.data() - bytes.data()), line_ending(bytes));
    refuse("{}, line {}: {}", path_text(path), line, error.what());
  } catch (const InputError& error) {
    refuse("{}: {}", path_text(path), error.what());
  } catch (const std::bad_alloc&) {
    refuse("{}: there is not enough memory to read it", path_text(path));
  }
}

void decode_file(const std::filesystem::path& path, Workers& workers, const Decoder& decode,
                 const Decoder& check_start) {
  int64_t size = 0;
  naming_file(path, {}, [&] { size = checked_size(path); });
  const auto read_then = [&](int64_t count, const Decoder& use) {
    Bulk<char> bytes;
    naming_file(path, {}, [&] { bytes = read_bytes(path, count, workers); });
    const std::string_view view(bytes.data(), bytes.size());
    naming_file(path, view, [&] { use(view); });
  };
  if (check_start && size > 8 * kReadBytes) read_then(kMostHeaderBytes, check_start);
  read_then(size, decode);
}

}  // namespace holosum
