#include "core/io/read/npy.hpp"
#include "tests/readers/files.hpp"
#include "tests/support/array_files.hpp"

namespace holosum::test {
namespace {

Cloud read(const std::string& bytes) { return decode_cloud(bytes, "a.npy"); }

TEST(Npy, ReadsPointsOfAnyTypeAndOrder) {
  using H = uint16_t;
  for (const std::string& file : {
           npy("'<f4'", "(2, 3)", little(1.F, 2.F, 3.F, 4.F, 5.F, -6.F)),
           npy("'>i4'", "(2L, 3L)", big(1, 2, 3, 4, 5, -6)),
           npy("'<f2'", "(2, 3)", little(H{0x3C00}, H{0x4000}, H{0x4200}, H{0x4400}, H{0x4500}, H{0xC600})),
           npy("'<f8'", "(2, 3)", little(1., 4., 2., 5., 3., -6.), true),
           npy("'<f8'", "(1, 2, 3)", little(1., 4., 2., 5., 3., -6.), true),
       }) {
    EXPECT_THAT(read(file).positions, ElementsAre(P{1, 2, 3}, P{4, 5, -6}));
  }
}

TEST(Npy, ReadsAPointPerColumn) {
  const Cloud cloud = read(npy("'|u1'", "(3, 20)", std::string(20, 1) + std::string(20, 2) + std::string(20, 3)));
  EXPECT_THAT(cloud.positions, AllOf(testing::SizeIs(20), testing::Each(P{1, 2, 3})));
}

TEST(Npy, FiveColumnsAreSourcesAndSixHaveColour) {
  const Cloud sources = read(npy("'<f8'", "(1, 5)", little(1., 2., 3., 0.5, 1e6)));
  EXPECT_THAT(sources.amplitudes, ElementsAre(0.5));
  EXPECT_TRUE(sources.sources_if_physical);
  EXPECT_NEAR(std::sin(sources.phases.at(0)), std::sin(1e6), 1e-6);
  EXPECT_THAT(read(npy("'<i4'", "(1, 6)", little(1, 2, 3, 10, 20, 30))).colours, ElementsAre(Rgb(10, 20, 30)));
}

TEST(Npy, ReadsStructuredArrays) {
  const Cloud cloud =
      read(npy("[('name', '<U1'), ('Z_mm', '>f8'), ('', '|V1'), ('x_mm', '<f4'), ('y_mm', '<i4'), "
               "('rgb', '|u1', (3,))]",
               "(1,)", little(65) + big(3.) + "?" + little(1.F, 2) + "\x0A\x14\x1E"));
  EXPECT_THAT(cloud.positions, ElementsAre(P{1, 2, 3}));
  EXPECT_THAT(cloud.colours, ElementsAre(Rgb(10, 20, 30)));
  EXPECT_EQ(cloud.metres_per_unit, 1e-3);
}

TEST(Npy, AComplexArrayIsAField) {
  const Cloud cloud = read(npy("'<c16'", "(2, 2)", little(1., 2., 5., 6., 3., 4., 7., 8.), true));
  ASSERT_TRUE(cloud.field);
  EXPECT_THAT(cloud.field->values, ElementsAre(Complex{1, 2}, Complex{3, 4}, Complex{5, 6}, Complex{7, 8}));
  const ComplexArray colours = decode_complex_npy(npy("'<c8'", "(2, 1, 1)", little(1.F, 2.F, 3.F, 4.F)));
  EXPECT_EQ(colours.channels, 2);
}

TEST(Npy, NamesTheCauseOfAFault) {
  EXPECT_THAT(refusal_of(npy("'<f4'", "(400000000, 3)", little(1.F, 2.F, 3.F)), "a.npy"), HasSubstr("truncated"));
  EXPECT_THAT(refusal_of(npy("'<f4'", "(99999999999, 99999999999)", ""), "a.npy"), HasSubstr("impossibly large"));
  EXPECT_THAT(refusal_of(npy("'<f4'", "(1, 1)", little(1.F)), "a.npy"), HasSubstr("values, not 1"));
  EXPECT_THAT(refusal_of(npy("'|O'", "(1, 3)", "x"), "a.npy"), HasSubstr("pickled"));
  EXPECT_THAT(refusal_of(npy("'<c16'", "(1, 1)", little(1e300, 0.)), "a.npy"), HasSubstr("not finite"));
}

/// value(index) for each item of an array of that shape.
template <typename Value>
std::string array_of(std::string_view shape, int items, Value value) {
  std::vector<double> values(items);
  for (int i = 0; i < items; ++i) values[i] = value(i);
  return npy("'<f8'", shape, bytes_of(values));
}

TEST(Npy, ARealPlaneIsAPictureOfLinearIntensity) {
  for (const double peak : {1.0, 4000.0, 1e-9}) {
    const auto step = [&](int i) { return i % 32 < 16 ? peak : 0.2159 * peak; };
    for (const char* shape : {"(16, 32)", "(1, 16, 32, 1)"}) {
      const Cloud cloud = read(array_of(shape, 512, step));
      EXPECT_THAT(cloud.picture_size, ElementsAre(32, 16));
      EXPECT_THAT(cloud.colours.at(15), Rgb(255, 255, 255));
      EXPECT_THAT(cloud.colours.at(16), Rgb(128, 128, 128));
    }
  }
  const std::string table = array_of("(16, 32)", 512, [](int i) { return i; });
  EXPECT_EQ(decode_cloud(table, FileSettings{.scene = "a.npy", .columns = "x,y,z", .table = TableLayout::kRows}).size(),
            16);
}

TEST(Npy, ASignedPlaneIsAFieldUnlessItMayBeAPhase) {
  EXPECT_EQ(read(array_of("(16, 16)", 256, [](int i) { return i - 100; })).field.value().values.at(1),
            (Complex{-99, 0}));
  for (const double first : {0.0, -3.14}) {
    EXPECT_THAT(refusal_of(array_of("(16, 16)", 256, [&](int i) { return first + 6.28 * i / 255; }), "a.npy"),
                HasSubstr("phase in radians"));
  }
}

TEST(Npy, AStackOfPlanesIsToldFromColoursAndFromAnOrganisedCloud) {
  const auto dots = [](int i) { return i % 7 == 0; };
  EXPECT_EQ(read(array_of("(3, 20, 20)", 1200, dots)).planes(), 3);
  EXPECT_THAT(refusal_of(array_of("(20, 20, 3)", 1200, dots), "a.npy"), HasSubstr("stack of planes or a colour"));
  FileSettings three{.scene = "a.npy"};
  three.depths = {0, 0.03, 0.01};
  const Cloud stack = decode_cloud(array_of("(20, 20, 3)", 1200, dots), three);
  EXPECT_EQ(stack.planes(), 3);
  EXPECT_EQ(stack.depths, three.depths);
  for (const int shift : {1, -10}) {
    const auto coordinate = [&](int i) { return std::array{i / 3 % 20 + shift, i / 60 + shift, 5}[i % 3]; };
    EXPECT_EQ(read(array_of("(20, 20, 3)", 1200, coordinate)).positions.at(21), (P{1.0 + shift, 1.0 + shift, 5}));
  }
}

}  // namespace
}  // namespace holosum::test
