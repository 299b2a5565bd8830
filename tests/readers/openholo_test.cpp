#include "core/io/read/openholo.hpp"

#include "tests/readers/files.hpp"

namespace holosum::test {
namespace {

std::vector<std::string> configure(std::string_view xml, Settings& settings) {
  const Scratch folder;
  return apply_openholo_config(folder.write("a.xml", xml), settings);
}

TEST(Openholo, ReadsBothSchemasAlike) {
  Settings present, older;
  EXPECT_THAT(configure(R"(<PointCloud><FieldLength>1</FieldLength>
    <ScaleX>0.01</ScaleX> <!-- Double Type --> <ScaleY> 0.02 </ScaleY><ScaleZ>0.03</ScaleZ><Distance>0.5</Distance>
    <SLM_PixelPitchX>4e-6</SLM_PixelPitchX><SLM_PixelPitchY>5e-6</SLM_PixelPitchY>
    <SLM_PixelNumX>640</SLM_PixelNumX><SLM_PixelNumY>480</SLM_PixelNumY><SLM_WaveNum>1</SLM_WaveNum>
    <SLM_WaveLength_1>638e-9</SLM_WaveLength_1><SLM_WaveLength_2>520e-9</SLM_WaveLength_2></PointCloud>)",
                        present),
              ElementsAre("FieldLength", "SLM_WaveLength_2"));
  EXPECT_THAT(configure(R"(<?xml version="1.0"?><TestSpecPointCloud><ScalingXofPointCloud>0.01</ScalingXofPointCloud>
    <ScalingYofPointCloud>0.02</ScalingYofPointCloud><ScalingZofPointCloud>0.03</ScalingZofPointCloud>
    <OffsetInDepth>0.5</OffsetInDepth><SLMpixelPitchX>0.000004</SLMpixelPitchX><SLMpixelPitchY>0.000005</SLMpixelPitchY>
    <SLMpixelNumX>640</SLMpixelNumX><SLMpixelNumY>480</SLMpixelNumY><WavelengthofLaser>638e-9</WavelengthofLaser>
    <NumOfStream>20</NumOfStream></TestSpecPointCloud>)",
                        older),
              ElementsAre("NumOfStream"));
  EXPECT_TRUE(present == older);
  EXPECT_EQ(present.scene.scale, (Triple{0.01, 0.02, -0.03}));
  EXPECT_EQ(present.scene.distance, 0.5);
  EXPECT_EQ(present.scene.side, Side::kBehind);
  EXPECT_FALSE(present.scene.hide);
  EXPECT_THAT(present.hologram.pitch, ElementsAre(4e-6, 5e-6));
  EXPECT_THAT(present.hologram.size, ElementsAre(640, 480));
  EXPECT_THAT(present.hologram.wavelengths, ElementsAre(638e-9));
}

TEST(Openholo, ShiftsAMeshButNotACloud) {
  const std::string common = "<ScaleX>0.003</ScaleX><ShiftX>0.001</ShiftX><ShiftY>-0.002</ShiftY><ShiftZ>0.08</ShiftZ>";
  Settings mesh, cloud;
  EXPECT_THAT(configure("<TriMesh>" + common + "</TriMesh>", mesh), IsEmpty());
  EXPECT_EQ(mesh.scene.scale_of, ScaleOf::kLongestSide);
  EXPECT_THAT(mesh.scene.offset, ElementsAre(0.001, -0.002));
  EXPECT_EQ(mesh.scene.distance, 0.08);
  EXPECT_TRUE(mesh.scene.hide);
  EXPECT_THAT(configure("<PointCloud><Distance>0.1</Distance>" + common + "</PointCloud>", cloud),
              ElementsAre("ShiftX", "ShiftY", "ShiftZ"));
  EXPECT_EQ(cloud.scene.scale_of, ScaleOf::kUnit);
}

TEST(Openholo, AFaultChangesNothing) {
  Settings settings;
  const auto fault = [&](const char* xml) { return refusal([&] { configure(xml, settings); }); };
  EXPECT_THAT(fault("<a><Distance>1</Distance>\n<SLM_PixelNumX>wide</SLM_PixelNumX></a>"),
              HasSubstr("line 2: SLM_PixelNumX"));
  EXPECT_THAT(fault("<a><SLM_WaveNum>3</SLM_WaveNum></a>"), HasSubstr("no SLM_WaveLength_1"));
  EXPECT_THAT(fault("<a>\n<b></a>"), HasSubstr("line 2"));
  EXPECT_THAT(fault("<a><NearOfDepth>1</NearOfDepth></a>"), HasSubstr("FarOfDepth"));
  EXPECT_THAT(fault("<html/>"), HasSubstr("not an Openholo"));
  EXPECT_TRUE(settings == Settings());
}

}  // namespace
}  // namespace holosum::test
