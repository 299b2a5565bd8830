#include "app/viewer/model/framing.hpp"

#include "app/viewer/model/numbers.hpp"
#include "core/optics/reconstructor.hpp"

namespace holosum::viewer {
namespace {

double to_ten_nanometres(double metres) { return snap(metres, 0.01, Quantity::kLength, "um"); }

Grid focal_window(Settings settings) {
  settings.reconstruction = usable_views(settings);
  return plan_views(settings, std::nullopt).window({});
}

Grid whole_field(Settings settings) {
  settings.reconstruction = {};
  return focal_window(settings);
}

void look_at(Settings& settings, Pair centre) {
  const Grid field = whole_field(settings);
  const double most = field.pitch_x * static_cast<double>(std::max(field.width, field.height));
  for (const int axis : {0, 1}) {
    settings.reconstruction.look_at[axis] = to_ten_nanometres(std::clamp(centre[axis], -most, most));
  }
}

}  // namespace

double metres_per_pixel(const Settings& settings, Pair view) {
  const Grid window = focal_window(settings);
  return window.pitch_x * std::max(window.width / view[0], window.height / view[1]);
}

void frame(Settings& settings, Pair centre, Pair sides, Pair view) {
  constexpr double kFewestDetails = 3, kSmallest = 1e-7;
  const Grid field = whole_field(settings);
  const double least = std::max(kFewestDetails * field.pitch_x, kSmallest) / std::min(view[0], view[1]);
  const double pixel = std::max({sides[0] / view[0], sides[1] / view[1], least});
  if (pixel * view[0] >= field.width * field.pitch_x && pixel * view[1] >= field.height * field.pitch_y) {
    settings.reconstruction.field_of_view.reset();
    settings.reconstruction.look_at = {};
    return;
  }
  settings.reconstruction.field_of_view = {to_ten_nanometres(pixel * view[0]), to_ten_nanometres(pixel * view[1])};
  look_at(settings, centre);
}

void zoom_about(Settings& settings, Pair anchor, double factor, Pair view) {
  const Pair centre = settings.reconstruction.look_at;
  const double before = metres_per_pixel(settings, view);
  frame(settings, centre, {before * view[0] / factor, before * view[1] / factor}, view);
  if (!settings.reconstruction.field_of_view) return;
  const double share = metres_per_pixel(settings, view) / before;
  look_at(settings, {std::lerp(anchor[0], centre[0], share), std::lerp(anchor[1], centre[1], share)});
}

void pan(Settings& settings, Pair pixels, Pair view) {
  const Pair centre = settings.reconstruction.look_at;
  const double pixel = metres_per_pixel(settings, view);
  look_at(settings, {centre[0] - pixel * pixels[0], centre[1] + pixel * pixels[1]});
}

}  // namespace holosum::viewer
