// The Preparer of any back end.
#pragma once

#include "core/scene/array_emitter.hpp"
#include "core/scene/field_emitter.hpp"
#include "core/scene/list_emitter.hpp"
#include "core/scene/model_emitter.hpp"
#include "core/scene/raw_cloud.hpp"
#include "core/scene/sampled_mesh.hpp"
#include "core/scene/splat_cloud.hpp"

namespace holosum {

template <class Executor>
class PreparerOn final : public Preparer {
 public:
  explicit PreparerOn(const Executor& executor) : executor_(executor) {}

  std::unique_ptr<Emitter> upload(std::shared_ptr<const Scene> scene, const Reading& reading) override {
    if (reading.kind == Placement::Kind::kField) {
      return std::make_unique<FieldEmitter<Executor>>(executor_, std::move(scene));
    }
    if (reading.kind == Placement::Kind::kPhysical) {
      return std::make_unique<ListEmitter<Executor>>(executor_, std::move(scene), reading.metres_per_unit);
    }
    if (reading.splats) {
      return std::make_unique<ModelEmitter<Executor, SplatCloud<Executor>>>(executor_, scene->cloud(),
                                                                            measure_gaussians(*scene));
    }
    if (reading.surface) {
      if (const Surface surface = measure_surface(scene->cloud()); !surface.areas.empty()) {
        return std::make_unique<ModelEmitter<Executor, SampledMesh<Executor>>>(executor_, scene->cloud(), surface);
      }
    }
    return std::make_unique<ModelEmitter<Executor, RawCloud<Executor>>>(executor_, std::move(scene));
  }

  std::unique_ptr<ArrayEmitter> make_array_emitter() override {
    return std::make_unique<ArrayEmitterOn<Executor>>(executor_);
  }

 private:
  Executor executor_;
};

}  // namespace holosum
