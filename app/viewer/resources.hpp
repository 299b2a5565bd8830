#pragma once

#include <string_view>

namespace holosum::viewer {

/// A shader or a font that was embedded at build time, by the name of its file.
std::string_view resource(std::string_view name);

}  // namespace holosum::viewer
