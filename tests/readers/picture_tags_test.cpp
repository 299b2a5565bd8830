// What a picture's file says of its levels: a scene heeds it, and a frame does not.
#include <tiffio.h>
#include <zlib.h>

#include <map>

#include "core/io/read/picture.hpp"
#include "tests/readers/files.hpp"
#include "tests/readers/pictures.hpp"

namespace holosum::test {
namespace {

using namespace std::string_literals;
using U16 = uint16_t;

std::string chunk(const std::string& name_and_data) {
  const auto size = static_cast<uint32_t>(name_and_data.size());
  const auto check = static_cast<uint32_t>(crc32(0, reinterpret_cast<const Bytef*>(name_and_data.data()), size));
  return big(size - 4) + name_and_data + big(check);
}

std::string with(std::string file, const std::string& chunks) { return file.insert(33, chunks); }

Cloud::Colour last_colour(const std::string& file) { return decode_cloud(file, "a.png").colours.back(); }
auto grey(double level) { return Rgb(level, level, level); }

/// White, and a level that as linear light is 128 of sRGB.
std::string two_greys() { return png(2, 1, 8, PNG_COLOR_TYPE_GRAY, "\xFF\x37"); }

/// Pages of 2 x 1 pixels of 8-bit grey, but for what their `tags` say.
std::string tiff(const std::vector<std::map<uint32_t, int>>& pages, std::string row, const std::string& profile = "") {
  const Scratch folder;
  TIFF* const file = TIFFOpen((folder / "a.tif").string().c_str(), "w");
  for (std::map<uint32_t, int> tags : pages) {
    tags.insert({{TIFFTAG_IMAGEWIDTH, 2},
                 {TIFFTAG_IMAGELENGTH, 1},
                 {TIFFTAG_BITSPERSAMPLE, 8},
                 {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK}});
    for (const auto& [tag, value] : tags) {
      const auto kind = static_cast<U16>(value);
      tag == TIFFTAG_EXTRASAMPLES ? TIFFSetField(file, tag, 1, &kind) : TIFFSetField(file, tag, value);
    }
    if (!profile.empty()) TIFFSetField(file, TIFFTAG_ICCPROFILE, static_cast<uint32_t>(profile.size()), profile.data());
    TIFFWriteRawStrip(file, 0, row.data(), std::ssize(row));
    TIFFWriteDirectory(file);
  }
  TIFFClose(file);
  return folder.read("a.tif");
}

std::string profile_of(const std::map<std::string, std::string>& tags) {
  std::string table = std::string(128, '\0') + big(static_cast<uint32_t>(tags.size())), data;
  for (const auto& [name, value] : tags) {
    table +=
        name + big(static_cast<uint32_t>(132 + 12 * tags.size() + data.size()), static_cast<uint32_t>(value.size()));
    data += value;
  }
  return table + data;
}

std::string fixed(std::initializer_list<double> values) {
  std::string bytes;
  for (const double value : values) bytes += big(static_cast<int32_t>(std::lround(65536 * value)));
  return bytes;
}

TEST(PictureTags, GiveAPngItsCurve) {
  const std::string linear = chunk("gAMA" + big(100000));
  const std::pair<std::string, double> cases[] = {{"", 55},
                                                  {linear, 128},
                                                  {chunk("gAMA" + big(45455)), 55},
                                                  {chunk("gAMA" + big(55556)), 71.1},
                                                  {chunk("sRGB\0"s) + linear, 55},
                                                  {chunk("cICP\1\10\0\1"s), 128},
                                                  {chunk("cICP\1\15\0\1"s) + linear, 55},
                                                  {chunk("cICP\1\10\0\0"s), 117.1}};
  for (const auto& [chunks, level] : cases) {
    EXPECT_THAT(last_colour(with(two_greys(), chunks)), grey(level)) << chunks;
    EXPECT_THAT(decode_picture(with(two_greys(), chunks)).samples, ElementsAre(255, 55));
  }
  EXPECT_THAT(decode_cloud(with(two_greys(), chunk("cICP\1\11\0\1"s)), "a.png").notes, Contains(HasSubstr("cICP")));
  // PQ has 100 cd/m² at 0.5081, and HLG a twelfth of its peak at a half.
  const auto coded = [](const std::string& transfer, U16 level) {
    return last_colour(with(png(1, 1, 16, PNG_COLOR_TYPE_GRAY, big(level)), chunk("cICP\11" + transfer + "\0\1"s)));
  };
  EXPECT_THAT(coded("\20", 33297), grey(186.3));
  EXPECT_THAT(coded("\22", 32768), grey(152.1));
}

TEST(PictureTags, GiveAPictureItsPrimaries) {
  // sRGB's red is (0.8225, 0.0332, 0.0171) of Display P3's.
  const std::string red = png(1, 1, 16, PNG_COLOR_TYPE_RGB, big(U16{53900}, U16{2175}, U16{1119}));
  const std::string p3 = chunk("cHRM" + big(31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000));
  EXPECT_THAT(last_colour(with(red, chunk("cICP\14\10\0\1"s))), Rgb(255, 0, 0));
  EXPECT_THAT(last_colour(with(red, chunk("gAMA" + big(100000)) + p3)), Rgb(255, 0, 0));
  // A profile whose red is sRGB's green, and whose green is its red.
  const auto xyz = [](std::initializer_list<double> values) { return "XYZ \0\0\0\0"s + fixed(values); };
  const std::string swapped = profile_of({{"gXYZ", xyz({0.43607, 0.22249, 0.01392})},
                                          {"rXYZ", xyz({0.38515, 0.71687, 0.09708})},
                                          {"bXYZ", xyz({0.14307, 0.06061, 0.7141})},
                                          {"gTRC", "curv" + big(0, 0)}});
  const std::string file = tiff({{{TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB}, {TIFFTAG_SAMPLESPERPIXEL, 3}}},
                                "\xFF\xFF\xFF\x37\xFF\x37", swapped);
  EXPECT_THAT(last_colour(file), Rgb(255, 128, 128));
}

TEST(PictureTags, GiveAPictureTheCurveOfItsProfile) {
  const std::pair<std::string, double> cases[] = {
      {"curv" + big(0, 1, U16{256}), 128},
      {"curv" + big(0, 3, U16{0}, U16{16384}, U16{65535}), 92.3},
      {"para" + big(0, U16{0}, U16{0}) + fixed({1.8}), 71.1},
      {"para" + big(0, U16{3}, U16{0}) + fixed({2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045}), 55}};
  for (const auto& [curve, level] : cases)
    EXPECT_THAT(last_colour(tiff({{}}, "\xFF\x37", profile_of({{"kTRC", curve}}))), grey(level)) << level;
  EXPECT_THAT(decode_cloud(tiff({{}}, "ab", profile_of({})), "a.tif").notes, Contains(HasSubstr("not applied")));
}

TEST(PictureTags, TurnAPictureUpright) {
  const std::string exif = chunk("eXIfMM" + big(U16{42}, 8U, U16{1}, U16{274}, U16{3}, 1U, U16{8}, U16{0}, 0U));
  const std::string plain = two_greys();
  for (const std::string& file : {with(plain, exif), std::string(plain).insert(plain.size() - 12, exif),
                                  tiff({{{TIFFTAG_ORIENTATION, 8}}}, "\xFF\x37"),
                                  tiff({{{TIFFTAG_ORIENTATION, 8}, {TIFFTAG_BITSPERSAMPLE, 4}}}, "\xF3")}) {
    const Cloud cloud = decode_cloud(file, "a.png");
    EXPECT_THAT(cloud.positions, ElementsAre(P{0, 0.5, 0}, P{0, -0.5, 0}));
    EXPECT_THAT(cloud.colours.at(1), grey(255));
  }
  EXPECT_EQ(decode_picture(with(plain, exif)).width, 2);
}

TEST(PictureTags, LetAlphaScaleTheLightOnce) {
  const std::string glow = png(2, 1, 8, PNG_COLOR_TYPE_GA, "\xFF\xFF\xFF\x37");
  EXPECT_THAT(last_colour(glow), grey(128));
  EXPECT_THAT(decode_picture(glow).samples, ElementsAre(255, 255));
  const auto with_alpha = [](int kind, const std::string& row) {
    return last_colour(tiff({{{TIFFTAG_SAMPLESPERPIXEL, 2}, {TIFFTAG_EXTRASAMPLES, kind}}}, row));
  };
  EXPECT_THAT(with_alpha(EXTRASAMPLE_UNASSALPHA, "\xFF\xFF\xFF\x37"), grey(128));
  EXPECT_THAT(with_alpha(EXTRASAMPLE_ASSOCALPHA, "\xFF\xFF\x37\x37"), grey(128));
}

TEST(PictureScene, SaysThatABlackShapeOnAClearGroundIsDark) {
  const auto notes = [](const std::string& row) {
    return decode_cloud(png(3, 1, 8, PNG_COLOR_TYPE_GA, row), "a.png").notes;
  };
  const auto said = Contains(HasSubstr("black on a clear ground"));
  EXPECT_THAT(notes("\xFF\xFF\0\xFF\0\0"s), said);
  EXPECT_THAT(notes("\xFF\xFF\0\xFF\0\xFF"s), testing::Not(said));
  EXPECT_THAT(notes("\xFF\xFF\xFF\xFF\0\0"s), testing::Not(said));
}

TEST(PictureScene, StacksPagesAndSaysWhichFramesAreLeftOut) {
  const std::map<uint32_t, int> preview{{TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE}};
  const std::string pages = tiff({{}, {}, preview, {}}, "ab");
  EXPECT_EQ(decode_cloud(pages, "a.tif").planes(), 3);
  FileSettings one{.scene = "a.tif"};
  one.variable = "3";
  EXPECT_EQ(decode_cloud(pages, one).planes(), 1);
  one.variable = "4";
  EXPECT_THROW(decode_cloud(pages, one), InputError);
  EXPECT_THAT(decode_cloud(tiff({{}, preview}, "ab"), "a.tif").notes, IsEmpty());
  EXPECT_THAT(decode_cloud(with(two_greys(), chunk("acTL" + big(5, 0))), "a.png").notes,
              ElementsAre(HasSubstr("4 of the 5 frames")));
}

TEST(PictureScene, RefusesATiffThatCannotHoldItsPixels) {
  const std::string file =
      tiff({{{TIFFTAG_IMAGEWIDTH, 30000}, {TIFFTAG_IMAGELENGTH, 30000}, {TIFFTAG_COMPRESSION, COMPRESSION_LZW}}}, "ab");
  EXPECT_THAT(refusal_of(file, "a.tif"), HasSubstr("cannot hold 30000 x 30000"));
}

}  // namespace
}  // namespace holosum::test
