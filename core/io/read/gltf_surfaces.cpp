// glTF's triangles and points, with their base colours.
#include <algorithm>
#include <cmath>
#include <glm/glm.hpp>

#include "core/data/colour.hpp"
#include "core/io/read/float_picture.hpp"
#include "core/io/read/gltf.hpp"
#include "core/io/read/gltf_scene.hpp"
#include "core/io/read/scalar.hpp"
#include "core/io/read/texture.hpp"

namespace holosum {
namespace {

using glm::dmat3;
using glm::dmat4;
using glm::dvec3;
using glm::dvec4;

/// glTF's colours are linear light.
Cloud::Colour colour_of(const dvec3& light) {
  const auto level = [](double value) { return srgb_encoded(std::clamp(float_or_zero(value), 0.0F, 1.0F)); };
  return {level(light.x), level(light.y), level(light.z)};
}

/// What gives a material its colour.
struct BaseColour {
  std::array<double, 4> factor{1, 1, 1, 1};
  Json texture, transform = Json::object();
  std::string alpha_mode;
  double cutoff;

  explicit BaseColour(const Json& material)
      : alpha_mode(material.value("alphaMode", "OPAQUE")), cutoff(material.value("alphaCutoff", 0.5)) {
    const auto take = [&](const Json& from, const char* factor_key, const char* texture_key) {
      factor = from.value(factor_key, factor);
      texture = from.value(texture_key, texture);
    };
    take(material.value("pbrMetallicRoughness", Json::object()), "baseColorFactor", "baseColorTexture");
    if (const Json* const glossy = extension_of(material, "KHR_materials_pbrSpecularGlossiness"))
      take(*glossy, "diffuseFactor", "diffuseTexture");
    if (const Json* const moved = extension_of(texture, "KHR_texture_transform")) transform = *moved;
  }

  [[nodiscard]] dvec3 light(const dvec4& colour) const {
    return dvec3(colour) * (alpha_mode == "BLEND" ? colour.w : 1);
  }

  [[nodiscard]] std::vector<dvec4> uvs(const GltfPart& part) const {
    const int64_t set = whole_in(transform, "texCoord", whole_in(texture, "texCoord", 0));
    std::vector<dvec4> places = part.primitive->attribute(fmt::format("TEXCOORD_{}", set), part.node->weights);
    const auto offset = transform.value("offset", Pair{0, 0}), scale = transform.value("scale", Pair{1, 1});
    const double angle = transform.value("rotation", 0.0), cosine = std::cos(angle), sine = std::sin(angle);
    for (dvec4& place : places) {
      const double u = scale[0] * place.x, v = scale[1] * place.y;
      place = {offset[0] + cosine * u + sine * v, offset[1] - sine * u + cosine * v, 0, 0};
    }
    return places;
  }
};

dmat3 for_normals(const dmat4& matrix) { return glm::transpose(glm::inverse(dmat3(matrix))); }

/// Each vertex goes by the weighted mean of its joints' matrices, or by the first joint if it names none.
void apply_skin(const GltfPart& part, std::span<dvec4> positions, std::span<dvec4> normals) {
  const std::vector<dmat4>& joints = part.node->joints;
  std::vector<dmat4> sums(positions.size(), dmat4(0));
  for (int set = 0; part.primitive->has(fmt::format("WEIGHTS_{}", set)); ++set) {
    const std::vector<dvec4> numbers = part.primitive->attribute(fmt::format("JOINTS_{}", set)),
                             weights = part.primitive->attribute(fmt::format("WEIGHTS_{}", set));
    for (size_t i = 0; i < numbers.size(); ++i) {
      for (int k = 0; k < 4; ++k) {
        if (weights[i][k] == 0) continue;
        if (!(numbers[i][k] >= 0 && numbers[i][k] < static_cast<double>(joints.size())))
          refuse("a vertex uses joint {}, but its skin has {}", numbers[i][k], joints.size());
        sums[i] += weights[i][k] * joints[static_cast<size_t>(numbers[i][k])];
      }
    }
  }
  for (size_t i = 0; i < positions.size(); ++i) {
    const dmat4 matrix = sums[i][3][3] > 0 ? sums[i] / sums[i][3][3] : joints[0];
    positions[i] = matrix * dvec4(dvec3(positions[i]), 1);
    if (!normals.empty()) normals[i] = dvec4(for_normals(matrix) * dvec3(normals[i]), 0);
  }
}

class SurfaceCollector {
 public:
  SurfaceCollector(GltfData& data, const SceneFile& file, Cloud& cloud) : data_(&data), file_(&file), cloud_(&cloud) {}

