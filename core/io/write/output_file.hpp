#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <span>
#include <string_view>

namespace holosum {

/// A file that takes its name only when it is whole. Until commit() it lies beside its target under a temporary
/// name, and whatever has the target's name is untouched. A failure to write throws std::system_error.
class OutputFile {
 public:
  /// Throws InputError if the target cannot be written.
  explicit OutputFile(std::filesystem::path target);
  /// A draft lies at draft_of(target), where other processes and later runs find it, and stays there until commit().
  enum class Draft { kOpen, kOpenOrCreate };
  OutputFile(std::filesystem::path target, Draft draft);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  /// Removes a file that was not committed, unless it is a draft.
  ~OutputFile();

  void write(std::span<const std::byte> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }
  void seek(std::int64_t offset);
  void flush();

  // For drafts.
  /// False if the file ends before `bytes` is full.
  bool read(std::int64_t offset, std::span<std::byte> bytes);
  void clear();
  /// Closes it unfinished. A network file system may report a failed write only now.
  void leave();
  /// False if another open draft has the lock. It lasts until this one is closed, or its process ends.
  bool try_lock();
  /// Of all that has been written since it was opened.
  [[nodiscard]] std::uint32_t checksum() const { return checksum_; }

  /// Flushes and checks everything. After it, only the renaming is left.
  void close();
  void commit();

  [[nodiscard]] const std::filesystem::path& name() const { return name_; }
  /// For a library that writes by a file's name.
  [[nodiscard]] const std::filesystem::path& temporary() const { return temporary_; }

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path name_;    ///< As the user gave it.
  std::filesystem::path target_;  ///< With links followed.
  std::filesystem::path temporary_;
  std::FILE* stream_ = nullptr;
  bool is_draft_ = false;
  std::uint32_t checksum_ = 0;
};

/// "a.tif.partial" for "a.tif", beside what a link leads to.
std::filesystem::path draft_of(const std::filesystem::path& target);
void remove_draft(const std::filesystem::path& target) noexcept;

}  // namespace holosum
