// What an unfinished export has done, so that the next run can go on from there.
#pragma once

#include <optional>
#include <string>

#include "core/io/write/output_file.hpp"

namespace holosum {

/// A fingerprint, then numbered entries at fixed places, so that any process may write any of them. Each entry has a
/// checksum, so one that a crash cut short is simply absent, and nothing has to wait for the disk.
class Journal {
 public:
  /// It lies beside `output`. Every entry has `entry_bytes`.
  Journal(const std::filesystem::path& output, std::string fingerprint, int64_t entry_bytes);

  /// As OutputFile names a draft.
  [[nodiscard]] const std::filesystem::path& name() const { return name_; }

  /// Keeps other processes from claiming it, until release(). Returns whether an earlier run with this fingerprint left
  /// anything. What another left is cleared or, with `must_match`, refused with an InputError.
  bool claim(bool must_match);
  void release() { claim_.reset(); }

  void write(int64_t index, std::string entry) const;
  [[nodiscard]] std::optional<std::string> read(int64_t index) const;

 private:
  [[nodiscard]] int64_t offset_of(int64_t index) const;

  std::filesystem::path name_;
  std::string fingerprint_;
  int64_t entry_bytes_;
  std::optional<OutputFile> claim_;
};

}  // namespace holosum
