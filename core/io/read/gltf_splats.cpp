// KHR_gaussian_splatting, and its drafts, which keep a splat's colour and opacity in COLOR_0.
#include <algorithm>
#include <cmath>
#include <glm/gtc/quaternion.hpp>

#include "core/data/colour.hpp"
#include "core/data/colour_harmonics.hpp"
#include "core/io/read/gltf_scene.hpp"
#include "core/io/read/splats.hpp"

namespace holosum {
namespace {

using glm::dmat3;
using glm::dvec3;
using glm::dvec4;

constexpr int kMostHarmonics = 15;

/// Of the harmonic that has this place in Cloud::harmonics.
std::string harmonic_name(int index) {
  const int degree = harmonic_degree_of(index) + 1;
  return fmt::format("{}:SH_DEGREE_{}_COEF_{}", kGltfSplats, degree, index + 1 - degree * degree);
}

/// Jacobi's rotations make the columns of A perpendicular and keep A Aᵀ, which is the Gaussian's covariance.
Cloud::Splat splat_of(dmat3 axes, double opacity) {
  constexpr int kSweeps = 5;
  for (int step = 0; step < 3 * kSweeps; ++step) {
    const dvec3 a = axes[step % 3], b = axes[(step + 1) % 3];
    const double twice = 2 * glm::dot(a, b);
    if (std::abs(twice) <= 1e-7 * glm::length(a) * glm::length(b)) continue;
    const double angle = std::atan(twice / (glm::dot(a, a) - glm::dot(b, b))) / 2;
    axes[step % 3] = std::cos(angle) * a + std::sin(angle) * b;
    axes[(step + 1) % 3] = std::cos(angle) * b - std::sin(angle) * a;
  }
  Cloud::Splat splat{.opacity = float_or_zero(opacity)};
  for (int axis = 0; axis < 3; ++axis) {
    splat.radii[axis] = float_or_zero(glm::length(axes[axis]));
    axes[axis] = glm::normalize(axes[axis]);
  }
  const glm::dquat turn = glm::quat_cast(glm::determinant(axes) < 0 ? -axes : axes);
  splat.rotation = {float_or_zero(turn.w), float_or_zero(turn.x), float_or_zero(turn.y), float_or_zero(turn.z)};
  return valid_splat(splat);
}

/// [i][j] is the integral of Yi(d) Yj(Rᵀ d) over all directions d, for the matrix's rotation R. Four of Gauss's
/// heights, each with eight directions round it, give that exactly.
std::array<std::array<float, kMostHarmonics>, kMostHarmonics> harmonic_turn(const dmat3& matrix) {
  const dmat3 back =
      glm::transpose(dmat3(glm::normalize(matrix[0]), glm::normalize(matrix[1]), glm::normalize(matrix[2])));
  const auto harmonics = [](const dvec3& d) {
    return harmonics_at(float_or_zero(d.x), float_or_zero(d.y), float_or_zero(d.z));
  };
  std::array<std::array<float, kMostHarmonics>, kMostHarmonics> turn{};
  for (int node = 0; node < 32; ++node) {
    const double outer = node % 2 == 0 ? 1 : -1, angle = std::numbers::pi / 4 * (node >> 2);
    const double z = (node % 4 < 2 ? 1 : -1) * std::sqrt((3 + outer * std::sqrt(4.8)) / 7), r = std::sqrt(1 - z * z);
    const auto weight = static_cast<float>(std::numbers::pi / 4 * (18 - outer * std::sqrt(30.0)) / 36);
    const dvec3 direction(r * std::cos(angle), r * std::sin(angle), z);
    const auto after = harmonics(direction), before = harmonics(glm::normalize(back * direction));
    for (int i = 0; i < kMostHarmonics; ++i) {
      for (int j = 0; j < kMostHarmonics; ++j) turn[i][j] += weight * after[i] * before[j];
    }
  }
  return turn;
}

/// A primitive's splats, in its own axes and with their colours in sRGB.
class StoredSplats {
 public:
  StoredSplats(GltfData& data, const GltfPart& part, int harmonic_count) : each_(harmonic_count) {
    const auto attribute = [&](const std::string& name) {
      std::vector<dvec4> values = part.primitive->attribute(name, part.node->weights);
      data.forget_accessors();
      return values;
    };
    const auto own = [&](const std::string& name) {
      const std::string full = fmt::format("{}:{}", kGltfSplats, name);
      return attribute(part.primitive->has(full) ? full : '_' + name);
    };
    positions_ = attribute("POSITION");
    rotations_ = own("ROTATION");
    scales_ = own("SCALE");
    colours_ = own("SH_DEGREE_0_COEF_0");
    for (dvec4& colour : colours_) colour = dvec4(0.5 + kConstantHarmonic * dvec3(colour), 1);
    if (colours_.empty()) colours_ = attribute("COLOR_0");
    if (rotations_.empty() || scales_.empty() || colours_.empty())
      refuse("splats need a rotation, a scale and a colour");
    if (std::ranges::any_of(scales_, [](const dvec4& s) { return s.x < 0 || s.y < 0 || s.z < 0; }))
      refuse("a splat has a negative scale; export the scales themselves, not their logarithms");
    const std::vector<dvec4> opacities = own("OPACITY");
    for (size_t i = 0; i < opacities.size(); ++i) colours_[i].w = opacities[i].x;

    harmonics_.assign(positions_.size() * each_, glm::vec3(0));
    for (int k = 0; k < each_; ++k) {
      const std::vector<dvec4> values = attribute(harmonic_name(k));
      for (size_t i = 0; i < values.size(); ++i)
        harmonics_[i * each_ + k] = {float_or_zero(values[i].x), float_or_zero(values[i].y),
                                     float_or_zero(values[i].z)};
    }
    if (extension_of(part.primitive->described(), kGltfSplats)->value("colorSpace", "").starts_with("lin"))
      encode_colours();
  }

