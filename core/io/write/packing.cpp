#include "core/io/write/packing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"

namespace holosum {

// The heights are Texas Instruments' figures, as shares of a stroke that gives 15/16 of a turn.
std::vector<double> usual_level_phases(Controller controller) {
  if (!drives_plm(controller)) return {};
  std::vector<double> phases = controller == Controller::kPlm47
                                   ? std::vector{0.0,    0.0126, 0.0259, 0.0495, 0.071,  0.0878, 0.1382, 0.2153,
                                                 0.3274, 0.361,  0.4204, 0.5046, 0.5916, 0.673,  0.8254, 1.0}
                                   : std::vector{0.0,    0.0107, 0.0219, 0.045,  0.0598, 0.0775, 0.1206, 0.185,
                                                 0.3655, 0.3955, 0.451,  0.5244, 0.6393, 0.7116, 0.8502, 1.0};
  for (double& phase : phases) phase *= 15.0 / 16;
  return phases;
}

Packing::Packing(const Settings& settings) {
  if (settings.controller == Controller::kDlpc900) colours_ = {2, 1, 0};
  if (settings.controller == Controller::kDlpc350) colours_ = {1, 0, 2};
  if (!drives_plm(settings.controller)) return;
  side_ = 2;
  mirrored_ = settings.controller == Controller::kPlm67;
  bits_ = mirrored_ ? std::array{1, 3, 0, 2} : std::array{2, 3, 0, 1};
  codes_ = settings.calibration.level_codes;
  if (codes_.empty()) codes_ = {3, 2, 1, 7, 0, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12};
}

Frame Packing::pack(std::span<const uint8_t* const> holograms, int64_t width, int64_t height) const {
  Frame video{video_shape(width, height)};
  video.bytes.resize(video.shape.bytes());
  // Each level's pixels, a byte to each. Those of eight planes are then gathered in one word.
  std::array<uint32_t, 256> pixels{};
  for (size_t level = 0; level < codes_.size(); ++level) {
    for (int pixel = 0; pixel < square(side_); ++pixel)
      pixels[level] |= (codes_[level] >> bits_[pixel] & 1) << 8 * pixel;
  }
  for (int first = 0; first < kHologramsInVideoFrame; first += 8) {
    std::array<const uint8_t*, 8> planes{};
    for (size_t bit = 0; bit < planes.size(); ++bit) planes[bit] = holograms[(first + bit) % holograms.size()];
    uint8_t* const colour = &video.bytes[colour_of(first) * video.shape.channel_bytes()];
    for (int64_t row = 0; row < height; ++row) {
      for (int64_t column = 0; column < width; ++column) {
        uint32_t word = 0;
        for (size_t bit = 0; bit < planes.size(); ++bit) word |= pixels[planes[bit][row * width + column]] << bit;
        for (int pixel = 0; pixel < square(side_); ++pixel) {
          colour[(side_ * row + pixel / 2) * video.shape.width +
                 column_of(side_ * column + pixel % 2, video.shape.width)] = static_cast<uint8_t>(word >> 8 * pixel);
        }
      }
    }
  }
  return video;
}

Frame Packing::pack(std::span<const std::shared_ptr<const Frame>> frames, int channel) const {
  std::vector<const uint8_t*> holograms(frames.size());
  std::ranges::transform(frames, holograms.begin(), [&](const auto& own) { return own->channel(channel).data(); });
  return pack(holograms, frames.front()->shape.width, frames.front()->shape.height);
}

Frame Packing::unpack(const Picture& video, int plane) const {
  if (video.bits != 8 || video.width % side_ != 0 || video.height % side_ != 0) {
    throw InputError(fmt::format("{}x{} pixels of {} bits are no video frame for this --controller", video.width,
                                 video.height, video.bits));
  }
  std::array<uint8_t, kFewLevels> levels{};
  for (size_t level = 0; level < codes_.size(); ++level) levels.at(codes_[level]) = static_cast<uint8_t>(level);
  Frame frame{{video.width / side_, video.height / side_}};
  frame.bytes.reserve(frame.shape.bytes());
  for (int64_t row = 0; row < video.height; row += side_) {
    for (int64_t column = 0; column < video.width; column += side_) {
      int code = 0;
      for (int pixel = 0; pixel < square(side_); ++pixel) {
        const int own = video.at(column_of(column + pixel % 2, video.width), row + pixel / 2, colour_of(plane));
        code |= (own >> plane % 8 & 1) << bits_[pixel];
      }
      frame.bytes.push_back(levels[code]);
    }
  }
  return frame;
}

}  // namespace holosum
