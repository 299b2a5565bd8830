// A picture as a scene: a point for each pixel, flat, in relief or in a stack of planes.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "core/data/colour.hpp"
#include "core/io/read/arrays.hpp"
#include "core/io/read/cells.hpp"
#include "core/io/read/cloud_writer.hpp"
#include "core/io/read/drawing.hpp"
#include "core/io/read/formats.hpp"
#include "core/io/read/picture_codecs.hpp"
#include "core/io/read/picture_values.hpp"
#include "core/io/read/relief.hpp"

namespace holosum {
namespace {

/// The first or the last half of its columns or rows. An odd one in the middle belongs to neither.
template <typename AnyPicture>
AnyPicture half_of(const AnyPicture& whole, bool of_columns, bool last) {
  AnyPicture half{whole.width / (of_columns ? 2 : 1), whole.height / (of_columns ? 1 : 2), whole.channels, whole.bits};
  if (half.width == 0 || half.height == 0) refuse("the picture is too small to have two halves");
  const int64_t first = last ? (whole.height - half.height) * whole.width + whole.width - half.width : 0;
  for (int64_t row = 0; row < half.height; ++row) {
    const int64_t start = first + row * whole.width;
    std::copy_n(&whole.samples[start * whole.channels], half.width * whole.channels, std::back_inserter(half.samples));
    if (!whole.alpha.empty()) std::copy_n(&whole.alpha[start], half.width, std::back_inserter(half.alpha));
  }
  return half;
}

/// Takes out of a picture the part that is its depth map.
template <typename AnyPicture>
AnyPicture take_depth(AnyPicture& picture, DepthIn where) {
  if (where == DepthIn::kAlpha) {
    if (picture.alpha.empty()) refuse("--depth-in is alpha, and the picture has none");
    return {picture.width, picture.height, 1, picture.bits, std::exchange(picture.alpha, {})};
  }
  const bool of_columns = where == DepthIn::kLeft || where == DepthIn::kRight;
  const bool last = where == DepthIn::kRight || where == DepthIn::kBottom;
  AnyPicture depth = half_of(picture, of_columns, last), colour = half_of(picture, of_columns, !last);
  picture.width = colour.width;
  picture.height = colour.height;
  picture.samples = std::move(colour.samples);
  picture.alpha = std::move(colour.alpha);
  return depth;
}

/// A wide picture that is in colour on the left, and has only greys, of several levels, on the right.
bool has_depth_on_the_right(const Picture& picture) {
  constexpr int64_t kSamples = 32;
  if (picture.channels != 3 || 2 * picture.width < 3 * picture.height) return false;
  std::set<int> greys;
  for (int64_t i = 0; i < kSamples * kSamples; ++i) {
    const int64_t column = picture.width - 1 - i % kSamples * picture.width / (2 * kSamples + 1),
                  row = i / kSamples * picture.height / kSamples;
    const auto [low, high] =
        std::minmax({picture.at(column, row, 0), picture.at(column, row, 1), picture.at(column, row, 2)});
    if (high - low > picture.white() / 64) return false;
    greys.insert(high);
  }
  return greys.size() > 1;
}

FloatPicture read_map(const std::filesystem::path& path, std::string_view variable, std::string_view what) {
  return decoded_file(path, [&](std::string_view bytes) {
    std::optional<FloatPicture> map = decode_depth_channel(bytes, variable);
    if (!map) map = decode_map(bytes, path, variable);
    if (!map && !is_picture(bytes))
      refuse("{} is PNG, TIFF, EXR, PFM, NPY, MAT, BMP or JPEG, and this is none of them", what);
    if (map) return *std::move(map);
    PictureTags tags;
    FloatPicture levels = floats_of(decode_upright(bytes, tags));
    levels.tags = std::move(tags);
    return levels;
  });
}

/// Black shows against the white page that a transparent picture is drawn for, but not against the dark.
bool has_black_shape(const Picture& picture) {
  int64_t clear = 0, solid = 0, black = 0;
  for (int64_t pixel = 0; pixel < std::ssize(picture.alpha); ++pixel) {
    clear += 10 * picture.alpha[pixel] < picture.white() ? 1 : 0;
    if (2 * picture.alpha[pixel] < picture.white()) continue;
    ++solid;
    const auto levels = std::span(picture.samples).subspan(pixel * picture.channels, picture.channels);
    black += 6 * std::ranges::max(levels) < picture.white() ? 1 : 0;
  }
  return clear > 0 && 20 * black > solid;
}

/// A mask is stretched over each plane. It is white from half of its greatest value on.
void add_mask(const FloatPicture& mask, int64_t width, int64_t height, std::vector<bool>& dumped) {
  float greatest = 0;
  for (const float value : mask.samples) greatest = std::fmax(greatest, value);
  for (int64_t i = 0; i < std::ssize(dumped); ++i) {
    const int64_t at = nearest_sample(i / width % height, height, mask.height) * mask.width +
                       nearest_sample(i % width, width, mask.width);
    if (2 * mask.samples[at * mask.channels] > greatest && (mask.alpha.empty() || mask.alpha[at] > 0)) dumped[i] = true;
  }
}

/// The z of each plane, over an extent of 1 about 0.
std::vector<double> plane_heights(int planes, std::span<const double> depths) {
  if (!depths.empty() && std::ssize(depths) != planes)
    refuse("--depths gives {} depths, and there {} {}", depths.size(), planes > 1 ? "are" : "is",
           planes > 1 ? fmt::format("{} planes", planes) : "one plane");
  if (std::set(depths.begin(), depths.end()).size() < depths.size()) refuse("--depths gives two planes one depth");
  std::vector<double> heights(planes);
  std::iota(heights.begin(), heights.end(), 0);
  std::ranges::copy(depths, heights.begin());
  const auto [least, most] = std::ranges::minmax(heights);
  for (double& height : heights) height = planes > 1 ? (height - least) / (most - least) - 0.5 : 0;
  return heights;
}

/// `dumped` is empty, or marks the pixels where light may be dumped.
Cloud picture_as_cloud(const Picture& picture, const std::optional<Relief>& relief, std::span<const double> planes,
                       const std::vector<bool>& dumped, Workers& workers) {
  check_point_count(picture.width * picture.height);
  const bool black_shape = has_black_shape(picture);
  const auto white = static_cast<float>(white_level(picture));
  const int64_t height = picture.height / std::ssize(planes);
  const double extent = planes.size() > 1 ? static_cast<double>(std::min(picture.width, height)) : 0;

  // A pixel is a point unless it is transparent or has no depth. Where light is dumped, those pixels alone are none.
  const auto is_clear = [&](int64_t i) { return !picture.alpha.empty() && picture.alpha[i] == 0; };
  const auto for_each_point = [&](int64_t row, auto visit) {
    for (int64_t column = 0, i = row * picture.width; column < picture.width; ++column, ++i) {
      if (dumped.empty() ? is_clear(i) : dumped[i]) continue;
      if (const std::optional<double> z = relief ? relief->z(column, row) : extent * planes[row / height])
        visit(column, *z);
    }
  };
  std::vector<int64_t> starts(picture.height + 1);
  workers.run(picture.height, [&](int64_t row) {
    int64_t count = 0;
    for_each_point(row, [&](int64_t, double) { ++count; });
    starts[row + 1] = count;
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  Cloud cloud{
      .from_picture = true, .picture_size = {picture.width, height}, .picture_depth = extent, .dumps = !dumped.empty()};
  if (std::ranges::max(picture.samples) == 0) {
    cloud.darkness = black_shape ? "the picture is black on a clear ground, which only --negative lights"
                                 : "the picture is entirely black";
  }
  if (starts.back() == 0) {
    cloud.darkness = cloud.dumps ? "light may be dumped on every pixel" : "every pixel is transparent or has no depth";
    cloud.positions.assign(1, {});
    cloud.colours.assign(1, {});
    return cloud;
  }
  cloud.positions.resize(starts.back());
  cloud.colours.resize(starts.back());
  workers.run(picture.height, [&](int64_t row) {
    int64_t next = starts[row];
    for_each_point(row, [&](int64_t column, double z) {
      cloud.positions[next] = {static_cast<double>(2 * column + 1 - picture.width) / 2,
                               static_cast<double>(height - 1 - 2 * (row % height)) / 2, z};
      const auto level = [&](int channel) { return static_cast<float>(picture.at(column, row, channel)) / white; };
      cloud.colours[next++] =
          is_clear(row * picture.width + column) ? Cloud::Colour{} : Cloud::Colour{level(0), level(1), level(2)};
    });
  });
  for (int64_t row = 0; planes.size() > 1 && row <= picture.height; row += height)
    cloud.plane_starts.push_back(starts[row]);
  if (!relief) cloud.drawing = drawing_of(picture, cloud.planes(), workers);
  if (relief) cloud.notes = relief->notes();
  if (const int64_t left_out = picture.width * picture.height - cloud.size(); left_out > 0 && !cloud.dumps) {
    cloud.notes.push_back(fmt::format("Left out {} pixels that are transparent or have no depth.", left_out));
  }
  if (black_shape) {
    cloud.notes.emplace_back(
        "Part of the picture is black on a clear ground. Black gives no light, so that part is as dark as the ground; "
        "--negative lights it.");
  }
  return cloud;
}

template <typename AnyPicture>
Cloud cloud_of_picture(AnyPicture stored, const PictureTags& tags, const SceneFile& file, int planes = 1) {
  const FileSettings& settings = file.settings;
  const bool split = settings.depth_in != DepthIn::kAuto && settings.depth_in != DepthIn::kNone;
  if (split && !settings.depth.empty()) refuse("--depth and --depth-in both give the depth map; leave one out");
  const bool may_have_own = settings.depth_in == DepthIn::kAuto && settings.depth.empty();
  if ((planes > 1 || !settings.depths.empty()) && (split || !settings.depth.empty() || file.depth != nullptr))
    refuse("a stack or --depths gives flat planes, which take no depth map");

  std::optional<FloatPicture> depth;
  std::vector<bool> dumped;
  if constexpr (std::is_same_v<AnyPicture, Picture>) {
    if (split) depth = floats_of(take_depth(stored, settings.depth_in));
  } else {
    if (split) depth = take_depth(stored, settings.depth_in);
    for (int64_t i = 0; !stored.highlights && i < stored.width * stored.height; ++i) {
      if (!std::isnan(stored.samples[i * stored.channels])) continue;
      dumped.resize(stored.width * stored.height);
      dumped[i] = true;
    }
  }
  const Picture picture = light_in(std::move(stored), tags, settings);
  if (may_have_own && settings.depths.empty()) depth = decode_depth_channel(file.bytes, settings.variable);
  if (!settings.depth.empty() && file.depth == nullptr)
    depth = read_map(settings.depth, settings.variable, "a depth map");
  if (file.depth != nullptr) depth = *file.depth;
  if (settings.dumps_outside) dumped.resize(picture.width * picture.height);
  if (depth) dumped.clear();
  if (!depth && !settings.dump.empty())
    add_mask(read_map(settings.dump, settings.variable, "a mask"), picture.width, picture.height / planes, dumped);

  std::optional<Relief> relief;
  const bool named = depth && depth->as_named;
  if (depth) relief.emplace(*std::move(depth), settings, picture.width, picture.height);
  Cloud cloud = picture_as_cloud(picture, relief, plane_heights(planes, settings.depths), dumped, file.workers);
  cloud.depths = settings.depths;
  cloud.took.variable = named;
  if (relief) cloud.took = {named, false, relief->kind(), {relief->scale().low, relief->scale().high}};
  if (relief && settings.depth_levels) cloud.picture_depth = relief->scale().extent;
  std::ranges::copy(tags.notes, std::back_inserter(cloud.notes));
  if (may_have_own && !relief && has_depth_on_the_right(picture)) {
    cloud.notes.emplace_back("The picture's right half is grey. If that is its depth map, give --depth-in right.");
  }
  return cloud;
}

/// One page of a TIFF as numbers, with 1 as the white of its levels.
FloatPicture page_of(std::string_view bytes, int page) {
  FloatPicture floats = decode_tiff_page(bytes, page);
  if (floats.bits == 0) return floats;
  const auto white = static_cast<float>((1 << floats.bits) - 1);
  for (Bulk<float>* values : {&floats.samples, &floats.alpha}) {
    for (float& value : *values) value /= white;
  }
  if (!floats.tags.curve) floats.tags.curve = [](double v) { return srgb_decoded(static_cast<float>(v)); };
  floats.bits = 0;
  return floats;
}

Cloud cloud_of_pages(const SceneFile& file, int64_t pages) {
  if (pages > kMostStackPlanes)
    refuse("the TIFF has {} pages, and a stack may have {}. --variable 1 reads the first", pages, kMostStackPlanes);
  FloatPicture stack = page_of(file.bytes, 0);
  check_point_count(pages * stack.width * stack.height);
  const auto form = [](const FloatPicture& own) { return std::tuple(own.width, own.channels, own.alpha.empty()); };
  for (int page = 1; page < pages; ++page) {
    const FloatPicture next = page_of(file.bytes, page);
    if (form(next) != form(stack) || next.height != stack.height)
      refuse(
          "page {} of the TIFF differs from the first in size or colour, so they are no stack. --variable 1 reads the "
          "first",
          page + 1);
    stack.samples.insert(stack.samples.end(), next.samples.begin(), next.samples.end());
    stack.alpha.insert(stack.alpha.end(), next.alpha.begin(), next.alpha.end());
  }
  stack.height *= pages;
  Cloud cloud = cloud_of_floats(std::move(stack), file, static_cast<int>(pages));
  cloud.notes.push_back(
      fmt::format("The TIFF's {} pages were read as a stack of planes; --variable 1 reads the first alone.", pages));
  return cloud;
}

}  // namespace

Cloud cloud_of_levels(Picture levels, const SceneFile& file) { return cloud_of_picture(std::move(levels), {}, file); }

Cloud cloud_of_floats(FloatPicture floats, const SceneFile& file, int planes) {
  PictureTags tags = floats.tags;
  if (!floats.name.empty())
    tags.notes.push_back(fmt::format("The layer {} was read; --variable names another.", excerpt(floats.name)));
  const bool named = floats.as_named;
  Cloud cloud = cloud_of_picture(std::move(floats), tags, file, planes);
  cloud.took.variable |= named;
  return cloud;
}

Cloud read_picture_cloud(const SceneFile& file) {
  const int64_t pages = is_tiff(file.bytes) ? count_tiff_pages(file.bytes) : 0;
  const std::optional<int64_t> page = pages > 0 ? parse_count(file.settings.variable) : std::nullopt;
  if (page && (*page < 1 || *page > pages))
    refuse("--variable asks for page {}, and the TIFF has 1 to {}", *page, pages);
  if (!page && pages > 1) return cloud_of_pages(file, pages);
  std::optional<FloatPicture> floats = page > 1 ? page_of(file.bytes, static_cast<int>(*page) - 1)
                                                : decode_float_picture(file.bytes, file.settings.variable);
  PictureTags tags;
  Picture levels = floats ? Picture{} : decode_upright(file.bytes, tags);
  Cloud cloud = floats ? cloud_of_floats(*std::move(floats), file) : cloud_of_picture(std::move(levels), tags, file);
  cloud.took.variable |= page.has_value();
  return cloud;
}

}  // namespace holosum
