#include "app/viewer/model/relevance.hpp"

#include "core/io/read/samples.hpp"

namespace holosum::viewer {

std::string_view why_unused(const Setting& setting, const Settings& settings, const Results& results) {
  const LoadedScene& loaded = results.loaded;
  const bool known =
      loaded.file == settings.file && results.error.empty() && results.sketch && results.sketch->placement;
  try {
    // A name that no variable has is how the right one begins.
    const bool may_be_wanted = setting.name == "variable" && !is_built_in(settings.file.scene);
    return holosum::why_unused(setting, settings, {known && !may_be_wanted ? loaded.scene.get() : nullptr});
  } catch (const InputError&) {
    return {};  // The scene cannot be read with these units.
  }
}

bool is_prominent(const Setting& setting, const Settings& settings) {
  const bool shapes_array = setting.name == "spots" || setting.name == "spacing" || setting.name == "array-centre";
  return !setting.rare || (shapes_array && settings.file.scene.string().starts_with(kArrayPrefix)) ||
         (setting.name == "beam" && geometry_of(settings.hologram).traits().is_far_field);
}

}  // namespace holosum::viewer
