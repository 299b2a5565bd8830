// A caller's array has no settings file beside it. So the process remembers what its latest holograms were made with,
// and knows them again by their contents.
#pragma once

#include "core/pipeline/pipeline.hpp"

namespace holosum::api {

/// `hologram` is a frame, or the first piece of a field.
void remember(Pipeline& maker, DeviceSpan<const std::byte> hologram, Recorded recorded);

/// The settings as_rendered(), by the recipe that this hologram is remembered with, or else by their own record.
holosum::Settings recollect(Backend& backend, DeviceSpan<const std::byte> hologram, holosum::Settings settings);

}  // namespace holosum::api
