#include "app/viewer/ui/timeline_panel.hpp"

#include <fmt/format.h>

namespace holosum::viewer::ui {

void draw_timeline(Timeline& timeline, Rect box) {
  constexpr std::array kTitles{"Film", "Sequence", "Exported frames", "Rearrangement", "Turntable"};
  const Reel& reel = *timeline.reel();
  const Playhead::State state = timeline.state();
  const Panel panel(kTitles.at(static_cast<size_t>(reel.kind)), box);

  const bool playing = timeline.is_playing();
  const float after_button = ImGui::GetCursorPosX() + button_width("Pause") + em(0.5F);
  if (button(playing ? "Pause" : "Play", "Space. The arrow keys step by one frame."))
    playing ? timeline.pause() : timeline.play();
  ImGui::SameLine(after_button);
  if (timeline.is_reading()) return text("Reading every frame, for the length and the range of depths", colour::kDim);

  const float rate_width = em(6.5F), count_width = em(9.5F), gap = ImGui::GetStyle().ItemSpacing.x;
  const int64_t first = 0, last = std::max<int64_t>(reel.frames - 1, 0);
  int64_t frame = state.frame.value_or(reel.kind == Reel::Kind::kMoves ? last : 0);
  ImGui::SetNextItemWidth(
      std::max(em(4), ImGui::GetContentRegionAvail().x - button_width("Loop") - rate_width - count_width - 3 * gap));
  const bool moved = ImGui::SliderScalar("##frame", ImGuiDataType_S64, &frame, &first, &last,
                                         fmt::format("frame %lld / {}", last).c_str(), ImGuiSliderFlags_AlwaysClamp);
  mark("Frame");
  if (ImGui::IsItemActivated()) timeline.pause();
  if (moved) timeline.seek(frame);

  ImGui::SameLine();
  if (toggle("Loop", state.loops, "Start again at the end")) timeline.set_loop(!state.loops);
  ImGui::SameLine();
  constexpr double kSlowest = 1, kFastest = 240;
  double rate = state.rate;
  ImGui::SetNextItemWidth(rate_width);
  if (ImGui::SliderScalar("##frame rate", ImGuiDataType_Double, &rate, &kSlowest, &kFastest, "%.0f frames/s",
                          ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp))
    timeline.set_rate(rate);
  mark("Frame rate");
  tooltip("Ctrl+click to type.");
  if (state.shown == 0) return;
  ImGui::SameLine();
  text(fmt::format("{} of {} dropped", state.dropped, state.shown + state.dropped),
       state.dropped > 0 ? colour::kWarning : colour::kDim);
  tooltip("The frames since Play that were not shown: on the SLM if its window is open, and otherwise here.");
}

}  // namespace holosum::viewer::ui
