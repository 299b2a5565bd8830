#include "app/cli/report.hpp"

#include <algorithm>

#include "app/cli/json.hpp"
#include "core/settings/table.hpp"

namespace holosum::cli {
namespace {

Json scene_json(const Placement& placement) {
  constexpr std::array kKinds{"model", "physical", "field"};
  return {{"kind", kKinds.at(static_cast<size_t>(placement.kind))},
          {"min_m", placement.min},
          {"max_m", placement.max},
          {"lit", placement.lit()},
          {"hidden", placement.hidden},
          {"outside", placement.outside},
          {"missing", placement.missing}};
}

Json recipe_json(const RecipeRecord& recipe) {
  const auto by_name = [](std::span<const Decision> decisions) {
    Json json = Json::object();
    for (const Decision& own : decisions) json[own.setting] = {{"value", own.value}, {"reason", own.reason}};
    return json;
  };
  return {{"method", recipe.method}, {"chosen", by_name(recipe.chosen)}, {"unused", by_name(recipe.unused)}};
}

Json bands_json(const BandFigures& bands) {
  return {{"count", bands.count},      {"rows", bands.rows},          {"resumed", bands.resumed},
          {"by_rank", bands.by_rank},  {"rms_ms", bands.strength_ms}, {"compute_ms", bands.compute_ms},
          {"write_ms", bands.write_ms}};
}

Json picture_json(std::span<const PictureResult> pictures) {
  const auto figures = [](const PictureScore& score) {
    Json json{{"psnr_db", score.psnr}, {"light", score.light}, {"lit_error", score.lit_error}};
    if (score.ripple) json["ripple"] = *score.ripple;
    return json;
  };
  Json json = figures(overall(pictures));
  for (const PictureResult& channel : pictures) {
    Json by_step = Json::array();
    for (const PictureScore& score : channel.steps) by_step.push_back(score.psnr);
    json["channels"].push_back(figures(channel.best));
    json["channels"].back()["psnr_by_step_db"] = by_step;
  }
  return json;
}

/// Of one wavelength, or the worst of several, whose own are then under "channels".
Json spots_json(std::span<const SpotFigures> channels) {
  Json each = Json::array();
  for (const SpotFigures& channel : channels) {
    Json intensities = Json::array(), phases = Json::array();
    for (const Complex value : channel.values) {
      intensities.push_back(intensity(value));
      phases.push_back(polar_of(value).angle);
    }
    each.push_back({{"uniformity", channel.score.uniformity},
                    {"efficiency", channel.score.efficiency},
                    {"worst_ghost", channel.ghost.intensity},
                    {"worst_ghost_at_m", channel.ghost.position},
                    {"intensities", intensities},
                    {"phases_rad", phases}});
  }
  if (channels.size() == 1) return each.front();
  std::vector<std::optional<SpotScore>> scores;
  double ghost = 0;
  for (const SpotFigures& channel : channels) {
    if (!channel.spots.empty()) scores.emplace_back(channel.score);
    ghost = std::max(ghost, channel.ghost.intensity);
  }
  const SpotScore least = worst_of(scores).value_or(SpotScore{});
  return {
      {"uniformity", least.uniformity}, {"efficiency", least.efficiency}, {"worst_ghost", ghost}, {"channels", each}};
}

}  // namespace

void RunReport::add(const Evaluation& evaluation) {
  ++evaluations;
  if (evaluation.engine == Engine::kEnvelope) total.engine = Engine::kEnvelope;
  total.direct_sources += evaluation.direct_sources;
  total.envelope_sources += evaluation.envelope_sources;
  total.near_sources += evaluation.near_sources;
  total.source_texels += evaluation.source_texels;
  total.evaluate_ms += evaluation.evaluate_ms;
  if (watched) return;
  for (const Launch& launch : evaluation.launches) launches.add({launch.kernel}, launch.duration_ms);
}

std::string format_report(const RunReport& report, const Pipeline& pipeline) {
  const DeviceDescription& device = pipeline.backend().description();
  const Evaluation& total = report.total;
  Json json{{"engine", report.evaluations > 0 ? Json(engine_name(total.engine)) : Json()},
            {"device", device.id},
            {"points", report.placement ? report.placement->points : 0},
            {"evaluations", report.evaluations},
            {"evaluate_ms", total.evaluate_ms},
            {"source_texels_per_s", total.evaluate_ms > 0 ? 1000 * total.source_texels / total.evaluate_ms : 0},
            {"launches", report.launches.launches},
            {"longest_launch_ms", report.launches.longest_ms},
            {"launch_budget_ms", 1000 * pipeline.settings().engine.launch_budget},
            {"peak_device_mb", static_cast<double>(pipeline.backend().memory().peak_bytes()) / 1e6},
            {"direct_sources", total.direct_sources},
            {"envelope_sources", total.envelope_sources},
            {"near_sources", total.near_sources},
            {"hardware", as_json(device)}};
  if (device.gpu) json["watchdog"] = device.gpu->watchdog;
  if (!report.why_not_gpu.empty()) json["why_not_gpu"] = report.why_not_gpu;
  if (report.error) json["error"] = *report.error;
  if (!report.recipe.method.empty()) json["recipe"] = recipe_json(report.recipe);
  if (report.placement) json["scene"] = scene_json(*report.placement);
  if (!report.figures.pictures.empty()) json["picture"] = picture_json(report.figures.pictures);
  if (!report.spots.empty()) json["spots"] = spots_json(report.spots);
  if (report.ranks > 1) json["ranks"] = report.ranks;
  if (report.bands) json["bands"] = bands_json(*report.bands);
  const StageTimes& times = pipeline.log.times;
  json["stages_ms"] = {{"load", report.load_ms},        {"await_device", report.await_device_ms},
                       {"prepare", times.prepare_ms},   {"sum", times.sum_ms},
                       {"encode", times.encode_ms},     {"reconstruct", times.reconstruct_ms},
                       {"optimise", times.optimise_ms}, {"export", report.export_ms}};
  json["kernels"] = Json::array();
  for (const KernelUse& kernel : report.launches.kernels) {
    if (!device.gpu) break;
    Json& own = json["kernels"].emplace_back(has_occupancy(kernel) ? as_json(kernel) : Json{{"name", kernel.name}});
    own.update({{"launches", kernel.launches}, {"total_ms", kernel.total_ms}, {"longest_ms", kernel.longest_ms}});
  }
  return as_text(json);
}

std::string engine_name(Engine engine) { return find_setting("engine").format({.engine = {engine}}); }

}  // namespace holosum::cli
