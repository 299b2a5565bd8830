// A list of sources that is read from a caller's arrays.
#pragma once

#include <cfloat>
#include <optional>

#include "core/data/colour_range.hpp"
#include "core/scene/list_emitter.hpp"

namespace holosum {

struct ArrayList {
  Paint paint;  ///< The colours alone.
  SourceArrays given;

  [[nodiscard]] HOLOSUM_HD vec3 colour(int64_t i) const { return paint.colour(i); }
  [[nodiscard]] HOLOSUM_HD dvec3 position(int64_t i) const {
    return {given.points[3 * i], given.points[3 * i + 1], given.points[3 * i + 2]};
  }
  [[nodiscard]] HOLOSUM_HD float amplitude(int64_t i, const Tint& tint) const {
    return given.amplitudes.empty() ? paint.amplitude(i, tint) : static_cast<float>(given.amplitudes[i]);
  }
  /// One of many turns is reduced while it is still a double.
  [[nodiscard]] HOLOSUM_HD float phase(int64_t i, uint64_t seed) const {
    if (given.phases.empty()) return paint.phase(i, seed);
    const double radians = given.phases[i];
    return static_cast<float>(fabs(radians) <= kTwoPi ? radians : remainder(radians, kTwoPi));
  }
};

/// A level that is not finite counts as 0, as it does in a file.
HOLOSUM_HD inline float colour_level(const Reals& colours, int64_t i) {
  const auto level = static_cast<float>(colours[i]);
  return fabsf(level) <= FLT_MAX ? level : 0;
}

/// Into linear light. Returns false, and leaves `linear` empty, if every level is 0.
template <class Executor>
bool decode_colours(const Executor& executor, const Reals& colours, int64_t count, Buffer<vec3>& linear) {
  const ColourRange range = executor.reduce(
      "range of colours", 3 * count, ColourRange{},
      [=] HOLOSUM_HD(int64_t i) { return ColourRange::of(colour_level(colours, i)); }, Add{});
  if (range.max == 0) return false;
  const auto gain = static_cast<float>(255 / range.white(false));
  linear.resize(count);
  vec3* const to = linear.data();
  executor.for_each("decode colours", count, [=] HOLOSUM_HD(int64_t i) {
    const vec3 levels(colour_level(colours, 3 * i), colour_level(colours, 3 * i + 1), colour_level(colours, 3 * i + 2));
    to[i] = linear_light(glm::clamp(levels / 255.0F * gain, 0.0F, 1.0F));
  });
  return true;
}

template <class Executor>
class ArrayEmitterOn final : public ArrayEmitter {
 public:
  explicit ArrayEmitterOn(const Executor& executor) : executor_(executor) {}

  std::vector<std::string> borrow(const SourceArrays& arrays) override {
    arrays_ = arrays;
    colours_.resize(0);
    if (arrays.colours.empty() || decode_colours(executor_, arrays.colours, arrays.count, colours_)) return {};
    return {kNoColourNote};
  }

  void stage(const Staging& staging, double metres_per_unit) override {
    listed_.emplace(ArrayList{{.colours = colours_.span()}, arrays_}, metres_per_unit, staging);
    staging_ = staging;
    counted_ = false;
  }

  [[nodiscard]] bool is_coloured() const override { return colours_.size() > 0 && arrays_.amplitudes.empty(); }

  Visibility emit(int channel, int64_t frame, DeviceSpan<Source> sources, const std::stop_token& /*stop*/) override {
    const ListedSources<ArrayList> listed = *listed_;
    const Tint tint = tint_of(staging_.channels, channel);
    const uint64_t seed = phase_seed(staging_.scene.seed, frame);
    if (counted_) {
      emit_list(executor_, listed, tint, seed, sources);
      return {};
    }
    const auto emit_and_count = [=] HOLOSUM_HD(int64_t i) {
      const dvec3 at = listed.position(i);
      sources[i] = listed.source(i, at, tint, seed);
      return Census::of(listed.placed(i, at));
    };
    executor_.reduce_to_parts("emit arrays", arrays_.count, Census{}, emit_and_count, Add{}, census_);
    counted_ = true;
    return {};
  }

  Placement place(const Staging& /*staging*/, int64_t /*frame*/, const std::stop_token& /*stop*/) override {
    if (!counted_) return listed_->as_physical(take_census(executor_, arrays_.count, *listed_));
    Census census;
    for (const Census& part : census_.to_host()) census = census + part;
    return listed_->as_physical(census.placement(arrays_.count));
  }

  void preview(DeviceSpan<PreviewPoint> points) override { gather_preview(executor_, arrays_.count, *listed_, points); }

 private:
  Executor executor_;
  SourceArrays arrays_;
  Buffer<vec3> colours_{executor_.memory()};
  Staging staging_;
  std::optional<ListedSources<ArrayList>> listed_;
  bool counted_ = false;  ///< `census_` holds the parts of this staging's.
  Buffer<Census> census_{executor_.memory()};
};

}  // namespace holosum
