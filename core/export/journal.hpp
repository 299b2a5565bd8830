// What an unfinished export has done, so that the next run can go on from there.
#pragma once

#include <list>
#include <optional>
#include <string>

#include "core/export/plan.hpp"
#include "core/io/write/output_file.hpp"

namespace holosum {

/// A fingerprint, then numbered entries at fixed places, so that any process may write any of them. Each entry has a
/// checksum, so one that a crash cut short is simply absent, and nothing has to wait for the disk.
class Journal {
 public:
  /// It lies beside the first of `files`, which must outlast it. Every entry has `entry_bytes`.
  Journal(std::span<const PlannedFile> files, std::string fingerprint, int64_t entry_bytes);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal() { release(); }

  /// As OutputFile names a draft.
  [[nodiscard]] const std::filesystem::path& name() const { return name_; }

  /// Keeps other processes from claiming any of the files, until release(). Returns whether an earlier run with this
  /// fingerprint left anything. Throws InputError if their drafts hold the work of another.
  bool claim();
  void release() noexcept;

  void write(int64_t index, std::string entry) const;
  [[nodiscard]] std::optional<std::string> read(int64_t index) const;

 private:
  [[nodiscard]] int64_t offset_of(int64_t index) const;
  /// `earlier` is the fingerprint of the run whose entries it holds, if it holds any.
  void refuse_to_lose_work(const std::optional<std::string>& earlier) const;

  std::span<const PlannedFile> files_;
  std::filesystem::path name_;
  std::string fingerprint_;
  int64_t entry_bytes_;
  std::list<OutputFile> claims_;  ///< The journal of each file. All but the first stay empty.
};

}  // namespace holosum
