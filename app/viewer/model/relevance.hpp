// Which settings have nothing to act on.
#pragma once

#include "app/viewer/model/results.hpp"
#include "core/settings/table.hpp"

namespace holosum::viewer {

/// A sentence on why a setting would change nothing, or empty if it might. A scene that could not be read or placed
/// rules nothing out, since some setting may be what it lacks.
std::string_view why_unused(const Setting& setting, const Settings& settings, const Results& results);

/// Whether a rarely used setting is a main one for this scene.
bool is_prominent(const Setting& setting, const Settings& settings);

}  // namespace holosum::viewer
