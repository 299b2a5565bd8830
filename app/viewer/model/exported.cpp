#include "app/viewer/model/exported.hpp"

#include <algorithm>

#include "core/export/sidecar.hpp"
#include "core/settings/stage.hpp"

namespace holosum::viewer {

bool Exported::is_shown_by(Settings other) const {
  other.device = settings.device;
  other.engine = settings.engine;
  other.reconstruction = settings.reconstruction;
  return !Changes(settings, other).reach(Stage::kCalibrate);
}

std::optional<Exported> find_exported(const std::filesystem::path& file) {
  const std::optional<Settings> rendered = is_exported_hologram(file) ? read_sidecar(file) : std::nullopt;
  if (!rendered || holds_arrays(format_of(file))) return std::nullopt;
  const auto belongs = [&](const PlannedFile& own) {
    std::optional<Settings> theirs = read_sidecar(own.path);
    if (theirs) theirs->recorded = rendered->recorded;
    return theirs == rendered && std::filesystem::exists(own.path);
  };
  const std::vector<StoredFiles> all = frames_around(*rendered, std::filesystem::absolute(file));
  Exported exported{*rendered, {all.front()}};
  std::copy_if(all.begin() + 1, all.end(), std::back_inserter(exported.frames),
               [&](const StoredFiles& files) { return std::ranges::all_of(files, belongs); });
  return exported;
}

}  // namespace holosum::viewer
