#include "app/viewer/ui/status_bar.hpp"

#include <fmt/format.h>

namespace holosum::viewer::ui {
namespace {

std::string_view describe(Activity activity) {
  constexpr std::array kWords{"Ready",   "Starting the device",     "Reading the scene", "Preparing the scene",
                              "Summing", "Reconstructing",          "Optimising",        "Verifying and averaging",
                              "Playing", "Stopped. F5 starts again"};
  return kWords.at(static_cast<size_t>(activity));
}

void draw_progress(double done) {
  ImGui::SameLine();
  const ImVec2 size(em(8), em(0.3F));
  const ImVec2 corner = ImGui::GetCursorScreenPos() + ImVec2(0, (ImGui::GetFrameHeight() - size.y) / 2);
  ImDrawList* list = ImGui::GetWindowDrawList();
  list->AddRectFilled(corner, corner + size, colour::kField, size.y);
  list->AddRectFilled(corner, corner + size * ImVec2(static_cast<float>(done), 1), colour::kAccent, size.y);
  ImGui::Dummy(size);
  ImGui::SameLine();
}

/// Returns whether its button was pressed.
bool draw_banner(const char* id, std::string_view message, const char* action, Rect& box, float gap) {
  const ImVec2 padding(em(0.6F), em(0.3F));
  const float wrap = std::max(em(), box.size().x - button_width(action) - 3 * padding.x);
  const float height = ImGui::CalcTextSize(message.data(), message.data() + message.size(), false, wrap).y;
  const Rect banner = box.cut_top(std::min(height, em(5)) + 2 * (padding.y + ImGui::GetStyle().FramePadding.y), gap);
  const Pane region(id, banner, IM_COL32(74, 31, 31, 255), padding, true);
  ImGui::AlignTextToFramePadding();
  ImGui::PushTextWrapPos(padding.x + wrap);
  text(message);
  ImGui::PopTextWrapPos();
  mark(id);
  align_right(button_width(action));
  return button(action);
}

}  // namespace

void StatusBar::draw(Workbench& workbench, const std::vector<std::string>& slm_warnings, Rect box) {
  const SmallText small;
  const Pane region("status", box, 0, {em(0.6F), (box.size().y - ImGui::GetFrameHeight()) / 2});
  const Results& results = workbench.results();
  const double rate = holograms_per_second(results.holograms);
  ImGui::AlignTextToFramePadding();
  if (rate > 0 && !workbench.is_idle()) {
    const std::string steps = results.live_steps ? fmt::format(", with {} step{} each", *results.live_steps,
                                                               results.live_steps == 1 ? "" : "s")
                                                 : "";
    text(fmt::format("{:.0f} holograms a second{}", rate, steps), colour::kAccent);
  } else {
    text(describe(results.activity), colour::kDim);
    if ((results.activity == Activity::kSumming || results.activity == Activity::kOptimising) && results.done > 0) {
      draw_progress(results.done);
      if (button("Stop", "Until the next change (Esc)")) workbench.stop();
    }
  }
  ImGui::SameLine(0, em(1.5F));
  if (BackgroundExport* running = workbench.running_export()) {
    text("Exporting " + running->output().filename().string());
    draw_progress(running->done());
    if (button("Cancel export")) running->cancel();
  } else if (workbench.notice.empty() && !slm_warnings.empty()) {
    text("SLM: " + slm_warnings.front(), colour::kWarning);
  } else {
    text(workbench.notice);
  }
}

double StatusBar::holograms_per_second(int64_t finished) {
  const double now = ImGui::GetTime();
  if (finishes_.empty() || finishes_.back().second != finished) finishes_.emplace_back(now, finished);
  while (finishes_.size() > 1 && finishes_.front().first < now - 1) finishes_.pop_front();
  if (finishes_.size() < 4) return 0;
  return static_cast<double>(finished - finishes_.front().second) / (finishes_.back().first - finishes_.front().first);
}

void draw_errors(Workbench& workbench, Rect& box, float gap) {
  if (!workbench.error.empty() && draw_banner("error", workbench.error, "Dismiss", box, gap)) workbench.error.clear();

  const std::string& failure = workbench.results().error;
  const bool undoable = workbench.history.can_undo();
  if (failure.empty() || !draw_banner("failure", failure, undoable ? "Undo" : "Try again", box, gap)) return;
  if (undoable) {
    workbench.history.undo();
  } else {
    workbench.reload();
  }
}

// Enter does not say yes: it is the key that has just been pressed to accept the file's name.
bool draw_question(Workbench& workbench) {
  if (!workbench.question || !begin_dialog(workbench.question->title, {em(28), 0})) return false;
  const char* label = workbench.question->yes.c_str();
  wrapped(workbench.question->text, colour::kDim);
  ImGui::Spacing();
  ImGui::Dummy({});
  const bool offers_saving = workbench.question->offers_saving;
  const float gap = ImGui::GetStyle().ItemSpacing.x;
  align_right(button_width("Cancel") + gap + button_width(label) + (offers_saving ? gap + button_width("Save") : 0));
  const bool no = button("Cancel") || ImGui::IsKeyPressed(ImGuiKey_Escape);
  ImGui::SameLine();
  const bool yes = offers_saving ? button(label) : primary_button(label);
  if (offers_saving) ImGui::SameLine();
  const bool save = offers_saving && primary_button("Save");
  end_dialog(yes || no || save);
  if (yes || no || save) workbench.answer(yes);
  return save;
}

}  // namespace holosum::viewer::ui
