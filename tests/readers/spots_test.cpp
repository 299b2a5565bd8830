// Lists of spots and sources, whichever way their table lies, and the scans that look like them.
#include <fmt/ranges.h>

#include "tests/readers/files.hpp"
#include "tests/support/array_files.hpp"

namespace holosum::test {
namespace {

using Values = std::vector<double>;
using testing::SizeIs;

std::string array(const std::vector<Values>& rows) {
  std::string data;
  for (const Values& row : rows) data += bytes_of(row);
  return npy("'<f8'", fmt::format("({}, {})", rows.size(), rows[0].size()), data);
}

std::string text(const std::vector<Values>& rows) {
  std::string lines;
  for (const Values& row : rows) lines += fmt::format("{}\n", fmt::join(row, " "));
  return lines;
}

Cloud read(std::string_view bytes, FileSettings settings = {}) {
  const Scratch folder;
  settings.scene = folder.write("a.txt", bytes);
  return load_cloud(settings);
}

const Values kAcross{-1, 0, 1, -1, 0, 1, -1, 0, 1}, kUp{-1, -1, -1, 0, 0, 0, 1, 1, 1};
const Values kScattered{0.3, -1.2, 0.8, 1.9, -0.4, 2.2, -1.7}, kOthers{1.1, 0.2, -0.9, -1.4, 0.6, -2.1, 0.5};

TEST(Spots, MayLieOneToAColumn) {
  for (const auto stored : {array, text}) {
    const Cloud grid = read(stored({kAcross, kUp, Values(9, -100)}));
    ASSERT_THAT(grid.positions, SizeIs(9));
    EXPECT_EQ(grid.positions[5], (P{1, 0, -100}));
    EXPECT_TRUE(grid.has_z);
    EXPECT_THAT(grid.notes, Contains(HasSubstr("--table")));

    const Cloud flat = read(stored({kAcross, kUp}));
    ASSERT_THAT(flat.positions, SizeIs(9));
    EXPECT_EQ(flat.positions[6], (P{-1, 1, 0}));
    EXPECT_FALSE(flat.has_z);

    EXPECT_EQ(read(stored({kScattered, kOthers})).positions.at(6), (P{-1.7, 0.5, 0}));
    EXPECT_THAT(read(stored({Values(12, 1), Values(12, 2)})).positions, AllOf(SizeIs(12), testing::Each(P{1, 2, 0})));
    EXPECT_THAT(read(stored({kAcross, kUp, Values(9, 4)}), {.columns = "x,y,intensity"}).amplitudes,
                AllOf(SizeIs(9), testing::Each(2)));
  }
  EXPECT_THAT(read(array({{-1, 1, -1, 1}, {-1, -1, 1, 1}})).positions, SizeIs(4));
  EXPECT_THAT(read(",-1,1,-2,2,-3,3\n,0,0,-1,-1,-4,-4\n").positions, SizeIs(6));
  EXPECT_THAT(refusal([] { read("one,1,-2,2,-3,3\n0,0,-1,-1,-4,-4\n"); }), HasSubstr("line 1: \"one\""));
  EXPECT_THAT(read(array({{1}, {2}})).positions, ElementsAre(P{1, 2, 0}));
}

TEST(Spots, AskWhereATableMayLieEitherWay) {
  const std::vector<Values> four{{0.3, 1, 2, 7}, {4, 5.5, 6, 9}, {1, 8, 3, 2}};
  for (const auto stored : {array, text}) {
    EXPECT_THAT(refusal([&] { read(stored(four)); }),
                HasSubstr("--table rows for 3 points, or --table columns for 4 points"));
    EXPECT_EQ(read(stored(four), {.table = TableLayout::kRows}).positions.at(2), (P{1, 8, 3}));
    EXPECT_EQ(read(stored(four), {.table = TableLayout::kColumns}).positions.at(3), (P{7, 9, 2}));
    EXPECT_EQ(read(stored(four), {.columns = "x,y,z,_"}).size(), 3);
    EXPECT_THAT(refusal([&] { read(stored({{-1, 0, 1}, {0, 1, 0}, {-100, -100, -100}})); }), HasSubstr("--table"));
  }
}

TEST(Spots, TakeTheNamesThatStartTheirRows) {
  for (const char* table : {"x_um,1,2\ny_um,3,4\nintensity,4,9\n", "Traps\nX [um] 1 2\nY [um] 3 4\nIntensity [-] 4 9\n",
                            "x;um;1;2\ny;um;3;4\namplitude;;2;3\n"}) {
    const Cloud cloud = read(table);
    EXPECT_THAT(cloud.positions, ElementsAre(P{1, 3, 0}, P{2, 4, 0})) << table;
    EXPECT_THAT(cloud.amplitudes, ElementsAre(2, 3)) << table;
    EXPECT_EQ(cloud.metres_per_unit, 1e-6) << table;
  }
}

TEST(Spots, NeedNoZUnlessAColumnMightBeIt) {
  for (const char* table : {"1 2\n3 4\n", "x,y\n1,2\n3,4\n", "id;Y;X\nA;2;1\nB;4;3\n", "x y\num um\n1 2\n3 4\n",
                            "x,y,remark\n1,2,dim\n3,4,\n"}) {
    const Cloud cloud = read(table);
    EXPECT_THAT(cloud.positions, ElementsAre(P{1, 2, 0}, P{3, 4, 0})) << table;
    EXPECT_FALSE(cloud.has_z) << table;
  }
  EXPECT_THAT(refusal([] { read("x,y,depth\n1,2,3\n"); }), HasSubstr("--columns"));
  EXPECT_THAT(read("# x y\n1 2 3\n").positions, ElementsAre(P{1, 2, 3}));
}

TEST(Spots, HaveTheRootOfAnIntensityAsTheirAmplitude) {
  const Cloud cloud = read("x_mm,y_mm,z_mm,intensity\n-1,0,-100,1\n1,0,-100,0.25\n");
  EXPECT_THAT(cloud.amplitudes, ElementsAre(1, 0.5));
  EXPECT_TRUE(cloud.sources_if_physical);
  EXPECT_THAT(read("x,y,z,intensity,amplitude\n1,2,3,4,5\n").amplitudes, ElementsAre(5));
  EXPECT_TRUE(read("x,y,z,intensity,phase\n1,2,3,4,5\n").is_source_list());
}

TEST(Scans, OpenWhateverTheirIntensities) {
  EXPECT_THAT(read("x,y,z,intensity,r,g,b\n1,2,3,4,5,6,7\n").amplitudes, IsEmpty());
  EXPECT_THAT(read("x,y,z,intensity\n1,2,3,0\n").amplitudes, IsEmpty());
  for (const char* cell : {"-2047", "", "n/a"}) {
    const Cloud cloud = read(fmt::format("x,y,z,intensity,class\n1,2,3,7,1\n4,5,6,{},1\n7,8,9,1,1\n", cell));
    EXPECT_THAT(cloud.amplitudes, IsEmpty());
    EXPECT_THAT(cloud.source_fault, HasSubstr("intensity of point 2"));
  }
}

TEST(Scans, LoseTheZerosOfADepthCamera) {
  const auto with_zeros = [](int zeros, double nearest) {
    std::vector<Values> rows(zeros, {0, -0.0, 0, 9, 9, 9});
    for (int i = 0; i < 20; ++i) rows.push_back({i - 9.5, i % 3 - 1.0, nearest + i, 200, 100, 50});
    return read(text(rows));
  };
  for (const Cloud& cloud : {with_zeros(2, 1), with_zeros(30, 1), with_zeros(30, -10)}) {
    EXPECT_THAT(cloud.colours, AllOf(SizeIs(20), testing::Each(Rgb(200, 100, 50))));
    EXPECT_THAT(cloud.notes, Contains(HasSubstr("0, 0, 0")));
  }
  EXPECT_EQ(with_zeros(1, 1).size(), 21);
  EXPECT_EQ(with_zeros(2, -10).size(), 22);
}

TEST(Triangles, MayLieOneToARow) {
  const Cloud pair = read("0 0 0 2 0 0 0 1 0.5\n2 0 0 2.5 1.5 -0.5 0 1 0.5\n");
  EXPECT_THAT(pair.triangles, ElementsAre(T{0, 1, 2}, T{3, 4, 5}));
  EXPECT_EQ(pair.positions.at(4), (P{2.5, 1.5, -0.5}));
  EXPECT_THAT(pair.colours, IsEmpty());

  std::vector<Values> strip, apart, cloud;
  for (int row = 0; row < 40; ++row) {
    const double i = row;
    strip.push_back({i, 0, 0, i + 1, 0, 0, i, 1, 0});
    apart.push_back({i, -i, 3, i + 0.5, -i, 3, i, 0.5 - i, 3});
    cloud.push_back({i, 0, 0, 0, 0, 1, i + 1, 0, 0});
  }
  EXPECT_THAT(read(text(strip)).triangles, SizeIs(40));
  EXPECT_THAT(read(text(apart)).triangles, SizeIs(40));
  EXPECT_THAT(read(text(cloud)).normals, SizeIs(40));
  EXPECT_THAT(read(array(strip), {.table = TableLayout::kTriangles}).triangles, SizeIs(40));
  EXPECT_THAT(read("0 0 0\n1 0 0\n0 1 0\n", {.table = TableLayout::kTriangles}).triangles, ElementsAre(T{0, 1, 2}));
}

}  // namespace
}  // namespace holosum::test
