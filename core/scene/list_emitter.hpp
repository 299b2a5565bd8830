// Points in physical units, which are summed as they stand.
#pragma once

#include "core/scene/census.hpp"
#include "core/scene/paint.hpp"
#include "core/scene/plane.hpp"
#include "core/scene/preparer.hpp"

namespace holosum {

/// A `List` is a Paint with a position(i), in the list's own unit.
template <class List>
struct ListedSources {
  List list;
  double metres_per_unit;
  ReceivingPlane plane;
  Aperture aperture;
  Tint any_channel;

  ListedSources(const List& points, double unit, const Staging& staging)
      : list(points),
        metres_per_unit(unit),
        plane(receiving_plane(staging.hologram)),
        aperture(widest_aperture(staging.channels)),
        any_channel(tint_of_all(staging.channels)) {}

  [[nodiscard]] HOLOSUM_HD dvec3 position(int64_t i) const { return plane.own(list.position(i) * metres_per_unit); }
  [[nodiscard]] HOLOSUM_HD Source source(int64_t i, const dvec3& at, const Tint& tint, uint64_t seed) const {
    return {at.x, at.y, at.z, list.amplitude(i, tint), list.phase(i, seed)};
  }
  [[nodiscard]] HOLOSUM_HD PlacedPoint placed(int64_t i, const dvec3& at) const {
    return {at, list.colour(i), aperture.is_lit_by(vec3(at)) ? PointState::kLit : PointState::kMissing,
            list.amplitude(i, any_channel) == 0};
  }
  HOLOSUM_HD PlacedPoint operator()(int64_t i) const { return placed(i, position(i)); }

  [[nodiscard]] Placement as_physical(Placement placement) const {
    placement.kind = Placement::Kind::kPhysical;
    placement.metres_per_unit = metres_per_unit;
    return placement;
  }
};

template <class Executor, class List>
void emit_list(const Executor& executor, const ListedSources<List>& listed, const Tint& tint, uint64_t seed,
               DeviceSpan<Source> sources) {
  executor.for_each("emit list", std::ssize(sources),
                    [=] HOLOSUM_HD(int64_t i) { sources[i] = listed.source(i, listed.position(i), tint, seed); });
}

struct CloudList : Paint {
  const Cloud::Position* positions;

  [[nodiscard]] HOLOSUM_HD dvec3 position(int64_t i) const { return to_vector(positions[i]); }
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
    paint_.upload(executor_, scene_->cloud(), true);
  }

  Placement place(const Staging& staging, int64_t /*frame*/, const std::stop_token& /*stop*/) override {
    require_channels(*scene_, staging.channels);
    staging_ = staging;
    return view().as_physical(take_census(executor_, scene_->cloud().size(), view()));
  }

  Visibility emit(int channel, int64_t frame, DeviceSpan<Source> sources, const std::stop_token& /*stop*/) override {
    emit_list(executor_, view(), tint_of(staging_.channels, channel), phase_seed(staging_.scene.seed, frame), sources);
    return {};
  }

  void preview(DeviceSpan<PreviewPoint> points) override {
    gather_preview(executor_, scene_->cloud().size(), view(), points);
  }

 private:
  [[nodiscard]] ListedSources<CloudList> view() const {
    return {{paint_.view(), positions_.data()}, metres_per_unit_, staging_};
  }

  Executor executor_;
  std::shared_ptr<const Scene> scene_;
  double metres_per_unit_;
  Buffer<Cloud::Position> positions_;
  PaintBuffers paint_;
  Staging staging_;
};

}  // namespace holosum
