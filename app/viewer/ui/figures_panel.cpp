#include "app/viewer/ui/figures_panel.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace holosum::viewer::ui {
namespace {

std::string length(double metres) { return readable(metres, Quantity::kLength); }

std::string percent(int64_t part, int64_t whole) {
  return fmt::format("{:.1f}%", 100.0 * static_cast<double>(part) / static_cast<double>(std::max<int64_t>(whole, 1)));
}

std::string scene_size(const Placement& placement) {
  const bool large = std::max({placement.size(0), placement.size(1), placement.size(2)}) >= 1;
  const double unit = large ? 1 : 1e-3;
  return fmt::format("{:.3g} × {:.3g} × {:.3g} {}", placement.size(0) / unit, placement.size(1) / unit,
                     placement.size(2) / unit, large ? "m" : "mm");
}

void draw_placement(const Placement& placement) {
  fact(placement.kind == Placement::Kind::kModel ? "Model, fitted to" : "Physical scene", scene_size(placement),
       describe(placement));
  fact("Sources", fmt::format("{} of {} lit", placement.lit(), placement.points),
       fmt::format("{} are hidden behind others, and {} are far outliers.", placement.hidden, placement.outside));
  fact("Miss the hologram", percent(placement.missing, placement.points),
       "The share of the sources whose cone of light falls wholly beside the hologram.",
       placement.missing > 0 ? colour::kWarning : colour::kText);
}

void draw_optics(const Figures& figures) {
  const double degree = unit_size("deg");
  fact("Hologram", fmt::format("{} × {}", length(figures.hologram_size[0]), length(figures.hologram_size[1])));
  fact("Viewing angle",
       fmt::format("{:.3g}° × {:.3g}°", figures.viewing_angle[0] / degree, figures.viewing_angle[1] / degree),
       "The full angle of a source's cone of light, at the first wavelength.");
  fact("Spot size", length(spot_size(figures)),
       "From the peak of a centred source's image to its first zero, along the coarser axis.");
  fact("Depth of field", length(figures.depth_of_field), "The range of focus over which it keeps 80% of its peak.");
}

void draw_lens(const FocalField& field, const Figures& figures) {
  fact("Field", fmt::format("{} × {}", length(2 * field.half[0]), length(2 * field.half[1])),
       "What light can reach in the lens's back focal plane, at the first wavelength.");
  fact("Spot size", length(spot_size(figures)),
       "From a spot's peak to its first zero along the coarser axis, under an even beam.");
  fact("Depth of field", length(figures.depth_of_field), "The range of focus over which it keeps 80% of its peak.");
}

void draw_spots(const Workbench& workbench, const Placement& placement) {
  const SpotSurvey* survey = workbench.results().spots.get();
  const SpotSurvey none;
  const SpotSurvey& known = survey != nullptr ? *survey : none;
  const auto figure = [&](const char* name, const std::string& value, const std::string& help) {
    const char* pending = workbench.is_idle() ? "none" : "measuring…";
    fact(name, survey != nullptr ? value : pending, help, survey != nullptr ? colour::kAccent : colour::kDim);
  };
  fact("Spots", fmt::format("{}", placement.points - placement.black), describe(placement));
  figure("Uniformity", fmt::format("{:.4f}", known.score.uniformity),
         "1 - (max - min) / (max + min), of each spot's intensity over the one that it should have, in the quantised "
         "frame. Point at a spot for its own.");
  figure("Efficiency", fmt::format("{:.3f}", known.score.efficiency),
         "The sum of the spots' intensities, where a perfect single spot has 1.");
  figure("Worst ghost", fmt::format("{:.1f}%", 100 * known.ghost.intensity),
         fmt::format("The brightest light that is no spot's, over the mean of the spots'. It lies at {}, {}.",
                     length(known.ghost.position[0]), length(known.ghost.position[1])));
}

void draw_recipe(const RecipeRecord& recipe) {
  for (const auto& [label, setting] : {std::pair{"Encoding", "encoding"}, std::pair{"Iris needed", "aperture"}}) {
    if (const Decision* choice = recipe.choice(setting)) fact(label, choice->value, choice->reason);
  }
}

void draw_error(const Workbench& workbench) {
  const std::optional<double>& error = workbench.results().verified_error;
  const double tolerance = workbench.settings().engine.tolerance;
  const bool known = error && workbench.is_answered() && workbench.results().error.empty();
  const std::string pending = workbench.is_idle() ? "none" : "checking…";
  fact("Verified error", known ? fmt::format("{:.1e}", *error) : pending,
       fmt::format("This field against the sum in double precision, at sampled texels. The tolerance is {:g}.",
                   tolerance),
       !known                ? colour::kDim
       : *error <= tolerance ? colour::kAccent
                             : colour::kError);
}

}  // namespace

void draw_figures_panel(const Workbench& workbench, Rect box) {
  const Panel panel("Figures", box);
  const Results& results = workbench.results();
  const SmallText small;
  if (const size_t count = results.notes.size(); count > 0) {
    const std::string notes = fmt::format("{} {}", count, count == 1 ? "note" : "notes");
    align_right(width_of(notes));
    text(notes, colour::kWarning);
    tooltip(fmt::to_string(fmt::join(results.notes, "\n\n")));
  }

  const Pane list("list", panel.body(), 0, {em(0.6F), 0});
  draw_recipe(results.recipe);
  if (!results.sketch) return;
  const Sketch& sketch = *results.sketch;
  if (sketch.placement)
    results.has_spots ? draw_spots(workbench, *sketch.placement) : draw_placement(*sketch.placement);
  sketch.lens ? draw_lens(*sketch.lens, sketch.figures) : draw_optics(sketch.figures);
  draw_error(workbench);
}

}  // namespace holosum::viewer::ui
