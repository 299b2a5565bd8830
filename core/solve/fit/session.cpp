#include "core/solve/fit/session.hpp"

#include "core/io/read/input.hpp"
#include "core/solve/fit/checks.hpp"
#include "core/solve/fit/patterns.hpp"

namespace holosum::fit {
namespace {

/// What to multiply the exposure by, so that the bright parts fill 0.4 of the camera's range.
double exposure_factor(const Photograph& photograph, double lit) {
  constexpr double kTarget = 0.4, kLongestJump = 16;
  const Exposure exposure = Exposure::of(photograph, lit);
  if (exposure.bright >= photograph.full_scale) return 2 / kLongestJump;
  return std::min(kLongestJump,
                  kTarget * (photograph.full_scale - exposure.black) / (exposure.bright - exposure.black + 1));
}

bool has_contrast(const Photograph& photograph) {
  const Exposure exposure = Exposure::of(photograph);
  return exposure.peak > exposure.black;
}

}  // namespace

// Each exposure follows from the last photograph. A poor one is taken again while there are captures to spare.
std::vector<Capture> take_captures(const Rig& rig, const Instruments& instruments, const Watch& watch) {
  constexpr double kLongestExposure = 2, kGoodEnough = 2.3;
  if (!(instruments.exposure > 0 && std::isfinite(instruments.exposure))) {
    refuse("the camera's exposure must be a positive time, not {}", instruments.exposure);
  }
  const double longest = std::max(kLongestExposure, instruments.exposure);
  ThreadPool pool;
  std::vector<Capture> captures;
  double seconds = instruments.exposure, first_seconds = 0;
  for (int index = 0, spare = kMostCaptures - kPatterns; index < kPatterns; ++index) {
    if (watch.progress) watch.progress(static_cast<double>(index) / kPatterns);
    Capture capture{pattern(rig, index, pool), {}, fmt::format("photograph {}", index + 1)};
    instruments.show(capture.frame);
    if (index > 0) seconds = std::min(longest, seconds * lit_share(rig, index) / lit_share(rig, index - 1));
    if (index == kPatterns - 1) seconds = first_seconds;
    for (bool again = true; again; spare -= again) {
      if (watch.stop.stop_requested()) throw Cancelled();
      Photograph photograph = instruments.photograph(seconds);
      const bool unchanged = photograph.counts == capture.photograph.counts;
      capture.photograph = std::move(photograph);
      if (unchanged && has_contrast(capture.photograph)) {
        refuse("{} is stale: the camera gave the same picture at two exposures, so it lags or is frozen", capture.name);
      }
      if (index > 0) require_fresh(captures.back(), capture);
      const double lit = shows_zero_order(rig, index) ? 0 : lit_share(rig, index);
      const double wanted = std::min(longest, seconds * exposure_factor(capture.photograph, lit));
      again = spare > 0 && std::max(wanted / seconds, seconds / wanted) > kGoodEnough;
      seconds = wanted;
    }
    if (index == 0) first_seconds = seconds;
    require_exposed(capture);
    captures.push_back(std::move(capture));
  }
  return captures;
}

}  // namespace holosum::fit
