#include "core/export/journal.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/error.hpp"
#include "core/export/fingerprint.hpp"
#include "core/io/write/checksum.hpp"
#include "core/io/write/little_endian.hpp"

namespace holosum {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kHeadBytes = 1 << 17;  // The fingerprint, then zeros.
constexpr int kSealBytes = 4;

fs::path journal_of(const PlannedFile& file) { return fs::path(file.path) += ".journal"; }

std::string sealed(std::string entry) {
  append_little_endian(entry, checksum(0, entry), kSealBytes);
  return entry;
}

}  // namespace

Journal::Journal(std::span<const PlannedFile> files, std::string fingerprint, int64_t entry_bytes)
    : files_(files),
      name_(journal_of(files.front())),
      fingerprint_(std::move(fingerprint)),
      entry_bytes_(entry_bytes) {}

bool Journal::claim() {
  for (const PlannedFile& planned : files_) {
    if (claims_.emplace_back(journal_of(planned), OutputFile::Draft::kOpenOrCreate).try_lock()) continue;
    claims_.pop_back();
    throw InputError(fmt::format("cannot write {}: another holosum is writing it", planned.path.string()));
  }
  OutputFile& file = claims_.front();
  std::string head(kHeadBytes, '\0');
  if (file.read(0, std::as_writable_bytes(std::span(head))) && head.c_str() == fingerprint_) return true;
  std::byte first_entry{};
  refuse_to_lose_work(file.read(kHeadBytes, {&first_entry, 1}) ? std::optional(head.c_str()) : std::nullopt);
  file.clear();
  head = fingerprint_;
  head.resize(kHeadBytes);
  file.write(head);
  file.flush();
  return false;
}

// A draft is empty while its bands are being measured. One that has been deleted is the user's word to start afresh.
void Journal::refuse_to_lose_work(const std::optional<std::string>& earlier) const {
  std::vector<std::string> drafts;
  for (const PlannedFile& file : files_) {
    std::error_code absent;
    const uintmax_t bytes = fs::file_size(draft_of(file.path), absent);
    if (!absent && (bytes > 0 || earlier)) drafts.push_back(draft_of(file.path).string());
  }
  if (drafts.empty()) return;
  throw InputError(fmt::format(
      "cannot write {}: that would discard an unfinished render, since {} as when it was begun. Repeat that render to "
      "finish it, or choose another name. To start afresh, delete {}",
      files_.front().path.string(),
      earlier ? first_difference(fingerprint_, *earlier) : "the list of files, or its journal, is not",
      fmt::join(drafts, " and ")));
}

void Journal::release() noexcept {
  for (; !claims_.empty(); claims_.pop_back()) {
    std::error_code absent;
    if (fs::file_size(claims_.back().temporary(), absent) == 0) fs::remove(claims_.back().temporary(), absent);
  }
}

int64_t Journal::offset_of(int64_t index) const { return kHeadBytes + index * (entry_bytes_ + kSealBytes); }

void Journal::write(int64_t index, std::string entry) const {
  OutputFile file(name_, OutputFile::Draft::kOpen);
  entry.resize(entry_bytes_);
  file.seek(offset_of(index));
  file.write(sealed(std::move(entry)));
  file.leave();
}

std::optional<std::string> Journal::read(int64_t index) const {
  std::string stored(entry_bytes_ + kSealBytes, '\0');
  if (!OutputFile(name_, OutputFile::Draft::kOpen).read(offset_of(index), std::as_writable_bytes(std::span(stored)))) {
    return std::nullopt;
  }
  std::string entry = stored.substr(0, entry_bytes_);
  return sealed(entry) == stored ? std::optional(std::move(entry)) : std::nullopt;
}

}  // namespace holosum
