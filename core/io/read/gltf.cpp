#include "core/io/read/gltf.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "core/io/read/gltf_data.hpp"
#include "core/io/read/scalar.hpp"
#include "core/io/write/little_endian.hpp"

namespace holosum {
namespace {

constexpr int kUnsignedInt = 5125, kFloat = 5126;
constexpr const char *kDraco = "KHR_draco_mesh_compression", *kTextureTransform = "KHR_texture_transform";

/// Extensions that the rewriting undoes, and ones that assimp knows or that change nothing in a hologram.
constexpr auto kRewritten = std::to_array<std::string_view>(
    {"KHR_mesh_quantization", "EXT_meshopt_compression", "KHR_meshopt_compression", kDraco, kTextureTransform});
constexpr auto kPassed = std::to_array<std::string_view>(
    {"KHR_materials_pbrSpecularGlossiness", "KHR_materials_unlit", "KHR_lights_punctual"});

bool is_used(std::string_view attribute) {
  return attribute == "POSITION" || attribute == "NORMAL" || attribute == "COLOR_0" ||
         attribute.starts_with("TEXCOORD_");
}

/// The entries of an object's list, which it may lack.
std::span<Json> entries(Json& object, const char* list) {
  return object.contains(list) ? std::span(object[list].get_ref<Json::array_t&>()) : std::span<Json>();
}

bool is_of_floats(const GltfData& data, const Json& attributes, const std::string& name) {
  return whole_in(data.entry("accessors", whole_in(attributes, name.c_str())), "componentType") == kFloat;
}

bool needs_rewriting(GltfData& data) {
  bool needed = false;
  for (const std::string list : {"extensionsRequired", "extensionsUsed"}) {
    for (const Json& extension : entries(data.document(), list.c_str())) {
      const auto& name = extension.get_ref<const std::string&>();
      const bool rewritten = std::ranges::count(kRewritten, name) > 0;
      needed |= rewritten;
      if (list == "extensionsRequired" && !rewritten && std::ranges::count(kPassed, name) == 0) {
        refuse("the file requires the extension {}, which holosum does not read; export it without that",
               excerpt(name));
      }
    }
  }
  // glTF 1 keeps its meshes by name, and has none of this.
  if (!data.document().contains("meshes") || !data.document()["meshes"].is_array()) return false;
  for (Json& mesh : entries(data.document(), "meshes")) {
    for (const Json& primitive : entries(mesh, "primitives")) {
      for (const auto& [name, accessor] : primitive.at("attributes").items()) {
        needed |= is_used(name) && name != "COLOR_0" && !is_of_floats(data, primitive["attributes"], name);
      }
    }
  }
  return needed;
}

/// The texture that gives a material its colour, or null.
const Json* colour_texture(const Json& material) {
  const Json* const glossy = extension_of(material, "KHR_materials_pbrSpecularGlossiness");
  if (glossy != nullptr && glossy->contains("diffuseTexture")) return &(*glossy)["diffuseTexture"];
  const Json::json_pointer base("/pbrMetallicRoughness/baseColorTexture");
  return material.contains(base) ? &material[base] : nullptr;
}

void transform_uvs(const Json& transform, GltfValues& uvs) {
  const auto offset = transform.value("offset", Pair{0, 0}), scale = transform.value("scale", Pair{1, 1});
  const double angle = transform.value("rotation", 0.0), cosine = std::cos(angle), sine = std::sin(angle);
  for (size_t i = 0; uvs.width == 2 && i < uvs.numbers.size(); i += 2) {
    const double u = scale[0] * uvs.numbers[i], v = scale[1] * uvs.numbers[i + 1];
    uvs.numbers[i] = offset[0] + cosine * u + sine * v;
    uvs.numbers[i + 1] = offset[1] - sine * u + cosine * v;
  }
}

/// Once the coordinates have been moved, only its choice among their sets is left of a texture's transform.
void remove_texture_transforms(Json& value) {
  if (const Json* const transform = extension_of(value, kTextureTransform)) {
    value["texCoord"] = whole_in(*transform, "texCoord", whole_in(value, "texCoord", 0));
    value["extensions"].erase(kTextureTransform);
  }
  if (value.is_structured()) std::ranges::for_each(value, remove_texture_transforms);
}

class Rewriter {
 public:
  explicit Rewriter(GltfData& data) : data_(&data) {}

