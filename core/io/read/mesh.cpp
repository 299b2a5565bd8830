// OBJ, STL, OFF and glTF 1, through assimp.
#include <assimp/DefaultIOSystem.h>
#include <assimp/MemoryIOWrapper.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <algorithm>
#include <assimp/Importer.hpp>
#include <cmath>
#include <map>
#include <set>
#include <span>

#include "core/data/colour.hpp"
#include "core/io/read/cloud_writer.hpp"
#include "core/io/read/gltf.hpp"
#include "core/io/read/mesh_text.hpp"
#include "core/io/read/texture.hpp"

namespace holosum {
namespace {

/// The scene from memory, and the materials and buffers that it names from beside it.
class SceneFiles final : public Assimp::IOSystem {
 public:
  SceneFiles(std::string name, std::string_view bytes) : name_(std::move(name)), bytes_(bytes) {}

  bool Exists(const char* name) const override { return name == name_ || disk_.Exists(name); }

  Assimp::IOStream* Open(const char* name, const char* mode) override {
    if (name == name_)
      return new Assimp::MemoryIOStream(reinterpret_cast<const uint8_t*>(bytes_.data()), bytes_.size());
    asked_for_.emplace(name);
    return disk_.Open(name, mode);
  }

  void Close(Assimp::IOStream* stream) override { delete stream; }
  [[nodiscard]] char getOsSeparator() const override { return disk_.getOsSeparator(); }

  [[nodiscard]] const std::set<std::string>& asked_for() const { return asked_for_; }

 private:
  Assimp::DefaultIOSystem disk_;
  std::string name_;
  std::string_view bytes_;
  std::set<std::string> asked_for_;
};

using Matrix = aiMatrix4x4t<double>;

float finite_or_zero(float value) { return std::isfinite(value) ? value : 0; }

class MeshCollector {
 public:
  MeshCollector(const aiScene& scene, const SceneFile& file, const Cloud::Position& origin)
      : scene_(&scene), file_(&file), origin_(origin), gltf_(file.extension().starts_with(".gl")) {}

  Cloud collect() {
    const std::span meshes(scene_->mMeshes, scene_->mNumMeshes);
    cloud_.stored_points = 0;
    for (const aiMesh* mesh : meshes) {
      *cloud_.stored_points += mesh->mNumVertices;
      coloured_ |= has_colour(*mesh);
      // A flat facet's own normal adds nothing, and STL's are often zero or wrong.
      smooth_ |= mesh->HasNormals() && file_->extension() != ".stl";
      mapped_ |= mesh->HasTextureCoords(0);
    }
    for (const aiMaterial* material : std::span(scene_->mMaterials, scene_->mNumMaterials)) add_material(*material);
    add_nodes();
    if (coloured_ && !gltf_) scale_byte_colours();
    return std::move(cloud_);
  }

 private:
  static bool has_colour(const aiMesh& mesh) {
    return mesh.HasVertexColors(0) && std::any_of(mesh.mColors[0], mesh.mColors[0] + mesh.mNumVertices,
                                                  [](const aiColor4D& c) { return c.r > 0 || c.g > 0 || c.b > 0; });
  }

  /// glTF's colours are linear light; the other formats' are as a screen shows them.
  [[nodiscard]] Cloud::Colour colour_of(const aiColor4D& colour) const {
    const auto level = [&](float value) {
      value = std::max(finite_or_zero(value), 0.0F);
      return gltf_ ? srgb_encoded(std::min(value, 1.0F)) : value;
    };
    return {level(colour.r), level(colour.g), level(colour.b)};
  }

  void scale_byte_colours() {
    float highest = 0;
    for (const Cloud::Colour& colour : cloud_.colours) highest = std::max(highest, std::ranges::max(colour));
    for (Cloud::Colour& colour : cloud_.colours) {
      for (float& level : colour) level = std::min(level / (highest > 2 ? 255.0F : 1.0F), 1.0F);
    }
  }

  int texture_named(const aiString& name) {
    const auto [entry, added] = textures_.try_emplace(name.C_Str());
    if (!added) return entry->second;
    const aiTexture* const embedded = scene_->GetEmbeddedTexture(name.C_Str());
    return entry->second =
               embedded != nullptr
                   ? add_embedded_texture({reinterpret_cast<const char*>(embedded->pcData), embedded->mWidth}, cloud_)
                   : add_texture_file(file_name(name), *file_, cloud_);
  }

  [[nodiscard]] std::string file_name(const aiString& name) const {
    return gltf_ ? percent_decoded(name.C_Str()) : name.C_Str();
  }

  /// Bump maps and the like are not read, but are the model's files all the same.
  void name_textures(const aiMaterial& material) {
    for (int kind = aiTextureType_NONE; kind <= AI_TEXTURE_TYPE_MAX; ++kind) {
      aiString name;
      for (unsigned i = 0; material.GetTexture(static_cast<aiTextureType>(kind), i, &name) == aiReturn_SUCCESS; ++i) {
        if (scene_->GetEmbeddedTexture(name.C_Str()) == nullptr) name_texture_file(file_name(name), *file_, cloud_);
      }
    }
  }

