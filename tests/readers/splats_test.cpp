#include <zlib.h>
#include <zstd.h>

#include <numbers>

#include "tests/readers/files.hpp"
#include "tests/support/array_files.hpp"

namespace holosum::test {
namespace {

using namespace std::string_literals;
using testing::FloatNear;
using testing::Pointwise;
using Floats = std::vector<float>;

auto near(const Floats& values, float within = 1e-5F) { return Pointwise(FloatNear(within), values); }

std::string properties(std::string_view type, std::string_view stem, int count) {
  std::string lines;
  for (int i = 0; i < count; ++i) lines += fmt::format("property {} {}_{}\n", type, stem, i);
  return lines;
}

std::string ply(std::string_view elements, std::string_view body) {
  return fmt::format("ply\nformat binary_little_endian 1.0\n{}end_header\n{}", elements, body);
}

TEST(Splats, ComeFromPlyWithTheirHarmonicsInStep) {
  const std::string elements = "element vertex 2\nproperty float x\nproperty float y\nproperty float z\n" +
                               properties("float", "f_dc", 3) + properties("float", "f_rest", 9) +
                               "property float opacity\n" + properties("float", "scale", 3) +
                               properties("float", "rot", 4);
  Floats rows(23, NAN);
  rows.insert(rows.end(), {1, 2, 3, 0, 1, -9, 1, 2, 3, 4, 5, 6, 7, 8, 9, std::log(3.F), 0, 1, -1, 0, 3, 0, -4});
  const Cloud cloud = decode_cloud(ply(elements, bytes_of(rows)), "a.ply");
  EXPECT_THAT(cloud.colours, ElementsAre(Rgb(127.5, 199.4, 0)));
  EXPECT_EQ(cloud.up, UpAxis::kMinusY);
  ASSERT_EQ(cloud.splats.size(), 1);
  EXPECT_THAT(cloud.splats[0].radii, near({1, std::numbers::e, 1 / std::numbers::e}));
  EXPECT_THAT(cloud.splats[0].rotation, near({0, 0.6, 0, -0.8}));
  EXPECT_FLOAT_EQ(cloud.splats[0].opacity, 0.75);
  EXPECT_THAT(cloud.splats[0].excess, near({0, 0, 0.5F - 9 * 0.2820948F}));
  EXPECT_EQ(cloud.harmonic_degree, 1);
  EXPECT_THAT(cloud.harmonics, ElementsAre(1, 4, 7, 2, 5, 8, 3, 6, 9));
}

TEST(Splats, ComeFromCompressedPly) {
  std::string elements = "element chunk 1\n";
  for (const char* bound : {"min_", "max_", "min_scale_", "max_scale_"}) {
    for (const char axis : {'x', 'y', 'z'}) elements += fmt::format("property float {}{}\n", bound, axis);
  }
  elements += "element vertex 1\n";
  for (const char* name : {"position", "rotation", "scale", "color"})
    elements += fmt::format("property uint packed_{}\n", name);
  elements += "element sh 1\n" + properties("uchar", "f_rest", 9);
  // The rotation's y is the largest, and its w is 0.6.
  const uint32_t rotation = 2U << 30 | 946U << 20 | 512U << 10 | 511U;
  const std::string body = bytes_of(Floats{0, 0, 5, 2047, 1023, 6, -2, -2, -2, 0, 0, 0}) +
                           little(7U << 21 | 9U << 11 | 2047U, rotation, 2047U << 21, 0x0A141E33U) +
                           "\x80\xA0\x80\x60\x80\x80\x80\x80\xFF";
  const Cloud cloud = decode_cloud(ply(elements, body), "a.compressed.ply");
  EXPECT_THAT(cloud.positions, ElementsAre(P{7, 9, 6}));
  EXPECT_EQ(cloud.up, UpAxis::kMinusY);
  EXPECT_THAT(cloud.splats.at(0).radii, near({1, std::exp(-2.F), std::exp(-2.F)}));
  EXPECT_THAT(cloud.splats[0].rotation, near({0.6, 0, 0.8, 0}, 1e-3));
  EXPECT_FLOAT_EQ(cloud.splats[0].opacity, 0.2);
  EXPECT_THAT(cloud.harmonics, near({0, -1, 0, 1, 0, 0, 0, 0, 4}, 0.02));
}

TEST(Splats, ComeFromSplatFiles) {
  const std::string record = little(1.F, 2.F, 3.F, 0.1F, 0.2F, 0.3F) + "\x0A\x14\x1E\x33\x80\xE0\x80\x38";
  const Cloud cloud = decode_cloud(record, "a.SPLAT");
  EXPECT_THAT(cloud.positions, ElementsAre(P{1, 2, 3}));
  EXPECT_THAT(cloud.colours, ElementsAre(Rgb(10, 20, 30)));
  EXPECT_EQ(cloud.up, UpAxis::kMinusY);
  EXPECT_THAT(cloud.splats.at(0).radii, near({0.1, 0.2, 0.3}));
  EXPECT_THAT(cloud.splats[0].rotation, near({0, 0.8, 0, -0.6}));
  EXPECT_FLOAT_EQ(cloud.splats[0].opacity, 0.2);
  EXPECT_THAT(refusal_of(record + "abc", "a.splat"), HasSubstr("truncated"));
  EXPECT_THAT(refusal_of(bytes_of(Floats(8, -1)), "a.splat"), HasSubstr("negative size"));
}

TEST(Splats, AreLeftOutWhereTheyAreTransparent) {
  const auto record = [](float x, char opacity) {
    return little(x, 0.F, 0.F, 1.F, 1.F, 1.F) + "rgb" + opacity + "wxyz";
  };
  const Cloud cloud = decode_cloud(record(1, 0) + record(2, 1), "a.splat");
  EXPECT_THAT(cloud.positions, ElementsAre(P{2, 0, 0}));
  EXPECT_EQ(cloud.splats.size(), 1);
  EXPECT_THAT(refusal_of(record(1, 0), "a.splat"), HasSubstr("transparent"));
}

std::string gzip(const std::string& bytes) {
  const Scratch folder;
  gzFile file = gzopen((folder / "a").string().c_str(), "wb");
  gzwrite(file, bytes.data(), bytes.size());
  gzclose(file);
  return folder.read("a");
}

/// One splat at (1, -2, 0.5), turned by the quaternion (0.8, 0, -0.6, 0), with harmonics of degree 1.
std::string spz(uint32_t version, uint32_t count = 1, std::optional<uint32_t> axes = {}) {
  const std::vector<std::string> streams{
      version == 1 ? "\x00\x3C\x00\xC0\x00\x38"s : "\x00\x10\x00\x00\xE0\xFF\x00\x08\x00"s,
      "\x33",
      "\x80\xA6\x00"s,
      "\xA0\xB0\x90",
      version < 3 ? "\x80\x33\x80" : little(3U << 30 | (512U + 434U) << 10),
      "\xC0\x80\x80\x80\xC0\x80\x80\x80\xC0"};
  const std::string header = "NGSP" + little(version, count) + "\1\x0C" + (axes ? '\2' : '\0');
  const std::string extensions = axes ? little(7U, 2U) + "??" + little(0xADBE0003U, 4U, *axes) : "";
  std::string table, body;
  for (const std::string& stream : streams) {
    std::string packed(ZSTD_compressBound(stream.size()), '\0');
    packed.resize(ZSTD_compress(packed.data(), packed.size(), stream.data(), stream.size(), 1));
    table += little(uint64_t{packed.size()}, uint64_t{stream.size()});
    body += version < 4 ? stream : packed;
  }
  if (version < 4) return gzip(header + '\0' + body + extensions);
  return header + '\6' + little(static_cast<uint32_t>(32 + extensions.size()), 0U, 0U, 0U) + extensions + table + body;
}

TEST(Splats, ComeFromEveryVersionOfSpz) {
  for (uint32_t version = 1; version <= 4; ++version) {
    SCOPED_TRACE(version);
    const Cloud cloud = decode_cloud(spz(version), "a.spz");
    EXPECT_THAT(cloud.positions, ElementsAre(P{1, -2, 0.5}));
    EXPECT_THAT(cloud.colours, ElementsAre(Rgb(128.4, 199.9, 0)));
    EXPECT_THAT(cloud.splats.at(0).excess, near({0, 0, -0.4403}, 1e-4));
    EXPECT_EQ(cloud.up, UpAxis::kY);
    EXPECT_THAT(cloud.notes, Contains(HasSubstr("--up -y")));
    EXPECT_THAT(cloud.splats.at(0).radii, near({1, std::numbers::e, 1 / std::numbers::e}));
    EXPECT_THAT(cloud.splats[0].rotation, near({0.8, 0, -0.6, 0}, 5e-3));
    EXPECT_FLOAT_EQ(cloud.splats[0].opacity, 0.2);
    EXPECT_THAT(cloud.harmonics, ElementsAre(0.5, 0, 0, 0, 0.5, 0, 0, 0, 0.5));
  }
}

TEST(Splats, StandUprightInTheAxesThatAnSpzNames) {
  constexpr uint32_t kRightDownFront = 6, kRightFrontUp = 12, kLastTurned = 16;
  for (const uint32_t version : {3, 4}) {
    const Cloud cloud = decode_cloud(spz(version, 1, kRightDownFront), "a.spz");
    EXPECT_THAT(cloud.positions, ElementsAre(P{1, 2, -0.5}));
    EXPECT_THAT(cloud.splats.at(0).rotation, near({0.8, 0, 0.6, 0}, 5e-3));
    EXPECT_THAT(cloud.harmonics, ElementsAre(-0.5, 0, 0, 0, -0.5, 0, 0, 0, 0.5));
    EXPECT_EQ(decode_cloud(spz(version, 1, kRightFrontUp), "a.spz").up, UpAxis::kZ);
    EXPECT_THAT(decode_cloud(spz(version, 1, kRightFrontUp), "a.spz").positions, ElementsAre(P{1, -2, 0.5}));
    EXPECT_THAT(decode_cloud(spz(version, 1, kLastTurned), "a.spz").positions, ElementsAre(P{1, -2, -0.5}));
    EXPECT_THAT(cloud.notes, testing::Not(Contains(HasSubstr("--up"))));
  }
}

TEST(Splats, RefuseAnSpzThatIsNotWhole) {
  for (const uint32_t version : {2, 4}) {
    const std::string whole = spz(version);
    EXPECT_THAT(refusal_of(whole.substr(0, whole.size() - 3), "a.spz"), HasSubstr("truncated"));
    EXPECT_THAT(refusal_of(spz(version, 2), "a.spz"), HasSubstr("2 splats"));
    EXPECT_THAT(refusal_of(spz(version, 400'000'000), "a.spz"), HasSubstr("cannot hold"));
    EXPECT_THAT(refusal_of(spz(version, 600'000'000), "a.spz"), HasSubstr("limit"));
  }
  EXPECT_THAT(refusal_of(spz(5), "a.spz"), HasSubstr("version 5"));
  EXPECT_THAT(refusal_of(gzip("some other file entirely"), "a.spz"), HasSubstr("not an SPZ"));
}

}  // namespace
}  // namespace holosum::test
