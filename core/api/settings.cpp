#include <numeric>

#include "core/api/state.hpp"
#include "core/io/settings/presets.hpp"
#include "core/io/settings/settings_file.hpp"
#include "core/optics/reconstructor.hpp"
#include "core/settings/table.hpp"
#include "core/settings/validate.hpp"

namespace holosum::api {
namespace {

Layout layout_of(const holosum::Settings& settings, Type type, int64_t planes = 1) {
  const auto [width, height] = settings.hologram.size;
  if (width * height > kMostTexels) validate(settings);  // It says why, before the caller tries to allocate that.
  Layout layout{type};
  for (const int64_t length : {planes, int64_t{std::ssize(settings.hologram.wavelengths)}}) {
    if (length > 1) layout.shape.push_back(length);
  }
  layout.shape.insert(layout.shape.end(), {height, width});
  return layout;
}

}  // namespace

int64_t Layout::count() const { return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies{}); }

Settings::Settings(std::initializer_list<std::pair<std::string_view, Value>> values)
    : state_(std::make_shared<State>()) {
  for (const auto& [name, value] : values) set(name, value);
}

// Editing a copy that has no wavelengths shows whether the edit gives any, and keeps a failed one from showing.
Settings& Settings::change(const std::function<void(State&)>& edit) {
  auto next = std::make_shared<State>(*state_);
  std::vector<double>& wavelengths = next->values.hologram.wavelengths;
  wavelengths.clear();
  edit(*next);
  next->wavelengths_given |= !wavelengths.empty();
  if (wavelengths.empty()) wavelengths = state_->values.hologram.wavelengths;
  state_ = std::move(next);
  return *this;
}

Settings& Settings::set(std::string_view name, const Value& value) {
  return change([&](State& state) { find_setting(name).set(state.values, {value.numbers, value.text}); });
}

Value Settings::get(std::string_view name) const {
  const SettingValue value = find_setting(name).get(state_->values);
  return value.numbers.empty() ? Value(value.text) : Value(value.numbers);
}

Settings& Settings::read(const std::filesystem::path& file) {
  return change([&](State& state) { state.values = read_settings_file(file, state.values); });
}

Settings& Settings::use_slm(std::string_view preset) {
  return change([&](State& state) { apply_preset(state.values, PresetKind::kSlm, preset); });
}

Settings& Settings::use_laser(std::string_view preset) {
  return change([&](State& state) { apply_preset(state.values, PresetKind::kLaser, preset); });
}

Settings& Settings::use_bench(const std::filesystem::path& file) {
  return change([&](State& state) {
    if (state.wavelengths_given) state.values.hologram.wavelengths = state_->values.hologram.wavelengths;
    holosum::use_bench(state.values, file);
  });
}

Settings& Settings::use_wavelengths_of(const Scene& scene) {
  const std::vector<double>& listed = scene.state().scene->wavelengths();
  return state_->wavelengths_given || listed.empty() ? *this : set("wavelength", listed);
}

Layout Settings::field() const { return layout_of(state_->values, Type::kComplex64); }

Layout Settings::frame() const {
  return layout_of(state_->values, frame_bits(state_->values) > 8 ? Type::kUint16 : Type::kUint8);
}

Layout Settings::frames() const {
  Layout layout = frame();
  if (const int64_t count = state_->values.hologram.frames; count > 1) layout.shape.insert(layout.shape.begin(), count);
  return layout;
}

Layout Settings::image() const {
  Layout layout = layout_of(state_->values, Type::kFloat32, state_->values.reconstruction.images());
  int64_t &height = layout.shape.end()[-2], &width = layout.shape.back();
  const Views views = plan_views(state_->values, std::nullopt);
  const Grid window = views.window({width, height});
  height = window.height * views.oversample;
  width = window.width * views.oversample;
  return layout;
}

}  // namespace holosum::api
