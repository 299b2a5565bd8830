// glTF whose meshes are quantised or packed.
#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <meshoptimizer.h>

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
  EXPECT_THAT(fault("/extensionsRequired/1", "EXT_mesh_gpu_instancing"),
              HasSubstr("requires the extension \"EXT_mesh_gpu_instancing\""));
  EXPECT_EQ(fault("/extensionsUsed/2", "KHR_materials_sheen"), "accepted");
  EXPECT_THAT(fault("/accessors/0/count", 400'000'000), HasSubstr("does not hold the 400000000 items"));
  EXPECT_THAT(fault("/bufferViews/1/byteLength", 600), HasSubstr("buffer 0 is truncated"));
  EXPECT_THAT(fault("/meshes/0/primitives/0/indices", 9), HasSubstr("accessors have no number 9"));
  EXPECT_THAT(fault("/meshes/0/primitives", 9), HasSubstr("damaged"));
  EXPECT_THAT(refusal_of("{\"asset\": {", "a.gltf"), HasSubstr("truncated"));
}

}  // namespace
}  // namespace holosum::test
