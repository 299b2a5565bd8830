#include <fmt/format.h>

#include <bit>
#include <limits>

#include "tests/readers/files.hpp"

namespace holosum::test {
namespace {

constexpr uint32_t kOrange = 0xFFFF8000, kBlue = 0x000A14C8;
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

std::string pcd(std::string_view fields, int64_t points, std::string_view data, std::string_view body) {
  return fmt::format("# .PCD v0.7\nVERSION .7\n{0}\nWIDTH {1}\nHEIGHT 1\nPOINTS {1}\nDATA {2}\n{3}", fields, points,
                     data, body);
}

constexpr std::string_view kPacked = "FIELDS x y z rgb\nSIZE 4 4 4 4\nTYPE F F F F\nCOUNT 1 1 1 1";

/// LZF data made of literal runs alone.
std::string compressed(std::string_view bytes) {
  std::string runs;
  for (size_t at = 0; at < bytes.size(); at += 32) {
    runs += static_cast<char>(bytes.substr(at, 32).size() - 1);
    runs += bytes.substr(at, 32);
  }
  return little(static_cast<uint32_t>(runs.size()), static_cast<uint32_t>(bytes.size())) + runs;
}

TEST(Pcd, ReadsAllThreeFormsAndDropsRowsOfNan) {
  const std::string text = fmt::format("1 2 3 {}\nnan nan nan 0\n4 5 6 {}\n",
                                       std::bit_cast<float>(kOrange & 0x40FFFFFF), std::bit_cast<float>(kBlue));
  const std::string by_point = little(1.F, 2.F, 3.F, kOrange, kNan, kNan, kNan, 0U, 4.F, 5.F, 6.F, kBlue);
  const std::string by_field = little(1.F, kNan, 4.F, 2.F, kNan, 5.F, 3.F, kNan, 6.F, kOrange, 0U, kBlue);
  for (const std::string& file :
       {pcd(kPacked, 3, "ascii", text), pcd(kPacked, 3, "binary", by_point + std::string(99, 0)),
        pcd(kPacked, 3, "binary_compressed", compressed(by_field))}) {
    const Cloud cloud = decode_cloud(file, "a.pcd");
    EXPECT_THAT(cloud.positions, ElementsAre(P{1, 2, 3}, P{4, 5, 6}));
    EXPECT_THAT(cloud.colours, ElementsAre(Rgb(255, 128, 0), Rgb(10, 20, 200)));
    EXPECT_EQ(cloud.dropped_rows, 1);
    EXPECT_THAT(cloud.notes, Contains(HasSubstr("1 of 3")));
  }
}

TEST(Pcd, ReadsPaddingSeparateColourAndPackedIntegers) {
  const Cloud padded =
      decode_cloud(pcd("FIELDS r _ g b x y z\nSIZE 1 1 1 1 8 8 8\nTYPE u u u u f f f\nCOUNT 1 3 1 1 1 1 1", 1, "binary",
                       "\x0Apad\x14\x1E" + little(1., 2., 3.)),
                   "a.pcd");
  EXPECT_THAT(padded.positions, ElementsAre(P{1, 2, 3}));
  EXPECT_THAT(padded.colours, ElementsAre(Rgb(10, 20, 30)));
  const std::string text =
      pcd("FIELDS x y z rgba\nSIZE 4 4 4 4\nTYPE F F F U", 1, "ascii", fmt::format("1 2 3 {}", kOrange));
  EXPECT_THAT(decode_cloud(text, "a.pcd").colours, ElementsAre(Rgb(255, 128, 0)));
}

TEST(Pcd, NamesThePlaceOfAFault) {
  EXPECT_THAT(refusal_of(pcd(kPacked, 2, "ascii", "1 2 3 0\n"), "a.pcd"),
              HasSubstr("line 9: the header counts 2 points"));
  EXPECT_THAT(refusal_of(pcd(kPacked, 400'000'000, "binary", "short"), "a.pcd"), HasSubstr("truncated"));
  EXPECT_THAT(refusal_of(pcd(kPacked, 200'000'000, "binary_compressed", little(4U, 3'200'000'000U, 0U)), "a.pcd"),
              HasSubstr("damaged"));
  EXPECT_THAT(refusal_of(pcd(kPacked, 1, "ascii", "nan nan nan 0\n"), "a.pcd"), HasSubstr("finite position"));
}

}  // namespace
}  // namespace holosum::test
