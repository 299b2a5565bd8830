#include "core/pipeline/frame_maker.hpp"

#include <algorithm>

#include "core/io/read/input.hpp"
#include "core/pipeline/spot_method.hpp"

namespace holosum {
namespace {

class StoredMethod final : public FrameMethod {
 public:
  StoredMethod(Memory& memory, std::span<const Frame> frames) {
    for (const Frame& frame : frames) frames_.emplace_back(memory).assign(frame);
  }

  FrameFigures make(Pipeline& /*target*/, const Setup& /*setup*/, int64_t number, const StepWatch& /*watch*/) override {
    if (number >= std::ssize(frames_)) refuse("no scene file is given");
    return {.group = {0, std::ssize(frames_)}};
  }
  [[nodiscard]] const DeviceFrame& frame(int64_t index) const override { return frames_[index]; }

 private:
  std::vector<DeviceFrame> frames_;
};

/// A calibration's tables are for one encoding and size, and go to the channels by the order of their wavelengths.
bool share_calibration(const Settings& a, const Settings& b) {
  const auto longer_than = [](const Settings& all, double one) {
    return std::ranges::count_if(all.hologram.wavelengths, [&](double other) { return other > one; });
  };
  const auto same_place = [&](double of_a, double of_b) { return longer_than(a, of_a) == longer_than(b, of_b); };
  return a.encoding.encoding == b.encoding.encoding && a.hologram.size == b.hologram.size &&
         a.file.variable == b.file.variable && !Changes(a, b).start_at(Stage::kCalibrate) &&
         std::ranges::equal(a.hologram.wavelengths, b.hologram.wavelengths, same_place) &&
         ((a.calibration.zernike.empty() && !a.calibration.material) || a.hologram == b.hologram);
}

}  // namespace

FrameMaker::FrameMaker(Pipeline& pipeline)
    : pipeline_(&pipeline),
      drawn_{std::make_unique<DrawnMethod>(pipeline.backend())},
      spots_{std::make_unique<SpotMethod>(pipeline.backend())} {
  set_stored({});
}

const Setup& FrameMaker::setup() {
  const Recipe& recipe = pipeline_->recipe();
  if (!recipe.refusal.empty()) throw InputError(recipe.refusal);
  recipe_notes_ = recipe.frame_notes;
  const Modulation& modulation = recipe.modulation;
  const Settings& settings = recipe.settings;
  const int64_t files = pipeline_->log.revision.files;
  if (loaded_with_ && loaded_with_->second == files && share_calibration(loaded_with_->first, settings) &&
      modulation.grid == setup_.modulation.grid && modulation.fourier_lens == setup_.modulation.fourier_lens &&
      modulation.objective == setup_.modulation.objective &&
      (!settings.bench.has_crosstalk() || modulation == setup_.modulation)) {
    setup_.modulation = modulation;
    return setup_;
  }
  loaded_with_.reset();
  setup_ = Setup::load(settings, modulation);
  loaded_with_.emplace(settings, files);
  return setup_;
}

void FrameMaker::set_stored(std::span<const Frame> frames) {
  for (const Frame& frame : frames) {
    if (const FrameShape shape = setup().frame_shape(); frame.shape != shape) {
      refuse("the frame is {}x{}, but its settings file says {}x{}", frame.shape.width, frame.shape.height, shape.width,
             shape.height);
    }
  }
  stored_ = {std::make_unique<StoredMethod>(pipeline_->backend().memory(), frames)};
  has_stored_ = !frames.empty();
}

FrameMaker::Slot& FrameMaker::slot_of(Method method) {
  if (has_stored_ || method == Method::kStored) return stored_;
  if (method != Method::kPicture) return method == Method::kSpots ? spots_ : drawn_;
  if (!picture_.method) picture_.method = make_picture_method(pipeline_->backend());
  return picture_;
}

bool FrameMaker::is_done(const Slot& slot, int64_t number) const {
  const FrameGroup& group = slot.figures.group;
  const bool hurried = &slot == &picture_ && slot.steps && *slot.steps < pipeline_->live.steps.value_or(INT32_MAX);
  return slot.revision == pipeline_->log.revision.frames && !hurried && (group.holds(number) || group.count == 0);
}

FrameMaker::Slot& FrameMaker::made(int64_t number) {
  setup();
  Slot* slot = drafting && pipeline_->recipe().steps() > 0 ? &drawn_ : &slot_of(pipeline_->recipe().method);
  for (;; slot = &drawn_) {
    if (!is_done(*slot, number)) {
      slot->revision.reset();
      slot->figures = slot->method->make(*pipeline_, setup_, number, watch);
      slot->revision = pipeline_->log.revision.frames;
      slot->steps = pipeline_->live.steps;
    }
    if (slot->figures.group.count > 0) break;
  }
  latest_ = slot;
  return *slot;
}

const DeviceFrame& FrameMaker::frame(int64_t number) {
  const Slot& slot = made(number);
  return slot.method->frame(number - slot.figures.group.first);
}

const FrameFigures& FrameMaker::figures(int64_t number) { return made(number).figures; }

std::vector<SpotFigures> FrameMaker::spot_figures(int64_t number) {
  const DeviceFrame& levels = frame(number);
  std::vector<SpotFigures> channels(setup_.channels());
  for (int channel = 0; channel < setup_.channels(); ++channel) {
    channels[channel] =
        static_cast<SpotMethod&>(*spots_.method).judge(*pipeline_, setup_, channel, number, levels.channel(channel));
  }
  return channels;
}

DrawnMethod& FrameMaker::drawn() {
  drawn_.revision.reset();
  return static_cast<DrawnMethod&>(*drawn_.method);
}

Recorded FrameMaker::recorded(int64_t number, std::span<const FieldStrength> of_pieces) {
  const Recipe& recipe = pipeline_->recipe();
  if (recipe.method == Method::kStored) return pipeline_->settings().recorded;
  Recorded found{.recipe = recipe.record};
  if (!recipe.has_scene()) return found;
  const FrameFigures* const own = latest_ != nullptr && is_done(*latest_, number) ? &latest_->figures : nullptr;
  std::vector<FieldStrength> of_field(of_pieces.begin(), of_pieces.end());
  if (own != nullptr && own->from_field) {
    of_field = own->strengths;
  } else if (of_field.empty() && (own == nullptr || pipeline_->log.whole_field == number)) {
    of_field = measure_field(*pipeline_, pipeline_->field(number));
  }
  for (const FieldStrength& strength : of_field) found.rms.push_back(strength.rms);
  found.laser_weights = laser_weights(own != nullptr ? own->strengths : of_field);
  found.scene_centre = pipeline_->placement(number).focus;
  return found;
}

std::vector<std::string> FrameMaker::notes() const {
  std::vector<std::string> notes = pipeline_->notes();
  const auto add = [&](const std::vector<std::string>& more) { notes.insert(notes.end(), more.begin(), more.end()); };
  if (!loaded_with_) return notes;
  add(recipe_notes_);
  const int64_t revision = pipeline_->log.revision.frames;
  if (latest_ != nullptr && latest_->revision == revision) add(latest_->figures.notes);
  if (picture_.revision == revision && picture_.figures.group.count == 0) {
    notes.emplace_back("The frames are not optimised: the middle view sees nothing of the model.");
  }
  add(setup_.calibration.notes);
  const bool optimised = latest_ != nullptr && latest_ != &drawn_;
  if (pipeline_->log.has_near_sources && !optimised && setup_.modulation.encoding == Encoding::kPhase) {
    notes.emplace_back(
        "A phase frame cannot show the brightness of sources this near the hologram: use --encoding "
        "double-phase or off-axis-amplitude.");
  }
  return notes;
}

}  // namespace holosum
