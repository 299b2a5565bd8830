// Video frames for the controllers of a PLM or a DMD, which show each bit plane of one as a hologram.
#pragma once

#include <memory>
#include <span>

#include "core/data/frame.hpp"
#include "core/data/picture.hpp"
#include "core/settings/settings.hpp"

namespace holosum {

inline constexpr int kHologramsInVideoFrame = 24;

inline bool packs_frames(Controller controller) { return drives_plm(controller) || drives_dmd(controller); }

/// In turns, from level 0 up. Empty for any controller but a PLM's.
std::vector<double> usual_level_phases(Controller controller);

/// A video frame has 8 bits of red, green and blue. A PLM's mirror takes 2 x 2 of its pixels.
class Packing {
 public:
  /// For settings whose controller packs.
  explicit Packing(const Settings& settings);

  [[nodiscard]] FrameShape video_shape(int64_t width, int64_t height) const {
    return {side_ * width, side_ * height, 3, 8};
  }

  /// Each hologram is the levels of one channel. If they are fewer than the planes, they repeat.
  [[nodiscard]] Frame pack(std::span<const uint8_t* const> holograms, int64_t width, int64_t height) const;
  [[nodiscard]] Frame pack(std::span<const std::shared_ptr<const Frame>> frames, int channel) const;

  /// The hologram in one plane. Throws InputError if the picture is no such video frame.
  [[nodiscard]] Frame unpack(const Picture& video, int plane) const;

 private:
  /// Where a plane's bits lie.
  [[nodiscard]] int colour_of(int plane) const { return colours_.at(plane / 8); }
  [[nodiscard]] int64_t column_of(int64_t column, int64_t video_width) const {
    return mirrored_ ? video_width - 1 - column : column;
  }

  int side_ = 1;
  bool mirrored_ = false;
  std::array<int, 3> colours_{0, 1, 2};
  std::array<int, 4> bits_{};  ///< Of a code, that each of a mirror's pixels takes, row by row.
  std::vector<int64_t> codes_{0, 1};
};

}  // namespace holosum
