#include "core/io/read/gltf_scene.hpp"

#include <algorithm>
#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <numeric>

#include "core/io/read/cloud_writer.hpp"

namespace holosum {
namespace {

using glm::dmat4;

/// The rotation is a quaternion x, y, z, w, which quantisation may have left a little off its unit length.
dmat4 composed(const double* translation, const double* rotation, const double* scale) {
  dmat4 matrix = glm::mat4_cast(glm::normalize(glm::dquat::wxyz(rotation[3], rotation[0], rotation[1], rotation[2])));
  for (int axis = 0; axis < 3; ++axis) {
    matrix[axis] *= scale[axis];
    matrix[3][axis] = translation[axis];
  }
  return matrix;
}

constexpr std::array<double, 3> kUnmoved{0, 0, 0}, kUnscaled{1, 1, 1};
constexpr std::array<double, 4> kUnturned{0, 0, 0, 1};

dmat4 own_matrix(const Json& node) {
  if (node.contains("matrix")) return glm::make_mat4(node["matrix"].get<std::array<double, 16>>().data());
  return composed(node.value("translation", kUnmoved).data(), node.value("rotation", kUnturned).data(),
                  node.value("scale", kUnscaled).data());
}

class NodeTree {
 public:
  explicit NodeTree(GltfData& data) : data_(&data), placed_(entries(data.document(), "nodes").size()) {
    std::vector<bool> is_child(placed_.size());
    for (const Json& node : entries(data.document(), "nodes")) {
      for (const Json& child : entries(node, "children")) is_child[number_of(child)] = true;
    }
    for (int64_t root = 0; root < std::ssize(placed_); ++root) {
      if (is_child[root]) continue;
      roots_.push_back(root);
      place(root);
    }
  }

  [[nodiscard]] std::vector<GltfNode> mesh_nodes() const {
    const Json& document = data_->document();
    const Json scene = entries(document, "scenes").empty() ? Json{{"nodes", roots_}}
                                                           : data_->entry("scenes", whole_in(document, "scene", 0));
    std::vector<GltfNode> found;
    std::vector<bool> seen(placed_.size());
    const std::span<const Json> tops = entries(scene, "nodes");
    for (std::vector<Json> pending(tops.rbegin(), tops.rend()); !pending.empty();) {
      const int64_t index = number_of(pending.back());
      pending.pop_back();
      const Json& node = data_->entry("nodes", index);
      const Json* const visibility = extension_of(node, "KHR_node_visibility");
      if (seen[index] || (visibility != nullptr && !visibility->value("visible", true))) continue;
      seen[index] = true;
      const dmat4& matrix = in_scene(index);
      if (node.contains("mesh")) found.push_back(mesh_node(node, matrix));
      const std::span<const Json> children = entries(node, "children");
      pending.insert(pending.end(), children.rbegin(), children.rend());
    }
    return found;
  }

 private:
  [[nodiscard]] int64_t number_of(const Json& node) const {
    const int64_t index = whole_in({{"node", node}}, "node");
    if (index >= std::ssize(placed_)) refuse("the file's nodes have no number {}", index);
    return index;
  }

  void place(int64_t root) {
    for (std::vector<std::pair<int64_t, dmat4>> pending{{root, dmat4(1)}}; !pending.empty();) {
      const auto [index, parent] = pending.back();
      pending.pop_back();
      if (placed_[index]) refuse("node {} has two parents, or lies inside itself", index);
      const Json& node = data_->entry("nodes", index);
      const dmat4& matrix = placed_[index].emplace(parent * own_matrix(node));
      for (const Json& child : entries(node, "children")) pending.emplace_back(number_of(child), matrix);
    }
  }

  [[nodiscard]] const dmat4& in_scene(int64_t index) const {
    const std::optional<dmat4>& matrix = placed_[index];
    if (!matrix) refuse("node {} lies inside itself, or inside a node that does", index);
    return *matrix;
  }

  /// A skinned mesh goes by its joints alone, and not by its node.
  [[nodiscard]] GltfNode mesh_node(const Json& node, const dmat4& matrix) const {
    const Json& mesh = data_->entry("meshes", whole_in(node, "mesh"));
    GltfNode shown{&mesh, {matrix}, {}, node.value("weights", mesh.value("weights", std::vector<double>()))};
    if (node.contains("skin")) {
      shown.instances = {dmat4(1)};
      shown.joints = joints_of(data_->entry("skins", whole_in(node, "skin")));
    } else if (const Json* const instancing = extension_of(node, "EXT_mesh_gpu_instancing")) {
      shown.instances = instances_of(instancing->at("attributes"), matrix);
    }
    return shown;
  }

