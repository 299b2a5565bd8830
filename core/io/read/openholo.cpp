#include "core/io/read/openholo.hpp"

#include <algorithm>
#include <cmath>
#include <pugixml.hpp>
#include <set>

#include "core/io/read/cells.hpp"
#include "core/io/read/input.hpp"

namespace holosum {
namespace {

/// A setting's name in the present schema, and in the older one.
struct Key {
  std::string present, older;
};

/// The root element's children, and which of them have been asked for.
class Config {
 public:
  explicit Config(std::string_view bytes) : bytes_(bytes) {
    if (bytes.size() > kMostHeaderBytes) refuse("the file is larger than the limit of 1 MB for a configuration");
    const pugi::xml_parse_result result =
        document_.load_buffer(bytes.data(), bytes.size(), pugi::parse_default | pugi::parse_trim_pcdata);
    if (!result) refuse_at(place(result.offset), "this is not well-formed XML: {}", result.description());
  }

  /// `valid` is what the number has to be, and `needed` says so in words.
  template <typename Valid>
  std::optional<double> number(const Key& key, Valid valid, std::string_view needed) {
    const pugi::xml_node node = document_.document_element().find_child([&](pugi::xml_node child) {
      const std::string name = lower_case(child.name());
      return !name.empty() && (name == lower_case(key.present) || name == lower_case(key.older));
    });
    if (!node) return std::nullopt;
    used_.insert(node);
    const std::optional<double> value = parse_number(node.child_value());
    if (!value || !std::isfinite(*value) || !valid(*value)) {
      refuse_at(place(node.offset_debug()), "{} is {}, but must be {}", node.name(), excerpt(node.child_value()),
                needed);
    }
    return value;
  }

  std::optional<double> length(const Key& key) {
    return number(key, [](double value) { return value > 0; }, "a positive number of metres");
  }

  std::optional<int64_t> count(const Key& key) {
    const auto whole = [](double value) { return value >= 1 && value < 1e9 && value == std::floor(value); };
    const std::optional<double> value = number(key, whole, "a whole number from 1");
    return value ? std::optional(static_cast<int64_t>(*value)) : std::nullopt;
  }

  [[nodiscard]] std::vector<std::string> unused() const {
    if (used_.empty()) refuse("this is not an Openholo point-cloud configuration: it has none of its settings");
    std::vector<std::string> names;
    for (const pugi::xml_node child : document_.document_element()) {
      if (child.type() == pugi::node_element && !used_.contains(child)) names.emplace_back(child.name());
    }
    return names;
  }

 private:
  [[nodiscard]] std::string_view place(std::ptrdiff_t offset) const {
    return bytes_.substr(std::clamp<std::ptrdiff_t>(offset, 0, std::ssize(bytes_)));
  }

  std::string_view bytes_;
  pugi::xml_document document_;
  std::set<pugi::xml_node> used_;
};

/// Openholo puts a point at value times scale, adds the distance to z, and sums every point with the colour it has.
void apply_placement(Config& config, SceneSettings& scene) {
  scene.hide = scene.shade = false;
  const auto any = [](double) { return true; };
  for (int axis = 0; axis < 3; ++axis) {
    const char letter = "XYZ"[axis];
    const Key key{fmt::format("Scale{}", letter), fmt::format("Scaling{}ofPointCloud", letter)};
    if (const std::optional<double> scale = config.number(key, any, "a number")) {
      if (!scene.scale) scene.scale = Triple{*scale, *scale, *scale};
      (*scene.scale)[axis] = *scale;
      scene.units = Units::kModel;
    }
  }
  if (const std::optional<double> distance = config.number({"Distance", "OffsetInDepth"}, any, "a number of metres")) {
    scene.distance = std::abs(*distance);
    scene.side = *distance > 0 ? Side::kFront : Side::kBehind;
  }
}

void apply_wavelengths(Config& config, HologramSettings& hologram) {
  const std::optional<int64_t> count = config.count({"SLM_WaveNum"});
  std::vector<double> wavelengths;
  while (!count || std::ssize(wavelengths) < *count) {
    const Key key{fmt::format("SLM_WaveLength_{}", wavelengths.size() + 1),
                  wavelengths.empty() ? "WavelengthofLaser" : ""};
    const std::optional<double> wavelength = config.length(key);
    if (!wavelength && count) refuse("SLM_WaveNum is {}, but there is no {}", *count, key.present);
    if (!wavelength) break;
    wavelengths.push_back(*wavelength);
  }
  if (!wavelengths.empty()) hologram.wavelengths = wavelengths;
}

void apply_modulator(Config& config, HologramSettings& hologram) {
  for (int axis = 0; axis < 2; ++axis) {
    const auto key = [&](std::string_view name) {
      return Key{fmt::format("SLM_Pixel{}{}", name, "XY"[axis]), fmt::format("SLMpixel{}{}", name, "XY"[axis])};
    };
    hologram.pitch[axis] = config.length(key("Pitch")).value_or(hologram.pitch[axis]);
    hologram.size[axis] = config.count(key("Num")).value_or(hologram.size[axis]);
  }
}

}  // namespace

std::vector<std::string> apply_openholo_config(const std::filesystem::path& path, Settings& settings) {
  return decoded_file(path, [&](std::string_view bytes) {
    Config config(bytes);
    Settings changed = settings;
    apply_placement(config, changed.scene);
    apply_modulator(config, changed.hologram);
    apply_wavelengths(config, changed.hologram);
    std::vector<std::string> ignored = config.unused();
    settings = std::move(changed);
    return ignored;
  });
}

}  // namespace holosum
