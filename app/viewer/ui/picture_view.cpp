#include "app/viewer/ui/picture_view.hpp"

#include <fmt/format.h>

#include "app/viewer/model/numbers.hpp"

namespace holosum::viewer::ui {
namespace {

ImVec2 clamped(ImVec2 point, Rect box) {
  return {std::clamp(point.x, box.min.x, box.max.x), std::clamp(point.y, box.min.y, box.max.y)};
}

}  // namespace

float pixels_per_point() { return ImGui::GetIO().DisplayFramebufferScale.x; }

Pair in_pixels(ImVec2 points) { return {points.x * pixels_per_point(), points.y * pixels_per_point()}; }

ImVec2 place_in_corner(Rect box, float width) {
  const ImVec2 corner = box.max - ImVec2(width + em(0.4F), ImGui::GetFrameHeight() + em(0.4F));
  ImGui::SetCursorScreenPos(corner);
  return corner;
}

gl::Size begin_canvas(const char* name, Rect box) {
  const ImVec2 size(std::max(1.0F, box.size().x), std::max(1.0F, box.size().y));
  ImGui::SetCursorScreenPos(box.min);
  ImGui::SetNextItemAllowOverlap();
  ImGui::InvisibleButton(
      name, size,
      ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight | ImGuiButtonFlags_MouseButtonMiddle);
  mark(name);
  ImGui::GetWindowDrawList()->AddRectFilled(box.min, box.max, colour::kCanvas);
  const Pair pixels = in_pixels(size);
  return {static_cast<int>(std::lround(pixels[0])), static_cast<int>(std::lround(pixels[1]))};
}

PictureView::Pointer PictureView::draw(const char* name, PictureExchange& exchange, Rect box, bool stale,
                                       const std::optional<Framing>& framing) {
  box_ = {box.min, {std::max(box.max.x, box.min.x + 1), std::max(box.max.y, box.min.y + 1)}};
  const gl::Size view = begin_canvas(name, box_);
  texture_.update(exchange);
  if (texture_.empty()) return {};

  pan_zoom_.lay_out({static_cast<double>(view[0]), static_cast<double>(view[1])}, texture_.size());
  if (framing) pan_zoom_.show(to_texel(framing->centre), texture_.pitch()[0] / framing->metres_per_pixel);
  const Pointer pointer = read_mouse();
  if (!framing) {
    if (pointer.dragged != Pair{}) pan_zoom_.pan(pointer.dragged);
    if (pointer.zoomed != 1) pan_zoom_.zoom_about(pan_zoom_.to_view(pointer.at), pan_zoom_.zoom() * pointer.zoomed);
    if (pointer.fit) pan_zoom_.fit();
  }
  const Rect seen{clamped(to_screen({0, 0}), box_), clamped(to_screen(texture_.size()), box_)};
  if (seen.size().x <= 0 || seen.size().y <= 0) return pointer;
  ImDrawList* list = ImGui::GetWindowDrawList();
  list->AddImage(texture_.render(pan_zoom_, view), seen.min, seen.max, (seen.min - box_.min) / box_.size(),
                 (seen.max - box_.min) / box_.size(), colour::faded(IM_COL32_WHITE, stale ? 0.35F : 1));
  return pointer;
}

PictureView::Pointer PictureView::read_mouse() const {
  const ImGuiIO& io = ImGui::GetIO();
  const bool moved = io.MouseDragMaxDistanceSqr[ImGuiMouseButton_Left] >= square(io.MouseDragThreshold);
  const bool dragging = ImGui::IsItemActive() && (moved || !ImGui::IsMouseDown(ImGuiMouseButton_Left));
  Pointer pointer;
  if (dragging && !ImGui::IsItemActivated()) pointer.dragged = in_pixels(io.MouseDelta);
  if (!ImGui::IsItemHovered()) return pointer;

  const Pair mouse = in_pixels(io.MousePos - box_.min), size = texture_.size();
  const Pair at = pointer.at = pan_zoom_.to_picture({mouse[0] + 0.5, mouse[1] + 0.5});
  pointer.zoomed = std::exp2(io.MouseWheel / 2);
  pointer.fit = ImGui::IsKeyPressed(ImGuiKey_F) && !io.WantTextInput && io.KeyMods == 0;
  if (at[0] < 0 || at[1] < 0 || at[0] >= size[0] || at[1] >= size[1]) return pointer;
  pointer.over = at;
  pointer.clicked = ImGui::IsItemDeactivated() && ImGui::IsMouseReleased(ImGuiMouseButton_Left) && !moved;
  return pointer;
}

Pair PictureView::to_metres(Pair texel) const {
  const Pair size = texture_.size(), pitch = texture_.pitch(), centre = texture_.centre();
  return {centre[0] + (texel[0] - size[0] / 2) * pitch[0], centre[1] + (size[1] / 2 - texel[1]) * pitch[1]};
}

Pair PictureView::to_texel(Pair metres) const {
  const Pair size = texture_.size(), pitch = texture_.pitch(), centre = texture_.centre();
  return {size[0] / 2 + (metres[0] - centre[0]) / pitch[0], size[1] / 2 - (metres[1] - centre[1]) / pitch[1]};
}

ImVec2 PictureView::to_screen(Pair texel) const {
  const Pair pixel = pan_zoom_.to_view(texel);
  return box_.min + ImVec2(static_cast<float>(pixel[0]), static_cast<float>(pixel[1])) / pixels_per_point();
}

void PictureView::draw_zoom_buttons() {
  const SmallText small;
  const float gap = em(0.2F);
  const ImVec2 corner = place_in_corner(box_, button_width("Fit") + gap + button_width("1:1"));
  draw_badge(corner + ImVec2(-gap, ImGui::GetFrameHeight() / 2), {1, 0.5F}, fmt::format("{:.0f}%", 100 * zoom()),
             colour::kDim);
  if (button("Fit", "Show all of it (F). Scroll to zoom, and drag to pan.")) pan_zoom_.fit();
  ImGui::SameLine(0, gap);
  if (button("1:1", "One texel to each pixel of the screen")) pan_zoom_.show_actual_size();
}

void PictureView::draw_scale_bar(double per_texel, Quantity quantity) const {
  const double per_point = per_texel / zoom() * pixels_per_point();
  const double unit = quantity == Quantity::kAngle ? unit_size("deg") : 1;
  const double span = unit * round_down_125(em(6) * per_point / unit);
  const std::string label = readable(span, quantity);
  const auto length = static_cast<float>(std::round(span / per_point));

  const SmallText small;
  const float padding = em(0.4F);
  Rect plate{{box_.min.x + padding, box_.max.y - padding - ImGui::GetFrameHeight()}, {0, box_.max.y - padding}};
  plate.max.x = plate.min.x + length + width_of(label) + 3 * padding;
  ImDrawList* list = ImGui::GetWindowDrawList();
  list->AddRectFilled(plate.min, plate.max, colour::faded(colour::kCanvas, 0.8F), em(0.25F));
  plate.cut_left(padding);
  const Rect bar = plate.cut_left(length, padding);
  const float middle = std::round(bar.centre().y);
  list->AddRectFilled({bar.min.x, middle - em(0.07F)}, {bar.max.x, middle + em(0.07F)}, colour::kText);
  draw_text(plate, label, colour::kText);
}

}  // namespace holosum::viewer::ui
