// Frames that an export wrote, opened again.
#pragma once

#include "core/export/stored.hpp"

namespace holosum::viewer {

struct Exported {
  Settings settings;                ///< That they were rendered with.
  std::vector<StoredFiles> frames;  ///< The opened file's, and those of the same render that are still there.

  /// Whether `other` settings only look at the same frames in another way.
  [[nodiscard]] bool is_shown_by(Settings other) const;
};

/// None, unless the file is a frame with its settings file beside it. A raw field is a scene.
std::optional<Exported> find_exported(const std::filesystem::path& file);

}  // namespace holosum::viewer
