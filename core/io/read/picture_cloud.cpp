// A picture as a scene: a point for each pixel, flat or in relief.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "core/io/read/arrays.hpp"
#include "core/io/read/cloud_writer.hpp"
#include "core/io/read/formats.hpp"
#include "core/io/read/picture_codecs.hpp"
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

FloatPicture read_depth_map(const std::filesystem::path& path, std::string_view variable) {
  return decoded_file(path, [&](std::string_view bytes) {
    std::optional<FloatPicture> map = decode_depth_channel(bytes, variable);
    if (!map) map = decode_map(bytes, path, variable);
    if (!map && !is_picture(bytes))
      refuse("a depth map is PNG, TIFF, EXR, PFM, NPY, MAT, BMP or JPEG, and this is none of them");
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

Cloud picture_as_cloud(const Picture& picture, const std::optional<Relief>& relief, Workers& workers) {
  check_point_count(picture.width * picture.height);
  const bool black_shape = has_black_shape(picture);
  const auto white = static_cast<float>(white_level(picture));

  // A pixel is a point unless it is transparent or has no depth.
  const auto for_each_point = [&](int64_t row, auto visit) {
    for (int64_t column = 0; column < picture.width; ++column) {
      if (!picture.alpha.empty() && picture.alpha[row * picture.width + column] == 0) continue;
      if (const std::optional<double> z = relief ? relief->z(column, row) : 0.0) visit(column, *z);
    }
  };
  std::vector<int64_t> starts(picture.height + 1);
  workers.run(picture.height, [&](int64_t row) {
    int64_t count = 0;
    for_each_point(row, [&](int64_t, double) { ++count; });
    starts[row + 1] = count;
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  Cloud cloud{.from_picture = true, .picture_size = {picture.width, picture.height}};
  if (std::ranges::max(picture.samples) == 0) {
    cloud.darkness = black_shape ? "the picture is black on a clear ground" : "the picture is entirely black";
  }
  if (starts.back() == 0) {
    cloud.darkness = "every pixel is transparent or has no depth";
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
                               static_cast<double>(picture.height - 1 - 2 * row) / 2, z};
      const auto level = [&](int channel) { return static_cast<float>(picture.at(column, row, channel)) / white; };
      cloud.colours[next++] = {level(0), level(1), level(2)};
    });
  });
  if (relief) cloud.notes = relief->notes();
  if (const int64_t left_out = picture.width * picture.height - cloud.size(); left_out > 0) {
    cloud.notes.push_back(fmt::format("Left out {} pixels that are transparent or have no depth.", left_out));
  }
  if (black_shape) {
    cloud.notes.emplace_back(
        "Part of the picture is black on a clear ground. Black gives no light, so that part is as dark as the ground; "
        "paint it white to show it.");
  }
  return cloud;
}

Picture in_srgb(FloatPicture floats, const PictureTags& /*tags*/) { return picture_of(std::move(floats)); }

Picture in_srgb(Picture levels, const PictureTags& tags) {
  const auto is_partial = [&](uint16_t alpha) { return alpha != 0 && alpha != levels.white(); };
  if (tags.is_srgb() && std::ranges::none_of(levels.alpha, is_partial)) return levels;
  return picture_of(light_of(levels, tags));
}

template <typename AnyPicture>
Cloud cloud_of_picture(AnyPicture stored, const PictureTags& tags, const SceneFile& file) {
  const FileSettings& settings = file.settings;
  const bool split = settings.depth_in != DepthIn::kAuto && settings.depth_in != DepthIn::kNone;
  if (split && !settings.depth.empty()) refuse("--depth and --depth-in both give the depth map; leave one out");
  const bool may_have_own = settings.depth_in == DepthIn::kAuto && settings.depth.empty();

  std::optional<FloatPicture> depth;
  if constexpr (std::is_same_v<AnyPicture, Picture>) {
    if (split) depth = floats_of(take_depth(stored, settings.depth_in));
  } else {
    if (split) depth = take_depth(stored, settings.depth_in);
  }
  const Picture picture = in_srgb(std::move(stored), tags);
  if (may_have_own) depth = decode_depth_channel(file.bytes, settings.variable);
  if (!settings.depth.empty()) depth = read_depth_map(settings.depth, settings.variable);

  std::optional<Relief> relief;
  const bool named = depth && depth->as_named;
  if (depth) relief.emplace(*std::move(depth), settings, picture.width, picture.height);
  Cloud cloud = picture_as_cloud(picture, relief, file.workers);
  cloud.took.variable = named;
  if (relief) cloud.took = {named, false, relief->kind(), relief->levels()};
  if (relief && settings.depth_levels) cloud.picture_depth = relief->extent();
  std::ranges::copy(tags.notes, std::back_inserter(cloud.notes));
  if (may_have_own && !relief && has_depth_on_the_right(picture)) {
    cloud.notes.emplace_back("The picture's right half is grey. If that is its depth map, give --depth-in right.");
  }
  return cloud;
}

}  // namespace

Cloud cloud_of_floats(FloatPicture floats, const SceneFile& file) {
  PictureTags tags = floats.tags;
  if (!floats.name.empty())
    tags.notes.push_back(fmt::format("The layer {} was read; --variable names another.", excerpt(floats.name)));
  const bool named = floats.as_named;
  Cloud cloud = cloud_of_picture(std::move(floats), tags, file);
  cloud.took.variable |= named;
  return cloud;
}

Cloud read_picture_cloud(const SceneFile& file) {
  if (std::optional<FloatPicture> floats = decode_float_picture(file.bytes, file.settings.variable))
    return cloud_of_floats(*std::move(floats), file);
  PictureTags tags;
  Picture levels = decode_upright(file.bytes, tags);
  return cloud_of_picture(std::move(levels), tags, file);
}

}  // namespace holosum
