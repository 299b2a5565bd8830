// Points in physical units, which are summed as they stand.
#pragma once

#include "core/scene/census.hpp"
#include "core/scene/paint.hpp"
#include "core/scene/plane.hpp"
#include "core/scene/preparer.hpp"

namespace holosum {

struct ListedSources {
  const Cloud::Position* positions;
  double metres_per_unit;
  Paint paint;
  ReceivingPlane plane;
  Aperture aperture;
  Tint any_channel;

  [[nodiscard]] HOLOSUM_HD dvec3 position(int64_t i) const {
    return plane.own(to_vector(positions[i]) * metres_per_unit);
  }
  HOLOSUM_HD PlacedPoint operator()(int64_t i) const {
    const dvec3 at = position(i);
    return {at, paint.colour(i), aperture.is_lit_by(vec3(at)) ? Fate::kLit : Fate::kMissing,
            paint.amplitude(i, any_channel) == 0};
  }
};

template <class Executor>
class ListEmitter final : public Emitter {
 public:
  ListEmitter(const Executor& executor, std::shared_ptr<const Scene> scene, double metres_per_unit)
      : executor_(executor),
        scene_(std::move(scene)),
        metres_per_unit_(metres_per_unit),
        positions_(executor.memory()),
        paint_(executor.memory()) {
    positions_.assign(scene_->cloud().positions);
    paint_.upload(executor_, scene_->cloud());
  }

  Placement place(const Staging& staging, int64_t /*frame*/, const std::stop_token& /*stop*/) override {
    require_channels(*scene_, staging.channels);
    staging_ = staging;
    Placement placement = take_census(executor_, scene_->cloud().size(), view());
    placement.kind = Placement::Kind::kPhysical;
    placement.metres_per_unit = metres_per_unit_;
    return placement;
  }

  void emit(int channel, int64_t frame, DeviceSpan<Source> sources) override {
    const ListedSources list = view();
    const Tint tint = tint_of(staging_.channels, channel);
    const uint64_t seed = phase_seed(staging_.scene.seed, frame);
    executor_.for_each("emit list", std::ssize(sources), [=] HOLOSUM_HD(int64_t i) {
      const dvec3 at = list.position(i);
      sources[i] = {at.x, at.y, at.z, list.paint.amplitude(i, tint), list.paint.phase(i, seed)};
    });
  }

  void preview(DeviceSpan<PreviewPoint> points) override {
    gather_preview(executor_, scene_->cloud().size(), view(), points);
  }

 private:
  [[nodiscard]] ListedSources view() const {
    return {positions_.data(),
            metres_per_unit_,
            paint_.view(),
            receiving_plane(staging_.hologram),
            widest_aperture(staging_.channels),
            tint_of_all(staging_.channels)};
  }

  Executor executor_;
  std::shared_ptr<const Scene> scene_;
  double metres_per_unit_;
  Buffer<Cloud::Position> positions_;
  PaintBuffers paint_;
  Staging staging_;
};

}  // namespace holosum