  std::string plain_glb() {
    Json& document = data_->document();
    place_skinned_meshes();
    for (Json& mesh : entries(document, "meshes")) {
      mesh.erase("weights");
      for (Json& primitive : entries(mesh, "primitives")) rewrite(primitive);
    }
    for (Json& image : entries(document, "images")) {
      if (image.contains("bufferView")) image["bufferView"] = add_view(data_->view(whole_in(image, "bufferView")));
    }
    std::ranges::for_each(entries(document, "materials"), remove_texture_transforms);
    for (const char* key : {"animations", "skins", "extensionsRequired"}) document.erase(key);
    Json used = Json::array();
    for (const Json& name : entries(document, "extensionsUsed")) {
      if (std::ranges::count(kRewritten, name.get<std::string>()) == 0) used.push_back(name);
    }
    document["extensionsUsed"] = std::move(used);
    document["accessors"] = std::move(accessors_);
    document["bufferViews"] = std::move(views_);
    document["buffers"] = Json::array({{{"byteLength", binary_.size()}}});

    std::string text = document.dump(), glb = "glTF";
    text.append(-text.size() % 4, ' ');
    const size_t size = 28 + text.size() + binary_.size();
    require_room(size);
    for (const size_t word : {size_t{2}, size, text.size()}) append_little_endian(glb, word, 4);
    glb.append("JSON").append(text);
    append_little_endian(glb, binary_.size(), 4);
    glb.append("BIN", 4).append(binary_);
    return glb;
  }

 private:
  static void require_room(size_t bytes) {
    if (bytes > std::numeric_limits<uint32_t>::max()) refuse("unpacked, the meshes pass the limit of 4 GB for glTF");
  }

  /// A skinned mesh goes by its joints and not by its node, and their matrices are what undoes its quantisation. At
  /// rest all joints agree, so it is hung on the first.
  void place_skinned_meshes() {
    Json& document = data_->document();
    for (size_t index = 0, count = entries(document, "nodes").size(); index < count; ++index) {
      Json& node = document["nodes"][index];
      node.erase("weights");
      if (!node.contains("skin")) continue;
      const Json& skin = data_->entry("skins", whole_in(node, "skin"));
      node.erase("skin");
      if (!node.contains("mesh") || !skin.contains("inverseBindMatrices")) continue;
      const Json& primitive = data_->entry("meshes", whole_in(node, "mesh")).at("primitives").at(0);
      if (is_of_floats(*data_, primitive.at("attributes"), "POSITION")) continue;
      const GltfValues matrices = data_->accessor(whole_in(skin, "inverseBindMatrices"));
      const int64_t joint = whole_in({{"joint", skin.at("joints").at(0)}}, "joint");
      if (matrices.width != 16 || std::cmp_greater_equal(joint, count)) refuse("the skin of node {} is damaged", index);
      Json hung{{"mesh", node["mesh"]},
                {"matrix", std::vector(matrices.numbers.begin(), matrices.numbers.begin() + 16)}};
      node.erase("mesh");
      document["nodes"][joint]["children"].push_back(document["nodes"].size());
      document["nodes"].push_back(std::move(hung));
    }
  }

