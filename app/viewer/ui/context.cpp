#include "app/viewer/ui/context.hpp"

#include <glad/glad.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>
#include <imgui_internal.h>
#include <implot.h>

#include <utility>

#include "app/viewer/ui/theme.hpp"

namespace holosum::viewer::ui {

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
  ImGui::NewFrame();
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
