#pragma once

#include <filesystem>

namespace holosum {

/// While it lasts, any other lock on the folder waits, in this process or another. It leaves no file behind.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
#ifdef _WIN32
  void* handle_;
#else
  int handle_;
#endif
};

}  // namespace holosum
