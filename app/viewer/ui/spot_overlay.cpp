#include "app/viewer/ui/spot_overlay.hpp"

#include <fmt/format.h>

#include "app/viewer/model/focus.hpp"
#include "app/viewer/model/framing.hpp"

namespace holosum::viewer::ui {
namespace {

Pair pixels_of(Rect canvas) { return in_pixels({std::max(1.0F, canvas.size().x), std::max(1.0F, canvas.size().y)}); }

const SeenSpot* spot_under(const Workbench& workbench, const PictureView& view, const PictureView::Pointer& pointer) {
  const Results& results = workbench.results();
  if (!results.spots || !results.sketch || !pointer.over) return nullptr;
  const double reach = std::max(2 * spot_size(results.sketch->figures), em() * view.texture().pitch()[0] / view.zoom());
  const double z = z_in_focus(workbench.settings(), results.sketch.get()).value_or(0);
  return results.spots->nearest(view.to_metres(*pointer.over), z, reach);
}

/// In the list's order, about a line at 1.
void plot_shares(const SpotSurvey& survey, ImVec2 corner) {
  float widest = 1e-4F;
  for (const auto& [least, most] : survey.shares) widest = std::max({widest, 1 - least, most - 1});
  draw_badge(corner, {0, 0}, fmt::format("Each spot's share, within ±{:.2f}%", 100 * widest), colour::kDim);
  const Rect plot{corner + ImVec2(0, em(1.4F)), corner + ImVec2(em(13), em(3.8F))};
  const Rect inside = plot.inset(em(0.25F));
  ImDrawList* list = ImGui::GetWindowDrawList();
  list->AddRectFilled(plot.min, plot.max, colour::faded(colour::kPanel, 0.85F), em(0.25F));
  const auto runs = static_cast<float>(survey.shares.size());
  const auto place = [&](float run, float share) {
    return inside.min + inside.size() * ImVec2(run / runs, 0.5F - 0.5F * (share - 1) / widest);
  };
  for (float run = 0; const auto& [least, most] : survey.shares) {
    list->AddRectFilled(place(run, std::max(most, 1.0F)), place(run + 1, std::min(least, 1.0F)), colour::kAccent);
    ++run;
  }
  list->AddLine(place(0, 1), place(runs, 1), colour::kDim);
}

}  // namespace

void draw_spots(const Workbench& workbench, const PictureView& view, const PictureView::Pointer& pointer, Rect canvas) {
  const Results& results = workbench.results();
  const Rect inside = canvas.inset(em(0.4F));
  if (!results.spots || results.spots->spots.empty()) return;
  plot_shares(*results.spots, inside.min + ImVec2(0, results.averaged_frames > 1 ? em(1.6F) : 0));
  const SeenSpot* spot = spot_under(workbench, view, pointer);
  if (spot == nullptr) return;
  const auto [x, y, z] = spot->position;
  ImGui::GetWindowDrawList()->AddCircle(view.to_screen(view.to_texel({x, y})), em(0.6F), colour::kWarning, 0,
                                        em(0.08F));
  const auto length = [](double metres) { return readable(metres, Quantity::kLength); };
  const ImVec2 corner(inside.min.x, inside.max.y - em(1.8F));
  draw_badge(corner - ImVec2(0, em(1.3F)), {0, 1},
             fmt::format("Spot {} at {}, {}{}", spot->number, length(x), length(y), z != 0 ? ", " + length(z) : ""));
  draw_badge(corner, {0, 1}, fmt::format("Intensity {:.4g}, {:.2f}% of its share", spot->intensity, 100 * spot->share));
}

std::optional<PictureView::Framing> framing_of(const Settings& settings, Rect canvas) {
  if (!geometry_of(settings.hologram).traits().is_far_field) return std::nullopt;
  return PictureView::Framing{settings.reconstruction.look_at, metres_per_pixel(settings, pixels_of(canvas))};
}

void follow_framing(Workbench& workbench, const PictureView& view, const PictureView::Pointer& pointer, Rect canvas) {
  constexpr double kMargin = 1.3, kSpotSizes = 8;
  const Pair pixels = pixels_of(canvas);
  const std::shared_ptr<const Sketch> sketch = workbench.results().sketch;
  const auto show = [&](Pair centre, Pair sides) {
    workbench.edit([&](Settings& settings) { frame(settings, centre, sides, pixels); });
  };
  if (pointer.dragged != Pair{}) workbench.edit([&](Settings& settings) { pan(settings, pointer.dragged, pixels); });
  if (pointer.zoomed != 1) {
    workbench.edit(
        [&](Settings& settings) { zoom_about(settings, view.to_metres(pointer.at), pointer.zoomed, pixels); });
  }
  if (const SeenSpot* spot = ImGui::IsMouseDoubleClicked(0) ? spot_under(workbench, view, pointer) : nullptr) {
    const double side = kSpotSizes * spot_size(sketch->figures);
    show({spot->position[0], spot->position[1]}, {side, side});
  }

  const SmallText small;
  const float gap = em(0.2F);
  place_in_corner(canvas, button_width("Fit") + gap + button_width("Field"));
  const bool fit = button("Fit", "Show the scene (F). Scroll to zoom, drag to pan, and double-click a spot to see it.");
  ImGui::SameLine(0, gap);
  const bool whole = button("Field", "Show all that light can reach");
  if ((fit || pointer.fit) && sketch && sketch->placement) {
    const Placement& placed = *sketch->placement;
    const double more = kSpotSizes * spot_size(sketch->figures);
    show({placed.centre(0), placed.centre(1)}, {kMargin * placed.size(0) + more, kMargin * placed.size(1) + more});
  } else if (whole || fit || pointer.fit) {
    show({}, {HUGE_VAL, HUGE_VAL});
  }
}

}  // namespace holosum::viewer::ui
