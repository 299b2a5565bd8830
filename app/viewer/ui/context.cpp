#include "app/viewer/ui/context.hpp"

#include <glad/glad.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>
#include <imgui_internal.h>
#include <implot.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "app/viewer/ui/theme.hpp"

namespace holosum::viewer::ui {
namespace {

/// Dear ImGui sees only the modifiers that are down after a frame's events, so a quick Ctrl+O whose Ctrl is released
/// within the same frame as the O is pressed would be a plain O. This leaves such a release for the next frame.
void new_frame_keeping_chords() {
  ImVector<ImGuiInputEvent>& queue = ImGui::GetCurrentContext()->InputEventsQueue;
  const auto is_key = [](const ImGuiInputEvent& event) { return event.Type == ImGuiInputEventType_Key; };
  const auto is_modifier = [](const ImGuiInputEvent& event) { return (event.Key.Key & ImGuiMod_Mask_) != 0; };
  ImGuiInputEvent* press = std::find_if(queue.begin(), queue.end(), [&](const ImGuiInputEvent& event) {
    return is_key(event) && event.Key.Down && !is_modifier(event);
  });
  ImGuiInputEvent* change =
      std::find_if(press, queue.end(), [&](auto& event) { return is_key(event) && is_modifier(event); });

  const std::vector<ImGuiInputEvent> later(change, queue.end());
  queue.shrink(static_cast<int>(change - queue.begin()));
  ImGui::NewFrame();
  for (const ImGuiInputEvent& event : later) queue.push_back(event);
}

}  // namespace

Context::Context(GLFWwindow* window) {
  IMGUI_CHECKVERSION();
  ImGui::CreateContext();
  ImPlot::CreateContext();
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  io.ConfigInputTextCursorBlink = false;  // It would need a redraw twice a second.
  load_fonts();
  ImGui_ImplGlfw_InitForOpenGL(window, true);
  ImGui_ImplOpenGL3_Init("#version 330 core");
}

Context::~Context() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplGlfw_Shutdown();
  ImPlot::DestroyContext();
  ImGui::DestroyContext();
}

void Context::begin_frame(float scale) {
  if (std::exchange(scale_, scale) != scale) apply_theme(scale);
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplGlfw_NewFrame();
  new_frame_keeping_chords();
}

void Context::end_frame() {
  ImGui::Render();
  const ImVec4 backdrop = colour::floats(colour::kBackdrop);
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  glClearColor(backdrop.x, backdrop.y, backdrop.z, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

bool Context::has_input() { return !ImGui::GetCurrentContext()->InputEventsQueue.empty(); }

bool Context::is_animating() {
  for (const ImGuiKey key : {ImGuiKey_Backspace, ImGuiKey_Delete, ImGuiKey_LeftArrow, ImGuiKey_RightArrow}) {
    if (ImGui::IsKeyDown(key)) return true;
  }
  return ImGui::GetTopMostPopupModal() != nullptr && ImGui::GetCurrentContext()->DimBgRatio < 1;
}

}  // namespace holosum::viewer::ui
