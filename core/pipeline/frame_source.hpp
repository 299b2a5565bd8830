// Where a frame's grey levels come from. All other code asks what a kind has, not which kind it is.
#pragma once

#include <string_view>

#include "core/optics/encoder.hpp"

namespace holosum {

class Pipeline;

/// The rows of one channel that are to be drawn: a whole frame's, or a band's.
struct Canvas {
  const Modulation& modulation;
  const Calibration& calibration;
  int channel;
  DeviceFrame& frame;
  Band band;
};

/// The field on those rows, and the rms of the whole channel.
struct CanvasField {
  DeviceSpan<const Complex> values;
  double rms = 0;
};

struct FrameSource {
  std::string_view name;  ///< For messages: "a test pattern".
  bool has_scene;         ///< It needs points, and so has a placement.
  bool has_field;  ///< Their sum is a stage, which can be shown, written and verified, and which draw() is given.
  void (*draw)(Pipeline& pipeline, int64_t number, const CanvasField& field, const Canvas& canvas);
};

/// The one place that decides.
const FrameSource& frame_source(const Settings& settings);

}  // namespace holosum
