#include "core/io/write/image.hpp"

#include <tiffio.h>

#include <cstring>

#include "core/base/random.hpp"
#include "core/io/read/npy.hpp"
#include "core/io/read/parts.hpp"
#include "core/io/read/picture.hpp"
#include "core/io/write/npy_writer.hpp"
#include "core/io/write/tiff.hpp"
#include "tests/support/scratch.hpp"

namespace holosum {
namespace {

using test::refusal;
using test::Scratch;
using testing::HasSubstr;

constexpr std::array kPitch{3.74e-6, 8e-6};

Frame noise(const FrameShape& shape) {
  Frame frame{shape, std::vector<uint8_t>(shape.bytes())};
  const Levels levels{frame.bytes.data(), shape.bits > 8};
  for (int64_t i = 0; i < shape.width * shape.height * shape.channels; ++i) {
    levels.set(i, static_cast<int>(random_bits(7, i) & shape.max_level()));
  }
  return frame;
}

Raster whole(const Frame& frame) {
  constexpr std::array kChannels{0, 1, 2};
  return raster_of(frame, std::span(kChannels).first(frame.shape.channels));
}

std::filesystem::path written(const std::filesystem::path& path, const Frame& frame) {
  OutputFile file(path);
  write_image(file, whole(frame), kPitch);
  file.commit();
  return path;
}

void expect_holds(const std::filesystem::path& path, const Frame& frame) {
  const Picture picture = read_picture(path);
  const FrameShape& shape = frame.shape;
  ASSERT_EQ(picture.width, shape.width);
  ASSERT_EQ(picture.height, shape.height);
  const int gain = shape.bits == 1 ? picture.white() : 1;
  int64_t wrong = 0;
  for (int channel = 0; channel < shape.channels; ++channel) {
    for (int64_t row = 0; row < shape.height; ++row) {
      for (int64_t column = 0; column < shape.width; ++column) {
        wrong += picture.at(column, row, channel) != gain * frame.level(channel, column, row);
      }
    }
  }
  EXPECT_EQ(wrong, 0) << path << ": " << shape.width << " wide, " << shape.channels << " x " << shape.bits << " bits";
}

TEST(Image, ComesBackFromEachFormat) {
  const Scratch folder;
  for (const std::string name : {"a.png", "a.BMP", "a.tif"}) {
    for (const int bits : {1, 8, 10, 16}) {
      if (name == "a.BMP" && bits > 8) continue;
      for (const FrameShape shape :
           {FrameShape{1, 1, 1, bits}, {37, 5, 1, bits}, {37, 5, 3, bits}, {509, 301, 1, bits}}) {
        const Frame frame = noise(shape);
        expect_holds(written(folder / name, frame), frame);
      }
    }
  }
}

TEST(Image, GreyBmpHasOneBytePerTexel) {
  const Scratch folder;
  const std::string bytes = test::read_file(written(folder / "a.bmp", noise({6, 3, 1, 8})));
  EXPECT_EQ(bytes.size(), 14 + 40 + 256 * 4 + 8 * 3);
  EXPECT_EQ(bytes[28], 8);
}

TEST(Image, PngIsCompressedWhereThatHelps) {
  const Scratch folder;
  const FrameShape shape{1024, 512, 1, 8};
  EXPECT_LT(file_size(written(folder / "a.png", {shape, std::vector<uint8_t>(shape.bytes(), 9)})), shape.bytes() / 50);
}

TEST(Image, CsvIsRowsOfLevels) {
  const Scratch folder;
  const std::vector<uint16_t> levels{0, 1023, 7, 65535, 10, 1};
  Frame frame{{3, 2, 1, 16}, std::vector<uint8_t>(12)};
  std::memcpy(frame.bytes.data(), levels.data(), frame.bytes.size());
  EXPECT_EQ(test::read_file(written(folder / "a.csv", frame)), "0,1023,7\n65535,10,1\n");
}

TEST(Image, SantecsCsvNumbersItsColumnsAndItsRowsAcrossBands) {
  const Scratch folder;
  OutputFile file(folder / "a.csv");
  write_image(file, whole({{3, 2, 1, 8}, {9, 8, 7, 6, 5, 4}}), kPitch, Controller::kSantec);
  write_image(file, whole({{3, 1, 1, 8}, {3, 2, 1}}), kPitch, Controller::kSantec, 2);
  file.commit();
  EXPECT_EQ(folder.read("a.csv"), "Y/X,0,1,2\n0,9,8,7\n1,6,5,4\n2,3,2,1\n");
}

TEST(Image, ThatAFormatCannotHoldIsRefused) {
  EXPECT_THAT(refusal([] { check_format_holds("a.png", {65536, 65536, 1, 8}); }), HasSubstr("TIFF"));
  EXPECT_THAT(refusal([] { check_format_holds("a.png", {2'000'000, 1, 1, 8}); }), HasSubstr("TIFF"));
  EXPECT_THAT(refusal([] { check_format_holds("a.bmp", {30000, 30000, 3, 8}); }), HasSubstr("TIFF"));
  EXPECT_THAT(refusal([] { check_format_holds("a.bmp", {8, 8, 1, 10}); }), HasSubstr("10 bits"));
  EXPECT_THAT(refusal([] { check_format_holds("a.jpg", {8, 8, 1, 8}); }), HasSubstr(".png"));
  EXPECT_NO_THROW(check_format_holds("a.tiff", {65536, 65536, 3, 16}));
}

using Tiff = std::unique_ptr<TIFF, decltype(&TIFFClose)>;
Tiff open_tiff(const std::filesystem::path& path) { return {TIFFOpen(path.string().c_str(), "r"), TIFFClose}; }

TEST(Tiff, HasThePitchAsItsResolution) {
  const Scratch folder;
  const Tiff tiff = open_tiff(written(folder / "a.tif", noise({4, 4, 1, 8})));
  float x = 0, y = 0;
  uint16_t unit = 0;
  TIFFGetField(tiff.get(), TIFFTAG_XRESOLUTION, &x);
  TIFFGetField(tiff.get(), TIFFTAG_YRESOLUTION, &y);
  TIFFGetField(tiff.get(), TIFFTAG_RESOLUTIONUNIT, &unit);
  EXPECT_EQ(unit, RESUNIT_CENTIMETER);
  EXPECT_FLOAT_EQ(x, 0.01 / kPitch[0]);
  EXPECT_FLOAT_EQ(y, 1250);
}

void expect_holds_part(const std::filesystem::path& file, const Frame& frame, const Region& region) {
  std::optional<FileParts> parts = FileParts::open(file);
  ASSERT_TRUE(parts);
  ASSERT_EQ(parts->shape(), frame.shape);
  Frame part{{region.width, region.height, 1, frame.shape.bits}};
  part.bytes.resize(part.shape.bytes());
  const int channel = frame.shape.channels - 1;
  parts->read(region, channel, std::as_writable_bytes(std::span(part.bytes)));
  for (int64_t i = 0; i < region.width * region.height; ++i) {
    const int64_t column = i % region.width, row = i / region.width;
    ASSERT_EQ(part.level(0, column, row), frame.level(channel, region.column + column, region.row + row));
  }
}

TEST(Tiff, TakesBandsInAnyOrder) {
  const Scratch folder;
  for (const auto layout : {TiffWriter::Layout::kTiles, TiffWriter::Layout::kBySize}) {
    for (const FrameShape shape :
         {FrameShape{531, 600, 1, 1}, {17'003, 600, 1, 1}, {2531, 600, 1, 8}, {300, 600, 3, 16}}) {
      const Frame frame = noise(shape);
      const TiffWriter writer(shape, kPitch, TiffWriter::kTileSide, layout);
      OutputFile file(folder / "a.tif");
      for (const int64_t first : {512, 0, 256}) {
        Raster band = whole(frame);
        band.shape.height = std::min<int64_t>(256, shape.height - first);
        for (int i = 0; i < shape.channels; ++i) band.planes[i] += first * shape.width * shape.texel_bytes();
        writer.write_rows(file, first, band);
      }
      writer.write_header(file);
      file.commit();
      EXPECT_EQ(file_size(folder / "a.tif"), writer.file_bytes());
      const Tiff tiff = open_tiff(folder / "a.tif");
      EXPECT_EQ(TIFFIsTiled(tiff.get()) && TIFFIsBigTIFF(tiff.get()), layout == TiffWriter::Layout::kTiles);
      expect_holds(folder / "a.tif", frame);
      expect_holds_part(folder / "a.tif", frame, {251, 3, 41, 590});
    }
  }
}

TEST(Tiff, IsClassicWithStripsUnderFourGigabytes) {
  const Scratch folder;
  for (const int64_t height : {65'400, 65'536}) {
    const TiffWriter writer({65'536, height, 1, 8}, kPitch);
    OutputFile file(folder / "a.tif");
    writer.write_header(file);
    file.commit();
    std::filesystem::resize_file(folder / "a.tif", writer.file_bytes());
    const Tiff tiff = open_tiff(folder / "a.tif");
    EXPECT_EQ(TIFFIsTiled(tiff.get()) || TIFFIsBigTIFF(tiff.get()), height == 65'536);
    if (height < 65'536) {
      EXPECT_EQ(TIFFGetStrileOffset(tiff.get(), height - 1), writer.file_bytes() - 65'536);
    }
  }
}

TEST(Npy, TakesValuesInAnyOrder) {
  const Scratch folder;
  const std::vector<Complex> values{{1, 2}, {3, 4}, {5, 6}, {7, 8}, {9, 10}, {11, 12}};
  const NpyWriter<Complex> writer(2, 1, 3);
  OutputFile file(folder / "a.npy");
  writer.write_values(file, 4, std::span(values).subspan(4));
  writer.write_header(file);
  writer.write_values(file, 0, std::span(values).first(4));
  file.commit();
  const ComplexArray array = read_complex_npy(folder / "a.npy");
  EXPECT_EQ(std::tuple(array.channels, array.height, array.width), std::tuple(2, 1, 3));
  EXPECT_TRUE(std::ranges::equal(array.values, values));
  EXPECT_EQ(writer.file_bytes(), 128 + 6 * sizeof(Complex));
}

}  // namespace
}  // namespace holosum
