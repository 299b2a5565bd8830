// Frames -> the video frames of a PLM or a DMD.
#include <algorithm>

#include "core/api/state.hpp"
#include "core/api/views.hpp"
#include "core/io/read/input.hpp"
#include "core/io/write/packing.hpp"
#include "core/io/write/raster.hpp"
#include "core/settings/validate.hpp"

namespace holosum::api {

Layout Settings::video() const {
  const holosum::Settings& values = state_->values;
  validate(values);
  if (!packs_frames(values.controller)) refuse("controller: only that of a PLM or a DMD takes packed video frames");
  const FrameShape shape = Packing(values).video_shape(values.hologram.size[0], values.hologram.size[1]);
  Layout layout{Type::kUint8, {shape.height, shape.width, shape.channels}};
  for (const int64_t count :
       {std::ssize(values.hologram.wavelengths), ceil_div<int64_t>(values.hologram.frames, kHologramsInVideoFrame)}) {
    if (count > 1) layout.shape.insert(layout.shape.begin(), count);
  }
  return layout;
}

void pack(Input frames, const Settings& settings, Output video) {
  if (frames.gpu || video.gpu) refuse("video frames are packed on the host");
  require_layout(as_input(video), settings.video(), "video");
  require_layout(frames, settings.frames(), "frames");
  const holosum::Settings& values = settings.state().values;
  const auto [width, height] = values.hologram.size;
  const std::span levels(static_cast<const uint8_t*>(frames.data), frames.count);
  if (const int top = drives_plm(values.controller) ? kFewLevels - 1 : 1; std::ranges::max(levels) > top)
    refuse("frames: this controller's levels run from 0 to {}, and not to {}", top, std::ranges::max(levels));

  const Packing packing(values);
  const int64_t count = values.hologram.frames, colours = std::ssize(values.hologram.wavelengths);
  auto* next = static_cast<uint8_t*>(video.data);
  for (int64_t first = 0; first < count; first += kHologramsInVideoFrame) {
    std::vector<const uint8_t*> holograms(std::min<int64_t>(kHologramsInVideoFrame, count - first));
    for (int64_t colour = 0; colour < colours; ++colour) {
      for (int64_t number = first; const uint8_t*& own : holograms)
        own = &levels[(number++ * colours + colour) * width * height];
      const Frame packed = packing.pack(holograms, width, height);
      next = std::ranges::copy(pack_rows(raster_of(packed, std::array{0, 1, 2})), next).out;
    }
  }
}

}  // namespace holosum::api
