#pragma once

#include <imgui.h>

namespace holosum::viewer::ui {

namespace colour {
inline constexpr ImU32 kBackdrop = IM_COL32(14, 16, 20, 255);
inline constexpr ImU32 kPanel = IM_COL32(25, 28, 35, 255);
inline constexpr ImU32 kCanvas = IM_COL32(9, 10, 13, 255);
inline constexpr ImU32 kField = IM_COL32(38, 43, 53, 255);
inline constexpr ImU32 kHovered = IM_COL32(49, 56, 69, 255);
inline constexpr ImU32 kPressed = IM_COL32(62, 71, 87, 255);
inline constexpr ImU32 kText = IM_COL32(226, 230, 237, 255);
inline constexpr ImU32 kDim = IM_COL32(146, 155, 170, 255);
inline constexpr ImU32 kAccent = IM_COL32(66, 211, 156, 255);
inline constexpr ImU32 kSecond = IM_COL32(104, 170, 255, 255);
inline constexpr ImU32 kWarning = IM_COL32(242, 186, 82, 255);
inline constexpr ImU32 kError = IM_COL32(255, 122, 110, 255);

constexpr ImU32 faded(ImU32 opaque, float alpha) {
  return (opaque & ~IM_COL32_A_MASK) | static_cast<ImU32>(255 * alpha) << IM_COL32_A_SHIFT;
}
inline ImVec4 floats(ImU32 packed) { return ImGui::ColorConvertU32ToFloat4(packed); }
}  // namespace colour

/// At a scale of 1.
inline constexpr float kTextHeight = 16;

/// Once for each context.
void load_fonts();
ImFont* bold_font();

/// Sets the style of Dear ImGui and of ImPlot, between frames.
void apply_theme(float scale);

/// Lengths are given in multiples of the text's height, and so follow the scale.
float em(float multiple = 1);

}  // namespace holosum::viewer::ui
