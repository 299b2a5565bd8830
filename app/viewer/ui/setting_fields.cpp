#include "app/viewer/ui/setting_fields.hpp"

#include <fmt/format.h>
#include <imgui_stdlib.h>

#include <algorithm>

#include "app/viewer/model/numbers.hpp"
#include "app/viewer/model/relevance.hpp"
#include "app/viewer/viewer.hpp"
#include "core/io/read/load.hpp"
#include "core/io/read/samples.hpp"

namespace holosum::viewer::ui {
namespace {

constexpr size_t kFieldsPerLine = 3;
constexpr size_t kMostFields = 12;  // Longer lists are edited as text.

/// What auto came to, if that is what the setting says.
const Decision* choice_of(const Setting& setting, const Workbench& workbench) {
  return setting.is_default(workbench.settings()) ? workbench.results().recipe.choice(setting.name) : nullptr;
}

std::string usage_of(const Setting& setting, const Workbench& workbench) {
  if (setting.name == "scene") return {};
  if (const Decision* choice = choice_of(setting, workbench))
    return fmt::format("Auto is {}. {}", choice->value, choice->reason);
  return fmt::format("--{}: {}. Right-click the name to reset it.", setting.name, setting.accepted());
}

SettingValue default_of(const Setting& setting) { return setting.get({.engine = {.launch_budget = kLaunchBudget}}); }

bool has_numbers(const Setting& setting) {
  return setting.kind() == SettingKind::kIntegers || setting.kind() == SettingKind::kReals;
}

bool tiny_button(const char* label, const Setting& setting, std::string_view help) {
  ImGui::PushStyleColor(ImGuiCol_Button, 0);
  ImGui::PushStyleColor(ImGuiCol_Text, colour::kDim);
  ImGui::PushStyleVarX(ImGuiStyleVar_FramePadding, 0);
  const bool pressed = ImGui::Button(label, {em(0.8F), 0});
  ImGui::PopStyleVar();
  ImGui::PopStyleColor(2);
  mark(fmt::format("{} {}", setting.name, label));
  tooltip(help);
  return pressed;
}

float label_width() { return em(6.6F); }

}  // namespace

std::string label_of(const Setting& setting) {
  if (setting.name == "two-pi") return "Level for 2π";
  if (setting.name == "correction-two-pi") return "Its level for 2π";
  if (setting.name == "lut") return "Look-up table";
  std::string label(setting.name);
  std::ranges::replace(label, '-', ' ');
  label.front() -= 'a' - 'A';
  return label;
}

float begin_row(std::string_view label, std::string_view help, std::string_view footnote, ImU32 ink) {
  const float left = ImGui::GetCursorPosX();
  ImGui::AlignTextToFramePadding();
  text(label, ink);
  tooltip(help, footnote);
  ImGui::SameLine(left + label_width());
  return ImGui::GetContentRegionAvail().x;
}

void SettingFields::set(const Setting& setting, const SettingValue& value) {
  workbench_->edit([&](Settings& settings) { setting.set(settings, value); });
}

void SettingFields::draw_row(const Setting& setting) {
  const bool changed = setting.get(workbench_->settings()) != default_of(setting);
  const std::string_view unused = why_unused(setting, workbench_->settings(), workbench_->results());
  const ImU32 ink = colour::faded(changed ? colour::kText : colour::kDim, unused.empty() ? 1 : 0.45F);
  const float width =
      begin_row(label_of(setting), setting.help, unused.empty() ? usage_of(setting, *workbench_) : unused, ink);
  mark(fmt::format("{} label", setting.name));
  if (setting.name != "scene" && ImGui::IsItemClicked(ImGuiMouseButton_Right)) set(setting, default_of(setting));

  ImGui::BeginDisabled(!unused.empty());
  if (has_numbers(setting)) {
    const ImVec2 editor = ImGui::GetCursorPos();
    draw_count_buttons(setting, shown_numbers(setting));
    ImGui::SetCursorPos(editor);
  }
  draw(setting, width, unused);
  ImGui::EndDisabled();
}

void SettingFields::draw(const Setting& setting, float width, std::string_view unused) {
  ImGui::PushID(&setting);
  ImGui::BeginGroup();
  switch (setting.kind()) {
    case SettingKind::kSwitch:
      draw_switch(setting);
      break;
    case SettingKind::kChoice:
      draw_words(setting, width);
      break;
    case SettingKind::kIntegers:
    case SettingKind::kReals:
      if (!setting.words().empty()) draw_words(setting, width);
      draw_numbers(setting, width);
      break;
    case SettingKind::kText:
      draw_text_field(setting, width);
      break;
    case SettingKind::kPath:
      draw_path(setting, width);
      break;
  }
  ImGui::EndGroup();
  tooltip(setting.help, unused.empty() ? usage_of(setting, *workbench_) : unused);
  ImGui::PopID();
}

void SettingFields::draw_switch(const Setting& setting) {
  bool on = setting.get(workbench_->settings()).text == "true";
  if (ImGui::Checkbox("##on", &on)) set(setting, {.text = on ? "true" : "false"});
  mark(setting.name);
}

void SettingFields::draw_words(const Setting& setting, float width) {
  constexpr std::string_view kNumbers = "custom";
  const SettingValue value = setting.get(workbench_->settings());
  const bool numeric = !value.numbers.empty();
  std::string word_or_file =
      setting.is_path(value.text) ? std::filesystem::path(value.text).filename().string() : value.text;
  if (const Decision* choice = choice_of(setting, *workbench_)) word_or_file += ": " + choice->value;
  if (!dropdown(std::string(setting.name), numeric ? kNumbers : word_or_file, width)) return;
  for (const std::string_view word : setting.words()) {
    if (option(word, word == value.text)) set(setting, {.text = std::string(word)});
  }
  if (has_numbers(setting) && option(kNumbers, numeric) && !numeric) set(setting, {example_numbers(setting)});
  if (setting.storage.or_file && option("From a file…")) browse_for(setting);
  ImGui::EndCombo();
}

/// One number stands for all, where the setting allows that and they are equal.
std::vector<double> SettingFields::shown_numbers(const Setting& setting) const {
  std::vector<double> numbers = setting.get(workbench_->settings()).numbers;
  const bool equal = std::ranges::adjacent_find(numbers, std::not_equal_to()) == numbers.end();
  if (setting.counts().repeats && equal && !numbers.empty() && !split_.contains(setting.name)) return {numbers.front()};
  return numbers;
}

void SettingFields::draw_numbers(const Setting& setting, float width) {
  std::vector<double> numbers = shown_numbers(setting);
  if (numbers.size() > kMostFields) {
    draw_text_field(setting, width);
    return;
  }
  const float gap = em(0.2F);
  const auto columns = static_cast<float>(std::min(numbers.size(), kFieldsPerLine));
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (i % kFieldsPerLine != 0) ImGui::SameLine(0, gap);
    ImGui::PushID(static_cast<int>(i));
    const std::optional<double> edited = number_.draw(*workbench_, setting, numbers[i], (width + gap) / columns - gap);
    ImGui::PopID();
    mark(fmt::format("{} {}", setting.name, i));
    if (!edited || *edited == numbers[i]) continue;
    numbers[i] = *edited;
    if (numbers.size() > 1) split_.insert(setting.name);  // Or a drag through equal values would lose its field.
    set(setting, {numbers});
  }
}

