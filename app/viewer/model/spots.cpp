#include "app/viewer/model/spots.hpp"

#include <algorithm>

namespace holosum::viewer {
namespace {

void add_channel(const SpotFigures& figures, SpotSurvey& survey) {
  const size_t first = survey.spots.size();
  double total = 0;
  for (size_t i = 0; i < figures.spots.size(); ++i) {
    const Source& spot = figures.spots[i];
    if (spot.amplitude == 0) continue;
    const float seen = intensity(figures.values[i]), share = seen / square(spot.amplitude);
    survey.spots.push_back({static_cast<int64_t>(i) + 1, {spot.x, spot.y, spot.z}, seen, share});
    total += share;
  }
  const std::span own = std::span(survey.spots).subspan(first);
  if (own.empty()) return;
  for (SeenSpot& spot : own) spot.share *= static_cast<float>(static_cast<double>(own.size()) / total);
  survey.score = *worst_of(std::array<std::optional<SpotScore>, 2>{survey.score, figures.score});
  if (figures.ghost.intensity > survey.ghost.intensity) survey.ghost = figures.ghost;
}

}  // namespace

const SeenSpot* SpotSurvey::nearest(Pair at, double z, double reach) const {
  constexpr double kDepthWeight = 1e-3;
  const SeenSpot* found = nullptr;
  double least = std::numeric_limits<double>::infinity();
  for (const SeenSpot& spot : spots) {
    const double across = square(spot.position[0] - at[0]) + square(spot.position[1] - at[1]);
    const double distance = across + square(kDepthWeight * (spot.position[2] - z));
    if (across > square(reach) || distance >= least) continue;
    least = distance;
    found = &spot;
  }
  return found;
}

SpotSurvey survey_spots(std::span<const SpotFigures> channels) {
  constexpr size_t kMostRuns = 200;
  SpotSurvey survey;
  for (const SpotFigures& channel : channels) add_channel(channel, survey);
  const size_t count = survey.spots.size(), runs = std::min(count, kMostRuns);
  for (size_t run = 0; run < runs; ++run) {
    const size_t first = run * count / runs, end = (run + 1) * count / runs;
    const auto [dimmest, brightest] =
        std::ranges::minmax(std::span(survey.spots).subspan(first, end - first), {}, &SeenSpot::share);
    survey.shares.push_back({dimmest.share, brightest.share});
  }
  return survey;
}

}  // namespace holosum::viewer
