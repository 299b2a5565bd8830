#include "app/viewer/ui/hologram_panel.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace holosum::viewer::ui {
namespace {

constexpr std::array kKinds{"Frame", "Phase", "Magnitude", "Spectrum"};

bool has_field(const Workbench& workbench) { return !is_pattern(workbench.settings()) && !workbench.shows_exported(); }

HologramKind shown_kind(const Workbench& workbench) {
  return has_field(workbench) ? workbench.wanted.view.kind : HologramKind::kFrame;
}

size_t shown_channel(const Workbench& workbench) {
  return std::min<size_t>(workbench.wanted.view.channel, workbench.settings().hologram.wavelengths.size() - 1);
}

bool shows_rgb(const Workbench& workbench) {
  return shown_kind(workbench) == HologramKind::kFrame && workbench.wanted.view.all_channels &&
         is_rgb(workbench.settings());
}

void draw_channel_choice(Workbench& workbench) {
  const std::vector<double>& wavelengths = workbench.settings().hologram.wavelengths;
  const auto name = [&](size_t channel) { return readable(wavelengths[channel], Quantity::kLength); };
  HologramView& view = workbench.wanted.view;
  const bool rgb = shows_rgb(workbench);
  if (!dropdown("channel", rgb ? "RGB" : name(shown_channel(workbench)), em(4.7F))) return;
  if (view.kind == HologramKind::kFrame && is_rgb(workbench.settings()) && option("RGB", rgb)) view.all_channels = true;
  for (size_t channel = 0; channel < wavelengths.size(); ++channel) {
    ImGui::PushID(static_cast<int>(channel));
    if (option(name(channel), !rgb && channel == shown_channel(workbench))) {
      view = {view.kind, static_cast<int>(channel), false};
    }
    ImGui::PopID();
  }
  ImGui::EndCombo();
}

/// The sine of the angle between neighbouring texels of the spectrum.
double spectrum_step(const Workbench& workbench, const gl::PictureTexture& texture, int axis) {
  return workbench.settings().hologram.wavelengths[shown_channel(workbench)] /
         (texture.size()[axis] * texture.pitch()[axis]);
}

std::string describe_direction(const Workbench& workbench, const gl::PictureTexture& texture, Texel texel) {
  const auto degrees = [&](int axis, int64_t index) {
    const double steps = static_cast<double>(index) - std::floor(texture.size()[axis] / 2);
    return std::asin(std::clamp(steps * spectrum_step(workbench, texture, axis), -1.0, 1.0)) / unit_size("deg");
  };
  return fmt::format("towards {:+.3f}°, {:+.3f}°", degrees(0, texel.column), -degrees(1, texel.row));
}

std::string describe_values(const Workbench& workbench, const Readout& readout) {
  const size_t channel = shown_channel(workbench);
  if (channel >= readout.levels.size()) return {};
  if (shows_rgb(workbench)) return fmt::format("levels {}", fmt::join(readout.levels, ", "));
  if (shown_kind(workbench) == HologramKind::kFrame || readout.field.empty()) {
    return fmt::format("level {}", readout.levels[channel]);
  }
  const Complex value = readout.field[channel];
  return fmt::format("|U| {:.4g}   phase {:+.3f} rad", std::hypot(value.re, value.im), std::atan2(value.im, value.re));
}

void draw_controls(Workbench& workbench, bool& show_tiles, float width) {
  HologramKind& kind = workbench.wanted.view.kind;
  const bool in_colour = workbench.settings().hologram.wavelengths.size() > 1;
  ImGui::BeginDisabled(!has_field(workbench));
  if (width >= em(in_colour ? 29 : 24)) {
    segmented(kKinds, kind);
  } else if (dropdown("picture", kKinds.at(static_cast<size_t>(kind)), em(in_colour ? 5 : 6))) {
    for (size_t i = 0; i < kKinds.size(); ++i) {
      if (option(kKinds.at(i), kind == static_cast<HologramKind>(i))) kind = static_cast<HologramKind>(i);
    }
    ImGui::EndCombo();
  }
  ImGui::EndDisabled();
  if (in_colour) {
    ImGui::SameLine();
    draw_channel_choice(workbench);
  }
  if (room_on_line() < button_width("Tiles")) return;
  align_right(button_width("Tiles"));
  show_tiles ^=
      toggle("Tiles", show_tiles, "The engine's tiles, and the part that each of the latest launches summed (T)");
}

}  // namespace

