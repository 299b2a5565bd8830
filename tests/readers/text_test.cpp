#include <fmt/format.h>

#include <numbers>

#include "core/base/random.hpp"
#include "core/io/read/cells.hpp"
#include "core/io/read/level_table.hpp"
#include "tests/readers/files.hpp"

namespace holosum::test {
namespace {

Cloud read(std::string_view text) { return decode_cloud(text, "a.txt"); }
std::string fault(std::string_view text) { return refusal_of(text, "a.txt"); }

TEST(Text, ReadsATableHoweverItIsSaved) {
  for (const char* text : {
           "1.5 -2 3\n4 5 6.25",
           "   1.5e+00   -2.0E0  +3\r\n\r\n 4\t\t5 6.25 # remark\r\n\x1a",
           "1.5,-2,3,\r4,5,6.25,\r",
           "1.5, -2, 3\n4, 5, 6.25\n",
           "\xEF\xBB\xBFX;Y;Z\n1,5;-2;3\n;;\n4;5;6,25\n",
           "1,5 -2 3\n4 5 6,25\n",
           "x,y,z\n\"1,5\",-2,3\n4,5,\"6,25\"\n",
           "Scan 12 of 2024\nDate,2024,3\n\n\"Z\",\"name\",\"X\",\"Y\"\n3,\"a, b\",1.5,-2\n6.25,,4,5\n",
           "# x y z\n1.5,-2,3\n4,5,6.25\n",
           "# points as x y z\n1.5 -2 3\n4 5 6.25\n",
           ",x,y,z\n0,1.5,-2,3\n1,4,5,6.25\n",
           "//X\tY\tZ\tRoughness (r=0.5)\n2\n1.5\t-2\t3\t0\n4\t5\t6.25\t0\n",
           "1\n1.5 -2 3\n1\n4 5 6.25\n",
           "P1 1.5 -2 3\nP2 4 5 6.25\n",
       }) {
    const Cloud cloud = read(text);
    EXPECT_THAT(cloud.positions, ElementsAre(P{1.5, -2, 3}, P{4, 5, 6.25})) << text;
    EXPECT_THAT(cloud.colours, IsEmpty()) << text;
    EXPECT_FALSE(cloud.metres_per_unit) << text;
  }
}

TEST(Text, FindsColourAmongColumnsWithoutNames) {
  for (const char* text : {
           "1 2 3 250 20 10\n4 5 6 30 200 60",
           "1 2 3 0.9804 0.0784 0.0392\n4 5 6 0.1176 0.7843 0.2353",
           "1 2 3 64250 5140 2570\n4 5 6 7710 51400 15420",
           "1 2 3 -900 250 20 10\n4 5 6 -800 30 200 60",
           "1 2 3 0.5 250 20 10\n4 5 6 0.25 30 200 60",
           "1 2 3 4000 250 20 10\n4 5 6 90 30 200 60",
           "1 2 3 250 20 10 255\n4 5 6 30 200 60 255",
           "1 2 3 250 20 10 3\n4 5 6 30 200 60 1",
           "1 2 3 0.6 0.8 0 250 20 10\n4 5 6 0 0 1 30 200 60",
           "1 2 3 250 20 10 0 0 1\n4 5 6 30 200 60 0 0 1",
           "1 2 3 77 250 20 10 255\n4 5 6 0.5 30 200 60 255",
           "7 .1 .2 .3 250 20 10 0.5 1 2\n9 .4 .5 .6 30 200 60 0.5 1 2 3 4",
           ("#   POINT3D_ID, X, Y, Z, R, G, B, ERROR, TRACK[] as (IMAGE_ID, POINT2D_IDX)\n"
            "7 .1 .2 .3 250 20 10 0.5 1 2\n9 .4 .5 .6 30 200 60 0.5 1 2"),
       }) {
    EXPECT_THAT(read(text).colours, ElementsAre(Rgb(250, 20, 10), Rgb(30, 200, 60))) << text;
  }
}

TEST(Text, NeverTakesNormalsForColour) {
  for (const char* text : {"1 2 3 0.6 0.8 0\n4 5 6 0.577 0.577 0.577", "1 2 3 0 0 1\n4 5 6 0 0 1"}) {
    EXPECT_THAT(read(text).colours, IsEmpty()) << text;
    EXPECT_EQ(read(text).normals.size(), 2) << text;
  }
}

TEST(Text, AsksWhereColumnsAreAmbiguousAndTakesTheAnswer) {
  const std::string seven = "1 2 3 90 250 20 10\n4 5 6 170 30 200 60";
  EXPECT_THAT(fault(seven), HasSubstr("--columns x,y,z,r,g,b,_ or --columns x,y,z,_,r,g,b"));
  EXPECT_THAT(fault("1 2 3 1 0.5\n4 5 6 1 -3.1"), HasSubstr("--columns x,y,z,amplitude,phase"));
  EXPECT_THAT(fault("1 2 3 1 0 0\n4 5 6 0 1 0"), HasSubstr("--columns"));
  EXPECT_THAT(fault("x,y,range\n1,2,3\n"), HasSubstr("--columns"));
  EXPECT_THAT(decode_cloud(seven, "a.PTS").colours, ElementsAre(Rgb(250, 20, 10), Rgb(30, 200, 60)));

  const Scratch folder;
  const std::filesystem::path file = folder.write("a.txt", seven);
  const Cloud cloud = load_cloud({.scene = file, .columns = "z_mm,y_mm,x_mm,r,g,b"});
  EXPECT_THAT(cloud.positions, ElementsAre(P{3, 2, 1}, P{6, 5, 4}));
  EXPECT_THAT(cloud.colours, ElementsAre(Rgb(90, 250, 20), Rgb(170, 30, 200)));
  EXPECT_EQ(cloud.metres_per_unit, 1e-3);
  EXPECT_THAT(refusal([&] { load_cloud({.scene = file, .columns = "x,y,z,fase"}); }), HasSubstr("\"fase\""));
}

TEST(Text, TakesUnitsFromTheHeader) {
  for (const char* header : {"x_mm y_mm z_mm", "X [mm] Y [mm] Z [mm]", "x (mm),y (mm),z (mm)", "x y z\nmm mm mm"}) {
    EXPECT_EQ(read(std::string(header) + "\n1 2 3").metres_per_unit, 1e-3) << header;
  }
  const Cloud cloud = read("x [µm],y [µm],z [mm],Amplitude,Phase (deg),wavelength\n1,2,-3,0.5,90,532\n");
  EXPECT_EQ(cloud.metres_per_unit, 1e-6);
  EXPECT_DOUBLE_EQ(cloud.positions.at(0)[2], -3000);
  EXPECT_TRUE(cloud.is_source_list());
  EXPECT_FLOAT_EQ(cloud.phases.at(0), std::numbers::pi / 2);
  EXPECT_FLOAT_EQ(cloud.wavelengths.at(0), 532e-9);
  EXPECT_THAT(fault("x_mm,y_mm,z\n1,2,3"), HasSubstr("line 1: some of x, y and z have a unit"));
}

TEST(Text, NamesTheLineOfAFault) {
  EXPECT_THAT(fault("x,y,z\n1,2,3\n\n4,five,6\n"), HasSubstr("a.txt, line 4: \"five\" in column 2"));
  EXPECT_THAT(fault("one 2 3\n4 5 6\n7 8 9\n"), HasSubstr("line 1"));
  EXPECT_THAT(fault("x,y,z\none,two,3\n4,5,6\n"), HasSubstr("line 2"));
  EXPECT_THAT(fault("1 2\n4 5 6\n7 8 9\n"), HasSubstr("line 1"));
  EXPECT_THAT(fault("1 2 3\n4 5 6\n7 8"), HasSubstr("line 3: the row ends"));
  EXPECT_THAT(fault("1,2,3\n4,5,6\n7,8,9,5\n"), HasSubstr("line 3: the row goes on"));
  EXPECT_THAT(fault("5\n1 2 3\n4 5 6\n"), HasSubstr("line 1: the file counts 5 points, but holds 2"));
  EXPECT_THAT(fault("x,y,z,amplitude\n1,2,3,nan\n"), HasSubstr("amplitude of point 1"));
  EXPECT_THAT(fault("\xFF\xFEx"), HasSubstr("UTF-16"));
}

TEST(Text, KeepsRowsInOrderAndReportsTheFirstFaultAcrossThreads) {
  constexpr int kRows = 300'000;
  std::string text;
  for (int row = 0; row < kRows; ++row) text += fmt::format("{};7;{}\n", row, row < 1000 ? "0" : "0,5");
  const Cloud cloud = read(text);
  ASSERT_EQ(cloud.size(), kRows);
  for (int row = 0; row < kRows; ++row) ASSERT_EQ(cloud.positions[row], (P{1. * row, 7, row < 1000 ? 0 : 0.5}));
  text[text.find("\n80000;") + 1] = text[text.find("\n99000;") + 1] = '?';
  EXPECT_THAT(fault(text), HasSubstr("line 80001"));
}

TEST(Text, ParsesNumbersToTheNearestDouble) {
  for (int i = 0; i < 20'000; ++i) {
    const double value = static_cast<double>(static_cast<int64_t>(random_bits(1, i)) >> (i % 50)) * 1e-12;
    const std::string text = fmt::format("{:.{}f}", value, i % 19);
    ASSERT_EQ(parse_number(text), std::stod(text)) << text;
  }
}

TEST(NumberTable, ReadsNamesAndLeavesOutRemarks) {
  const NumberTable table = decode_number_table("My LUT\nphase;note;grey\n0;dark;3\n\n1,5;;40\n");
  EXPECT_THAT(table.names, ElementsAre("phase", "grey"));
  EXPECT_EQ(table.columns, 2);
  EXPECT_THAT(table.values, ElementsAre(0, 3, 1.5, 40));
  EXPECT_THAT(decode_number_table("grey\n7\n8\n").values, ElementsAre(7, 8));
}

TEST(NumberTable, DoesNotTakeAFaultyFirstRowForATitle) {
  EXPECT_THAT(refusal([] { decode_number_table("phase,grey\nn/a,0\n1,2\n3,4\n"); }), HasSubstr("\"n/a\""));
  for (const char* text : {"grey,phase\n0,\n1,2\n3,4\n", "grey;phase\n0\n1;2\n3;4\n", "grey phase\n0\n1 2\n3 4\n",
                           "grey,phase\n0,\n1,\n2,3\n4,5\n6,7\n"}) {
    EXPECT_THAT(refusal([&] { decode_number_table(text); }), HasSubstr("column 2 (\"phase\")")) << text;
  }
  EXPECT_THAT(refusal([] { decode_number_table("0,\n1,2\n3,4\n"); }), HasSubstr("column 2 is empty"));
  EXPECT_THAT(decode_number_table("grey,phase\n2,\n1,2\n3,4\n").names, ElementsAre("grey", "phase"));
  EXPECT_EQ(decode_number_table("532\n1,2\n3,4\n").rows, 2);
}

TEST(NumberTable, JoinsARowOfUnitsToItsNames) {
  EXPECT_THAT(decode_number_table("grey,phase\nlevel,deg\n0,0\n9,90\n").names, ElementsAre("grey level", "phase deg"));
  EXPECT_THAT(decode_number_table("phase;grey\n[π];\n0;0\n1;9\n").names, ElementsAre("phase [π]", "grey"));
  EXPECT_THAT(decode_number_table("Phase LUT,532 nm\nin,out\n0,0\n1,9\n").names, ElementsAre("in", "out"));
}

TEST(LevelTable, LeavesOutTheNumbersOfItsRowsAndColumns) {
  for (const char* text :
       {"7,8,9\n4,5,6\n", "Y/X,0,1,2\n0,7,8,9\n1,4,5,6\n", ",0,1,2\n0,7,8,9\n1,4,5,6\n",
        "\xEF\xBB\xBFUnit 1\r\n\"y/x\";0;1;2;\r\n\r\n0;7;8;9;\r\n1;4;5;6;\r\n", "row 1 2 3\n1 7 8 9\n2 4 5 6",
        "Frame 0\n7 8 9\n4 5 6\n", "Y/X,0.0,1.0,2.0\n0,7.000,8.000,9.000\n1,4.000,5.000,6.000\n"}) {
    const LevelTable table = decode_level_table(text);
    EXPECT_EQ(table.columns, 3) << text;
    EXPECT_THAT(table.values, ElementsAre(7, 8, 9, 4, 5, 6)) << text;
  }
  EXPECT_THAT(decode_level_table("Y/X,0\n0,512\n").values, ElementsAre(512));
  EXPECT_THAT(decode_level_table("0,1,2\n1,5,6\n").values, ElementsAre(0, 1, 2, 1, 5, 6));
}

TEST(LevelTable, DoesNotTakeAThousandForOne) {
  for (const char* text : {"7,\"1,000\"\n4,5\n", "7;1.000\n4;5\n", "Y/X;0;1\n0;7;1,000\n1;4;5\n"}) {
    EXPECT_THAT(refusal([&] { decode_level_table(text); }), HasSubstr("thousands")) << text;
  }
}

TEST(LevelTable, MissesNoRowOrColumn) {
  EXPECT_THAT(refusal([] { decode_level_table("Y/X,0,1\n0,7,8\n2,4,5\n"); }), HasSubstr("numbered 2 where 1"));
  EXPECT_THAT(refusal([] { decode_level_table("Y/X,0,1\n1,7,8\n2,4,5\n"); }), HasSubstr("numbered 1 where 0"));
  EXPECT_THAT(refusal([] { decode_level_table("Y/X,0,1\n7,8\n4,5\n"); }), HasSubstr("numbers 2 columns"));
  EXPECT_THAT(refusal([] { decode_level_table("Y/X,0,2\n0,7,8\n"); }), HasSubstr("\"2\" is not the number"));
}

TEST(Text, LeavesOutRowsThatSumUpTheOthers) {
  for (const char* text :
       {"name,x,y\na,1,2\nb,3,5\nTotal,4,7\n", "id;x;y\n1;1;2\n2;3;5\n\n\"Sum:\";4;7\nAverage;2;3,5\nStd. dev.;1;1,5\n",
        "name x y\nTOTALS 4 7\na 1 2\nSubtotal 1 2\nb 3 5\n", "x,y,note\n1,2,\n3,5,\n2,3.5,mean\n",
        "x,y\n1,2\n3,5\nTotal,7\n", "name,x,y\na,1,2\nb,3,5\nGrand Total,,\n"}) {
    const Cloud cloud = read(text);
    EXPECT_THAT(cloud.positions, ElementsAre(P{1, 2, 0}, P{3, 5, 0})) << text;
    EXPECT_THAT(cloud.notes, Contains(HasSubstr("as a total"))) << text;
  }
  EXPECT_EQ(read("name,x,y\nMax 1,1,2\nsummit,3,5\n").size(), 2);
  EXPECT_EQ(read("kind,x,y\nmean,1,2\nmean,3,5\n").size(), 2);
  EXPECT_THAT(read("x,y\n1,2\n3,5\n2,2\n4,1\n10,10\n").notes, Contains(HasSubstr("sum of all the others")));
  EXPECT_THAT(decode_number_table("row,grey\na,7\nb,9\nMean,8\n").values, ElementsAre(7, 9));
}

TEST(NumberTable, DoesNotTakeTheNumbersOfItsRowsForAnEmptyColumn) {
  for (const char* text : {"0,\n1,\n2,\n3,\n", "in;out\n0;\n100;\n200;\n255;\n", "1\t\n2\t\n3\t\n4\t\n",
                           "0,#N/A\n1,#N/A\n2,#N/A\n3,#N/A\n"}) {
    EXPECT_THAT(refusal([&] { decode_number_table(text); }), HasSubstr("the other is empty")) << text;
  }
  for (const char* text : {"0,\n64,\n128,\n192,\n", "0\n1\n2\n3\n"})
    EXPECT_EQ(decode_number_table(text).rows, 4) << text;
}

}  // namespace
}  // namespace holosum::test
