// glTF whose meshes are quantised, packed, posed or repeated, and its splats.
#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <meshoptimizer.h>

#include "core/data/colour_harmonics.hpp"
#include "core/io/read/gltf_data.hpp"
#include "tests/readers/files.hpp"
#include "tests/readers/pictures.hpp"
#include "tests/support/array_files.hpp"

namespace holosum::test {
namespace {

using testing::FloatNear;
using testing::UnorderedElementsAre;

std::string glb(Json document, std::string binary) {
  document["buffers"][0]["byteLength"] = binary.size();
  std::string text = document.dump();
  text.append(-text.size() % 4, ' ');
  binary.append(-binary.size() % 4, '\0');
  const auto size = [](const std::string& part, uint32_t more = 0) {
    return static_cast<uint32_t>(part.size()) + more;
  };
  return "glTF" + little(2U, size(text + binary, 28), size(text)) + "JSON" + text + little(size(binary), 0x4E4942U) +
         binary;
}

/// One triangle as gltfpack leaves it: 16 bytes to a vertex, for its position, its normal and its place in the texture.
Json quantised() {
  return Json::parse(R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
    "extensionsUsed": ["KHR_mesh_quantization", "KHR_texture_transform"], "extensionsRequired": ["KHR_mesh_quantization"],
    "nodes": [{"mesh": 0, "translation": [1, 0, 0], "scale": [0.25, 0.25, 0.25]}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}, "indices": 3}]}],
    "accessors": [{"bufferView": 0, "componentType": 5123, "count": 3, "type": "VEC3"},
      {"bufferView": 0, "byteOffset": 8, "componentType": 5120, "normalized": true, "count": 3, "type": "VEC3"},
      {"bufferView": 0, "byteOffset": 12, "componentType": 5123, "normalized": true, "count": 3, "type": "VEC2"},
      {"bufferView": 1, "componentType": 5123, "count": 3, "type": "SCALAR"}],
    "bufferViews": [{"buffer": 0, "byteLength": 48, "byteStride": 16}, {"buffer": 0, "byteOffset": 48, "byteLength": 6}]})");
}

const std::string kVertices =
    bytes_of<uint16_t>({0, 0, 0, 0, 0, 0x81, 0, 0, 8, 0, 0, 0, 0, 0x81, 65535, 0, 0, 40000, 4, 0, 0, 0x81, 0, 13107});
const std::string kIndices = bytes_of<uint16_t>({0, 1, 2});
const auto kPositions = ElementsAre(P{1, 0, 0}, P{3, 0, 0}, P{1, 10000, 1});

TEST(Gltf, ReadsQuantisedAttributesAndTheirTextureTransform) {
  const std::string texture = png(1, 1, 8, PNG_COLOR_TYPE_GRAY, "a");
  Json document = quantised();
  document.merge_patch(
      Json::parse(R"({"textures": [{"source": 0}], "images": [{"bufferView": 2, "mimeType": "image/png"}],
    "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0,
      "extensions": {"KHR_texture_transform": {"offset": [0.25, 0.5], "scale": [0.5, 2]}}}}}]})"));
  document["meshes"][0]["primitives"][0]["material"] = 0;
  document["bufferViews"].push_back({{"buffer", 0}, {"byteOffset", 54}, {"byteLength", texture.size()}});
  const Cloud cloud = decode_cloud(glb(document, kVertices + kIndices + texture), "a.glb");
  EXPECT_THAT(cloud.positions, kPositions);
  EXPECT_THAT(cloud.triangles, ElementsAre(T{0, 1, 2}));
  EXPECT_THAT(cloud.normals, testing::Each(ElementsAre(0, 0, -1)));
  EXPECT_THAT(cloud.uvs,
              ElementsAre(ElementsAre(0.25, 0.5), ElementsAre(0.75, 0.5), ElementsAre(0.25, FloatNear(0.9, 1e-6))));
  EXPECT_THAT(cloud.textures.at(0).samples, ElementsAre('a'));
}

