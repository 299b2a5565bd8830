#include "core/solve/fit/session.hpp"

#include "core/io/read/input.hpp"
#include "core/solve/fit/checks.hpp"

namespace holosum::fit {
namespace {

/// What to multiply the exposure by.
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

Photographer::Photographer(const Instruments& instruments, std::stop_token stop)
    : seconds(instruments.exposure), instruments_(&instruments), stop_(std::move(stop)) {
  if (!(seconds > 0 && std::isfinite(seconds)))
    refuse("the camera's exposure must be a positive time, not {}", seconds);
}

void Photographer::take(Capture& capture, double lit, const Capture* earlier) {
  constexpr double kLongestExposure = 2, kGoodEnough = 2.3;
  const double longest = std::max(kLongestExposure, instruments_->exposure);
  instruments_->show(capture.frame);
  seconds = std::min(longest, seconds);
  for (bool again = true; again; spare_ -= again) {
    if (stop_.stop_requested()) throw Cancelled();
    Photograph photograph = instruments_->photograph(seconds);
    const bool unchanged = photograph.counts == capture.photograph.counts;
    capture.photograph = std::move(photograph);
    if (unchanged && has_contrast(capture.photograph)) {
      refuse("{} is stale: the camera gave the same picture at two exposures, so it lags or is frozen", capture.name);
    }
    if (earlier != nullptr) require_fresh(*earlier, capture);
    const double wanted = std::min(longest, seconds * exposure_factor(capture.photograph, lit));
    again = spare_ > 0 && std::max(wanted / seconds, seconds / wanted) > kGoodEnough;
    seconds = wanted;
  }
  require_exposed(capture);
}

std::vector<Capture> take_captures(const Rig& rig, const Instruments& instruments, const Watch& watch) {
  Photographer photographer(instruments, watch.stop);
  ThreadPool pool;
  std::vector<Capture> captures;
  double first_seconds = 0;
  for (int index = 0; index < kPatterns; ++index) {
    if (watch.progress) watch.progress(static_cast<double>(index) / kPatterns);
    Capture capture{pattern(rig, index, pool), {}, fmt::format("photograph {}", index + 1)};
    if (index > 0) photographer.seconds *= lit_share(rig, index) / lit_share(rig, index - 1);
    if (index == kPatterns - 1) photographer.seconds = first_seconds;
    photographer.take(capture, shows_zero_order(rig, index) ? 0 : lit_share(rig, index),
                      index > 0 ? &captures.back() : nullptr);
    if (index == 0) first_seconds = photographer.seconds;
    captures.push_back(std::move(capture));
  }
  return captures;
}

}  // namespace holosum::fit