/// Left of the editor: one field more, or one fewer.
void SettingFields::draw_count_buttons(const Setting& setting, std::vector<double> numbers) {
  const auto [least, most, repeats] = setting.counts();
  const auto count = static_cast<int>(numbers.size());
  const bool more = count > 0 && count < most;
  const bool fewer = count > (repeats ? 1 : least);
  ImGui::PushID(&setting);
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() - static_cast<float>(int{more} + int{fewer}) * em(0.8F) - em(0.1F));
  if (fewer) {
    if (tiny_button("−", setting, repeats ? "One value for every axis" : "One value fewer")) {
      split_.erase(setting.name);
      set(setting, {{numbers.begin(), numbers.begin() + (repeats ? 1 : count - least)}});
    }
    ImGui::SameLine(0, 0);
  }
  if (more) {
    if (tiny_button("+", setting, repeats ? "A value for each axis" : "One value more")) {
      split_.insert(setting.name);
      // A further set starts as the last one, with its first number moved on.
      for (int i = count - least; i < count && !repeats; ++i) {
        numbers.push_back(i == count - least ? drag_number(setting, numbers[i], -40, false) : double{numbers[i]});
      }
      set(setting, {numbers});
    }
    ImGui::SameLine(0, 0);
  }
  ImGui::PopID();
}

void SettingFields::draw_text_field(const Setting& setting, float width) {
  const bool suggests = !has_numbers(setting) && !setting.words().empty();
  const float arrow = suggests ? em(1.4F) : 0;
  const std::string shown = setting.format(workbench_->settings());
  std::string typed = shown;
  ImGui::SetNextItemWidth(width - arrow);
  ImGui::InputTextWithHint("##text", std::string(setting.example).c_str(), &typed, ImGuiInputTextFlags_AutoSelectAll);
  mark(fmt::format("{} text", setting.name));
  if (ImGui::IsItemDeactivatedAfterEdit() && typed != shown) set(setting, {.text = typed});
  if (!suggests) return;
  ImGui::SameLine(0, 1);
  draw_words(setting, arrow - 1);
}

void SettingFields::draw_path(const Setting& setting, float width) {
  const std::filesystem::path file = setting.get(workbench_->settings()).text;
  const bool is_scene = setting.name == "scene";
  const bool clearable = !is_scene && !file.empty();
  const bool pressed = ImGui::Button("##browse", {width - (clearable ? em(0.8F) : 0), 0});
  mark(setting.name);
  const std::string name = file == kSampleScene ? "Sample" : file.filename().string();
  const ImVec2 padding(ImGui::GetStyle().FramePadding.x, 0);
  draw_text({last_item().min + padding, last_item().max - padding}, file.empty() ? "Choose a file…" : name,
            file.empty() ? colour::kDim : colour::kText);

  if (pressed && is_scene) {
    browse_scenes();
  } else if (pressed) {
    browse_for(setting);
  }
  if (!clearable) return;
  ImGui::SameLine(0, 0);
  if (tiny_button("×", setting, "Use no file")) set(setting, {});
}

void SettingFields::browse_for(const Setting& setting) {
  files_->open({.title = label_of(setting),
                .chosen = [this, &setting](const auto& chosen) { set(setting, {.text = chosen.string()}); }});
}

void SettingFields::browse_presets(PresetKind kind) {
  files_->open({.title = "Open a preset", .extensions = {".toml"}, .chosen = [this, kind](const auto& file) {
                  workbench_->edit([&](Settings& settings) { apply_preset(settings, kind, file.string()); });
                }});
}

void SettingFields::browse_scenes() {
  std::vector<std::string> extensions(scene_extensions().begin(), scene_extensions().end());
  extensions.insert(extensions.end(), {".toml", ".xml", ".bench"});
  files_->open({.title = "Open a scene or a settings file",
                .extensions = std::move(extensions),
                .chosen = [this](const auto& file) { workbench_->open(file); }});
}

}  // namespace holosum::viewer::ui