  void add(const GltfPart& part) {
    const auto& [primitive, node] = part;
    const int64_t index =
        primitive->described().contains("material") ? whole_in(primitive->described(), "material") : -1;
    const BaseColour base(index < 0 ? Json::object() : data_->entry("materials", index));
    const auto [material, added] = materials_.try_emplace(index, cloud_->materials.size());
    if (added) {
      const auto [red, green, blue, alpha] = base.factor;
      cloud_->materials.push_back({colour_of(base.light({red, green, blue, alpha})), texture_of(base)});
    }
    std::vector<dvec4> positions = primitive->attribute("POSITION", node->weights),
                       normals = primitive->attribute("NORMAL", node->weights);
    const std::vector<dvec4> colours = primitive->attribute("COLOR_0", node->weights), uvs = base.uvs(part);
    if (!node->joints.empty()) apply_skin(part, positions, normals);

    for (const dmat4& matrix : node->instances) {
      file_->workers.throw_if_stopped();
      const auto first = static_cast<uint32_t>(cloud_->size());
      const dmat3 turn = for_normals(matrix);
      append(cloud_->normals, normals, {}, [&](const dvec4& stored) {
        const dvec3 normal = glm::normalize(turn * dvec3(stored));
        return Cloud::Normal{float_or_zero(normal.x), float_or_zero(normal.y), float_or_zero(normal.z)};
      });
      append(cloud_->colours, colours, kWhite, [&](const dvec4& colour) { return colour_of(base.light(colour)); });
      append(cloud_->uvs, uvs, {}, [](const dvec4& uv) { return Cloud::Uv{float_or_zero(uv.x), float_or_zero(uv.y)}; });
      append(cloud_->positions, positions, {}, [&](const dvec4& stored) {
        const dvec4 at = matrix * dvec4(dvec3(stored), 1);
        return Cloud::Position{at.x, at.y, at.z};
      });
      const bool mirrored = glm::determinant(node->joints.empty() ? matrix : node->joints[0]) < 0;
      for (const auto& [a, b, c] : primitive->triangles())
        cloud_->triangles.push_back({first + a, first + (mirrored ? c : b), first + (mirrored ? b : c)});
      cloud_->triangle_materials.resize(cloud_->triangles.size(), material->second);
    }
    lit_ |= std::ranges::any_of(colours, [](const dvec4& c) { return c.x > 0 || c.y > 0 || c.z > 0; });
  }

  void finish() {
    if (!lit_) cloud_->colours = Bulk<Cloud::Colour>();
    if (!cloud_->colours.empty()) cloud_->colours.resize(cloud_->size(), kWhite);
    if (!cloud_->normals.empty()) cloud_->normals.resize(cloud_->size(), {});
    if (!cloud_->uvs.empty()) cloud_->uvs.resize(cloud_->size(), {});
  }

 private:
  static constexpr Cloud::Colour kWhite{1, 1, 1};

  /// The vertices before these that had no such value get the `usual` one.
  template <typename Value, typename Convert>
  void append(Bulk<Value>& column, const std::vector<dvec4>& values, const Value& usual, Convert convert) {
    if (values.empty()) return;
    column.resize(cloud_->size(), usual);
    std::ranges::transform(values, std::back_inserter(column), convert);
  }

  int texture_of(const BaseColour& base) {
    if (base.texture.is_null()) return -1;
    const Json& texture = data_->entry("textures", whole_in(base.texture, "index"));
    if (!texture.contains("source")) return -1;
    const int64_t source = whole_in(texture, "source");
    const auto [entry, added] = textures_.try_emplace({source, base.alpha_mode, base.cutoff});
    if (!added) return entry->second;
    const Json& image = data_->entry("images", source);
    const std::string uri = image.value("uri", "");
    entry->second = uri.empty() ? add_embedded_texture(data_->view(whole_in(image, "bufferView")), *cloud_)
                    : uri.starts_with("data:") ? add_embedded_texture(bytes_in_uri(uri), *cloud_)
                                               : add_texture_file(percent_decoded(uri), *file_, *cloud_);
    if (entry->second < 0 || base.alpha_mode == "OPAQUE") return entry->second;
    Picture& picture = cloud_->textures.back();
    if (base.alpha_mode == "MASK") {
      for (uint16_t& alpha : picture.alpha)
        alpha = alpha * base.factor[3] < base.cutoff * picture.white() ? 0 : picture.white();
    }
    if (!picture.alpha.empty()) picture = picture_of(light_of(picture, {}));
    return entry->second;
  }

  GltfData* data_;
  const SceneFile* file_;
  Cloud* cloud_;
  std::map<int64_t, uint32_t> materials_;
  std::map<std::tuple<int64_t, std::string, double>, int> textures_;
  bool lit_ = false;
};

}  // namespace

void add_gltf_surfaces(GltfData& data, std::span<const GltfPart> parts, const SceneFile& file, Cloud& cloud) {
  SurfaceCollector collector(data, file, cloud);
  for (const GltfPart& part : parts) collector.add(part);
  collector.finish();
}

}  // namespace holosum
