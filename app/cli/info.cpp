#include <fmt/ranges.h>

#include <cmath>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/json.hpp"
#include "core/base/error.hpp"
#include "core/io/read/load.hpp"

namespace holosum::cli {
namespace {

Json describe(const Cloud& cloud) {
  CloudSummary summary = summarise(cloud);
  for (double& level : summary.mean_rgb) level = std::round(1000 * level) / 1000;
  Json json{{"points", summary.points},
            {"min", summary.min},
            {"max", summary.max},
            {"has_colour", summary.has_colour},
            {"mean_rgb", summary.has_colour ? Json(summary.mean_rgb) : Json()}};
  if (cloud.metres_per_unit) json["metres_per_unit"] = *cloud.metres_per_unit;
  if (!cloud.triangles.empty()) json["triangles"] = cloud.triangles.size();
  if (cloud.dropped_rows > 0) json["dropped_rows"] = cloud.dropped_rows;
  if (cloud.field) json["field_shape"] = {cloud.field->channels, cloud.field->height, cloud.field->width};
  return json;
}

}  // namespace

void run_info(const Arguments& arguments) {
  const FileSettings file = resolve_settings(arguments).settings.file;
  if (file.scene.empty()) throw InputError(arguments.file.string() + " names no scene");
  const Cloud cloud = load_cloud(file);
  for (const std::string& note : cloud.notes) Console().say(note);
  const Json facts = describe(cloud);
  if (arguments.json) return fmt::print("{}", as_text(facts));
  for (const auto& [key, value] : facts.items()) {
    if (value.is_array()) {
      fmt::print("{:<16}{:.10g}\n", key, fmt::join(value.get<std::vector<double>>(), "  "));
    } else if (!value.is_null()) {
      fmt::print("{:<16}{}\n", key, value.dump());
    }
  }
}

}  // namespace holosum::cli
