#include "core/io/write/folder_lock.hpp"

#ifdef _WIN32
#include <windows.h>
#else
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#endif

namespace holosum {
namespace {

/// No export holds it for so long, but the user's own script may, with flock(1).
constexpr int kMostMilliseconds = 10'000;

}  // namespace

#ifdef _WIN32

// Windows locks no folders, so one mutex serves them all.
FolderLock::FolderLock(const std::filesystem::path& /*folder*/)
    : handle_(CreateMutexW(nullptr, FALSE, L"holosum-folders")) {
  WaitForSingleObject(handle_, kMostMilliseconds);
}

FolderLock::~FolderLock() {
  ReleaseMutex(handle_);
  CloseHandle(handle_);
}

#else

// Some network file systems have no locks, which is no reason to refuse.
FolderLock::FolderLock(const std::filesystem::path& folder) : handle_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
  for (int waited = 0; waited < kMostMilliseconds; ++waited) {
    if (flock(handle_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
    usleep(1000);
  }
}

FolderLock::~FolderLock() { close(handle_); }

#endif

}  // namespace holosum
