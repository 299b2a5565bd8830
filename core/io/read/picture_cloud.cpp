// A picture as a scene: a point for each pixel, flat or in relief.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/io/read/cloud_writer.hpp"
#include "core/io/read/formats.hpp"

namespace holosum {
namespace {

/// A depth map has no length in common with its picture, so its range becomes this share of the longer side.
constexpr double kRelief = 0.5;

/// JPEG tints a grey picture slightly; a colour map is something else.
void require_grey(const Picture& map) {
  for (size_t i = 0; map.channels == 3 && i < map.samples.size(); i += 3) {
    const auto [low, high] = std::minmax({map.samples[i], map.samples[i + 1], map.samples[i + 2]});
    if (high - low > map.white() / 10) refuse("the depth map is in colour, whose depths are unknown; give a grey one");
  }
}

/// Painted and estimated maps are pictures: they have 8 bits, or fill the range of 16. A camera's map is measured.
bool is_measured(const Picture& map) {
  const auto& levels = map.samples;
  const int highest = std::ranges::max(levels);
  const bool widened = std::ranges::all_of(levels, [](uint16_t level) { return level % 257 == 0; });
  const bool stretched = std::ranges::any_of(levels, [](uint16_t level) { return level > 60000 && level < 65535; });
  return highest > 255 && !widened && !(stretched && highest == 65535);
}

/// Unless it is told otherwise, it takes a measured map for distances and a picture for heights.
class Relief {
 public:
  Relief(const Picture& map, DepthKind kind, const Picture& picture)
      : map_(&map), picture_(&picture), measured_(is_measured(map)), guessed_(kind == DepthKind::kAuto), kind_(kind) {
    require_grey(map);
    if (guessed_) kind_ = measured_ ? DepthKind::kDistance : DepthKind::kHeight;

    int low = 65535, high = 0;
    for (const int level : map.samples) {
      if (is_hole(level)) continue;
      low = std::min(low, level);
      high = std::max(high, level);
    }
    if (high <= low) return;
    middle_ = (height(low) + height(high)) / 2;
    const double extent = kRelief * static_cast<double>(std::max(picture.width, picture.height));
    scale_ = extent / std::abs(height(high) - height(low));
  }

  /// The nearest sample, since a blend across an edge would hang points between an object and its background.
  [[nodiscard]] std::optional<double> z(int64_t column, int64_t row) const {
    const int level = map_->at((2 * column + 1) * map_->width / (2 * picture_->width),
                               (2 * row + 1) * map_->height / (2 * picture_->height));
    return is_hole(level) ? std::nullopt : std::optional((height(level) - middle_) * scale_);
  }

  [[nodiscard]] std::string note() const {
    const char* const meaning = kind_ == DepthKind::kHeight     ? "a relief: white is near"
                                : kind_ == DepthKind::kDistance ? "distances: larger is further"
                                                                : "disparities: larger is nearer";
    return fmt::format("The depth map was read as {}{}.{}", meaning, is_hole(0) ? ", and 0 is no reading" : "",
                       guessed_ ? " --depth-kind changes that." : "");
  }

 private:
  [[nodiscard]] double height(int level) const {
    return kind_ == DepthKind::kHeight ? level : kind_ == DepthKind::kDistance ? -level : -1.0 / level;
  }
  [[nodiscard]] bool is_hole(int level) const {
    if (kind_ == DepthKind::kDisparity) return level == 0;
    return kind_ == DepthKind::kDistance && measured_ && (level == 0 || level == 65535);
  }

  const Picture* map_;
  const Picture* picture_;
  bool measured_, guessed_;
  DepthKind kind_;
  double middle_ = 0, scale_ = 0;
};

}  // namespace

Cloud picture_as_cloud(const Picture& picture, const Picture* depth, DepthKind kind, Workers& workers) {
  check_point_count(picture.width * picture.height);
  const int brightest = std::ranges::max(picture.samples);
  if (brightest == 0) refuse("the picture is entirely black, so nothing would light the hologram");
  const auto white = static_cast<float>(picture.bits == 16 && brightest <= 255 ? 255 : picture.white());
  const std::optional<Relief> relief = depth != nullptr ? std::optional(Relief(*depth, kind, picture)) : std::nullopt;

  // A pixel is a point unless it is mostly transparent or has no depth.
  const auto for_each_point = [&](int64_t row, auto visit) {
    for (int64_t column = 0; column < picture.width; ++column) {
      if (!picture.alpha.empty() && 2 * picture.alpha[row * picture.width + column] < picture.white()) continue;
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
  if (starts.back() == 0) refuse("every pixel is transparent or has no depth, so nothing would light the hologram");

  Cloud cloud{.from_picture = true, .picture_size = {picture.width, picture.height}};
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
  if (relief) cloud.notes.emplace_back(relief->note());
  if (const int64_t left_out = picture.width * picture.height - cloud.size(); left_out > 0) {
    cloud.notes.push_back(fmt::format("Left out {} pixels that are transparent or have no depth.", left_out));
  }
  return cloud;
}

}  // namespace holosum
