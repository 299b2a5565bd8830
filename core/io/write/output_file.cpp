#include "core/io/write/output_file.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

#ifdef _WIN32
#include <io.h>
#define fseeko _fseeki64
#define fsync _commit
#else
#include <sys/file.h>
#include <unistd.h>
#endif

#include "core/base/error.hpp"
#include "core/io/write/checksum.hpp"

namespace holosum {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const fs::path& name, std::string_view cause) {
  throw InputError(fmt::format("cannot write {}: {}", name.string(), cause));
}

/// Renaming would replace what could not be opened for writing, so those cases are looked for.
fs::path replaceable_target(const fs::path& name) {
  std::error_code failure;
  fs::path target = fs::weakly_canonical(fs::absolute(name), failure);
  if (failure) refuse(name, failure.message());
  if (!fs::is_directory(target.parent_path())) refuse(name, "its folder does not exist");
  const fs::file_status status = fs::status(target, failure);
  if (!fs::status_known(status)) refuse(name, failure.message());
  if (!fs::exists(status)) return target;
  if (!fs::is_regular_file(status))
    refuse(name, fs::is_directory(status) ? "it is a folder" : "it is not a plain file");
  constexpr fs::perms kWritable = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
  if ((status.permissions() & kWritable) == fs::perms::none) refuse(name, "it is read-only");
  return target;
}

}  // namespace

OutputFile::OutputFile(fs::path target) : name_(std::move(target)), target_(replaceable_target(name_)) {
  std::random_device random;
  temporary_ = target_.parent_path() / fmt::format("holosum-{:08x}{:08x}.partial", random(), random());
  stream_ = std::fopen(temporary_.string().c_str(), "wbx");
  if (stream_ == nullptr && errno == ENOSPC) fail();
  if (stream_ == nullptr) refuse(name_, std::generic_category().message(errno));
}

OutputFile::OutputFile(fs::path target, Draft draft)
    : name_(std::move(target)), target_(replaceable_target(name_)), temporary_(draft_of(name_)), is_draft_(true) {
  if (draft == Draft::kOpenOrCreate) stream_ = std::fopen(temporary_.string().c_str(), "w+bx");
  if (stream_ == nullptr && (draft == Draft::kOpen || errno == EEXIST)) {
    // Its name is known in advance, so in a shared folder it might lead to any of the user's files.
    if (fs::is_symlink(temporary_)) refuse(temporary_, "it is a link");
    stream_ = std::fopen(temporary_.string().c_str(), "r+b");
  }
  if (stream_ == nullptr) throw std::system_error(errno, std::generic_category(), "cannot open " + temporary_.string());
}

OutputFile::~OutputFile() {
  if (stream_ != nullptr) std::fclose(stream_);
  std::error_code already_gone;
  if (!is_draft_ && !temporary_.empty()) fs::remove(temporary_, already_gone);
}

void OutputFile::write(std::span<const std::byte> bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), stream_) != bytes.size()) fail();
  if (is_draft_) checksum_ = holosum::checksum(checksum_, bytes);
}

void OutputFile::flush() {
  if (std::fflush(stream_) != 0) fail();
}

void OutputFile::seek(std::int64_t offset) {
  if (fseeko(stream_, offset, SEEK_SET) != 0) fail();
}

bool OutputFile::read(std::int64_t offset, std::span<std::byte> bytes) {
  seek(offset);
  return std::fread(bytes.data(), 1, bytes.size(), stream_) == bytes.size();
}

void OutputFile::clear() {
  seek(0);
  fs::resize_file(temporary_, 0);
}

// Some network file systems have no locks, which is no reason to refuse.
bool OutputFile::try_lock() {
#ifdef _WIN32
  return true;
#else
  return flock(fileno(stream_), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
#endif
}

void OutputFile::close() {
  if (stream_ == nullptr) return;
  flush();
  if (const fs::file_status replaced = fs::status(target_); fs::exists(replaced)) {
    // Waiting for the disk is worth its time only where a power cut could lose an earlier file.
    if (fsync(fileno(stream_)) != 0) fail();
    std::error_code no_permissions_here;
    fs::permissions(temporary_, replaced.permissions(), no_permissions_here);
  }
  leave();
}

void OutputFile::leave() {
  if (std::fclose(std::exchange(stream_, nullptr)) != 0) fail();
}

void OutputFile::commit() {
  close();
  std::error_code failure;
  fs::rename(temporary_, target_, failure);
  if (failure) throw std::system_error(failure, "cannot write " + name_.string());
  temporary_.clear();
}

void OutputFile::fail() const {
  throw std::system_error(errno, std::generic_category(), "cannot write " + name_.string());
}

fs::path draft_of(const fs::path& target) {
  std::error_code unresolved;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(target, unresolved), unresolved);
  return fs::path(unresolved ? target : resolved) += ".partial";
}

void remove_draft(const fs::path& target) noexcept {
  std::error_code already_gone;
  fs::remove(draft_of(target), already_gone);
}

}  // namespace holosum
