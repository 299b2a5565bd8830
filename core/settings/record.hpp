// What a recipe decided, in the words of the settings table.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace holosum {

struct Settings;

struct Decision {
  std::string setting;
  std::string value;   ///< As on the command line. Where wavelengths differ, theirs have "; " between them.
  std::string reason;  ///< A sentence.
  /// The value takes the place of auto for the frames that were made, and their settings file shows it as the
  /// setting's own. The others follow from these.
  bool binds = false;
  bool operator==(const Decision&) const = default;
};

struct RecipeRecord {
  std::string method;
  std::vector<Decision> chosen;  ///< What each auto came to.
  std::vector<Decision> unused;  ///< The settings that are not at their defaults, and have nothing to act on.

  [[nodiscard]] const Decision* choice(std::string_view setting) const;
  bool operator==(const RecipeRecord&) const = default;
};

/// The settings, with their recorded choices in place of auto.
Settings with_choices(Settings settings);

/// The same without their scene, for a hologram that has been made already: nothing is decided again.
Settings as_rendered(const Settings& settings);

}  // namespace holosum
