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
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  /// Removes a file that was not committed.
  ~OutputFile();

  void write(std::span<const std::byte> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }
  void seek(std::int64_t offset);

  /// Flushes and checks everything. After it, only the renaming is left.
  void close();
  void commit();

  [[nodiscard]] const std::filesystem::path& name() const { return name_; }

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path name_;    ///< As the user gave it.
  std::filesystem::path target_;  ///< With links followed.
  std::filesystem::path temporary_;
  std::FILE* stream_ = nullptr;
};

}  // namespace holosum