  void add_material(const aiMaterial& from) {
    name_textures(from);
    Cloud::Material material;
    unsigned uv_set = 0;
    if (aiString name; from.GetTexture(aiTextureType_DIFFUSE, 0, &name, nullptr, &uv_set) == aiReturn_SUCCESS) {
      material.texture = texture_named(name);
    }
    // assimp makes up a grey for a file without materials. An OBJ's texture replaces its colour, often left black.
    const bool made_up = from.GetName() == aiString(AI_DEFAULT_MATERIAL_NAME) || file_->extension() == ".off";
    if (aiColor4D colour;
        !made_up && (gltf_ || material.texture < 0) && from.Get(AI_MATKEY_COLOR_DIFFUSE, colour) == aiReturn_SUCCESS) {
      material.colour = colour_of(colour);
      for (float& level : material.colour) level = std::min(level, 1.0F);
    }
    cloud_.materials.push_back(material);
    uv_sets_.push_back(uv_set);
  }

  void add_nodes() {
    std::vector<std::pair<const aiNode*, Matrix>> pending{{scene_->mRootNode, Matrix()}};
    while (!pending.empty()) {
      const auto [node, parent] = pending.back();
      pending.pop_back();
      const Matrix transform = parent * static_cast<Matrix>(node->mTransformation);
      for (const unsigned mesh : std::span(node->mMeshes, node->mNumMeshes))
        add_mesh(*scene_->mMeshes[mesh], transform);
      for (unsigned child = node->mNumChildren; child-- > 0;) pending.emplace_back(node->mChildren[child], transform);
    }
  }

  void add_mesh(const aiMesh& mesh, const Matrix& transform) {
    file_->workers.throw_if_stopped();
    check_point_count(cloud_.size() + mesh.mNumVertices);
    const auto first = static_cast<uint32_t>(cloud_.size());
    add_vertices(mesh, transform);
    const bool mirrored = transform.Determinant() < 0;
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
      if (face.mNumIndices != 3) continue;
      const std::span<const unsigned> corner(face.mIndices, 3);
      if (std::ranges::max(corner) >= mesh.mNumVertices) refuse("a face uses a vertex that its mesh lacks");
      cloud_.triangles.push_back(
          {first + corner[0], first + corner[mirrored ? 2 : 1], first + corner[mirrored ? 1 : 2]});
      cloud_.triangle_materials.push_back(mesh.mMaterialIndex);
    }
  }

  void add_vertices(const aiMesh& mesh, const Matrix& transform) {
    const aiMatrix3x3 for_normals(static_cast<aiMatrix4x4>(Matrix(transform).Inverse().Transpose()));
    const unsigned uv_set = uv_sets_[mesh.mMaterialIndex];
    const bool coloured = mesh.HasVertexColors(0), smooth = mesh.HasNormals(), mapped = mesh.HasTextureCoords(uv_set);
    for (unsigned i = 0; i < mesh.mNumVertices; ++i) {
      const aiVector3t<double> at = transform * static_cast<aiVector3t<double>>(mesh.mVertices[i]);
      cloud_.positions.push_back({at.x + origin_[0], at.y + origin_[1], at.z + origin_[2]});
      if (coloured_) cloud_.colours.push_back(coloured ? colour_of(mesh.mColors[0][i]) : Cloud::Colour{1, 1, 1});
      if (smooth_) {
        const aiVector3D normal = smooth ? (for_normals * mesh.mNormals[i]).NormalizeSafe() : aiVector3D();
        cloud_.normals.push_back({finite_or_zero(normal.x), finite_or_zero(normal.y), finite_or_zero(normal.z)});
      }
      if (mapped_) {
        const aiVector3D uv = mapped ? mesh.mTextureCoords[uv_set][i] : aiVector3D();
        cloud_.uvs.push_back({finite_or_zero(uv.x), finite_or_zero(1 - uv.y)});
      }
    }
  }

  const aiScene* scene_;
  const SceneFile* file_;
  Cloud::Position origin_;
  bool gltf_, coloured_ = false, smooth_ = false, mapped_ = false;
  Cloud cloud_;
  std::map<std::string, int> textures_;
  std::vector<unsigned> uv_sets_;
};

Cloud import_mesh(const SceneFile& file) {
  const CheckedMesh checked = check_mesh(file);
  const std::string name = path_text(file.settings.scene);
  Assimp::Importer importer;
  auto* const files = new SceneFiles(name, checked.rewritten.empty() ? file.bytes : checked.rewritten);
  importer.SetIOHandler(files);
  const aiScene* const scene = importer.ReadFile(name, aiProcess_Triangulate | aiProcess_TransformUVCoords);
  if (scene == nullptr || scene->mRootNode == nullptr) refuse("the mesh cannot be read: {}", importer.GetErrorString());

  Cloud cloud = MeshCollector(*scene, file, checked.origin).collect();
  cloud.named_files.insert(cloud.named_files.end(), files->asked_for().begin(), files->asked_for().end());
  if (checked.vertices) cloud.stored_points = checked.vertices;
  return cloud;
}

}  // namespace

Cloud read_mesh(const SceneFile& file) {
  std::optional<Cloud> gltf = file.extension().starts_with(".gl") ? read_gltf(file) : std::nullopt;
  Cloud cloud = gltf ? *std::move(gltf) : import_mesh(file);
  const auto plain = [](const Cloud::Material& m) { return m.texture < 0 && std::ranges::min(m.colour) > 0.9999F; };
  const auto black = [](const Cloud::Material& m) { return m.texture < 0 && m.colour == Cloud::Colour{}; };
  if (std::ranges::all_of(cloud.materials, plain) || std::ranges::all_of(cloud.materials, black)) {
    cloud.materials.clear();
    cloud.triangle_materials = Bulk<uint32_t>();
  }
  if (cloud.uvs.empty()) {
    for (Cloud::Material& material : cloud.materials) material.texture = -1;
  }
  return cloud;
}

}  // namespace holosum