  void rewrite(Json& primitive) {
    const Json* const packed = extension_of(primitive, kDraco);
    DracoPrimitive draco = packed != nullptr ? data_->draco(primitive, *packed) : DracoPrimitive();
    const auto [moved, transform] = texture_transform(primitive);
    Json attributes = Json::object();
    for (const auto& [name, accessor] : primitive.at("attributes").items()) {
      if (!is_used(name)) continue;
      const auto unpacked = draco.attributes.find(name);
      const int64_t index = whole_in(primitive["attributes"], name.c_str());
      if (unpacked == draco.attributes.end() && name != moved) {
        attributes[name] = shared<float>(index);
        continue;
      }
      GltfValues values = unpacked != draco.attributes.end() ? std::move(unpacked->second) : data_->accessor(index);
      if (name == moved) transform_uvs(*transform, values);
      attributes[name] = add<float>(values);
    }
    Json plain{{"attributes", std::move(attributes)}, {"mode", whole_in(primitive, "mode", 4)}};
    if (primitive.contains("material")) plain["material"] = primitive["material"];
    if (packed != nullptr) {
      plain["mode"] = draco.indices.numbers.empty() ? 0 : 4;
      if (!draco.indices.numbers.empty()) plain["indices"] = add<uint32_t>(draco.indices);
    } else if (primitive.contains("indices")) {
      plain["indices"] = shared<uint32_t>(whole_in(primitive, "indices"));
    }
    primitive = std::move(plain);
  }

  /// The attribute that the primitive's colour texture moves, and how; or nothing.
  [[nodiscard]] std::pair<std::string, const Json*> texture_transform(const Json& primitive) const {
    const Json* const texture = primitive.contains("material")
                                    ? colour_texture(data_->entry("materials", whole_in(primitive, "material")))
                                    : nullptr;
    const Json* const transform = texture != nullptr ? extension_of(*texture, kTextureTransform) : nullptr;
    if (transform == nullptr) return {};
    return {fmt::format("TEXCOORD_{}", whole_in(*transform, "texCoord", whole_in(*texture, "texCoord", 0))), transform};
  }

  template <typename Number>
  size_t shared(int64_t accessor) {
    const auto [known, added] = shared_.try_emplace({accessor, std::is_integral_v<Number>});
    return added ? known->second = add<Number>(data_->accessor(accessor)) : known->second;
  }

  template <typename Number>
  size_t add(const GltfValues& values) {
    constexpr bool kIndices = std::is_integral_v<Number>;
    if (values.width > (kIndices ? 1 : 4)) refuse("a mesh has items of {} numbers", values.width);
    Bulk<Number> numbers(values.numbers.size());
    std::ranges::transform(values.numbers, numbers.begin(), [](double value) {
      if (kIndices && !(value >= 0 && value < 0x1p32)) refuse("a face uses a vertex that its mesh lacks");
      return kIndices ? static_cast<Number>(value) : static_cast<Number>(float_or_nan(value));
    });
    accessors_.push_back(
        {{"bufferView", add_view({reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)})},
         {"componentType", kIndices ? kUnsignedInt : kFloat},
         {"count", values.count()},
         {"type", values.width == 1 ? "SCALAR" : fmt::format("VEC{}", values.width)}});
    return accessors_.size() - 1;
  }

  size_t add_view(std::string_view bytes) {
    require_room(binary_.size() + bytes.size());
    views_.push_back({{"buffer", 0}, {"byteOffset", binary_.size()}, {"byteLength", bytes.size()}});
    binary_.append(bytes).append(-bytes.size() % 4, '\0');
    return views_.size() - 1;
  }

  GltfData* data_;
  Json accessors_ = Json::array(), views_ = Json::array();
  std::string binary_;
  std::map<std::pair<int64_t, bool>, size_t> shared_;
};

}  // namespace

CheckedMesh check_gltf(const SceneFile& file) {
  // assimp also reads glTF 1, whose GLB is laid out otherwise.
  if (file.bytes.starts_with("glTF\1")) return {};
  try {
    GltfData data(file);
    if (!needs_rewriting(data)) return {};
    return {.rewritten = Rewriter(data).plain_glb(), .files = data.files()};
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    refuse("the glTF is damaged: {}", excerpt(cause.substr(cause.find(' ') + 1)));
  }
}

std::string percent_decoded(std::string_view uri) {
  std::string name;
  for (size_t i = 0; i < uri.size(); ++i) {
    uint8_t byte = 0;
    const bool escape = uri[i] == '%' && i + 2 < uri.size() &&
                        std::from_chars(&uri[i + 1], &uri[i + 2] + 1, byte, 16).ptr == &uri[i + 2] + 1;
    name += escape ? static_cast<char>(byte) : uri[i];
    if (escape) i += 2;
  }
  return name;
}

}  // namespace holosum
