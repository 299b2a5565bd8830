#include <fmt/format.h>

#include "tests/readers/files.hpp"
#include "tests/readers/pictures.hpp"

namespace holosum::test {
namespace {

const std::string kTexture = png(1, 2, 8, PNG_COLOR_TYPE_RGB, "abcdef");

TEST(Mesh, ReadsObjWithVertexColoursAndCountsItsOwnVertices) {
  const Cloud cloud =
      decode_cloud("v 0 0 0 1 0 0\rv 1 0 0 0 0.2 0\rv 1 1 0 0 0 1\rv 0 1 0 1 1 1\rf 1 2 3 4\rf -1 -2 -3", "a.OBJ");
  EXPECT_EQ(cloud.triangles.size(), 3);
  EXPECT_EQ(summarise(cloud).points, 4);
  EXPECT_THAT(cloud.colours.at(1), Rgb(0, 51, 0));
  EXPECT_THAT(cloud.materials, IsEmpty());
}

TEST(Mesh, KeepsMillimetresOnAMap) {
  const Cloud cloud =
      decode_cloud("v 600000.001 5000000 0\nv 600001 5000000.002 0\nv 600000 5000001 9\nf 1 2 3\n", "a.obj");
  EXPECT_NEAR(cloud.positions.at(0)[0], 600000.001, 1e-6);
  EXPECT_NEAR(cloud.positions.at(1)[1], 5000000.002, 1e-6);
}

TEST(Mesh, ReadsBarePoints) {
  EXPECT_THAT(decode_cloud("v 1 2 3\nv 4 5 6\n", "a.obj").positions, ElementsAre(P{1, 2, 3}, P{4, 5, 6}));
  EXPECT_THAT(decode_cloud("OFF\n2 0 0\n1 2 3\n4 5 6\n", "a.off").positions, ElementsAre(P{1, 2, 3}, P{4, 5, 6}));
}

TEST(Mesh, FindsTexturesBesideTheFileAndDoesWithoutAMissingOne) {
  const Scratch folder;
  folder.write("é %/a.mtl", "newmtl skin\nKd 0 0 0\nmap_Kd C:\\art\\my skin.png\n");
  const auto obj =
      folder.write("é %/a.obj", "mtllib a.mtl\nusemtl skin\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.5 0.75\nf 1/1 2/1 3/1\n");
  const auto ply = folder.write(
      "é %/a.ply",
      "ply\nformat ascii 1.0\ncomment TextureFile my skin.png\nelement vertex 3\nproperty float x\nproperty float y\n"
      "property float z\nelement face 1\nproperty list uchar int vertex_indices\nproperty list uchar float texcoord\n"
      "end_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2 6 0.5 0.75 0 0 0 0\n");
  EXPECT_THAT(load_cloud({.scene = obj}).notes, Contains(HasSubstr("my skin.png")));
  folder.write("é %/my skin.png", kTexture);
  for (const std::filesystem::path& file : {obj, ply}) {
    const Cloud cloud = load_cloud({.scene = file});
    const Cloud::Material& material = cloud.materials.at(cloud.triangle_materials.at(0));
    EXPECT_EQ(cloud.textures.at(material.texture).at(0, 0), 'a');
    EXPECT_THAT(material.colour, Rgb(255, 255, 255));
    EXPECT_THAT(cloud.uvs.at(0), ElementsAre(0.5, 0.25));
  }
}

TEST(Mesh, ReadsOffWithColoursGluedCountsAndLargeFaces) {
  const Cloud coloured =
      decode_cloud("COFF3 1 0\n0 0 0 250 20 10 255\n1 0 0 9 9 9 255\n0 1 0 9 9 9 255\n3 0 1 2\n", "a.off");
  EXPECT_THAT(coloured.colours.at(0), Rgb(250, 20, 10));
  std::string disc = "# a disc\nOFF\n12 1 0\n";
  for (int i = 0; i < 12; ++i) disc += fmt::format("{} {} 0\n", std::cos(i / 2.0), std::sin(i / 2.0));
  EXPECT_EQ(decode_cloud(disc + "12 0 1 2 3 4 5 6 7 8 9 10 11\n", "a.off").triangles.size(), 10);
}

const std::string kBinaryStl = "solid" + std::string(75, ' ') +
                               little(1U, 0.F, 0.F, 0.F, 1.F, 2.F, 3.F, 4.F, 5.F, 6.F, 7.F, 8.F, 0.F, uint16_t{0});

TEST(Mesh, ReadsStlInBothForms) {
  const std::string text =
      "solid a\nfacet normal 0 0 0\nouter loop\nvertex 1 2 3\nvertex 4 5 6\nvertex 7 8 0\nendloop\nendfacet\nendsolid "
      "a\n";
  for (const std::string& file : {text, kBinaryStl, kBinaryStl + "\n"}) {
    const Cloud cloud = decode_cloud(file, "a.stl");
    EXPECT_THAT(cloud.positions, ElementsAre(P{1, 2, 3}, P{4, 5, 6}, P{7, 8, 0}));
    EXPECT_THAT(cloud.triangles, ElementsAre(T{0, 1, 2}));
    EXPECT_THAT(cloud.materials, IsEmpty());
  }
}

TEST(Mesh, AppliesGltfNodesAndEncodesItsLinearColour) {
  const Scratch folder;
  folder.write("a.bin", little(0.F, 0.F, 0.F, 1.F, 0.F, 0.F, 0.F, 1.F, 0.F));
  folder.write("my skin.png", kTexture);
  const Cloud cloud = load_cloud({.scene = folder.write("a.gltf", R"({"asset": {"version": "2.0"},
    "scene": 0, "scenes": [{"nodes": [0]}],
    "nodes": [{"mesh": 0, "translation": [600000, 0, 0], "children": [1]}, {"mesh": 0, "scale": [-0.001, 1, 1]}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
    "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0.2159, 0, 1], "baseColorTexture": {"index": 0}}}],
    "textures": [{"source": 0}], "images": [{"uri": "my%20skin.png"}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
                  {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC2"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "a.bin", "byteLength": 36}]})")});
  EXPECT_EQ(summarise(cloud).points, 3);
  EXPECT_NEAR(cloud.positions.at(4)[0], 599999.999, 1e-6);
  EXPECT_THAT(cloud.triangles, ElementsAre(T{0, 1, 2}, T{3, 5, 4}));
  EXPECT_THAT(cloud.materials.at(0).colour, Rgb(255, 128, 0));
  EXPECT_EQ(cloud.materials.at(0).texture, 0);
  EXPECT_THAT(cloud.uvs.at(1), ElementsAre(0, 1));
}

TEST(Mesh, NamesThePlaceOfAFault) {
  EXPECT_THAT(refusal_of("v 0 0 0\nv 1 one 0\n", "a.obj"), HasSubstr("line 2: \"one\""));
  EXPECT_THAT(refusal_of("v 0 0 0\nv 1 0 0\nf 1 2 3\n", "a.obj"), HasSubstr("line 3: a face uses vertex 3"));
  EXPECT_THAT(refusal_of("OFF\n400000000 1 0\n0 0 0\n", "a.off"), HasSubstr("truncated after 1"));
  EXPECT_THAT(refusal_of(kBinaryStl.substr(0, 100), "a.stl"), HasSubstr("byte 100"));
  EXPECT_THAT(refusal_of("solid\nfacet normal 0 0 1\nouter loop\n", "a.stl"), HasSubstr("line 3"));
  EXPECT_THAT(refusal_of("glTF" + little(2U, 5000U), "a.glb"), HasSubstr("truncated"));
}

}  // namespace
}  // namespace holosum::test
