// A glTF scene as primitives and the places where they stand. All throw InputError, or an exception of the JSON's.
#pragma once

#include <glm/mat4x4.hpp>
#include <span>
#include <vector>

#include "core/io/read/gltf_data.hpp"

namespace holosum {

inline constexpr const char* kGltfSplats = "KHR_gaussian_splatting";

/// A node that shows a mesh.
struct GltfNode {
  const Json* mesh;
  std::vector<glm::dmat4> instances;  ///< From the mesh to the scene, for each copy of it.
  std::vector<glm::dmat4> joints;     ///< The same for each joint of its skin; its one instance then moves nothing.
  std::vector<double> weights;        ///< Of its morph targets.
};

/// Those of the default scene that are visible, parents first.
std::vector<GltfNode> mesh_nodes(GltfData& data);

/// The vertices that a primitive uses, in the order of their first use, and its triangles.
class GltfPrimitive {
 public:
  GltfPrimitive(GltfData& data, const Json& described);

  [[nodiscard]] const Json& described() const { return *described_; }
  [[nodiscard]] int64_t size() const { return std::ssize(used_); }
  [[nodiscard]] const Bulk<Cloud::Triangle>& triangles() const { return triangles_; }
  [[nodiscard]] bool has(const std::string& name) const { return described_->at("attributes").contains(name); }

  /// Each vertex's value, with the morph targets added by their `weights`, and 1 for a fourth number that the file
  /// lacks. Empty if there is no such attribute.
  [[nodiscard]] std::vector<glm::dvec4> attribute(const std::string& name, std::span<const double> weights = {}) const;

 private:
  [[nodiscard]] const GltfValues& stored(const std::string& name) const;

  GltfData* data_;
  const Json* described_;
  DracoPrimitive draco_;
  int64_t stored_count_ = 0;
  Bulk<uint32_t> used_;
  Bulk<Cloud::Triangle> triangles_;
};

struct GltfPart {
  const GltfPrimitive* primitive;
  const GltfNode* node;
};

void add_gltf_surfaces(GltfData& data, std::span<const GltfPart> parts, const SceneFile& file, Cloud& cloud);
void add_gltf_splats(GltfData& data, std::span<const GltfPart> parts, Cloud& cloud);

}  // namespace holosum
