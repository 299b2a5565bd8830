#include "core/io/read/openholo.hpp"

#include <algorithm>
#include <cmath>
#include <pugixml.hpp>
#include <set>

#include "core/io/read/cells.hpp"
#include "core/io/read/input.hpp"

namespace holosum {
namespace {

/// A setting's name in the present schema, and in the older ones.
struct Key {
  std::string present, older, oldest;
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
    const pugi::xml_node node = find(key);
    if (!node) return std::nullopt;
    used_.insert(node);
    const std::optional<double> value = parse_number(node.child_value());
    if (!value || !std::isfinite(*value) || !valid(*value)) {
      refuse_at(place(node.offset_debug()), "{} is {}, but must be {}", node.name(), excerpt(node.child_value()),
                needed);
    }
    return value;
  }

  [[nodiscard]] bool has(const Key& key) const { return !find(key).empty(); }

  std::optional<double> signed_length(const Key& key) {
    return number(key, [](double value) { return std::abs(value) <= kLongest; }, "a number of metres, up to 1000");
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
    if (used_.empty()) refuse("this is not an Openholo configuration: it has none of its settings");
    std::vector<std::string> names;
    for (const pugi::xml_node child : document_.document_element()) {
      if (child.type() == pugi::node_element && !used_.contains(child)) names.emplace_back(child.name());
    }
    return names;
  }

 private:
  static constexpr double kLongest = 1000;

  [[nodiscard]] pugi::xml_node find(const Key& key) const {
    return document_.document_element().find_child([&](pugi::xml_node child) {
      const std::string name = lower_case(child.name());
      return !name.empty() &&
             (name == lower_case(key.present) || name == lower_case(key.older) || name == lower_case(key.oldest));
    });
  }

  [[nodiscard]] std::string_view place(std::ptrdiff_t offset) const {
    return bytes_.substr(std::clamp<std::ptrdiff_t>(offset, 0, std::ssize(bytes_)));
  }

  std::string_view bytes_;
  pugi::xml_document document_;
  std::set<pugi::xml_node> used_;
};

std::optional<Triple> read_scale(Config& config) {
  std::optional<Triple> scale;
  for (int axis = 0; axis < 3; ++axis) {
    const char letter = "XYZ"[axis];
    const Key key{fmt::format("Scale{}", letter), fmt::format("Scaling{}ofPointCloud", letter), "ObjectSize"};
    if (const std::optional<double> length = config.signed_length(key)) {
      if (!scale) scale = Triple{*length, *length, *length};
      (*scale)[axis] = *length;
    }
  }
  return scale;
}

/// Openholo scales a model, and adds a distance to its z. Whatever the sign of that z, it sums a diverging wave, which
/// is that of a source behind the hologram. So where the distance is positive, its z runs against holosum's.
void place(std::optional<Triple> scale, std::optional<double> distance, ScaleOf scale_of, SceneSettings& scene) {
  if (scale) {
    if (!distance || *distance > 0) (*scale)[2] = -(*scale)[2];
    scene.scale = scale;
    scene.scale_of = scale_of;
    scene.units = Units::kModel;
  }
  if (distance) {
    scene.distance = std::abs(*distance);
    scene.side = Side::kBehind;
    scene.depth_range.reset();
  }
}

/// The picture is stretched over the whole hologram. White is at the near end of its depth, and black at the far one.
void apply_depth_project(Config& config, Settings& settings) {
  const std::optional<double> near = config.signed_length({"NearOfDepth"}), far = config.signed_length({"FarOfDepth"});
  if (!near || !far) refuse("a depth project needs both NearOfDepth and FarOfDepth");
  const auto [width, height] = settings.hologram.size;
  const auto [across, down] = settings.hologram.pitch;
  const Triple size{static_cast<double>(width) * across, static_cast<double>(height) * down, *near - *far};
  place(size, (*near + *far) / 2, ScaleOf::kEachSide, settings.scene);
  settings.file.depth_kind = DepthKind::kHeight;
  settings.file.depth_levels = Pair{0, 255};
}

/// A mesh is centred, and its longest side is the scale. A cloud's points stay about its origin, and all are summed
/// with the colours that they have.
void apply_project(Config& config, Settings& settings) {
  SceneSettings& scene = settings.scene;
  const Key distance{"Distance", "OffsetInDepth"}, shift{"ShiftZ", "ObjectShiftZ"};
  const bool depth = config.has({"NearOfDepth", "FarOfDepth"});
  const bool mesh = !config.has(distance) && (config.has(shift) || config.has({"LampDirectionX", "ObjectSize"}));
  scene.hide = scene.shade = depth || mesh;
  if (depth) return apply_depth_project(config, settings);
  const std::optional<Triple> scale = read_scale(config);
  place(scale, config.signed_length(mesh ? shift : distance), mesh ? ScaleOf::kLongestSide : ScaleOf::kUnit, scene);
  if (!mesh) return;
  scene.offset = {config.signed_length({"ShiftX", "ObjectShiftX"}).value_or(0),
                  config.signed_length({"ShiftY", "ObjectShiftY"}).value_or(0)};
}

void apply_wavelengths(Config& config, HologramSettings& hologram) {
  const std::optional<int64_t> count = config.count({"SLM_WaveNum"});
  std::vector<double> wavelengths;
  while (!count || std::ssize(wavelengths) < *count) {
    const Key key{fmt::format("SLM_WaveLength_{}", wavelengths.size() + 1),
                  wavelengths.empty() ? "WavelengthofLaser" : "", wavelengths.empty() ? "WaveLength" : ""};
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

std::vector<std::string> apply_openholo_xml(std::string_view bytes, Settings& settings) {
  Config config(bytes);
  Settings changed = settings;
  apply_modulator(config, changed.hologram);
  apply_wavelengths(config, changed.hologram);
  apply_project(config, changed);
  std::vector<std::string> ignored = config.unused();
  settings = std::move(changed);
  return ignored;
}

std::vector<std::string> apply_openholo_config(const std::filesystem::path& path, Settings& settings) {
  return decoded_file(path, [&](std::string_view bytes) { return apply_openholo_xml(bytes, settings); });
}

}  // namespace holosum
