#include "core/pipeline/frame_source.hpp"

#include "core/pipeline/pipeline.hpp"

namespace holosum {
namespace {

void encode_field(Pipeline& pipeline, int64_t /*number*/, const CanvasField& field, const Canvas& to) {
  pipeline.backend().encoder().encode(field.values, field.rms, to.modulation, to.calibration, to.channel, to.frame,
                                      to.band);
}

void draw_pattern(Pipeline& pipeline, int64_t /*number*/, const CanvasField& /*field*/, const Canvas& to) {
  pipeline.backend().encoder().draw_pattern(pipeline.settings().encoding.pattern, to.modulation, to.calibration,
                                            to.channel, to.frame, to.band);
}

constexpr FrameSource kEncodedField{
    .name = "an encoded field", .has_scene = true, .has_field = true, .draw = encode_field};
constexpr FrameSource kTestPattern{
    .name = "a test pattern", .has_scene = false, .has_field = false, .draw = draw_pattern};

}  // namespace

const FrameSource& frame_source(const Settings& settings) {
  return settings.encoding.pattern == Pattern::kNone ? kEncodedField : kTestPattern;
}

}  // namespace holosum