TEST(Gltf, FindsABufferBesideItOrInAUri) {
  const Scratch folder;
  const std::filesystem::path buffer = folder.write("my data.bin", kVertices);
  Json document = quantised();
  document["buffers"] = {{{"uri", "my%20data.bin"}, {"byteLength", 48}},
                         {{"uri", "data:application/octet-stream;base64,AAABAAIA"}, {"byteLength", 6}}};
  document["bufferViews"][1] = {{"buffer", 1}, {"byteLength", 6}};
  const Cloud cloud = load_cloud({.scene = folder.write("a.gltf", document.dump())});
  EXPECT_THAT(cloud.positions, kPositions);
  EXPECT_THAT(cloud.triangles, ElementsAre(T{0, 1, 2}));
  EXPECT_THAT(cloud.named_files, Contains(buffer));
}

TEST(Gltf, UndoesTheQuantisationOfASkinnedMesh) {
  Json document = quantised();
  document["scenes"][0]["nodes"] = {0, 1};
  document["nodes"] = Json::parse(R"([{"mesh": 0, "skin": 0}, {"translation": [3, 0, 0]}])");
  document["skins"] = Json::parse(R"([{"joints": [1], "inverseBindMatrices": 4}])");
  document["accessors"].push_back({{"bufferView", 2}, {"componentType", 5126}, {"count", 1}, {"type", "MAT4"}});
  document["bufferViews"].push_back({{"buffer", 0}, {"byteOffset", 54}, {"byteLength", 64}});
  const std::string matrix = bytes_of<float>({0.25, 0, 0, 0, 0, 0.25, 0, 0, 0, 0, 0.25, 0, -2, 0, 0, 1});
  EXPECT_THAT(decode_cloud(glb(document, kVertices + kIndices + matrix), "a.glb").positions, kPositions);
}

TEST(Gltf, UnpacksMeshopt) {
  std::string vertices(meshopt_encodeVertexBufferBound(3, 16), '\0'),
      indices(meshopt_encodeIndexBufferBound(3, 3), '\0');
  const auto bytes = [](std::string& text) { return reinterpret_cast<uint8_t*>(text.data()); };
  vertices.resize(meshopt_encodeVertexBuffer(bytes(vertices), vertices.size(), kVertices.data(), 3, 16));
  indices.resize(meshopt_encodeIndexBuffer(bytes(indices), indices.size(), std::array{0U, 1U, 2U}.data(), 3));
  for (const char* extension : {"EXT_meshopt_compression", "KHR_meshopt_compression"}) {
    Json document = quantised();
    document["extensionsRequired"].push_back(extension);
    document["buffers"][1] = {{"byteLength", 54}};
    for (Json& view : document["bufferViews"]) view["buffer"] = 1;
    Json& packed = document["bufferViews"][0]["extensions"][extension];
    packed = {{"buffer", 0}, {"byteLength", vertices.size()}, {"byteStride", 16}, {"count", 3}, {"mode", "ATTRIBUTES"}};
    document["bufferViews"][1]["extensions"][extension] = {{"buffer", 0},
                                                           {"byteOffset", vertices.size()},
                                                           {"byteLength", indices.size()},
                                                           {"byteStride", 2},
                                                           {"count", 3},
                                                           {"mode", "TRIANGLES"}};
    const Cloud cloud = decode_cloud(glb(document, vertices + indices), "a.glb");
    EXPECT_THAT(cloud.positions, kPositions);
    EXPECT_THAT(cloud.triangles, ElementsAre(T{0, 1, 2}));

    packed["byteLength"] = vertices.size() - 1;
    EXPECT_THAT(refusal_of(glb(document, vertices + indices), "a.glb"), HasSubstr("meshopt packed is truncated"));
    packed["count"] = 400'000'000;
    EXPECT_THAT(refusal_of(glb(document, vertices + indices), "a.glb"), HasSubstr("cannot hold"));
  }
}

