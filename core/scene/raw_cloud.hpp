// A model whose points are its file's own.
#pragma once

#include <algorithm>
#include <vector>

#include "core/scene/model_points.hpp"
#include "core/scene/neighbours.hpp"
#include "core/scene/outline.hpp"
#include "core/scene/picking.hpp"
#include "core/scene/preparer.hpp"

namespace holosum {

/// The median of an even pick of the values.
inline float usual_value(std::span<const float> values) {
  std::vector<float> picks(std::min<size_t>(values.size(), 4096));
  for (int64_t i = 0; i < std::ssize(picks); ++i) picks[i] = values[pick(i, std::ssize(picks), std::ssize(values))];
  const auto middle = picks.begin() + std::ssize(picks) / 2;
  std::nth_element(picks.begin(), middle, picks.end());
  return *middle;
}

template <class Executor>
class RawCloud {
 public:
  static constexpr Form kForm = Form::kPoints;

  RawCloud(const Executor& executor, std::shared_ptr<const Scene> scene)
      : executor_(executor),
        scene_(std::move(scene)),
        space_(local_space_of_points(scene_->cloud())),
        vertices_(executor, scene_->cloud(), space_),
        spacings_(executor.memory()) {}

  [[nodiscard]] const Cloud& cloud() const { return scene_->cloud(); }
  [[nodiscard]] const LocalSpace& space() const { return space_; }
  [[nodiscard]] Outline outline() const { return {vertices_.positions.span(), {}, space_.fence}; }

  ModelPoints points(const Staging& staging, const Fit& /*fit*/, int64_t /*frame*/, const std::stop_token& stop) {
    const Cloud& cloud = scene_->cloud();
    require_channels(*scene_, staging.channels);
    if (staging.scene.hide && usual_spacing_ == 0 && !cloud.from_picture && cloud.size() > kNeighbours) {
      find_spacings(stop);
    }
    const DeviceSpan<const vec3> normals = vertices_.normals.span();
    return {vertices_.positions.span(), normals, normals, spacings_.span(), usual_spacing_, vertices_.paint.view()};
  }

  /// A pixel that has no depth is black, at the back.
  Paint repaint(const Repainting& with) {
    const PixelArray picture = with.picture, depth = with.depth;
    const auto brightest = [=] HOLOSUM_HD(int64_t i) {
      float most = 0;
      for (int channel = 0; channel < picture.channels; ++channel) {
        const float value = picture.at(i % picture.width, i / picture.width, channel);
        if (value > most && value <= std::numeric_limits<float>::max()) most = value;
      }
      return most;
    };
    const auto brighter = [] HOLOSUM_HD(float a, float b) { return larger(a, b); };
    const float white =
        picture.white > 0 ? picture.white : executor_.reduce("find white", cloud().size(), 1.0F, brightest, brighter);
    vertices_.paint.colours.resize(cloud().size());
    vec3 *const positions = vertices_.positions.data(), *const colours = vertices_.paint.colours.data();
    const double centre = space_.centre.z, per_unit = 1 / space_.unit;
    executor_.for_each("repaint", picture.width, picture.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const int64_t i = row * picture.width + column;
      bool is_there = true;
      if (depth.data != nullptr) {
        const float value = depth.at(nearest_sample(column, picture.width, depth.width),
                                     nearest_sample(row, picture.height, depth.height));
        is_there = with.scale.is_reading(value);
        positions[i].z =
            static_cast<float>(((is_there ? with.scale.z(value) : -with.scale.extent / 2) - centre) * per_unit);
      }
      const auto light = [&](int channel) {
        return is_there ? with.light(picture.at(column, row, channel) / white) : 0;
      };
      colours[i] = picture.channels == 1 ? vec3(light(0)) : vec3(light(0), light(1), light(2));
    });
    return vertices_.paint.view();
  }

 private:
  void find_spacings(const std::stop_token& stop) {
    if (const auto known = scene_->spacing()) {
      spacings_.assign(*known);
    } else {
      spacings_.resize(vertices_.positions.size());
      measure_spacing(executor_, vertices_.positions.span(), space_.fence, spacings_.span(), stop);
      scene_->keep_spacing(spacings_.to_host());
    }
    usual_spacing_ = std::max(usual_value(*scene_->spacing()), std::numeric_limits<float>::min());
  }

  Executor executor_;
  std::shared_ptr<const Scene> scene_;
  LocalSpace space_;
  Vertices<Executor> vertices_;
  Buffer<float> spacings_;
  float usual_spacing_ = 0;
};

}  // namespace holosum
