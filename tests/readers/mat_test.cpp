#include <future>

#include "core/io/read/arrays.hpp"
#include "core/io/read/matio.hpp"
#include "tests/readers/files.hpp"
#include "tests/support/array_files.hpp"

namespace holosum::test {
namespace {

Cloud read(const std::string& bytes, const std::string& variable = "") {
  const Scratch folder;
  return load_cloud({.scene = folder.write("a.mat", bytes), .variable = variable});
}

const std::string kField = mat_variable("U", {2, 3}, {1, 4, 2, 5, 3, 6}, {-1, -4, -2, -5, -3, -6});
const std::string kPoints = mat_variable("P", {4, 3}, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12});
const std::string kScalar = mat_variable("lambda", {1, 1}, {532e-9});

/// kField as the library writes it, in single precision.
std::string written(mat_ft version, matio_compression compression) {
  const Scratch folder;
  const Matio matio;
  std::array<float, 6> real{1, 4, 2, 5, 3, 6}, imaginary{-1, -4, -2, -5, -3, -6};
  std::array<size_t, 2> shape{2, 3};
  mat_complex_split_t parts{real.data(), imaginary.data()};
  const MatVariableHandle variable(
      matio.Mat_VarCreate("U", MAT_C_SINGLE, MAT_T_SINGLE, 2, shape.data(), &parts, MAT_F_COMPLEX), matio.Mat_VarFree);
  MatHandle file(matio.Mat_CreateVer((folder / "a.mat").string().c_str(), nullptr, version), matio.Mat_Close);
  matio.Mat_VarWrite(file.get(), variable.get(), compression);
  file.reset();
  return folder.read("a.mat");
}

std::vector<std::string> every_version() {
  return {mat(kField), written(MAT_FT_MAT4, MAT_COMPRESSION_NONE), written(MAT_FT_MAT5, MAT_COMPRESSION_ZLIB),
          written(MAT_FT_MAT73, MAT_COMPRESSION_ZLIB)};
}

TEST(Mat, HoldsAFieldInEveryVersionAndOnAnyThread) {
  std::vector<std::future<Cloud>> loading;
  for (const std::string& file : every_version()) loading.push_back(std::async(std::launch::async, read, file, ""));
  for (std::future<Cloud>& loaded : loading) {
    const ComplexArray field = loaded.get().field.value();
    EXPECT_EQ(field.width, 3);
    EXPECT_THAT(field.values, ElementsAre(Complex{1, -1}, Complex{2, -2}, Complex{3, -3}, Complex{4, -4},
                                          Complex{5, -5}, Complex{6, -6}));
  }
}

TEST(Mat, HasAFieldsColoursLastAndNeedsNoImaginaryPart) {
  const Scratch folder;
  const ComplexArray field =
      read_field(folder.write("a.mat", mat(kScalar + mat_variable("E", {2, 2, 2}, {1, 3, 2, 4, 5, 7, 6, 8}))), "");
  ASSERT_EQ(field.channels, 2);
  for (int i = 0; i < 8; ++i) EXPECT_EQ(field.values.at(i), (Complex{i + 1.F, 0}));
}

TEST(Mat, HoldsPointsInAMatrixOrInAVariableForEachColumn) {
  EXPECT_EQ(read(mat(kScalar + kPoints)).positions.at(1), (P{2, 6, 10}));
  const auto row = [](const char* name, double first) { return mat_variable(name, {1, 2}, {first, first + 1}); };
  const Cloud named = read(mat(row("Y_mm", 3) + row("x_mm", 1) + kScalar + mat_variable("z_mm", {1, 1}, {-100}) +
                               row("amplitude", 7) + row("t", 0)));
  EXPECT_THAT(named.positions, ElementsAre(P{1, 3, -100}, P{2, 4, -100}));
  EXPECT_THAT(named.amplitudes, ElementsAre(7, 8));
  EXPECT_EQ(named.metres_per_unit, 1e-3);
  const Cloud coloured = read(
      mat(mat_variable("rgb", {2, 3}, {10, 40, 20, 50, 30, 60}) + mat_variable("xyz", {3, 2}, {1, 2, 3, 4, 5, 6})));
  EXPECT_THAT(coloured.positions, ElementsAre(P{1, 2, 3}, P{4, 5, 6}));
  EXPECT_THAT(coloured.colours, ElementsAre(Rgb(10, 20, 30), Rgb(40, 50, 60)));
}

TEST(Mat, LooksIntoAStructure) {
  const std::string fields = little(0x40005U, 2U) + mat_element(1, std::string("y\0x\0", 4)) +
                             mat_variable("", {1, 2}, {3, 4}) + mat_variable("", {2, 1}, {1, 2});
  EXPECT_THAT(read(mat(mat_array(2, "spots", {1, 1}, fields))).positions, ElementsAre(P{1, 3, 0}, P{2, 4, 0}));
}

TEST(Mat, AsksWhichOfSeveralVariablesIsMeant) {
  const std::string axes = mat_variable("x", {1, 2}, {0, 1}) + mat_variable("y", {1, 2}, {0, 1});
  EXPECT_TRUE(read(mat(axes + kField + kPoints)).field);
  EXPECT_EQ(read(mat(axes + kField + kPoints), "Q,P").size(), 4);
  const std::string two = mat(kField + mat_variable("V", {2, 2}, {1, 1, 1, 1}, {0, 0, 0, 0}));
  EXPECT_THAT(refusal([&] { read(two); }), HasSubstr("--variable from \"U\" (2x3, complex), \"V\" (2x2, complex)"));
  EXPECT_EQ(read(two, "V").field.value().width, 2);
}

TEST(Mat, NamesTheCauseOfAFault) {
  for (const std::string& file : every_version()) {
    EXPECT_THAT(refusal([&] { read(file.substr(0, file.size() - 9)); }), HasSubstr("truncated")) << file.substr(0, 10);
  }
  EXPECT_THAT(refusal([] { read(mat(mat_variable("U", {30000, 30000}, {1}, {1}))); }),
              HasSubstr("more than the file can hold"));
  EXPECT_THAT(refusal([] { read(mat(mat_variable("U", {4, 4}, {1}, {1}) + kPoints + kPoints)); }),
              HasSubstr("damaged"));
  EXPECT_THAT(refusal([] { read(mat(mat_variable("U", {2, 2}, {1, NAN, 1, 1}, {0, 0, 0, 0}))); }),
              HasSubstr("row 2, column 1"));
  EXPECT_THAT(refusal([] { read(mat("")); }), HasSubstr("no full array"));
  EXPECT_THAT(refusal([] { read("# Created by Octave 9\n"); }), HasSubstr("-v7"));
  EXPECT_THAT(refusal([] { read("1 2 3\n4 5 6\n"); }), HasSubstr("MAT file"));
}

}  // namespace
}  // namespace holosum::test
