// A point's amplitude, phase and colour, as its file gives them.
#pragma once

#include "core/base/random.hpp"
#include "core/scene/lighting.hpp"

namespace holosum {

/// Uploads the cloud's triples of floats as vectors.
inline void upload_vectors(const Bulk<std::array<float, 3>>& from, Memory& memory, Buffer<vec3>& to) {
  static_assert(sizeof(vec3) == sizeof(from[0]));
  to.resize(from.size());
  if (!from.empty()) memory.upload(to.data(), from.data(), to.span().size_bytes());
}

/// Which of the scene's light one channel takes.
struct Tint {
  vec3 response;
  float wavelength;  ///< 0 takes every source.
};

inline Tint tint_of(std::span<const Sum> channels, int channel) {
  return {colour_response(channels, channel), static_cast<float>(channels[channel].wavelength)};
}

/// What any of the channels takes.
inline Tint tint_of_all(std::span<const Sum> channels) {
  Tint all{vec3(0), 0};
  for (int channel = 0; channel < std::ssize(channels); ++channel) all.response += colour_response(channels, channel);
  return all;
}

/// Each array may be empty.
struct Paint {
  DeviceSpan<const vec3> colours;  ///< In linear light.
  DeviceSpan<const float> amplitudes, phases, wavelengths;

  [[nodiscard]] HOLOSUM_HD vec3 colour(int64_t i) const { return colours.empty() ? vec3(1) : colours[i]; }

  [[nodiscard]] HOLOSUM_HD float amplitude(int64_t i, const Tint& tint) const {
    if (!wavelengths.empty() && tint.wavelength > 0 && fabsf(wavelengths[i] - tint.wavelength) > kSameWavelength) {
      return 0;
    }
    if (!amplitudes.empty()) return amplitudes[i];
    return colours.empty() ? 1 : sqrtf(std::max(glm::dot(colours[i], tint.response), 0.0F));
  }

  [[nodiscard]] HOLOSUM_HD float phase(int64_t i, uint64_t seed) const {
    return phases.empty() ? static_cast<float>(kTwoPi) * random_unit(seed, i) : phases[i];
  }
};

/// Owns a Paint's arrays.
struct PaintBuffers {
  explicit PaintBuffers(Memory& memory) : colours(memory), amplitudes(memory), phases(memory), wavelengths(memory) {}

  template <class Executor>
  void upload(const Executor& executor, const Cloud& cloud, bool physical = false) {
    upload_vectors(cloud.colours, executor.memory(), colours);
    vec3* const colour = colours.data();
    executor.for_each("decode colours", std::ssize(cloud.colours),
                      [=] HOLOSUM_HD(int64_t i) { colour[i] = linear_light(colour[i]); });
    if (physical || !cloud.sources_if_physical) {
      amplitudes.assign(cloud.amplitudes);
      phases.assign(cloud.phases);
    }
    wavelengths.assign(cloud.wavelengths);
  }

  [[nodiscard]] Paint view() const { return {colours.span(), amplitudes.span(), phases.span(), wavelengths.span()}; }

  Buffer<vec3> colours;
  Buffer<float> amplitudes, phases, wavelengths;
};

}  // namespace holosum
