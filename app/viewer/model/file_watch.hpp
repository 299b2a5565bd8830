#pragma once

#include <filesystem>
#include <map>

#include "core/export/targets.hpp"

namespace holosum::viewer {

/// Notices when an input is saved again.
class FileWatch {
 public:
  /// True once a file has changed and then stayed the same from one call to the next, so that it is not read half
  /// written.
  bool poll();

  /// Starts watching those of the inputs that are new, as they are now.
  void follow(const Paths& inputs);

 private:
  using Stamp = std::pair<std::filesystem::file_time_type, std::uintmax_t>;
  struct Watched {
    Stamp read, seen;
  };

  static Stamp stamp(const std::filesystem::path& file);

  std::map<std::filesystem::path, Watched> files_;
};

}  // namespace holosum::viewer
