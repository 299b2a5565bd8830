#include <hdf5.h>
#include <zlib.h>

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

TEST(Mat, RefusesCellsAndStructuresThatCountMoreThanTheyHold) {
  const auto compressed = [](const std::string& variable) {
    std::string packed(compressBound(variable.size()), '\0');
    uLongf size = packed.size();
    compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(variable.data()),
             variable.size());
    return little(15U, static_cast<uint32_t>(size)) + packed.substr(0, size);
  };
  const std::string names = little(0x40005U, 2U) + mat_element(1, std::string("x\0", 2));
  const std::string huge = mat_array(2, "s", {20000, 20000}, names),
                    whole = mat_array(1, "c", {1, 1}, mat_variable("", {1, 1}, {1}));
  for (const std::string& variable : {huge, compressed(huge), compressed(mat_array(1, "c", {1, 1}, huge))})
    EXPECT_THAT(refusal([&] { read(mat(variable)); }), HasSubstr("more than the file can hold"));
  EXPECT_EQ(read(mat(compressed(whole) + kPoints)).size(), 4);
}

TEST(Mat, HoldsAPictureButNoStack) {
  std::vector<double> values(1200, 0.2159);
  values[1] = 1;
  const Cloud cloud = read(mat(mat_variable("I", {30, 40}, values)));
  EXPECT_THAT(cloud.picture_size, ElementsAre(40, 30));
  EXPECT_THAT(cloud.colours.at(40), Rgb(255, 255, 255));
  EXPECT_THAT(cloud.colours.at(1), Rgb(128, 128, 128));
  const std::string axes =
      mat_variable("x", {1, 20}, std::vector<double>(20, 1)) + mat_variable("y", {20, 1}, std::vector<double>(20, 2));
  EXPECT_TRUE(read(mat(axes + mat_variable("I", {20, 20}, {values.begin(), values.begin() + 400}))).from_picture);
  EXPECT_THAT(refusal([&] { read(mat(mat_variable("I", {20, 20, 3}, values))); }), HasSubstr("stack of planes"));
}

TEST(Mat, TakesARealArrayForAPhaseOnlyInRadians) {
  const Scratch folder;
  const auto field = [&](const std::vector<double>& values, RealField real) {
    return read_field(folder.write("a.mat", mat(mat_variable("phi", {2, 2}, values))), "", real).values;
  };
  const std::vector<double> radians{-3.1, 0, 2, 3.1};
  EXPECT_EQ(field(radians, RealField::kPhase).at(1), (Complex{std::cos(2.F), std::sin(2.F)}));
  EXPECT_THAT(refusal([&] { field(radians, RealField::kAmplitude); }), HasSubstr("phase in radians"));
  EXPECT_THAT(refusal([&] { field(radians, RealField::kUnknown); }), HasSubstr("--encoding phase"));
  for (const std::vector<double>& other : {std::vector<double>{0, 9, 99, 200}, {0, 0.3, 0.5, 0.99}, {0.5, 9, 99, 359}})
    EXPECT_THAT(refusal([&] { field(other, RealField::kPhase); }), HasSubstr("may not be in radians"));
}

/// A file of version 7.3, as MATLAB lays one out.
class Hdf5Mat {
 public:
  Hdf5Mat() {
    const hid_t options = H5Pcreate(H5P_FILE_CREATE);
    H5Pset_userblock(options, 512);
    file = H5Fcreate((folder_ / "a.mat").string().c_str(), H5F_ACC_TRUNC, options, H5P_DEFAULT);
    H5Pclose(options);
  }

  void group(const char* name, const std::string& matlab_class) const {
    describe(H5Gcreate2(file, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT), matlab_class);
  }

  /// Without `values`, nothing is stored.
  void array(const char* name, const std::string& matlab_class, std::array<hsize_t, 2> shape,
             const double* values) const {
    const hid_t space = H5Screate_simple(2, shape.data(), nullptr),
                type = matlab_class == "cell" ? H5T_STD_REF_OBJ : H5T_NATIVE_DOUBLE;
    const hid_t set = H5Dcreate2(file, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    if (values != nullptr) H5Dwrite(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    H5Sclose(space);
    describe(set, matlab_class);
  }

  void cell(const char* name, const char* held) const {
    array(name, "cell", {1, 1}, nullptr);
    hobj_ref_t reference = 0;
    H5Rcreate(&reference, file, held, H5R_OBJECT, -1);
    const hid_t set = H5Oopen(file, name, H5P_DEFAULT);
    H5Dwrite(set, H5T_STD_REF_OBJ, H5S_ALL, H5S_ALL, H5P_DEFAULT, &reference);
    H5Oclose(set);
  }

  [[nodiscard]] std::string finish() const {
    H5Fclose(file);
    return folder_.read("a.mat").replace(0, 19, "MATLAB 7.3 MAT-file");
  }

  hid_t file;

 private:
  static void describe(hid_t object, const std::string& matlab_class) {
    const hid_t type = H5Tcopy(H5T_C_S1), space = H5Screate(H5S_SCALAR);
    H5Tset_size(type, matlab_class.size());
    const hid_t attribute = H5Acreate2(object, "MATLAB_class", type, space, H5P_DEFAULT, H5P_DEFAULT);
    H5Awrite(attribute, type, matlab_class.data());
    for (const hid_t id : {attribute, type, space, object}) H5Idec_ref(id);
  }

  Scratch folder_;
};

TEST(Mat, PassesOverFunctionHandlesAndCellsInVersion73) {
  const std::array<double, 12> points{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, zeros{};
  const Hdf5Mat made;
  made.array("calib", "double", {3, 4}, zeros.data());
  made.group("#refs#", "struct");
  made.group("#refs#/f", "function_handle");
  made.cell("cell", "#refs#/f");
  made.group("f", "function_handle");
  made.array("f/points", "double", {3, 4}, zeros.data());
  made.group("run", "struct");
  made.group("run/f", "function_handle");
  made.array("run/points", "double", {3, 4}, points.data());
  const std::string file = made.finish();
  for (const char* variable : {"", "run.points"}) EXPECT_EQ(read(file, variable).positions.at(1), (P{2, 6, 10}));
}

TEST(Mat, RefusesACycleAndSizesThatVersion73DoesNotStore) {
  const auto fault = [](const std::function<void(const Hdf5Mat&)>& fill) {
    const Hdf5Mat made;
    fill(made);
    const std::string file = made.finish();
    return refusal([&] { read(file); });
  };
  EXPECT_THAT(fault([](const Hdf5Mat& made) { made.cell("c", "c"); }), HasSubstr("cycle"));
  EXPECT_THAT(fault([](const Hdf5Mat& made) {
                made.group("s", "struct");
                H5Lcreate_hard(made.file, "s", made.file, "s/self", H5P_DEFAULT, H5P_DEFAULT);
              }),
              HasSubstr("cycle"));
  EXPECT_THAT(fault([](const Hdf5Mat& made) { made.array("a", "double", {3, 100'000}, nullptr); }),
              HasSubstr("more than the file can hold"));
  for (const char* kind : {"double", "cell"}) {
    EXPECT_THAT(fault([&](const Hdf5Mat& made) { made.array("a", kind, {3, 100'000'000}, nullptr); }),
                HasSubstr("more than the file can hold"));
  }
}

}  // namespace
}  // namespace holosum::test
