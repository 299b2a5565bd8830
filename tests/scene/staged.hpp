// A fixture that stages a cloud in a pipeline.
#pragma once

#include <gmock/gmock.h>

#include <optional>

#include "core/pipeline/imager.hpp"
#include "tests/scene/shapes.hpp"
#include "tests/support/backends.hpp"

namespace holosum::test {

inline constexpr double kDegree = kPi / 180;

inline auto refused_with(const std::string& words) {
  return testing::ThrowsMessage<InputError>(testing::HasSubstr(words));
}

class Staged : public OnEachBackend {
 protected:
  void stage(Cloud cloud) { scene = std::make_shared<const Scene>(std::move(cloud), "scene.ply"); }

  /// With the current `settings` and `scene`.
  Stages& stages() {
    if (!stages_) stages_.emplace(backend());
    stages_->pipeline.set_settings(settings);
    stages_->pipeline.set_scene(scene);
    return *stages_;
  }
  Pipeline& pipeline() { return stages().pipeline; }
  FrameMaker& maker() { return stages().frames; }
  Imager& imager() { return stages().images; }
  Placement placement() { return pipeline().placement(); }
  std::vector<Source> sources(int channel = 0, int64_t frame = 0) {
    return download(backend().memory(), pipeline().sources(channel, frame));
  }
  /// With the amplitudes that one view has.
  std::vector<Source> sources_in_view(int column, int row) {
    std::vector<Source> all = sources();
    const Visibility seen = pipeline().sum(0).visibility;
    if (seen.entries == nullptr) return all;
    const size_t nodes = seen.views.nodes();
    const auto entries = download(backend().memory(), DeviceSpan(seen.entries, all.size()));
    const auto weights = download(backend().memory(), DeviceSpan(seen.weights, seen.entry_count * nodes));
    for (size_t i = 0; i < all.size(); ++i) {
      if (entries[i] != Visibility::kClear)
        all[i].amplitude *= weights[entries[i] * nodes + row * seen.views.count + column] / 255.0F;
    }
    return all;
  }
  std::vector<Complex> field(int64_t frame = 0) { return download(backend().memory(), pipeline().field(frame)); }

  /// Leaves each amplitude as the file gives it.
  void turn_lighting_off() { settings.scene.hide = settings.scene.shade = settings.scene.compensate = false; }

  Settings settings{.bench = {.ideal = true}};
  std::shared_ptr<const Scene> scene;

 private:
  std::optional<Stages> stages_;
};

/// |a - b| / |b|.
inline double relative_difference(std::span<const Complex> a, std::span<const Complex> b) {
  double difference = 0, norm = 0;
  for (size_t i = 0; i < b.size(); ++i) {
    difference += intensity(a[i] - b[i]);
    norm += intensity(b[i]);
  }
  return std::sqrt(difference / norm);
}

}  // namespace holosum::test