  void add_to(Cloud& cloud, const glm::dmat4& matrix) const {
    const auto turn = harmonic_turn(dmat3(matrix));
    for (size_t i = 0; i < positions_.size(); ++i) {
      const dvec4 at = matrix * dvec4(dvec3(positions_[i]), 1), q = rotations_[i], colour = colours_[i];
      dmat3 axes = dmat3(matrix) * glm::mat3_cast(glm::normalize(glm::dquat::wxyz(q.w, q.x, q.y, q.z)));
      // A flat splat needs some thickness to have a third axis.
      for (int axis = 0; axis < 3; ++axis)
        axes[axis] *= std::max(scales_[i][axis], 1e-9 * glm::length(dvec3(scales_[i])));
      cloud.positions.push_back({at.x, at.y, at.z});
      cloud.splats.push_back(splat_of(axes, colour.w));
      cloud.colours.push_back({float_or_zero(colour.x), float_or_zero(colour.y), float_or_zero(colour.z)});
      for (int k = 0; k < each_; ++k) {
        glm::vec3 sum(0);
        for (int j = 0; j < each_; ++j) sum += turn[k][j] * harmonics_[i * each_ + j];
        for (const float part : {sum.x, sum.y, sum.z}) cloud.harmonics.push_back(float_or_zero(part));
      }
    }
  }

 private:
  /// The harmonics follow the slope of sRGB's curve about each colour.
  void encode_colours() {
    constexpr float kStep = 0.02F;
    for (size_t i = 0; i < colours_.size(); ++i) {
      for (int channel = 0; channel < 3; ++channel) {
        const float light = std::max(float_or_zero(colours_[i][channel]), 0.0F);
        colours_[i][channel] = srgb_encoded(light);
        const float slope = (srgb_encoded(light + kStep) - srgb_encoded(light)) / kStep;
        for (int k = 0; k < each_; ++k) harmonics_[i * each_ + k][channel] *= slope;
      }
    }
  }

  int each_;
  std::vector<dvec4> positions_, rotations_, scales_, colours_;
  std::vector<glm::vec3> harmonics_;
};

}  // namespace

void add_gltf_splats(GltfData& data, std::span<const GltfPart> parts, Cloud& cloud) {
  for (const GltfPart& part : parts) {
    int count = 0;
    while (count < kMostHarmonics && part.primitive->has(harmonic_name(count))) ++count;
    cloud.harmonic_degree = std::max(cloud.harmonic_degree, harmonic_degree_of(count));
  }
  for (const GltfPart& part : parts) {
    const StoredSplats stored(data, part, cloud.harmonic_count());
    for (const glm::dmat4& matrix : part.node->instances) stored.add_to(cloud, matrix);
  }
}

}  // namespace holosum
