// Depth maps as cameras, renderers and networks write them, and pictures of floats.
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfStandardAttributes.h>
#include <ImfTiledOutputPart.h>
#include <tiffio.h>

#include <map>

#include "tests/readers/files.hpp"
#include "tests/readers/pictures.hpp"
#include "tests/support/array_files.hpp"

namespace holosum::test {
namespace {

using namespace std::string_literals;
using Floats = std::vector<float>;
using Channels = std::map<std::string, Floats>;

/// A part for each set of channels. `left` shifts the data within the display window.
std::string exr(int width, const std::vector<Channels>& parts, bool tiled = false, int left = 0,
                const std::function<void(Imf::Header&)>& describe = {}) {
  const Scratch folder;
  const int height = static_cast<int>(parts[0].begin()->second.size()) / width;
  std::vector<Imf::Header> headers;
  std::vector<Imf::FrameBuffer> buffers;
  for (const Channels& channels : parts) {
    Imf::Header& header = headers.emplace_back(width, height, Imath::Box2i({left, 0}, {left + width - 1, height - 1}));
    header.setName(fmt::format("part{}", headers.size()));
    header.setType(tiled ? Imf::TILEDIMAGE : Imf::SCANLINEIMAGE);
    if (describe) describe(header);
    if (tiled) header.setTileDescription({3, 1});
    Imf::FrameBuffer& buffer = buffers.emplace_back();
    for (const auto& [name, values] : channels) {
      header.channels().insert(name, Imf::Channel(Imf::FLOAT));
      buffer.insert(name, Imf::Slice::Make(Imf::FLOAT, values.data(), header.dataWindow()));
    }
  }
  {
    Imf::MultiPartOutputFile file((folder / "a.exr").string().c_str(), headers.data(),
                                  static_cast<int>(headers.size()));
    for (int index = 0; index < std::ssize(parts); ++index) {
      if (tiled) {
        Imf::TiledOutputPart part(file, index);
        part.setFrameBuffer(buffers[index]);
        part.writeTiles(0, part.numXTiles() - 1, 0, part.numYTiles() - 1);
      } else {
        Imf::OutputPart part(file, index);
        part.setFrameBuffer(buffers[index]);
        part.writePixels(height);
      }
    }
  }
  return folder.read("a.exr");
}

template <typename Number>
std::string tiff(int width, std::vector<Number> values) {
  const Scratch folder;
  TIFF* const file = TIFFOpen((folder / "a.tif").string().c_str(), "wb");
  const std::pair<uint32_t, int> fields[] = {
      {TIFFTAG_IMAGEWIDTH, width},
      {TIFFTAG_IMAGELENGTH, values.size() / width},
      {TIFFTAG_BITSPERSAMPLE, 8 * sizeof(Number)},
      {TIFFTAG_SAMPLEFORMAT, std::is_integral_v<Number> ? SAMPLEFORMAT_INT : SAMPLEFORMAT_IEEEFP},
      {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK},
      {TIFFTAG_COMPRESSION, COMPRESSION_LZW}};
  for (const auto& [tag, value] : fields) TIFFSetField(file, tag, value);
  TIFFWriteEncodedStrip(file, 0, values.data(), values.size() * sizeof(Number));
  TIFFClose(file);
  return folder.read("a.tif");
}

std::string white(int width, int height) {
  return png(width, height, 8, PNG_COLOR_TYPE_GRAY, std::string(size_t{1} * width * height, '\xFF'));
}

Cloud relief(const std::string& picture, const std::string& map, FileSettings settings = {}) {
  const Scratch folder;
  settings.scene = folder.write("a.png", picture);
  if (!map.empty()) settings.depth = folder.write("depth", map);
  return load_cloud(settings);
}

/// From -1 at the back of the depth's range to 1 at its front.
Floats depths(const Cloud& cloud) {
  Floats z;
  for (const P& position : cloud.positions) {
    z.push_back(static_cast<float>(
        std::round(4e4 * position[2] / static_cast<double>(std::ranges::max(cloud.picture_size))) / 1e4));
  }
  return z;
}

Cloud from_floats(const Floats& row, const FileSettings& settings = {}) {
  return relief(white(static_cast<int>(row.size()), 1), npy("'<f4'", fmt::format("(1, {})", row.size()), bytes_of(row)),
                settings);
}

Cloud from_levels(const Floats& row, const FileSettings& settings = {}) {
  std::string levels;
  for (const float level : row) levels += big(static_cast<uint16_t>(level));
  const int width = static_cast<int>(row.size());
  return relief(white(width, 1), png(width, 1, 16, PNG_COLOR_TYPE_GRAY, levels), settings);
}

Floats ramp(float first, float last, int count = 1001) {
  Floats values(count);
  for (int i = 0; i < count; ++i)
    values[i] = first + (last - first) * static_cast<float>(i) / static_cast<float>(count - 1);
  return values;
}

TEST(DepthMap, MayBeOfFloatsInAnyFormat) {
  const Floats map{1, 2, 3, INFINITY, 5, 1e10, NAN, 0}, ones(8, 1), zeros(8, 0);
  const std::vector<double> by_column{1, 5, 2, 1e10, 3, NAN, INFINITY, 0};
  const Floats bottom_first{5, 1e10, NAN, 0, 1, 2, 3, INFINITY};
  int index = 0;
  for (const std::string& file : {
           npy("'<f4'", "(2, 4)", bytes_of(map)),
           npy("'<f4'", "(1, 2, 4, 1)", bytes_of(map)),
           npy("'<f8'", "(2, 4)", bytes_of(by_column), true),
           npy("'<f4'", "(3, 2, 4)", bytes_of(map) + bytes_of(map) + bytes_of(map)),
           mat(mat_variable("f", {1, 1}, {525}) + mat_variable("depth", {2, 4}, by_column)),
           "Pf\n4 2\n-1.0\n" + bytes_of(bottom_first),
           "Pf 4 2 1\r\n" + big(5.F, 1e10F, NAN, 0.F, 1.F, 2.F, 3.F, INFINITY),
           tiff(4, map),
           tiff<double>(4, {map.begin(), map.end()}),
           tiff<int16_t>(4, {100, 200, 300, -1, 500, -1, 0, 0}),
           tiff<int32_t>(4, {100, 200, 300, -1, 500, -1, 0, 0}),
           exr(4, {{{"R", map}, {"G", map}, {"B", map}, {"A", ones}}}),
           exr(4, {{{"R", map}, {"G", zeros}, {"B", zeros}}}, true),
           exr(4, {{{"V", map}}}),
           exr(4, {{{"R", ones}, {"G", ones}, {"B", ones}, {"Z", map}}}),
           exr(4,
               {{{"View.Normal.X", ones}, {"View.Normal.Y", ones}, {"View.Normal.Z", ones}}, {{"View.Depth.Z", map}}}),
       }) {
    const Cloud cloud = relief(white(4, 2), file);
    EXPECT_THAT(depths(cloud), ElementsAre(1, 0.5, 0, -1)) << index;
    EXPECT_EQ(cloud.positions.back(), (P{-1.5, -0.5, -1})) << index++;
  }
}

TEST(DepthMap, LeavesOutARenderersBackground) {
  for (const float background : {100.F, 1000.F, 65504.F, 3e6F, 1e10F, 3.4e38F}) {
    Floats row = ramp(2, 12, 21);
    row.resize(60, background);
    const Floats z = depths(from_floats(row));
    ASSERT_EQ(z.size(), 21) << background;
    EXPECT_EQ(z[10], 0);
  }
  EXPECT_THAT(depths(from_floats({10, 100, 100})), ElementsAre(1, -1, -1));
  EXPECT_EQ(from_floats(ramp(1, 100)).size(), 1001);
}

TEST(DepthMap, KeepsZeroWhereItIsTheEndOfARange) {
  EXPECT_THAT(depths(from_floats({0, 0.5, 1})), ElementsAre(1, 0, -1));
  EXPECT_THAT(depths(from_floats({0, 0.5, 0.7})), ElementsAre(1, -1));
  EXPECT_THAT(depths(from_floats({-2, -3, 0, -4})), ElementsAre(1, 0, -1));
  const Floats z = depths(from_levels(ramp(0, 65535), {.depth_kind = DepthKind::kDistance}));
  EXPECT_THAT((Floats{z.at(0), z.at(1000)}), ElementsAre(1, -1));
}

TEST(DepthMap, IsNeitherFlattenedNorTurnedByStrayPixels) {
  for (const auto read : {from_levels, from_floats}) {
    for (const Floats& strays : {Floats{31000}, {62000, 65535}, {9000, 9100, 12000, 20000, 20000}, {3}}) {
      Floats row = ramp(1500, 2500);
      row.insert(row.end(), strays.begin(), strays.end());
      const Cloud cloud = read(row, {});
      const Floats z = depths(cloud);
      EXPECT_THAT((Floats{z.at(0), z.at(500), z.at(1000), z.at(1001)}), ElementsAre(1, 0, -1, strays[0] > 3 ? -1 : 1));
      EXPECT_THAT(cloud.notes, Contains(HasSubstr("far outside")));
    }
  }
  Floats disparities = ramp(5000, 10000);
  disparities.push_back(1);
  EXPECT_EQ(depths(from_levels(disparities, {.depth_kind = DepthKind::kDisparity})).at(0), -1);
}

TEST(DepthMap, KeepsASmallSubjectBeforeAWall) {
  Floats row = ramp(3000, 3010);
  row.resize(1006, 1000);
  const Floats z = depths(from_levels(row));
  EXPECT_LT(z.at(0), -0.98);
  EXPECT_EQ(z.at(1005), 1);
}

TEST(DepthMap, SaysWhatItAssumedAndHowToChangeIt) {
  EXPECT_THAT(from_levels({10, 200}).notes,
              ElementsAre(AllOf(HasSubstr("white is near"), HasSubstr("--depth-kind distance"))));
  EXPECT_THAT(from_floats({2, 3}).notes,
              ElementsAre(AllOf(HasSubstr("larger is further"), HasSubstr("--depth-kind height"))));
  EXPECT_THAT(from_floats({2, 3}, {.depth_kind = DepthKind::kHeight}).notes,
              ElementsAre(testing::Not(HasSubstr("guess"))));
}

TEST(DepthMap, SpansTheLevelsThatAreGiven) {
  const Cloud cloud = from_floats({2, 3, 9}, {.depth_levels = Pair{1, 5}});
  EXPECT_THAT(depths(cloud), ElementsAre(0.5, 0, -1));
  EXPECT_EQ(cloud.picture_depth, 1.5);
}

TEST(DepthMap, MayLieBesideItsPictureOrInItsAlpha) {
  const std::string colour = "\xFF\0\0\0\xFF\0"s, grey = "\xE0\xE0\xE0\x20\x20\x20";
  const std::pair<DepthIn, std::string> cases[] = {
      {DepthIn::kRight, png(4, 1, 8, PNG_COLOR_TYPE_RGB, colour + grey)},
      {DepthIn::kLeft, png(5, 1, 8, PNG_COLOR_TYPE_RGB, grey + "abc" + colour)},
      {DepthIn::kBottom, png(2, 2, 8, PNG_COLOR_TYPE_RGB, colour + grey)},
      {DepthIn::kTop, png(2, 2, 8, PNG_COLOR_TYPE_RGB, grey + colour)},
      {DepthIn::kAlpha, png(2, 1, 8, PNG_COLOR_TYPE_RGBA, "\xFF\0\0\xE0\0\xFF\0\x20"s)},
      {DepthIn::kRight, "PF\n4 1\n-1\n" + bytes_of(Floats{1, 0, 0, 0, 1, 0, 2, 2, 2, 7, 7, 7})}};
  for (const auto& [where, file] : cases) {
    const Cloud cloud = relief(file, "", {.depth_in = where});
    EXPECT_THAT(cloud.positions, ElementsAre(P{-0.5, 0, 0.5}, P{0.5, 0, -0.5}));
    EXPECT_THAT(cloud.colours, ElementsAre(Rgb(255, 0, 0), Rgb(0, 255, 0)));
  }
  EXPECT_THAT(relief(cases[0].second, "").notes, Contains(HasSubstr("--depth-in right")));
  EXPECT_THAT(refusal([&] { relief(cases[0].second, "", {.depth_in = DepthIn::kLeft}); }), HasSubstr("in colour"));
}

TEST(FloatPicture, IsLinearLightWithItsOwnDepthAndAlpha) {
  const Channels colour{
      {"R", {1, 0.2159, 1}}, {"G", {0, 1, 1}}, {"B", {NAN, -1, 1}}, {"A", {1, 1, 0}}, {"Z", {4, 2, 3}}};
  const Cloud cloud = decode_cloud(exr(3, {colour}), "a.exr");
  EXPECT_THAT(cloud.colours, ElementsAre(Rgb(255, 0, 0), Rgb(128, 255, 0)));
  EXPECT_THAT(depths(cloud), ElementsAre(-1, 1));
  EXPECT_THAT(depths(relief(exr(3, {colour}), "", {.depth_in = DepthIn::kNone})), ElementsAre(0, 0));
  EXPECT_THAT(decode_cloud(exr(3, {colour}, false, 2), "a.exr").positions, ElementsAre(P{1, 0, 0}));
  EXPECT_THAT(decode_cloud(exr(2, {{{"Y", {40, 8.636}}}}), "a.exr").colours,
              ElementsAre(Rgb(255, 255, 255), Rgb(128, 128, 128)));
  EXPECT_THAT(decode_cloud(tiff<float>(2, {1, 0.2159}), "a.tif").colours.at(1), Rgb(128, 128, 128));
  EXPECT_THAT(decode_cloud(tiff<float>(2, {200, 43.18}), "a.tif").colours.at(1), Rgb(128, 128, 128));
  // Its alpha has scaled an EXR's light already.
  EXPECT_THAT(decode_cloud(exr(1, {{{"Y", {0.2159}}, {"A", {0.25}}}}), "a.exr").colours,
              ElementsAre(Rgb(128, 128, 128)));
}

TEST(FloatPicture, TakesTheLayerThatIsNamed) {
  const Channels layers{{"left.R", {1}},  {"left.G", {0}},  {"left.B", {0}},
                        {"right.R", {0}}, {"right.G", {1}}, {"right.B", {0}}};
  EXPECT_THAT(refusal_of(exr(1, {layers}), "a.exr"), HasSubstr(R"(--variable from ["left", "right"])"));
  EXPECT_THAT(relief(exr(1, {layers}), "", {.variable = "Right"}).colours, ElementsAre(Rgb(0, 255, 0)));
}

TEST(FloatPicture, TakesTheDepthOfItsOwnView) {
  for (const std::string colour : {".Combined", ""}) {
    Channels views{{"Back" + (colour.empty() ? "" : ".Depth"s) + ".Z", {1, 2}},
                   {"Front" + (colour.empty() ? "" : ".Depth"s) + ".Z", {2, 1}}};
    for (const char* channel : {".R", ".G", ".B"}) {
      views["Back" + colour + channel] = {1, 1};
      views["Front" + colour + channel] = {0.2159, 0.2159};
    }
    for (const std::string& name : {"Front" + colour, "Front"s}) {
      const Cloud cloud = relief(exr(2, {views}), "", {.variable = name});
      EXPECT_THAT(cloud.colours, testing::Each(Rgb(128, 128, 128))) << name;
      EXPECT_THAT(depths(cloud), ElementsAre(-1, 1)) << name;
    }
  }
}

TEST(FloatPicture, IsConvertedFromItsOwnPrimaries) {
  const auto colours = [](const Channels& channels, const std::function<void(Imf::Header&)>& describe) {
    return decode_cloud(exr(2, {channels}, false, 0, describe), "a.exr").colours;
  };
  const auto red_and_grey = ElementsAre(Rgb(255, 0, 0), Rgb(128, 128, 128));
  EXPECT_THAT(colours({{"R", {0.43963, 0.2159}}, {"G", {0.08978, 0.2159}}, {"B", {0.01754, 0.2159}}},
                      [](Imf::Header& header) {
                        Imf::addChromaticities(header,
                                               {{0.7347, 0.2653}, {0, 1}, {0.0001, -0.077}, {0.32168, 0.33767}});
                      }),
              red_and_grey);
  EXPECT_THAT(
      colours({{"R", {0.6131, 0.2159}}, {"G", {0.07019, 0.2159}}, {"B", {0.02062, 0.2159}}},
              [](Imf::Header& header) { header.insert("colorInteropID", Imf::StringAttribute("lin_ap1_scene")); }),
      red_and_grey);
}

TEST(FloatPicture, NamesTheCauseOfAFault) {
  const std::string whole = exr(4, {{{"Y", ramp(1, 2, 400)}}});
  EXPECT_THAT(refusal_of(whole.substr(0, whole.size() - 9), "a.exr"), HasSubstr("truncated"));
  EXPECT_THAT(refusal_of(whole.substr(0, 60), "a.exr"), HasSubstr("truncated"));
  const size_t method = whole.find("compression\0compression"s) + 28;
  EXPECT_THAT(refusal_of(std::string(whole).replace(method, 1, 1, 13), "a.exr"), HasSubstr("ZSTD compression"));
  EXPECT_THAT(refusal_of("Pf\n4 2\n-1\nabcd", "a.pfm"), HasSubstr("truncated"));
  EXPECT_THAT(refusal_of("Pf\n90000 90000\n-1\nabcd", "a.pfm"), HasSubstr("limit"));
  EXPECT_THAT(refusal([] { relief(white(1, 1), npy("'<f4'", "(1,)", "abcd")); }), HasSubstr("rows and columns"));
  EXPECT_THAT(refusal([] { relief(white(1, 1), npy("'<c8'", "(1, 1)", "abcdefgh")); }), HasSubstr("complex"));
  EXPECT_THAT(from_floats({NAN, INFINITY}).darkness, HasSubstr("no depth"));
}

}  // namespace
}  // namespace holosum::test