void HologramPanel::draw(Workbench& workbench, bool& show_tiles, Rect box) {
  const Panel panel("Hologram", box);
  draw_controls(workbench, show_tiles, box.size().x);

  const Results& results = workbench.results();
  const Rect canvas = panel.body();
  const Pane region("canvas", canvas);
  const bool stale = !results.error.empty() || results.activity == Activity::kStopped;
  const PictureView::Pointer pointer = view_.draw("hologram", workbench.board().hologram, canvas, stale);
  if (view_.texture().empty()) {
    draw_message(canvas, workbench.is_answered() ? "No hologram" : "Summing the first hologram…");
    return;
  }
  const bool spectrum = shown_kind(workbench) == HologramKind::kSpectrum;
  if (show_tiles && !spectrum) draw_tiles(workbench);
  if (pointer.over) draw_readout(workbench, *pointer.over, canvas);
  if (spectrum) {
    view_.draw_scale_bar(spectrum_step(workbench, view_.texture(), 0), Quantity::kAngle);
  } else {
    view_.draw_scale_bar(view_.texture().pitch()[0], Quantity::kLength);
  }
  view_.draw_zoom_buttons();
}

void HologramPanel::draw_tiles(const Workbench& workbench) const {
  const Performance& performance = workbench.results().performance;
  const Pair size = view_.texture().size();
  // The launches summed the field, which a finished frame may be a mirror image of.
  const CalibrationSettings& calibration = workbench.settings().calibration;
  const bool framed = shown_kind(workbench) == HologramKind::kFrame && workbench.is_answered();
  const auto place = [&](double x, double y) {
    return view_.to_screen(
        {framed && calibration.flip_x ? size[0] - x : x, framed && calibration.flip_y ? size[1] - y : y});
  };

  ImDrawList* list = ImGui::GetWindowDrawList();
  const int tile = performance.tile_size;
  const ImU32 line = colour::faded(colour::kCanvas, 0.6F);
  if (tile * view_.zoom() >= 4) {
    for (int x = tile; x < size[0]; x += tile) list->AddLine(place(x, 0), place(x, size[1]), line, em(0.06F));
    for (int y = tile; y < size[1]; y += tile) list->AddLine(place(0, y), place(size[0], y), line, em(0.06F));
  }
  float strength = 0;
  for (const auto [column, row, width, height] : performance.regions) {
    strength = std::min(1.0F, strength + 1.0F / static_cast<float>(performance.regions.size()));
    list->AddRect(place(column, row), place(column + width, row + height), colour::faded(colour::kAccent, strength), 0,
                  0, em(0.1F));
  }
}

void HologramPanel::draw_readout(Workbench& workbench, Pair at, Rect canvas) const {
  const Texel texel{static_cast<int64_t>(at[0]), static_cast<int64_t>(at[1])};
  std::string words = fmt::format("{}, {}   ", texel.column, texel.row);
  if (shown_kind(workbench) == HologramKind::kSpectrum) {
    words += describe_direction(workbench, view_.texture(), texel);
  } else if (workbench.is_answered()) {
    workbench.probe(texel);
    const std::optional<Readout>& readout = workbench.results().readout;
    // While the mouse moves, the values are a frame behind it, and are shown with the texel that they belong to.
    if (readout) {
      words =
          fmt::format("{}, {}   {}", readout->texel.column, readout->texel.row, describe_values(workbench, *readout));
    }
  }
  if (view_.zoom() >= 8) {
    const Pair corner{std::floor(at[0]), std::floor(at[1])};
    const Rect cell{view_.to_screen(corner), view_.to_screen({corner[0] + 1, corner[1] + 1})};
    ImGui::GetWindowDrawList()->AddRect(cell.min, cell.max, colour::kCanvas, 0, 0, em(0.2F));
    ImGui::GetWindowDrawList()->AddRect(cell.min, cell.max, colour::kText, 0, 0, em(0.07F));
  }
  draw_badge(canvas.inset(em(0.4F)).min, {0, 0}, words);
}

}  // namespace holosum::viewer::ui
