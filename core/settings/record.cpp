#include "core/settings/record.hpp"

#include "core/settings/table.hpp"

namespace holosum {

const Decision* RecipeRecord::choice(std::string_view setting) const {
  const auto found = std::ranges::find(chosen, setting, &Decision::setting);
  return found != chosen.end() ? &*found : nullptr;
}

Settings with_choices(Settings settings) {
  for (const Decision& choice : settings.recorded.recipe.chosen) {
    const Setting& setting = find_setting(choice.setting);
    if (choice.binds && setting.is_default(settings)) setting.parse(settings, choice.value);
  }
  return settings;
}

Settings as_rendered(const Settings& settings) {
  Settings rendered = with_choices(settings);
  rendered.file.scene.clear();
  return rendered;
}

}  // namespace holosum
