// The one declaration of each setting. Flags, keys of the settings file, Python's arguments, the viewer's fields and
// docs/settings.md all come from it.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/settings/quantity.hpp"
#include "core/settings/settings.hpp"
#include "core/settings/stage.hpp"

namespace holosum {

enum class SettingGroup {
  kFile,
  kScene,
  kHologram,
  kPlane,
  kEncoding,
  kCalibration,
  kBench,
  kEngine,
  kReconstruction,
  kRecorded,  ///< Written by a render, not chosen by the user: these have no flags and no fields.
};

enum class SettingKind {
  kSwitch,    ///< The word "true" or "false".
  kChoice,    ///< One of `words`.
  kIntegers,  ///< `counts` whole numbers, or one of `words`.
  kReals,     ///< `counts` numbers, or one of `words`.
  kText,      ///< `words` are suggestions.
  kPath,
};

/// What any setting holds: numbers in SI units or, where there are none, a word, a text or a UTF-8 path.
struct SettingValue {
  std::vector<double> numbers;
  std::string text;
  bool operator==(const SettingValue&) const = default;
};

struct Setting {
  struct Range {
    double least = 0, most = 0;  ///< Inclusive, in SI units.
  };
  struct Counts {
    int least = 1, most = 1;
    bool repeats = false;  ///< One number stands for all of them, as "8um" does for "8um,8um".
  };
  /// How the value is kept in Settings. Callers use the checked members below.
  struct Storage {
    SettingKind kind = SettingKind::kText;
    std::vector<std::string_view> words;  ///< Beside numbers, "auto" and "none" mean that no number is given.
    Counts counts;
    std::function<SettingValue(const Settings&)> read;
    std::function<void(Settings&, const SettingValue&)> write;
    bool (*same)(const Settings&, const Settings&) = nullptr;
    bool or_file = false;  ///< A file's name may stand in place of its numbers or words.
  };

  std::string_view name;  ///< "band-limit": the flag and the file's key. Python spells it band_limit.
  SettingGroup group = SettingGroup::kScene;
  Stage stage = Stage::kLoad;  ///< The first that it changes.
  Storage storage;
  Quantity quantity = Quantity::kNone;
  std::string_view unit;  ///< That it is shown in, such as "um".
  Range range;
  std::string_view example;  ///< A typical value, as text: also where a field starts when it leaves "auto".
  std::string_view help;
  bool rare = false;

  [[nodiscard]] SettingKind kind() const { return storage.kind; }
  [[nodiscard]] std::span<const std::string_view> words() const { return storage.words; }
  [[nodiscard]] Counts counts() const { return storage.counts; }

  [[nodiscard]] bool is_default(const Settings& settings) const {
    static const Settings defaults;
    return storage.same(settings, defaults);
  }
  void reset(Settings& settings) const { storage.write(settings, get({})); }

  /// Whether this text of a value is a path.
  [[nodiscard]] bool is_path(std::string_view text) const;

  /// Numbers come back in full: two for a pitch, even if they are equal.
  [[nodiscard]] SettingValue get(const Settings& settings) const { return storage.read(settings); }
  /// Throws InputError, which starts with the name, and leaves the settings as they were. Text given to a setting of
  /// numbers is parsed, so `set(settings, {.text = "8um"})` and `set(settings, {.numbers = {8e-6}})` do the same.
  void set(Settings& settings, const SettingValue& value) const;

  /// Text that parse() turns back into exactly the same value.
  [[nodiscard]] std::string format(const Settings& settings) const;
  void parse(Settings& settings, std::string_view text) const { set(settings, {.text = std::string(text)}); }

  /// What it accepts, in words: "1 or 2 lengths, 0.01um to 10000um".
  [[nodiscard]] std::string accepted() const;
};

/// In the order of the groups, the common settings of each group first.
std::span<const Setting> all_settings();

/// Takes "band-limit" or "band_limit", in any letter case. Throws InputError, which suggests the closest name.
const Setting& find_setting(std::string_view name);

/// The setting that a slip of the fingers would turn into `name`, or null.
const Setting* closest_setting(std::string_view name);

std::string_view title(SettingGroup group);

}  // namespace holosum
