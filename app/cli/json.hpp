// The JSON that several commands print.
#pragma once

#include <nlohmann/json.hpp>

#include "core/device/description.hpp"

namespace holosum::cli {

using Json = nlohmann::ordered_json;

Json as_json(const KernelReport& kernel);
/// A CPU has no keys of a GPU's, and the other way round.
Json as_json(const DeviceDescription& device);

/// Indented, and with a newline at its end.
std::string as_text(const Json& json);

}  // namespace holosum::cli
