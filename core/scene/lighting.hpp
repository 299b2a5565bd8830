// How bright a point is: its colour in a channel, its shading, and the share of its light that the hologram holds.
#pragma once

#include <span>

#include "core/data/colour.hpp"
#include "core/engine/sum.hpp"
#include "core/scene/scene.hpp"
#include "core/scene/space.hpp"

namespace holosum {

HOLOSUM_HD inline float linear_light(float srgb) { return srgb_decoded(srgb); }
HOLOSUM_HD inline vec3 linear_light(const vec3& srgb) {
  return {linear_light(srgb.x), linear_light(srgb.y), linear_light(srgb.z)};
}

/// A channel's intensity is the dot product of this with a colour in linear light. It is the luminance where there is
/// only one channel, or its light is invisible.
vec3 colour_response(std::span<const Sum> channels, int channel);

/// A source of a `wavelength` column belongs to every channel that is this close.
inline constexpr float kSameWavelength = 0.5e-9F;

/// Throws InputError if one of the scene's wavelengths has no channel.
void require_channels(const Scene& scene, std::span<const Sum> channels);

/// Two factors on a point's intensity.
struct Shading {
  float foreshortening = 1;  ///< |n_z|, since a steep face has more points per area of the picture.
  float brightness = 1;      ///< 0.1 + 0.9 Lambert, lit from the upper left.
};

/// Both sides of a surface are lit, since files disagree on which is outside. A zero `face` is left unshaded.
HOLOSUM_HD inline Shading shading(const vec3& face, const vec3& normal) {
  constexpr float kEdgeOn = 1e-3F;  // A plane seen edge on is still a line.
  const vec3 toward_light(-0.36F, 0.48F, 0.8F);
  if (glm::dot(face, face) == 0) return {};
  const float lambert = (face.z < 0 ? -1.0F : 1.0F) * glm::dot(normal, toward_light);
  return {larger(fabsf(face.z), kEdgeOn), 0.1F + 0.9F * larger(lambert, 0)};
}

/// The hologram as an opening that a source's cone of light falls on.
struct Aperture {
  vec2 half_size;
  vec2 tangent;  ///< Finite, but huge where nothing limits the cone.

  [[nodiscard]] HOLOSUM_HD bool is_lit_by(const vec3& source) const {
    const vec2 reach = fabsf(source.z) * tangent;
    return fabsf(source.x) < half_size.x + reach.x && fabsf(source.y) < half_size.y + reach.y;
  }

  /// sum(w_x^2) sum(w_y^2) / z^2, as integrals: the power that a source of amplitude 1 sends through the hologram.
  [[nodiscard]] HOLOSUM_HD float coverage(const vec3& source) const {
    const float depth = larger(fabsf(source.z), 1e-9F);
    return covered(source.x / depth, half_size.x / depth, tangent.x) *
           covered(source.y / depth, half_size.y / depth, tangent.y);
  }

  /// The factor on a source's amplitude that brings its power to `wanted`, but at most 4 times a centred source's.
  [[nodiscard]] HOLOSUM_HD float compensation(const vec3& source, float wanted) const {
    return sqrtf(wanted / larger(coverage(source), coverage({0, 0, source.z}) / 16));
  }

 private:
  /// The integral of w^2 over the hologram along one axis, with every length divided by |z|.
  HOLOSUM_HD static float covered(float at, float half, float cone) {
    const float reach = smaller(cone, 1);  // Beyond 45 degrees, 1 / R^2 leaves little to add.
    return reach * (weight_integral((half - at) / reach) + weight_integral((half + at) / reach));
  }

  /// The integral of w^2 from 0 to t, for a reach of 1. On the edge, w = 3 q^2 - 2 q^3 with q = 5 (1 - |u|), and
  /// the integral of w^2 from 0 to q is 9/5 q^5 - 2 q^6 + 4/7 q^7, which is 13/35 at q = 1.
  HOLOSUM_HD static float weight_integral(float t) {
    if (fabsf(t) <= 0.8F) return t;
    const float q = larger(5 * (1 - fabsf(t)), 0);
    const float beyond = square(square(q)) * q * (9.0F / 5 + q * (4.0F / 7 * q - 2));
    return copysignf(0.8F + (13.0F / 35 - beyond) / 5, t);
  }
};

/// Makes a model's sources.
struct Lamp {
  Aperture aperture;
  bool compensate;
  float power;  ///< That compensation brings each source to.

  [[nodiscard]] HOLOSUM_HD Source source(const dvec3& position, float amplitude, float phase) const {
    const vec3 at(position);
    if (!aperture.is_lit_by(at)) amplitude = 0;
    if (compensate && amplitude != 0) amplitude *= aperture.compensation(at, power);
    return {position.x, position.y, position.z, amplitude, phase};
  }
};

Aperture aperture_of(const Sum& channel);
/// With each axis's widest cone among the channels.
Aperture widest_aperture(std::span<const Sum> channels);

}  // namespace holosum
