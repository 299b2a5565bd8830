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
#include <unistd.h>
#endif

#include "core/base/error.hpp"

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

OutputFile::~OutputFile() {
  if (stream_ != nullptr) std::fclose(stream_);
  std::error_code already_gone;
  if (!temporary_.empty()) fs::remove(temporary_, already_gone);
}

void OutputFile::write(std::span<const std::byte> bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), stream_) != bytes.size()) fail();
}

void OutputFile::seek(std::int64_t offset) {
  if (fseeko(stream_, offset, SEEK_SET) != 0) fail();
}

void OutputFile::close() {
  if (stream_ == nullptr) return;
  if (std::fflush(stream_) != 0) fail();
  if (const fs::file_status replaced = fs::status(target_); fs::exists(replaced)) {
    // Waiting for the disk is worth its time only where a power cut could lose an earlier file.
    if (fsync(fileno(stream_)) != 0) fail();
    std::error_code no_permissions_here;
    fs::permissions(temporary_, replaced.permissions(), no_permissions_here);
  }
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

}  // namespace holosum
