// A picture solver that the caller keeps.
#include <fmt/ranges.h>

#include "core/api/devices.hpp"
#include "core/io/read/input.hpp"

namespace holosum::api {

PixelArray Workplace::bring_pixels(const Pixels& pixels, std::string_view what, Buffer<std::byte>& spare) {
  constexpr std::array kTypes{PixelArray::Type::kByte, PixelArray::Type::kWord, PixelArray::Type::kFloat,
                              PixelArray::Type::kDouble};
  const std::vector<int64_t>& shape = pixels.shape;
  if (shape.size() < 2 || shape.size() > 3 || (shape.size() == 3 && shape[2] != 1 && shape[2] != 3))
    refuse("{} must have the shape (H, W) or (H, W, 3), not ({})", what, fmt::join(shape, ", "));
  if (shape[0] < 1 || shape[1] < 1) refuse("{} has no pixels", what);
  if (shape[0] > kMostPoints / shape[1]) refuse("{} has more than {} pixels", what, kMostPoints);
  if (pixels.values.type == Type::kComplex64) refuse("{} must be real", what);
  require_layout(pixels.values, {pixels.values.type, shape}, what);
  return {bring(pixels.values, spare),
          kTypes.at(static_cast<size_t>(pixels.values.type)),
          static_cast<int>(shape[1]),
          static_cast<int>(shape[0]),
          shape.size() == 3 ? static_cast<int>(shape[2]) : 1,
          pixels.values.type == Type::kUint8 ? 255.0F : 0};
}

Report Workplace::update(Streaming& streaming, const Pixels& picture, const Pixels& depth, const Settings& settings,
                         Output frames, std::optional<int> steps, const Control& control) {
  require_result(frames, settings.frames(), settings, "frames");
  Pipeline& pipeline = streaming.stages.pipeline;
  pipeline.monitor = monitor_of(control);
  const PixelArray pixels = bring_pixels(picture, "the picture", points_);
  std::vector<std::string> notes = streaming.pictures.show(
      pixels, depth.shape.empty() ? PixelArray{} : bring_pixels(depth, "the depth map", colours_));
  pipeline.live = {true, steps.value_or(Liveness::kFew)};
  Report report = deliver_frames(streaming.stages, frames, control, {});
  // What holds of the whole stream is said once.
  std::erase_if(report.notes, [&](const std::string& note) { return !streaming.said.insert(note).second; });
  report.notes.insert(report.notes.begin(), notes.begin(), notes.end());
  return report;
}

struct PictureSolver::State {
  State(std::shared_ptr<Workplace> place, Settings given) : workplace(std::move(place)), settings(std::move(given)) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() { workplace->streams().retire(std::move(streaming)); }

  std::shared_ptr<Workplace> workplace;
  Settings settings;
  std::unique_ptr<Streaming> streaming = std::make_unique<Streaming>(workplace->backend());
  std::string why_not_gpu;
};

PictureSolver::PictureSolver(Evaluator& evaluator, const Settings& settings) {
  holosum::Settings values = settings.state().values;
  if (is_pattern(values)) refuse("pattern: a PictureSolver makes its own frames");
  if (!values.file.scene.empty() || !values.file.depth.empty())
    refuse("a PictureSolver takes each picture and its depth as arrays, in update()");
  if (values.encoding.aim == AimKind::kShape || values.encoding.aim == AimKind::kSpots || !values.file.dump.empty() ||
      values.file.dumps_outside || !values.file.depths.empty())
    refuse("a PictureSolver aims at pictures: give shapes, stacks and spots to render()");
  if (values.scene.units != Units::kFromFile && values.scene.units != Units::kModel)
    refuse("units: a PictureSolver fits its pictures to the hologram; give fill or scale");
  values.encoding.aim = AimKind::kPicture;
  values.encoding.optimise = std::max<int64_t>(values.encoding.optimise.value_or(1), 1);
  state_ = std::make_unique<State>(evaluator.devices_->open(settings), settings);
  if (evaluator.devices_->falls_back(values.device)) state_->why_not_gpu = evaluator.devices_->why_not_gpu;
  state_->streaming->stages.pipeline.set_settings(values);
  state_->streaming->stages.pipeline.modulation();
}

PictureSolver::PictureSolver(PictureSolver&&) noexcept = default;
PictureSolver& PictureSolver::operator=(PictureSolver&&) noexcept = default;
PictureSolver::~PictureSolver() = default;

Report PictureSolver::update(const Pixels& picture, const Pixels& depth, Output frames, std::optional<int> steps,
                             const Control& control) {
  State& s = *state_;
  const Setting& limit = find_setting("optimise");
  if (steps && (*steps < 0 || *steps > limit.range.most))
    refuse("steps is {}; it must be from 0 to {}", *steps, limit.range.most);
  if (const auto& given = s.settings.state().values.encoding.optimise; given && !steps)
    steps = static_cast<int>(*given);
  Report report = s.workplace->run(
      control, [&] { return s.workplace->update(*s.streaming, picture, depth, s.settings, frames, steps, control); });
  report.why_not_gpu = s.why_not_gpu;
  return report;
}

}  // namespace holosum::api
