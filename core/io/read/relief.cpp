#include "core/io/read/relief.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "core/io/read/input.hpp"

namespace holosum {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kSaturated = 65535, kLargestHalf = 65504, kHuge = 1e9F;

template <typename Test>
std::vector<float> values_where(const Bulk<float>& samples, Test test) {
  std::vector<float> values;
  values.reserve(samples.size());
  std::ranges::copy_if(samples, std::back_inserter(values), test);
  return values;
}

float ranked(std::vector<float>& values, size_t rank) {
  std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(rank));
  return values[rank];
}

/// Game engines write a depth to the red channel alone.
void drop_empty_channels(FloatPicture& map) {
  if (map.channels != 3 || map.bits != 0) return;
  for (size_t i = 0; i < map.samples.size(); i += 3) {
    if (map.samples[i + 1] != 0 || map.samples[i + 2] != 0) return;
  }
  for (size_t i = 0; i < map.samples.size() / 3; ++i) map.samples[i] = map.samples[3 * i];
  map.samples.resize(map.samples.size() / 3);
  map.channels = 1;
}

/// Painted and estimated maps are pictures: they have 8 bits, or run up to the top of 16. A camera's readings stop far
/// short of that, but for a stray one.
bool are_measured(const Bulk<float>& levels) {
  constexpr float kNearTheTop = 60000;
  int64_t high = 0, upper = 0;
  float highest = 0;
  bool widened = true;
  for (const float level : levels) {
    highest = std::max(highest, level);
    widened = widened && static_cast<int>(level) % 257 == 0;
    high += level > kNearTheTop && level < kSaturated ? 1 : 0;
    upper += level > kSaturated / 2 && level < kSaturated ? 1 : 0;
  }
  const bool stretched = highest == kSaturated && high > 0 && 500 * upper > std::ssize(levels);
  return highest > 255 && !widened && !stretched;
}

/// The least value that is a renderer's background, where a ray met nothing: a huge number, the largest that a half
/// float holds, or a clipping plane at a round distance far behind everything.
float background_of(const Bulk<float>& samples) {
  constexpr float kFar = 1e4F;
  constexpr size_t kFewestDepths = 8;
  std::vector<float> depths = values_where(samples, [](float value) { return value > 0 && value < kHuge; });
  if (depths.empty()) return kHuge;
  const float background = std::clamp(1000 * ranked(depths, depths.size() / 10), kFar, kHuge);
  std::erase_if(depths, [&](float depth) { return depth >= background; });
  if (depths.empty()) return kHuge;

  const float farthest = std::ranges::max(depths);
  if (farthest == kLargestHalf || farthest == kSaturated) return farthest;
  const float plane = 0.999F * farthest, decades = std::log10(farthest);
  if (decades < 1.99F || std::abs(decades - std::round(decades)) > 1e-3F) return background;
  std::set<float> nearer;
  for (const float depth : depths) {
    if (depth < plane && 4 * depth > farthest) return background;
    if (depth < plane && nearer.size() < kFewestDepths) nearer.insert(depth);
  }
  return nearer.size() == kFewestDepths ? plane : background;
}

/// JPEG tints a grey picture slightly, and more along the edge of a coloured one; a colour map is something else.
bool is_grey(const FloatPicture& map) {
  int64_t tinted = 0;
  for (size_t i = 0; map.channels == 3 && i < map.samples.size(); i += 3) {
    const auto [low, high] = std::minmax({map.samples[i], map.samples[i + 1], map.samples[i + 2]});
    tinted += high - low > (map.bits > 0 ? static_cast<float>(1 << map.bits) : std::abs(high)) / 10 ? 1 : 0;
  }
  return 50 * tinted <= map.width * map.height;
}

}  // namespace

DepthKind depth_kind_of(DepthScale::Sense sense) {
  using enum DepthScale::Sense;
  return sense == kHeight ? DepthKind::kHeight : sense == kDistance ? DepthKind::kDistance : DepthKind::kDisparity;
}

Relief::Relief(FloatPicture map, const FileSettings& settings, int64_t width, int64_t height)
    : map_(std::move(map)),
      width_(width),
      height_(height),
      kind_(settings.depth_kind),
      guessed_(kind_ == DepthKind::kAuto),
      scale_{.extent = DepthScale::extent_for(width, height)} {
  drop_empty_channels(map_);
  if (!is_grey(map_)) refuse("the depth map is in colour, whose depths are unknown; give a grey one");
  map_.bits > 0 ? judge_levels() : judge_floats();
  if (kind_ == DepthKind::kDistance) scale_.sense = DepthScale::Sense::kDistance;
  if (kind_ == DepthKind::kDisparity) {
    scale_.sense = DepthScale::Sense::kDisparity;
    scale_.floor = 0;
    scale_.zero_is_reading = false;
  }
  if (settings.depth_levels) {
    std::tie(scale_.low, scale_.high) = std::minmax((*settings.depth_levels)[0], (*settings.depth_levels)[1]);
    if (scale_.low == scale_.high) refuse("--depth-levels needs two different values");
    if (kind_ == DepthKind::kDisparity && scale_.low <= 0) refuse("--depth-levels must be above 0 for disparities");
  } else {
    find_range();
  }
}

