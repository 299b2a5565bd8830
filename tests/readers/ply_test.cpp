#include <fmt/format.h>

#include <bit>

#include "tests/readers/files.hpp"

namespace holosum::test {
namespace {

const std::string kXyz = "property float x\nproperty float y\nproperty float z\n";
const std::string kIndices = "property list uchar int vertex_indices\n";

std::string ply(std::string_view format, std::string_view elements, std::string_view body) {
  return fmt::format("ply\nformat {} 1.0\n{}end_header\n{}", format, elements, body);
}

std::string colour_properties(std::string_view type, std::string_view prefix = "") {
  return fmt::format("property {0} {1}red\nproperty {0} {1}green\nproperty {0} {1}blue\n", type, prefix);
}

Cloud read(const std::string& bytes) { return decode_cloud(bytes, "a.ply"); }

TEST(Ply, ReadsAnyLineEnding) {
  for (const char* ending : {"\n", "\r\n", "\r"}) {
    const std::string header = fmt::format(
        "ply{0}comment first{0}format {{}} 1.0{0}Made by hand{0}element vertex 1{0}property float x{0}"
        "property float y{0}property float z{0}element face 0{0}end_header{0}",
        ending);
    EXPECT_THAT(read(fmt::format(fmt::runtime(header), "ascii") + "1 2 3" + ending).positions, ElementsAre(P{1, 2, 3}));
    const auto starts_with_newline = std::bit_cast<float>(0x4120200AU);
    const std::string binary = fmt::format(fmt::runtime(header), "binary_little_endian");
    EXPECT_THAT(read(binary + little(starts_with_newline, 2.F, 3.F)).positions,
                ElementsAre(P{starts_with_newline, 2, 3}));
  }
}

TEST(Ply, ReadsAnyTypeAndOrderInEveryFormat) {
  const std::string elements =
      "element camera 1\nproperty list uchar short view\nelement vertex 1\nproperty uint8 blue\nproperty int16 z\n"
      "property list uint float64 more\nproperty double x\nproperty uchar red\nproperty char y\nproperty uchar green\n";
  const auto body = [](auto bytes) {
    return bytes(uint8_t{1}, int16_t{9}, uint8_t{30}, int16_t{-300}, 2U, 7., 8., 6543210.125, uint8_t{10}, int8_t{-2},
                 uint8_t{20});
  };
  for (const std::string& file : {ply("ascii", elements, "1 9\n30 -300 2 7 8 6543210.125 10 -2 20\n"),
                                  ply("binary_little_endian", elements, body([](auto... n) { return little(n...); })),
                                  ply("binary_big_endian", elements, body([](auto... n) { return big(n...); }))}) {
    const Cloud cloud = read(file);
    EXPECT_THAT(cloud.positions, ElementsAre(P{6543210.125, -2, -300}));
    EXPECT_THAT(cloud.colours, ElementsAre(Rgb(10, 20, 30)));
  }
}

TEST(Ply, FindsTheScaleOfColours) {
  const auto colours = [](const char* type, const char* values, const char* prefix = "") {
    return read(ply("ascii", "element vertex 1\n" + kXyz + colour_properties(type, prefix),
                    "0 0 0 " + std::string(values)))
        .colours;
  };
  EXPECT_THAT(colours("uchar", "255 51 0", "diffuse_"), ElementsAre(Rgb(255, 51, 0)));
  EXPECT_THAT(colours("uchar", "1 1 0"), ElementsAre(Rgb(1, 1, 0)));
  EXPECT_THAT(colours("float", "1.02 0.2 -0.01"), ElementsAre(Rgb(255, 51, 0)));
  EXPECT_THAT(colours("float", "255 51 0"), ElementsAre(Rgb(255, 51, 0)));
  EXPECT_THAT(colours("ushort", "65535 13107 0"), ElementsAre(Rgb(255, 51, 0)));
  EXPECT_THAT(colours("ushort", "255 51 0"), ElementsAre(Rgb(255, 51, 0)));
  EXPECT_THAT(colours("uchar", "0 0 0"), IsEmpty());
}

TEST(Ply, MakesTrianglesOfPolygonsAndStrips) {
  const std::string vertices = "element vertex 4\n" + kXyz, square = "0 0 0\n1 0 0\n0 1 0\n1 1 0\n";
  EXPECT_THAT(read(ply("ascii", "element face 1\n" + kIndices + vertices, "4 0 1 3 2\n" + square)).triangles,
              ElementsAre(T{0, 1, 3}, T{0, 3, 2}));
  EXPECT_THAT(
      read(ply("ascii", vertices + "element tristrips 1\n" + kIndices, square + "8 0 1 2 3 -1 3 2 1\n")).triangles,
      ElementsAre(T{0, 1, 2}, T{2, 1, 3}, T{3, 2, 1}));
}

TEST(Ply, KeepsFacesAndTheirColoursInStepWithDroppedPoints) {
  const Cloud cloud =
      read(ply("ascii", "element vertex 4\n" + kXyz + "element face 2\n" + kIndices + colour_properties("uchar"),
               "nan 0 0\n1 0 0\n0 1 0\n1 1 0\n3 0 1 2 9 9 9\n3 1 3 2 10 20 30\n"));
  EXPECT_EQ(cloud.dropped_rows, 1);
  ASSERT_THAT(cloud.triangles, ElementsAre(T{0, 2, 1}));
  EXPECT_THAT(cloud.materials.at(cloud.triangle_materials.at(0)).colour, Rgb(10, 20, 30));
}

TEST(Ply, ReadsSplatsAsColouredPoints) {
  const Cloud plain = read(ply(
      "ascii", "element vertex 1\n" + kXyz + "property float f_dc_0\nproperty float f_dc_1\nproperty float f_dc_2\n",
      "1 2 3 0 1 -9\n"));
  EXPECT_THAT(plain.colours, ElementsAre(Rgb(127.5, 199.4, 0)));

  std::string elements = "element chunk 1\n";
  for (const char* bound : {"min_x", "min_y", "min_z", "max_x", "max_y", "max_z"}) {
    elements += fmt::format("property float {}\n", bound);
  }
  elements += "element vertex 1\nproperty uint packed_position\nproperty uint packed_color\n";
  const Cloud packed = read(ply("binary_little_endian", elements,
                                little(0.F, 0.F, 5.F, 2047.F, 1023.F, 6.F, 7U << 21 | 9U << 11 | 2047U, 0x0A141EFFU)));
  EXPECT_THAT(packed.positions, ElementsAre(P{7, 9, 6}));
  EXPECT_THAT(packed.colours, ElementsAre(Rgb(10, 20, 30)));
}

TEST(Ply, FollowsOpenholosConventions) {
  const std::string vertices = "element vertex 3\nproperty uint face_idx\n" + kXyz + "property double phase\n";
  const std::string rows = "0 0 0 0 2\n0 1 0 0 2\n0 0 1 0 2\n";
  const Cloud cloud = read(ply("ascii", "element color 1\nproperty int channel\n" + vertices, "1\n" + rows));
  EXPECT_THAT(cloud.phases, IsEmpty());
  EXPECT_THAT(cloud.triangles, ElementsAre(T{0, 1, 2}));
  EXPECT_THAT(read(ply("ascii", vertices, rows)).phases, ElementsAre(2, 2, 2));
}

TEST(Ply, NamesThePlaceOfAFault) {
  const auto fault = [](const char* format, const std::string& elements, const std::string& body) {
    return refusal_of(ply(format, elements, body), "a.ply");
  };
  const std::string two = "element vertex 2\n" + kXyz, point = little(1.F, 2.F, 3.F);
  EXPECT_THAT(fault("ascii", two, "1 2 3\n4 five 6\n"), AllOf(HasSubstr("a.ply, line 9"), HasSubstr("\"five\"")));
  EXPECT_THAT(fault("ascii", two, "1 2 3\n4 5"), HasSubstr("line 9: the row ends before column 3"));
  EXPECT_THAT(fault("ascii", two, "1 2 3\n"), HasSubstr("truncated after 1"));
  EXPECT_THAT(fault("ascii", two, "1 2 3\n1 2 3\n1 2 3\n"), HasSubstr("line 10"));
  EXPECT_THAT(fault("ascii", two + "element face 1\n" + kIndices, "1 2 3\n1 2 3\n3 0 1 2\n"),
              HasSubstr("line 12: a face uses vertex 2"));
  EXPECT_THAT(fault("binary_little_endian", two, point), HasSubstr("byte 127, after 1 of the 2 points"));
  EXPECT_THAT(fault("binary_little_endian", two, point + point + point), HasSubstr("12 more bytes"));
  EXPECT_THAT(fault("binary_little_endian", "element vertex 400000000\n" + kXyz, point), HasSubstr("truncated"));
  EXPECT_THAT(fault("binary_little_endian", "element vertex 9000000000\n" + kXyz, point), HasSubstr("limit"));
  EXPECT_THAT(fault("binary_little_endian", two + "element face 9000000000000\n" + kIndices, point + point + "\3"),
              AllOf(HasSubstr("at byte"), HasSubstr("truncated")));
  EXPECT_THAT(fault("ascii", "element vertex 1\nproperty float x\n", "1\n"), HasSubstr("need x, y and z"));
}

}  // namespace
}  // namespace holosum::test
