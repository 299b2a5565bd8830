#include "core/export/journal.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/export/fingerprint.hpp"
#include "core/io/write/checksum.hpp"
#include "core/io/write/little_endian.hpp"

namespace holosum {
namespace {

constexpr int64_t kHeadBytes = 1 << 17;  // The fingerprint, then zeros.
constexpr int kSealBytes = 4;

std::string sealed(std::string entry) {
  append_little_endian(entry, checksum(0, entry), kSealBytes);
  return entry;
}

}  // namespace

Journal::Journal(const std::filesystem::path& output, std::string fingerprint, int64_t entry_bytes)
    : name_(std::filesystem::path(output) += ".journal"),
      fingerprint_(std::move(fingerprint)),
      entry_bytes_(entry_bytes) {}

bool Journal::claim(bool must_match) {
  OutputFile& file = claim_.emplace(name_, OutputFile::Draft::kOpenOrCreate);
  const std::string output = std::filesystem::path(name_).replace_extension().string();
  if (!file.try_lock()) throw InputError(fmt::format("cannot write {}: another holosum is writing it", output));
  std::string head(kHeadBytes, '\0');
  const bool begun = file.read(0, std::as_writable_bytes(std::span(head)));
  if (begun && head.c_str() == fingerprint_) return true;
  if (begun && must_match) {
    throw InputError(fmt::format("cannot resume {}: {} as when it was begun. Without --resume it starts again", output,
                                 first_difference(fingerprint_, head.c_str())));
  }
  file.clear();
  head = fingerprint_;
  head.resize(kHeadBytes);
  file.write(head);
  file.flush();
  return false;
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