TEST(Gltf, UnpacksDraco) {
  draco::TriangleSoupMeshBuilder builder;
  builder.Start(1);
  const int position = builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
  const int colour = builder.AddAttribute(draco::GeometryAttribute::COLOR, 3, draco::DT_UINT8);
  const std::array<float, 9> corners{0, 0, 0, 2, 0, 0, 0, 1, 0.5};
  builder.SetAttributeValuesForFace(position, draco::FaceIndex(0), corners.data(), &corners[3], &corners[6]);
  builder.SetPerFaceAttributeValueForFace(colour, draco::FaceIndex(0), std::array<uint8_t, 3>{255, 55, 0}.data());
  draco::EncoderBuffer packed;
  ASSERT_TRUE(draco::Encoder().EncodeMeshToBuffer(*builder.Finalize(), &packed).ok());

  Json document =
      Json::parse(R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
    "extensionsRequired": ["KHR_draco_mesh_compression"],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "COLOR_0": 1},
      "extensions": {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0, "COLOR_0": 1}}}}]}],
    "accessors": [{"componentType": 5126, "count": 3, "type": "VEC3"},
                  {"componentType": 5121, "normalized": true, "count": 3, "type": "VEC3"}]})");
  document["bufferViews"][0] = {{"buffer", 0}, {"byteLength", packed.size()}};
  const Cloud cloud = decode_cloud(glb(document, {packed.data(), packed.size()}), "a.glb");
  EXPECT_THAT(cloud.positions, UnorderedElementsAre(P{0, 0, 0}, P{2, 0, 0}, P{0, 1, 0.5}));
  EXPECT_EQ(cloud.triangles.size(), 1);
  EXPECT_THAT(cloud.colours, testing::Each(Rgb(255, 128, 0)));
  const std::string counted =
      std::string("DRACO\2\3\0\0\0\0", 11) + little(400'000'000U) + std::string(packed.size(), '\1');
  EXPECT_THAT(refusal_of(glb(document, counted), "a.glb"), HasSubstr("cannot hold 400000000 points"));
  document["bufferViews"][0]["byteLength"] = packed.size() / 2;
  EXPECT_THAT(refusal_of(glb(document, {packed.data(), packed.size()}), "a.glb"),
              HasSubstr("Draco packed is truncated"));
}

TEST(Gltf, RefusesOtherRequiredExtensionsByNameAndDataThatIsNotThere) {
  const auto fault = [](const char* place, const Json& value) {
    Json document = quantised();
    document[Json::json_pointer(place)] = value;
    return refusal_of(glb(document, kVertices + kIndices), "a.glb");
  };
  EXPECT_THAT(fault("/extensionsRequired/1", "EXT_mesh_manifold"),
              HasSubstr("requires the extension \"EXT_mesh_manifold\""));
  EXPECT_EQ(fault("/extensionsUsed/2", "KHR_materials_sheen"), "accepted");
  EXPECT_THAT(fault("/accessors/0/count", 400'000'000), HasSubstr("does not hold the 400000000 items"));
  EXPECT_THAT(fault("/bufferViews/1/byteLength", 600), HasSubstr("buffer 0 is truncated"));
  EXPECT_THAT(fault("/meshes/0/primitives/0/indices", 9), HasSubstr("accessors have no number 9"));
  EXPECT_THAT(fault("/meshes/0/primitives", 9), HasSubstr("damaged"));
  EXPECT_THAT(refusal_of("{\"asset\": {", "a.gltf"), HasSubstr("truncated"));
}

