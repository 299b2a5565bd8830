// Exported holograms, read back.
#pragma once

#include <variant>

#include "core/export/plan.hpp"
#include "core/io/read/npy.hpp"

namespace holosum {

struct HologramParts;

/// A frame or a raw field: one file, or one per channel.
using StoredFiles = std::vector<PlannedFile>;
using StoredHologram = std::variant<Frame, ComplexArray>;

/// The files of every frame that a render with these settings wrote for `output`.
std::vector<StoredFiles> stored_frames(const Settings& settings, const std::filesystem::path& output);

/// The frames of the render that `file` came from, its own first. A file that was renamed stands alone.
std::vector<StoredFiles> frames_around(Settings rendered, const std::filesystem::path& file);

/// One file of each hologram of an exported sequence, from `first` on.
Paths exported_from(const std::filesystem::path& first, const Settings& rendered);

Paths paths_of(const std::vector<StoredFiles>& holograms);

/// Its width and height are the files' own. Throws InputError if they do not hold the settings' channels and bits.
/// With a phase encoding, an array of real numbers is a phase in radians, and comes as its field.
StoredHologram read_stored(const Settings& settings, const StoredFiles& files);

/// The same, a region at a time. A file that must be decoded whole is, on the host.
HologramParts open_stored(const Settings& settings, const StoredFiles& files);

}  // namespace holosum
