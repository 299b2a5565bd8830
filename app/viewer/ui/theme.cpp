#include "app/viewer/ui/theme.hpp"

#include <implot.h>

#include <cmath>
#include <filesystem>

#include "app/viewer/resources.hpp"

namespace holosum::viewer::ui {
namespace {

using namespace colour;

void add_font(const char* name, bool merged) {
  const std::string_view bytes = resource(name);
  ImFontConfig config;
  config.FontDataOwnedByAtlas = false;
  config.MergeMode = merged;
  ImGui::GetIO().Fonts->AddFontFromMemoryTTF(const_cast<char*>(bytes.data()), static_cast<int>(bytes.size()),
                                             kTextHeight, &config);
}

/// Chinese, Japanese and Korean take 20 MB, so they come from the system: Debian's, Fedora's, Arch's or Windows's.
void merge_east_asian_font() {
  for (const char* file : {"/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc",
                           "/usr/share/fonts/google-noto-sans-cjk-fonts/NotoSansCJK-Regular.ttc",
                           "/usr/share/fonts/noto-cjk/NotoSansCJK-Regular.ttc", "C:/Windows/Fonts/msyh.ttc"}) {
    if (std::error_code unreadable; !std::filesystem::exists(file, unreadable)) continue;
    ImFontConfig config;
    config.MergeMode = true;
    config.Flags = ImFontFlags_NoLoadError;
    ImGui::GetIO().Fonts->AddFontFromFileTTF(file, kTextHeight, &config);
    return;
  }
}

void set_colours(ImGuiStyle& style) {
  const auto set = [&](ImU32 value, std::initializer_list<ImGuiCol> roles) {
    for (const ImGuiCol role : roles) style.Colors[role] = floats(value);
  };
  set(0, {ImGuiCol_ChildBg, ImGuiCol_ScrollbarBg, ImGuiCol_BorderShadow});
  set(kBackdrop, {ImGuiCol_WindowBg, ImGuiCol_MenuBarBg});
  set(IM_COL32(30, 34, 42, 255), {ImGuiCol_PopupBg});
  set(kText, {ImGuiCol_Text, ImGuiCol_InputTextCursor});
  set(kDim, {ImGuiCol_TextDisabled});
  set(kField, {ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_Separator});
  set(kHovered, {ImGuiCol_FrameBgHovered, ImGuiCol_ButtonHovered, ImGuiCol_Header, ImGuiCol_HeaderHovered,
                 ImGuiCol_ScrollbarGrab, ImGuiCol_Border, ImGuiCol_FrameBgActive});
  set(kPressed,
      {ImGuiCol_ButtonActive, ImGuiCol_HeaderActive, ImGuiCol_ScrollbarGrabHovered, ImGuiCol_ScrollbarGrabActive});
  set(kAccent, {ImGuiCol_CheckMark, ImGuiCol_PlotHistogram, ImGuiCol_NavCursor});
  set(faded(kAccent, 0.4F), {ImGuiCol_TextSelectedBg, ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive});
  set(IM_COL32(0, 0, 0, 150), {ImGuiCol_ModalWindowDimBg});
}

void set_plot_style(float scale) {
  ImPlotStyle& style = ImPlot::GetStyle();
  style.LineWeight = 1.6F * scale;
  style.MarkerSize = 2.5F * scale;
  style.PlotBorderSize = 0;
  style.MinorAlpha = 0;
  style.PlotPadding = style.LabelPadding = style.LegendPadding = {4 * scale, 3 * scale};
  style.LegendInnerPadding = {2 * scale, 0};
  style.AnnotationPadding = {4 * scale, scale};
  style.PlotMinSize = {1, 1};
  for (const ImPlotCol clear : {ImPlotCol_FrameBg, ImPlotCol_LegendBg, ImPlotCol_LegendBorder, ImPlotCol_AxisTick}) {
    style.Colors[clear] = {0, 0, 0, 0};
  }
  style.Colors[ImPlotCol_PlotBg] = floats(kBackdrop);
  style.Colors[ImPlotCol_AxisGrid] = floats(kField);
  style.Colors[ImPlotCol_AxisText] = style.Colors[ImPlotCol_LegendText] = floats(kDim);
}

}  // namespace

void load_fonts() {
  add_font("Inter-Regular.ttf", false);
  add_font("DejaVuSans.ttf", true);  // For file names in scripts that Inter lacks.
  merge_east_asian_font();
  add_font("Inter-SemiBold.ttf", false);
}

ImFont* bold_font() { return ImGui::GetIO().Fonts->Fonts[1]; }

void apply_theme(float scale) {
  ImGuiStyle style;
  style.WindowPadding = {10, 8};
  style.FramePadding = {7, 3};
  style.ItemSpacing = {6, 4};
  style.ItemInnerSpacing = {4, 4};
  style.CellPadding = {6, 2};
  style.ScrollbarSize = 10;
  style.GrabMinSize = 8;
  style.FrameRounding = style.GrabRounding = 4;
  style.WindowRounding = style.ChildRounding = style.PopupRounding = 6;
  style.WindowBorderSize = style.ChildBorderSize = 0;
  style.DisabledAlpha = 0.4F;
  style.HoverFlagsForTooltipMouse = ImGuiHoveredFlags_DelayNormal | ImGuiHoveredFlags_AllowWhenDisabled;
  style.ScaleAllSizes(scale);
  style.FontSizeBase = kTextHeight;
  style.FontScaleDpi = scale;
  set_colours(style);
  ImGui::GetStyle() = style;
  set_plot_style(scale);
}

float em(float multiple) { return std::round(multiple * kTextHeight * ImGui::GetStyle().FontScaleDpi); }

}  // namespace holosum::viewer::ui