/// One node that shows one triangle, and accessors of floats.
struct Model {
  Json document = Json::parse(R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
                                  "meshes": [{"primitives": [{}]}]})");
  std::string binary;

  explicit Model(const std::vector<float>& positions = {0, 0, 0, 1, 0, 0, 0, 1, 0}) { set("POSITION", 3, positions); }

  size_t add(size_t width, const std::vector<float>& values) {
    document["bufferViews"].push_back(
        {{"buffer", 0}, {"byteOffset", binary.size()}, {"byteLength", 4 * values.size()}});
    document["accessors"].push_back({{"bufferView", document["bufferViews"].size() - 1},
                                     {"componentType", 5126},
                                     {"count", values.size() / width},
                                     {"type", width == 1    ? "SCALAR"
                                              : width == 16 ? "MAT4"
                                                            : fmt::format("VEC{}", width)}});
    binary += bytes_of(values);
    return document["accessors"].size() - 1;
  }
  void set(const std::string& name, size_t width, const std::vector<float>& values) {
    primitive()["attributes"][name] = add(width, values);
  }
  Json& primitive() { return document["meshes"][0]["primitives"][0]; }
  Json& node() { return document["nodes"][0]; }
  [[nodiscard]] Cloud read() const { return decode_cloud(glb(document, binary), "a.glb"); }
  [[nodiscard]] std::string fault() const { return refusal_of(glb(document, binary), "a.glb"); }
};

auto at(double x, double y, double z) { return testing::Pointwise(testing::DoubleNear(1e-6), P{x, y, z}); }
constexpr float kHalfRoot = std::numbers::sqrt2_v<float> / 2;

TEST(Gltf, PosesASkinnedMeshByItsJointsAndNotByItsNode) {
  Model model;
  model.set("JOINTS_0", 4, {0, 9, 9, 9, 0, 1, 0, 0, 1, 0, 0, 0});
  model.set("WEIGHTS_0", 4, {1, 0, 0, 0, 0.5, 0.5, 0, 0, 1, 0, 0, 0});
  model.document["nodes"] =
      Json::parse(R"([{"scale": [0.5, 0.5, 0.5], "children": [1, 2]}, {"mesh": 0, "skin": 0, "translation": [7, 7, 7]},
                                            {"children": [3]}, {"translation": [0, 0, 8]}])");
  const size_t binds =
      model.add(16, {2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1, 2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1});
  model.document["skins"][0] = {{"joints", {2, 3}}, {"inverseBindMatrices", binds}};
  EXPECT_THAT(model.read().positions, ElementsAre(at(0, 0, 0), at(1, 0, 2), at(0, 1, 4)));
  model.document["skins"][0]["joints"] = {2};
  EXPECT_THAT(model.fault(), HasSubstr("uses joint 1"));
}

TEST(Gltf, AddsMorphTargetsByTheNodesWeightsOrElseTheMeshs) {
  Model model;
  model.primitive()["targets"][0]["POSITION"] = model.add(3, {0, 0, 0, 0, 0, 4, 0, 0, 0});
  model.document["meshes"][0]["weights"] = {0.5};
  EXPECT_THAT(model.read().positions.at(1), at(1, 0, 2));
  model.node()["weights"] = {0.25};
  EXPECT_THAT(model.read().positions.at(1), at(1, 0, 1));
}

TEST(Gltf, RepeatsAMeshForEachInstance) {
  Model model;
  model.document["extensionsRequired"] = {"EXT_mesh_gpu_instancing"};
  model.node()["translation"] = {0, 0, 5};
  model.node()["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] = {
      {"TRANSLATION", model.add(3, {0, 0, 0, 10, 0, 0})},
      {"ROTATION", model.add(4, {0, 0, 0, 1, 0, 0, kHalfRoot, kHalfRoot})},
      {"SCALE", model.add(3, {1, 1, 1, 2, -3, 1})}};
  const Cloud cloud = model.read();
  EXPECT_THAT(cloud.positions,
              ElementsAre(at(0, 0, 5), at(1, 0, 5), at(0, 1, 5), at(10, 0, 5), at(10, 2, 5), at(13, 0, 5)));
  EXPECT_THAT(cloud.triangles, ElementsAre(T{0, 1, 2}, T{3, 5, 4}));
}

