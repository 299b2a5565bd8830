#include <tiffio.h>

#include "core/io/read/picture.hpp"
#include "tests/readers/files.hpp"
#include "tests/readers/pictures.hpp"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#include <stb_image_write.h>

namespace holosum::test {
namespace {

using namespace std::string_literals;
using U16 = uint16_t;

TEST(Picture, ReadsPngAtItsOwnDepth) {
  const Picture deep = decode_picture(png(2, 1, 16, PNG_COLOR_TYPE_GRAY, big(U16{1023}, U16{2})));
  EXPECT_EQ(deep.bits, 16);
  EXPECT_THAT(deep.samples, ElementsAre(1023, 2));
  const Picture bilevel = decode_picture(png(3, 1, 1, PNG_COLOR_TYPE_GRAY, "\xA0"));
  EXPECT_EQ(bilevel.bits, 1);
  EXPECT_THAT(bilevel.samples, ElementsAre(1, 0, 1));
  const Picture interlaced = decode_picture(png(2, 2, 8, PNG_COLOR_TYPE_RGB, "aaabbbcccddd", true));
  EXPECT_THAT(interlaced.samples, ElementsAre('a', 'b', 'c', 'd'));
}

/// Two rows, the bottom one first, with a palette of even greys.
std::string bmp(int bits, const std::string& rows) {
  const uint32_t levels = 1U << bits, offset = 54 + 4 * levels;
  std::string file =
      "BM" + little(offset + 8, 0U, offset, 40U, 2, 2, U16{1}, static_cast<U16>(bits), 0U, 0U, 0, 0, levels, 0U);
  for (uint32_t level = 0; level < levels; ++level) file += little(level * 255 / (levels - 1) * 0x010101U);
  return file + rows;
}

TEST(Picture, ReadsGreyAndBilevelBmp) {
  EXPECT_THAT(decode_picture(bmp(8, "cd..ab..")).samples, ElementsAre('a', 'b', 'c', 'd'));
  EXPECT_THAT(decode_picture(bmp(1, "\xC0...\x40...")).samples, ElementsAre(0, 1, 1, 1));
}

TEST(Picture, TurnsAPhotographUpright) {
  std::string jpeg;
  const std::string white_on_the_left = std::string(8, '\xFF') + std::string(8, 0);
  const auto append = [](void* to, void* bytes, int count) {
    static_cast<std::string*>(to)->append(static_cast<const char*>(bytes), count);
  };
  stbi_write_jpg_to_func(append, &jpeg, 16, 1, 1, white_on_the_left.data(), 95);
  const std::string exif = "Exif\0\0MM"s + big(U16{42}, 8U, U16{1}, U16{274}, U16{3}, 1U, U16{6}, U16{0}, 0U);
  const Picture picture = decode_picture(jpeg.insert(2, "\xFF\xE1" + big(static_cast<U16>(exif.size() + 2)) + exif));
  ASSERT_EQ(picture.height, 16);
  EXPECT_GT(picture.at(0, 0), 250);
  EXPECT_LT(picture.at(0, 15), 5);
  EXPECT_EQ(decode_picture(std::string(jpeg).insert(jpeg.find("\xFF\xC4"), "stray")).samples, picture.samples);
  EXPECT_THROW(decode_picture(jpeg.substr(0, jpeg.size() - 6)), InputError);
  // A Huffman table with more codes than there are bytes.
  EXPECT_THROW(decode_picture(jpeg.replace(jpeg.find("\xFF\xC4") + 5, 16, 16, '\xFE')), InputError);
}

/// 20 x 17 pixels, in blocks of which every byte is its block's number from 1.
Picture tiff(int bits, int channels, int model, bool tiled) {
  const Scratch folder;
  TIFF* const file = TIFFOpen((folder / "a.tif").string().c_str(), tiled ? "w8" : "wb");
  const std::pair<uint32_t, int> fields[] = {{TIFFTAG_IMAGEWIDTH, 20},
                                             {TIFFTAG_IMAGELENGTH, 17},
                                             {TIFFTAG_BITSPERSAMPLE, bits},
                                             {TIFFTAG_SAMPLESPERPIXEL, channels},
                                             {TIFFTAG_PHOTOMETRIC, model},
                                             {TIFFTAG_PLANARCONFIG, PLANARCONFIG_SEPARATE},
                                             {TIFFTAG_COMPRESSION, COMPRESSION_LZW}};
  for (const auto& [tag, value] : fields) TIFFSetField(file, tag, value);
  if (tiled) TIFFSetField(file, TIFFTAG_TILEWIDTH, 16);
  TIFFSetField(file, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, 16);
  for (int block = 0; block < (tiled ? 4 : 2) * channels; ++block) {
    std::string bytes(tiled ? TIFFTileSize(file) : TIFFStripSize(file), static_cast<char>(block + 1));
    (tiled ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip)(file, block, bytes.data(), std::ssize(bytes));
  }
  TIFFClose(file);
  return read_picture(folder / "a.tif");
}

TEST(Picture, ReadsTiffInTilesStripsAndPlanes) {
  const Picture tiles = tiff(16, 1, PHOTOMETRIC_MINISBLACK, true);
  EXPECT_THAT((std::array{tiles.at(15, 15), tiles.at(16, 0), tiles.at(0, 16), tiles.at(19, 16)}),
              ElementsAre(0x101, 0x202, 0x303, 0x404));
  const Picture planes = tiff(8, 3, PHOTOMETRIC_RGB, false);
  EXPECT_THAT((std::array{planes.at(19, 0, 0), planes.at(19, 0, 2), planes.at(19, 16, 1)}), ElementsAre(1, 5, 4));
  const Picture inverted = tiff(1, 1, PHOTOMETRIC_MINISWHITE, true);
  EXPECT_THAT((std::array{inverted.at(6, 0), inverted.at(7, 0)}), ElementsAre(1, 0));
  EXPECT_EQ(tiff(4, 1, PHOTOMETRIC_MINISBLACK, false).at(1, 16), 2 * 17);
}

TEST(Picture, RefusesTruncatedFiles) {
  const std::string whole = png(2, 2, 8, PNG_COLOR_TYPE_GRAY, "abcd");
  EXPECT_THAT(refusal_of(whole.substr(0, whole.size() - 20), "a.png"), HasSubstr("truncated"));
  EXPECT_THAT(refusal_of(bmp(8, "cd.."), "a.bmp"), HasSubstr("truncated"));
  EXPECT_THAT(refusal_of(bmp(8, "cd..ab..").replace(28, 2, 2, '\0'), "a.bmp"), HasSubstr("0 bits per pixel"));
  EXPECT_THAT(refusal_of("II*\0\x08\0\0\0"s, "a.tif"), HasSubstr("TIFF"));
}

TEST(PictureScene, IsFlatUprightAndWithoutTransparentPixels) {
  const Cloud cloud = decode_cloud(png(1, 3, 8, PNG_COLOR_TYPE_RGBA,
                                       "\x0A\x14\x1E\xFF"
                                       "abc\0"
                                       "def\xFF"s),
                                   "a.png");
  EXPECT_TRUE(cloud.from_picture);
  EXPECT_THAT(cloud.positions, ElementsAre(P{0, 1, 0}, P{0, -1, 0}));
  EXPECT_THAT(cloud.colours.at(0), Rgb(10, 20, 30));
  EXPECT_THAT(decode_cloud(png(1, 1, 8, PNG_COLOR_TYPE_GRAY, "\0"s), "a.png").darkness, HasSubstr("black"));
}

TEST(PictureScene, TakesADepthMapForWhatItIsSaidToHold) {
  const test::Scratch folder;
  const auto depths = [&](DepthKind kind, int bits, const std::string& row) {
    const Cloud cloud = load_cloud({.scene = folder.write("a.png", png(4, 1, 8, PNG_COLOR_TYPE_GRAY, "aaaa")),
                                    .depth = folder.write("depth.png", png(4, 1, bits, PNG_COLOR_TYPE_GRAY, row)),
                                    .depth_kind = kind});
    std::vector<double> z;
    for (const Cloud::Position& position : cloud.positions) z.push_back(std::round(1e9 * position[2]) / 1e9);
    return z;
  };
  EXPECT_THAT(depths(DepthKind::kDistance, 8, "\0\x10\x20\x40"s), ElementsAre(1, 0.5, 0, -1));
  const std::string measured = big(U16{2000}, U16{0}, U16{3000}, U16{6000});
  EXPECT_THAT(depths(DepthKind::kDistance, 16, measured), ElementsAre(1, 0.5, -1));
  EXPECT_THAT(depths(DepthKind::kDisparity, 16, measured), ElementsAre(-1, 0, 1));
  EXPECT_THAT(depths(DepthKind::kHeight, 16, measured), ElementsAre(-0.333333333, -1, 0, 1));
}

TEST(PictureScene, TakesItsReliefFromADepthMapOfAnySize) {
  const Scratch folder;
  const auto depths = [&](int width, int bits, const std::string& row) {
    const Cloud cloud = load_cloud({.scene = folder.write("a.png", png(4, 1, 8, PNG_COLOR_TYPE_GRAY, "abcd")),
                                    .depth = folder.write("depth.png", png(width, 1, bits, PNG_COLOR_TYPE_GRAY, row))});
    std::vector<float> z(cloud.size());
    std::ranges::transform(cloud.positions, z.begin(), [](const P& position) { return position[2]; });
    return z;
  };
  EXPECT_THAT(depths(2, 8, "\0\xC8"s), ElementsAre(-1, -1, 1, 1));
  EXPECT_THAT(depths(2, 16, "\0\0\xC8\xC8"s), ElementsAre(-1, -1, 1, 1));
  EXPECT_THAT(depths(4, 16, big(U16{1000}, U16{0}, U16{1500}, U16{2000})), ElementsAre(1, 0, -1));
}

}  // namespace
}  // namespace holosum::test
