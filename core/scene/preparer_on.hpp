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

  std::vector<float> pick(const PixelArray& array, int columns, int rows) override {
    picks_.resize(int64_t{columns} * rows * array.channels);
    float* const picks = picks_.data();
    executor_.for_each("pick pixels", columns, rows, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      for (int channel = 0; channel < array.channels; ++channel) {
        picks[(row * columns + column) * array.channels + channel] =
            array.at(nearest_sample(column, columns, array.width), nearest_sample(row, rows, array.height), channel);
      }
    });
    return picks_.to_host();
  }

 private:
  Executor executor_;
  Buffer<float> picks_{executor_.memory()};
};

}  // namespace holosum