  [[nodiscard]] std::vector<dmat4> joints_of(const Json& skin) const {
    std::vector<dmat4> joints;
    for (const Json& joint : entries(skin, "joints")) joints.push_back(in_scene(number_of(joint)));
    if (joints.empty()) refuse("a skin has no joints");
    if (!skin.contains("inverseBindMatrices")) return joints;
    const GltfValues& binds = data_->accessor(whole_in(skin, "inverseBindMatrices"));
    if (binds.width != 16 || binds.count() < std::ssize(joints)) refuse("a skin lacks a matrix for one of its joints");
    for (size_t i = 0; i < joints.size(); ++i) joints[i] *= glm::make_mat4(&binds.numbers[16 * i]);
    return joints;
  }

  [[nodiscard]] std::vector<dmat4> instances_of(const Json& attributes, const dmat4& node) const {
    if (attributes.empty()) return {node};
    const int64_t count = data_->accessor(whole_in(attributes, attributes.begin().key().c_str())).count();
    const auto item = [&](const char* name, int64_t index, std::span<const double> usual) {
      if (!attributes.contains(name)) return usual.data();
      const GltfValues& values = data_->accessor(whole_in(attributes, name));
      if (values.width != std::ssize(usual) || values.count() != count) refuse("not every instance has its {}", name);
      return &values.numbers[index * values.width];
    };
    std::vector<dmat4> instances(count);
    for (int64_t i = 0; i < count; ++i) {
      instances[i] = node * composed(item("TRANSLATION", i, kUnmoved), item("ROTATION", i, kUnturned),
                                     item("SCALE", i, kUnscaled));
    }
    return instances;
  }

  GltfData* data_;
  std::vector<std::optional<dmat4>> placed_;
  std::vector<int64_t> roots_;
};

/// None for points and lines.
Bulk<Cloud::Triangle> triangles_of(std::span<const uint32_t> corners, int64_t mode) {
  constexpr int64_t kList = 4, kStrip = 5, kFan = 6;
  Bulk<Cloud::Triangle> triangles;
  for (size_t i = 0; mode >= kList && i + 2 < corners.size(); i += mode == kList ? 3 : 1) {
    const size_t odd = mode == kStrip ? i % 2 : 0;
    triangles.push_back({corners[mode == kFan ? 0 : i], corners[i + 1 + odd], corners[i + 2 - odd]});
  }
  return triangles;
}

}  // namespace

std::vector<GltfNode> mesh_nodes(GltfData& data) { return NodeTree(data).mesh_nodes(); }

GltfPrimitive::GltfPrimitive(GltfData& data, const Json& described) : data_(&data), described_(&described) {
  const Json* const packed = extension_of(described, "KHR_draco_mesh_compression");
  if (packed != nullptr) draco_ = data.draco(described, *packed);
  stored_count_ = stored("POSITION").count();
  check_point_count(stored_count_);
  const int64_t mode = packed == nullptr ? whole_in(described, "mode", 4) : draco_.indices.numbers.empty() ? 0 : 4;
  const GltfValues& indices = packed == nullptr && described.contains("indices")
                                  ? data.accessor(whole_in(described, "indices"))
                                  : draco_.indices;
  if (indices.numbers.empty()) {
    used_.resize(stored_count_);
    std::iota(used_.begin(), used_.end(), 0);
    triangles_ = triangles_of(used_, mode);
    return;
  }
  // Primitives may share one long list of vertices, and each use a few.
  constexpr uint32_t kUnused = -1;
  std::vector<uint32_t> numbers(stored_count_, kUnused), corners;
  for (const double index : indices.numbers) {
    if (!(index >= 0 && index < static_cast<double>(stored_count_))) refuse("a face uses a vertex that its mesh lacks");
    uint32_t& number = numbers[static_cast<size_t>(index)];
    if (number == kUnused) {
      number = used_.size();
      used_.push_back(static_cast<uint32_t>(index));
    }
    corners.push_back(number);
  }
  triangles_ = triangles_of(corners, mode);
}

const GltfValues& GltfPrimitive::stored(const std::string& name) const {
  const auto unpacked = draco_.attributes.find(name);
  return unpacked != draco_.attributes.end() ? unpacked->second
                                             : data_->accessor(whole_in(described_->at("attributes"), name.c_str()));
}

std::vector<glm::dvec4> GltfPrimitive::attribute(const std::string& name, std::span<const double> weights) const {
  if (!has(name)) return {};
  const GltfValues& own = stored(name);
  std::vector<glm::dvec4> sums(used_.size(), {0, 0, 0, own.width < 4 ? 1 : 0});
  const auto add = [&](const GltfValues& values, double weight) {
    if (values.width > 4 || values.count() < stored_count_) refuse("not every vertex has its {}", excerpt(name));
    for (size_t i = 0; i < used_.size(); ++i) {
      for (int part = 0; part < values.width; ++part)
        sums[i][part] += weight * values.numbers[used_[i] * values.width + part];
    }
  };
  add(own, 1);
  const std::span<const Json> targets = entries(*described_, "targets");
  for (size_t i = 0; i < std::min(weights.size(), targets.size()); ++i) {
    if (weights[i] != 0 && targets[i].contains(name))
      add(data_->accessor(whole_in(targets[i], name.c_str())), weights[i]);
  }
  return sums;
}

}  // namespace holosum
