#include "core/pipeline/picture_stream.hpp"

#include "core/io/read/cloud_writer.hpp"
#include "core/io/read/input.hpp"
#include "core/io/read/relief.hpp"

namespace holosum {
namespace {

/// White, and as deep as any of its pictures can be.
Cloud blank_picture(int64_t width, int64_t height, double extent) {
  check_point_count(width * height);
  Cloud cloud{.from_picture = true, .picture_size = {width, height}, .picture_depth = extent};
  cloud.positions.resize(width * height);
  for (int64_t row = 0, i = 0; row < height; ++row) {
    for (int64_t column = 0; column < width; ++column) {
      cloud.positions[i++] = {static_cast<double>(2 * column + 1 - width) / 2,
                              static_cast<double>(height - 1 - 2 * row) / 2, 0};
    }
  }
  cloud.positions.front()[2] = -extent / 2;
  cloud.positions.back()[2] = extent / 2;
  return cloud;
}

/// Takes out of a picture the half that is its depth map.
PixelArray take_depth(PixelArray& picture, DepthIn where) {
  if (where == DepthIn::kAlpha)
    refuse("depth-in: a stream's pictures have no alpha; give the depth as an array of its own");
  const bool of_columns = where == DepthIn::kLeft || where == DepthIn::kRight;
  int& length = of_columns ? picture.width : picture.height;
  if (length < 2) refuse("the picture is too small to have two halves");
  const int64_t later = (length - length / 2) * (of_columns ? 1 : picture.stride);
  length /= 2;
  PixelArray depth = picture;
  (where == DepthIn::kRight || where == DepthIn::kBottom ? depth : picture).first += later;
  return depth;
}

}  // namespace

std::vector<std::string> PictureStream::show(PixelArray picture, PixelArray depth) {
  const FileSettings& file = pipeline_->settings().file;
  if (file.depth_in != DepthIn::kAuto && file.depth_in != DepthIn::kNone) {
    if (depth.data != nullptr) refuse("depth and depth-in both give the depth map; leave one out");
    depth = take_depth(picture, file.depth_in);
  }
  const double extent = depth.data != nullptr ? DepthScale::extent_for(picture.width, picture.height) : 0;
  const std::array<int64_t, 2> size{picture.width, picture.height};
  if (!blank_ || blank_->cloud().picture_size != size || blank_->cloud().picture_depth != extent) {
    blank_ = std::make_shared<const Scene>(blank_picture(picture.width, picture.height, extent), "the picture");
  }
  pipeline_->set_scene(blank_);
  pipeline_->recipe();
  std::vector<std::string> notes = depth.data != nullptr ? follow_depth(picture, depth) : std::vector<std::string>();
  scale_.extent = extent;
  pipeline_->repaint({picture, depth, scale_, file.values, file.negative});
  return notes;
}

std::vector<std::string> PictureStream::show(const Picture& picture, const Picture* depth) {
  const auto upload = [](const Picture& from, Buffer<uint16_t>& to) {
    to.assign(from.samples);
    return PixelArray{
        to.data(),     PixelArray::Type::kWord,         static_cast<int>(from.width), static_cast<int>(from.height),
        from.channels, static_cast<float>(from.white())};
  };
  return show(upload(picture, uploads_[0]), depth != nullptr ? upload(*depth, uploads_[1]) : PixelArray{});
}

// The first map that has any depth in it is judged whole, as a file's is. Of later ones, a pick is enough.
std::vector<std::string> PictureStream::follow_depth(const PixelArray& picture, const PixelArray& depth) {
  constexpr int kPicks = 64;
  FileSettings file = pipeline_->settings().file;
  file.film_frame.reset();
  const auto relief_of = [&](int columns, int rows, const FileSettings& settings) {
    const std::vector<float> values = pipeline_->backend().preparer().pick(depth, columns, rows);
    const int bits = depth.white == UINT8_MAX ? 8 : depth.type == PixelArray::Type::kWord ? 16 : 0;
    return Relief({columns, rows, depth.channels, bits, {values.begin(), values.end()}}, settings, picture.width,
                  picture.height);
  };
  const std::pair reading(file, depth.type);
  const auto picked = [&] {
    return relief_of(std::min(kPicks, depth.width), std::min(kPicks, depth.height), file).scale();
  };
  const auto is_flat = [](const DepthScale& scale) { return scale.high <= scale.low; };
  if (read_as_ != reading || (is_flat(scale_) && !is_flat(picked()))) {
    const Relief whole = relief_of(depth.width, depth.height, file);
    scale_ = whole.scale();
    read_as_ = reading;
    return whole.notes();
  }
  if (file.depth_levels) return {};
  if (is_flat(scale_)) {
    scale_ = picked();
    return {};
  }
  file.depth_kind = depth_kind_of(scale_.sense);
  const DepthScale found = picked();
  for (const double level : {found.low, found.high}) {
    if (is_flat(found) || !scale_.is_reading(static_cast<float>(level))) continue;
    scale_.low = std::min(scale_.low, level);
    scale_.high = std::max(scale_.high, level);
  }
  return {};
}

}  // namespace holosum