void Relief::judge_levels() {
  measured_ = are_measured(map_.samples);
  if (guessed_) kind_ = measured_ ? DepthKind::kDistance : DepthKind::kHeight;
  if (!measured_ || kind_ != DepthKind::kDistance) return;
  scale_.zero_is_reading = false;
  scale_.ceiling = kSaturated;
}

void Relief::judge_floats() {
  scale_.floor = -kHuge;
  scale_.ceiling = kind_ == DepthKind::kHeight ? kHuge : background_of(map_.samples);
  float least = 0, greatest_negative = -kInfinity, least_positive = kInfinity, greatest = 0;
  for (const float value : map_.samples) {
    if (!scale_.is_reading(value)) continue;
    least = std::min(least, value);
    greatest = std::max(greatest, value);
    if (value > 0) least_positive = std::min(least_positive, value);
    if (value < 0) greatest_negative = std::max(greatest_negative, value);
  }
  // A camera that looks down its negative z sees only negative values, of which the greatest is the nearest.
  const bool negative = greatest == 0 && least < 0;
  if (guessed_) kind_ = negative ? DepthKind::kHeight : DepthKind::kDistance;
  const bool normalised = least == 0 && greatest <= 1 && (greatest > 0.99F || least_positive < greatest / 20);
  measured_ = !normalised && kind_ != DepthKind::kHeight;
  if (negative && guessed_) scale_.zero_is_reading = greatest_negative > least / 20;
  if (!measured_ || negative) return;
  // One negative value alone marks what was not measured. Several are part of the range.
  if (least == 0 || least == greatest_negative) {
    scale_.floor = 0;
    scale_.zero_is_reading = false;
  }
}

void Relief::find_range() {
  std::vector<float> readings = values_where(map_.samples, [this](float value) { return scale_.is_reading(value); });
  if (readings.empty()) return;
  const auto [low, high] = std::ranges::minmax(readings);
  scale_.low = low;
  scale_.high = high;
  if (measured_ || (kind_ == DepthKind::kDisparity && map_.bits != 8)) leave_out_outliers(std::move(readings));
}

// As in a cloud, an outlier lies further from the bulk than the bulk is deep. A small thing in front is likely to be
// the subject, so far fewer may be taken from the near end than from the far one.
void Relief::leave_out_outliers(std::vector<float> readings) {
  constexpr size_t kFewest = 16;
  if (readings.size() < kFewest) return;
  const size_t each = map_.channels, far = each + readings.size() / 100, near = each + readings.size() / 5000;
  const bool larger_is_far = kind_ == DepthKind::kDistance;
  const double one = scale_.height(ranked(readings, larger_is_far ? near : far));
  const double other = scale_.height(ranked(readings, readings.size() - 1 - (larger_is_far ? far : near)));
  if (one == other) return;
  const auto is_outlier = [&](float value) {
    return std::abs(scale_.height(value) - (one + other) / 2) > 1.5 * std::abs(one - other);
  };
  outliers_ = static_cast<int64_t>(std::erase_if(readings, is_outlier) / each);
  const auto [low, high] = std::ranges::minmax(readings);
  scale_.low = low;
  scale_.high = high;
}

std::optional<double> Relief::z(int64_t column, int64_t row) const {
  const int64_t pixel =
      nearest_sample(row, height_, map_.height) * map_.width + nearest_sample(column, width_, map_.width);
  const float value = map_.samples[pixel * map_.channels];
  return scale_.is_reading(value) ? std::optional(scale_.z(value)) : std::nullopt;
}

std::vector<std::string> Relief::notes() const {
  const char* const meaning = kind_ == DepthKind::kHeight     ? "a relief: white is near"
                              : kind_ == DepthKind::kDistance ? "distances: larger is further"
                                                              : "disparities: larger is nearer";
  const char* const others = kind_ == DepthKind::kHeight ? "distance, for black near, or disparity"
                                                         : "height, for white near, or disparity, as from stereo";
  std::vector<std::string> notes{fmt::format("The depth map{} was read as {}{}.",
                                             map_.name.empty() ? "" : " in " + excerpt(map_.name), meaning,
                                             scale_.zero_is_reading ? "" : ", and 0 is no reading")};
  if (guessed_) notes[0] += fmt::format(" That is a guess: if the scene is inside out, give --depth-kind {}.", others);
  for (const std::string& note : map_.tags.notes) notes.push_back("In the depth map: " + note);
  if (outliers_ > 0) {
    notes.push_back(
        fmt::format("{} of its pixels lay far outside the rest, from {:g} to {:g}, and were moved to that range. "
                    "--depth-levels sets it.",
                    outliers_, scale_.low, scale_.high));
  }
  return notes;
}

}  // namespace holosum