TEST(Gltf, ReadsStripsAndFansAndOnlyTheVerticesThatAreUsed) {
  Model model({0, 0, 0, 9, 9, 9, 1, 0, 0, 0, 1, 0, 1, 1, 0});
  model.primitive()["indices"] = model.add(1, {0, 2, 3, 4});
  model.primitive()["mode"] = 5;
  EXPECT_THAT(model.read().triangles, ElementsAre(T{0, 1, 2}, T{1, 3, 2}));
  model.primitive()["mode"] = 6;
  EXPECT_THAT(model.read().triangles, ElementsAre(T{0, 1, 2}, T{0, 2, 3}));
  EXPECT_THAT(summarise(model.read()).max, at(1, 1, 0));
}

TEST(Gltf, LeavesOutHiddenNodesAndNamesExtensionsThatItDoesNotRead) {
  Model model;
  model.document["nodes"] = Json::parse(R"([{"mesh": 0, "children": [1]},
      {"children": [2], "extensions": {"KHR_node_visibility": {"visible": false}}}, {"mesh": 0}])");
  model.document["extensionsUsed"] = {"KHR_node_visibility", "KHR_materials_ior", "CESIUM_RTC"};
  EXPECT_EQ(model.read().size(), 3);
  EXPECT_THAT(model.read().notes, ElementsAre(HasSubstr("CESIUM_RTC")));
}

TEST(Gltf, ScalesTheLightOfATransparentMaterial) {
  Model model;
  model.set("TEXCOORD_0", 2, {0, 0, 1, 0, 0, 1});
  const std::string texture = png(2, 1, 8, PNG_COLOR_TYPE_GA, "\xFF\xFF\xFF\x37");
  model.document["images"][0]["bufferView"] = model.document["bufferViews"].size();
  model.document["bufferViews"].push_back(
      {{"buffer", 0}, {"byteOffset", model.binary.size()}, {"byteLength", texture.size()}});
  model.binary += texture;
  model.document["textures"][0]["source"] = 0;
  model.primitive()["material"] = 0;
  model.document["materials"][0]["pbrMetallicRoughness"] = {{"baseColorTexture", {{"index", 0}}}};
  for (const auto& [mode, level] : {std::pair("OPAQUE", 255), {"BLEND", 128}, {"MASK", 0}}) {
    model.document["materials"][0]["alphaMode"] = mode;
    const Picture seen = model.read().textures.at(0);
    EXPECT_NEAR(255.0 * seen.at(1, 0) / seen.white(), level, 0.6) << mode;
  }
}

