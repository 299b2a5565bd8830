#include "core/api/recollection.hpp"

#include <algorithm>
#include <deque>
#include <mutex>

#include "core/scene/fit.hpp"

namespace holosum::api {
namespace {

struct Memo {
  uint64_t checksum;
  Recorded recorded;
  double asked_depth;  ///< The scene's centre is the default focus for as long as the settings name this one.
};

constexpr size_t kMostMemos = 4096;
std::mutex mutex;
std::deque<Memo> memos;  // The latest first.

}  // namespace

void remember(Pipeline& maker, DeviceSpan<const std::byte> hologram, Recorded recorded) {
  const uint64_t checksum = maker.backend().encoder().checksum(hologram);
  const std::scoped_lock lock(mutex);
  memos.emplace_front(checksum, std::move(recorded), centre_depth(maker.settings().scene));
  if (memos.size() > kMostMemos) memos.pop_back();
}

holosum::Settings recollect(Backend& backend, DeviceSpan<const std::byte> hologram, holosum::Settings settings) {
  const uint64_t checksum = backend.encoder().checksum(hologram);
  const std::scoped_lock lock(mutex);
  if (const auto memo = std::ranges::find(memos, checksum, &Memo::checksum); memo != memos.end()) {
    if (!memo->recorded.recipe.method.empty()) settings.recorded.recipe = memo->recorded.recipe;
    if (settings.recorded.laser_weights.empty()) settings.recorded.laser_weights = memo->recorded.laser_weights;
    if (!settings.recorded.scene_centre && memo->asked_depth == centre_depth(settings.scene)) {
      settings.recorded.scene_centre = memo->recorded.scene_centre;
    }
  }
  return as_rendered(settings);
}

}  // namespace holosum::api