TEST(Gltf, RefusesWhatWouldTakeAllMemory) {
  Model counted, empty, cycle, repeated(std::vector<float>(9000));
  counted.document["accessors"][0]["count"] = empty.document["accessors"][0]["count"] = 400'000'000;
  empty.document["accessors"][0].erase("bufferView");
  EXPECT_THAT(counted.fault(), HasSubstr("does not hold the 400000000 items"));
  EXPECT_THAT(empty.fault(), HasSubstr("has no data"));
  EXPECT_THAT(refusal_of(R"({"meshes": {}, "buffers": {}, "accessors": {"a": {"count": 400000000}}})", "version1.gltf"),
              HasSubstr("cannot hold"));
  cycle.node()["children"] = {0};
  EXPECT_THAT(cycle.fault(), HasSubstr("inside itself"));
  repeated.document["accessors"][1] = {{"componentType", 5126}, {"count", 36000}, {"type", "VEC3"}};
  repeated.node()["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["TRANSLATION"] = 1;
  EXPECT_THAT(repeated.fault(), HasSubstr("cannot hold the 108000000 vertices"));
}

Model two_splats() {
  Model model({1, 2, 3, 0, 0, 0});
  model.primitive()["mode"] = 0;
  model.primitive()["extensions"]["KHR_gaussian_splatting"]["colorSpace"] = "srgb_rec709_display";
  model.set("KHR_gaussian_splatting:ROTATION", 4, {0, 0, 0.6, 0.8, 0, 0, 0, 1});
  model.set("KHR_gaussian_splatting:SCALE", 3, {0.1, 0.2, 0, 1, 1, 1});
  model.set("KHR_gaussian_splatting:OPACITY", 1, {0.9, 0});
  model.set("KHR_gaussian_splatting:SH_DEGREE_0_COEF_0", 3, {1.7724539, 0, -1.7724539, 0, 0, 0});
  return model;
}

TEST(Gltf, ReadsSplats) {
  Model model = two_splats();
  const Cloud cloud = model.read();
  EXPECT_THAT(cloud.positions, ElementsAre(P{1, 2, 3}));
  EXPECT_THAT(cloud.colours, ElementsAre(Rgb(255, 127.5, 0)));
  EXPECT_THAT(cloud.splats.at(0).radii, testing::Pointwise(FloatNear(1e-6), {0.1, 0.2, 0.0}));
  EXPECT_THAT(cloud.splats[0].rotation, testing::Pointwise(FloatNear(1e-6), {0.8, 0.0, 0.0, 0.6}));
  EXPECT_FLOAT_EQ(cloud.splats[0].opacity, 0.9);
  model.primitive()["extensions"]["KHR_gaussian_splatting"]["colorSpace"] = "lin_rec709_display";
  EXPECT_THAT(model.read().colours, ElementsAre(Rgb(255, 187.5, 0)));
}

TEST(Gltf, StretchesASplatWithItsNode) {
  Model model = two_splats();
  model.node()["scale"] = {3, 1, 1};
  const Cloud::Splat splat = model.read().splats.at(0);
  // The splat's axes are 0.1 (0.28, 0.96) and 0.2 (-0.96, 0.28) before the stretch.
  const double angle = 2 * std::atan2(splat.rotation[3], splat.rotation[0]), c = std::cos(angle), s = std::sin(angle);
  const double first = splat.radii[0] * splat.radii[0], second = splat.radii[1] * splat.radii[1];
  EXPECT_NEAR(first * c * c + second * s * s, 9 * (0.028 * 0.028 + 0.192 * 0.192), 1e-6);
  EXPECT_NEAR(first * s * s + second * c * c, 0.096 * 0.096 + 0.056 * 0.056, 1e-6);
  EXPECT_NEAR((first - second) * c * s, 3 * (0.028 * 0.096 - 0.192 * 0.056), 1e-6);
}

TEST(Gltf, TurnsASplatsHarmonicsWithItsNode) {
  Model model = two_splats();
  for (int degree = 1; degree <= 3; ++degree) {
    for (int k = 0; k <= 2 * degree; ++k) {
      model.set(fmt::format("KHR_gaussian_splatting:SH_DEGREE_{}_COEF_{}", degree, k), 3,
                {std::sin(static_cast<float>(7 * degree + k)), 0, 0, 0, 0, 0});
    }
  }
  const auto red_along = [&](float x, float y, float z) {
    const Cloud cloud = model.read();
    float red = 0;
    for (size_t k = 0; k < 15; ++k) red += harmonics_at(x, y, z)[k] * cloud.harmonics.at(3 * k);
    return red;
  };
  EXPECT_NEAR(model.read().harmonics.at(9), std::sin(14), 1e-5);
  const float before = red_along(0.48, 0.6, 0.64);
  model.node()["rotation"] = {kHalfRoot, 0, 0, kHalfRoot};
  EXPECT_NEAR(red_along(0.48, -0.64, 0.6), before, 1e-5);
}

}  // namespace
}  // namespace holosum::test
