#include "core/pipeline/recipe.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/optics/hop.hpp"
#include "core/optics/wall.hpp"
#include "core/pipeline/aiming.hpp"
#include "core/scene/fit.hpp"
#include "core/settings/validate.hpp"
#include "core/solve/picture/optimiser.hpp"
#include "core/solve/spots/spots.hpp"

namespace holosum {
namespace {

constexpr int kUsualPictureSteps = 10, kUsualShapeSteps = 30, kStepsWithFewLevels = 40;

/// The search is slow under crosstalk. A small frame takes as many steps as cost what 40 do at 1920x1080.
int steps_with_crosstalk(const Grid& grid) {
  return static_cast<int>(std::clamp<int64_t>(40 * Grid{1920, 1080}.texels() / grid.texels(), 40, 160));
}

/// A phase frame darkens one part of a picture by sending its light to another. Close to the hologram it cannot: the
/// steepest light moves less than this share of the frame's shorter side.
constexpr double kLeastReach = 0.2;

bool overflows(const Placement& placement, const Grid& grid) {
  constexpr double kSlack = 1.02;
  return 2 * std::max(-placement.min[0], placement.max[0]) > kSlack * grid.width * grid.pitch_x ||
         2 * std::max(-placement.min[1], placement.max[1]) > kSlack * grid.height * grid.pitch_y;
}

class Resolver {
 public:
  Resolver(const Settings& settings, const SceneFacts& facts)
      : given_(settings),
        facts_(is_pattern(settings) ? SceneFacts{} : facts),
        grid_(receiving_plane(settings.hologram).grid),
        geometry_(geometry_of(settings.hologram)),
        recipe_{.settings = settings, .bands = plan_bands(settings)} {}

  Recipe run() && {
    constexpr std::array kMethods{"plain", "pattern", "picture", "spots", "stored"};
    read_scene();
    choose_encoding();
    choose_bench();
    choose_carrier();
    choose_band_limit();
    recipe_.modulation = plan_modulation(settings(), grid_);
    recipe_.notes = recipe_.modulation.notes;
    take_aim();
    choose_source_phase();
    choose_method();
    describe_modulation();
    describe_shift();
    describe_wall();
    name_unused();
    recipe_.record.method = kMethods.at(static_cast<size_t>(recipe_.method));
    std::ranges::sort(recipe_.record.chosen, {}, [](const Decision& choice) { return &find_setting(choice.setting); });
    settings().reconstruction = usable_views(given_);
    return std::move(recipe_);
  }

 private:
  Settings& settings() { return recipe_.settings; }

  /// These two do nothing to a setting that was given. The first only records what follows from the others.
  void describe(std::string_view name, std::string value, std::string reason, bool binds = false) {
    if (!find_setting(name).is_default(given_)) return;
    recipe_.record.chosen.push_back({std::string(name), std::move(value), std::move(reason), binds});
  }
  void choose(std::string_view name, const SettingValue& value, std::string reason) {
    const Setting& setting = find_setting(name);
    if (!setting.is_default(given_)) return;
    setting.set(settings(), value);
    describe(name, setting.format(settings()), std::move(reason), true);
  }

  void read_scene() {
    recipe_.is_list = facts_.arrays != nullptr;
    if (facts_.scene == nullptr) return;
    const Cloud& cloud = facts_.scene->cloud();
    const Reading reading = read_as(*facts_.scene, given_.scene);
    recipe_.is_list = reading.kind == Placement::Kind::kPhysical;
    is_model_ = reading.kind == Placement::Kind::kModel;
    only_looks_ = is_model_ && (cloud.phases.empty() || cloud.sources_if_physical);
    if (recipe_.is_list) {
      describe("units", describe_quantity(reading.metres_per_unit, Quantity::kLength), "The scene gives that unit.");
    } else if (is_model_) {
      describe("units", "model", "The scene gives no unit, so it is fitted to the hologram.");
      describe("up", find_setting("up").format({.scene = {.up = cloud.up}}), "That is usual in its format.");
    }
    recipe_.depths = is_model_ ? depths_of_planes(given_, cloud) : std::nullopt;
    if (recipe_.depths && cloud.depths.empty()) {
      std::vector<std::string> depths(cloud.planes());
      for (int plane = 0; std::string& own : depths) {
        own = fmt::format(
            "{:.6g}mm",
            std::lerp((*recipe_.depths)[0], (*recipe_.depths)[1], plane++ / (cloud.planes() - 1.0)) / unit_size("mm"));
      }
      describe("depths", fmt::to_string(fmt::join(depths, ",")), "The planes are evenly spaced.");
      if (!given_.scene.depth_range)
        recipe_.notes.push_back(fmt::format("The planes lie at {}; --depths gives others.", fmt::join(depths, ", ")));
    }
    if (const auto& [low, high] = cloud.took.depth_levels; cloud.took.depth_kind != nullptr) {
      describe("depth-kind", cloud.took.depth_kind, "That is what the depth map's values suggest.");
      describe("depth-levels", fmt::format("{:g},{:g}", low, high),
               "Those are its least and greatest, without outliers.");
    }
    if ((reading.surface || reading.splats) && facts_.placement != nullptr) {
      describe("samples",
               fmt::to_string(facts_.placement->sampled ? facts_.placement->points : facts_.placement->sources()),
               "So many suit the model's area and the hologram's resolution.");
    }
  }

  [[nodiscard]] bool is_close() const {
    if (geometry_.traits().is_far_field || grid_.texels() >= kMostPictureTexels) return false;
    SceneSettings scene = given_.scene;
    if (recipe_.depths) scene.depth_range = recipe_.depths;
    const double z = receiving_plane(given_.hologram).own({0, 0, centre_depth(scene)}).z;
    const Pair reach = lateral_travel({grid_, std::ranges::min(given_.hologram.wavelengths)}, z);
    return std::min(reach[0], reach[1]) < kLeastReach * std::min(grid_.width, grid_.height);
  }

  [[nodiscard]] bool can_plan(const Settings& trial) const {
    try {
      plan_modulation(trial, grid_);
      return true;
    } catch (const InputError&) {
      return false;
    }
  }

  [[nodiscard]] bool has_room_for_double_phase() const {
    Settings doubled = given_;
    doubled.encoding.encoding = Encoding::kDoublePhase;
    return count_levels(given_) > 2 && can_plan(doubled);
  }

  void choose_encoding() {
    if (drives_dmd(given_.controller)) {
      choose("encoding", {.text = "binary-amplitude"}, "A DMD's mirrors are on or off.");
    } else if (!only_looks_ || given_.encoding.encoding || !is_close()) {
      choose("encoding", {.text = "phase"}, "A phase frame is the brightest.");
    } else if (has_room_for_double_phase()) {
      choose("encoding", {.text = "double-phase"}, "The model is too close for a phase frame to darken it.");
    } else {
      choose("encoding", {.text = "phase"}, "The levels, band limit, carrier or lens leave double phase no room.");
    }
    choose("bits", {.text = fmt::to_string(frame_bits(given_))}, "That is usual for the encoding.");
  }

  void choose_bench() {
    if (given_.encoding.reference) {
      choose("bench", {.text = "ideal"}, "Under a lamp, the light meets each pixel at an angle of its own.");
    } else {
      describe("bench", "square pixels", "No fitted bench is given.");
    }
    const BenchSettings& bench = settings().bench;
    if (bench.typical_crosstalk && bench.has_crosstalk() && bench.file.empty()) {
      recipe_.record.chosen.push_back({"crosstalk", format_quantity(bench.crosstalk, "um"),
                                       "That is typical of liquid crystals, and was not measured on this modulator."});
    }
  }

  // A frame of two levels is real, so its light is the same on either side of the zero order.
  void choose_carrier() {
    Settings trial = settings();
    if (facts_.scene == nullptr || recipe_.is_list || count_levels(trial) != 2 || trial.encoding.carrier ||
        trial.encoding.encoding != Encoding::kPhase || trial.encoding.reference) {
      return;
    }
    const auto [shortest, longest] = std::ranges::minmax(given_.hologram.wavelengths);
    const double degrees = angle_of_frequency(0.25, grid_.pitch_y, (shortest + longest) / 2) / unit_size("deg");
    const SettingValue angle{.text = fmt::format("0deg,{:.4g}deg", degrees)};
    find_setting("carrier").set(trial, angle);
    if (!can_plan(trial)) {
      recipe_.frame_notes.emplace_back(
          "The twin image of two levels lies on the picture: there is no room for a carrier.");
      return;
    }
    choose("carrier", angle, "That steers the picture clear of the twin image of two levels.");
    recipe_.frame_notes.push_back(
        fmt::format("Two levels make a twin image, so a carrier steers the picture up by {:.4g} degrees. --carrier "
                    "0deg leaves it out.",
                    degrees));
  }

  void choose_band_limit() {
    const EncodingSettings& wanted = settings().encoding;
    if (!recipe_.is_list || !geometry_.traits().is_far_field || !wanted.carrier || wanted.reference ||
        !modulates_phase(*wanted.encoding)) {
      return;
    }
    const BandLimit widest = widest_band_limit(settings(), grid_);
    if (std::min(widest.x, widest.y) < find_setting("band-limit").range.least) return;  // The plan says why.
    choose("band-limit", {{widest.x, widest.y}}, "Spots may lie on either side of the zero order.");
  }

  void take_aim() {
    if (facts_.placement == nullptr || recipe_.is_list || (is_model_ && !only_looks_)) return;
    aiming_ = choose_aim(settings(), recipe_.modulation, facts_.scene->cloud(), *facts_.placement);
    constexpr std::array kWords{"auto", "picture", "shape", "spots"};
    if (given_.encoding.optimise != 0)
      choose("aim", {.text = kWords.at(static_cast<size_t>(aiming_.aim))}, aiming_.reason);
  }

  void choose_source_phase() {
    if (!is_model_) return;
    const bool smooth = only_looks_ && recipe_.modulation.encoding == Encoding::kDoublePhase &&
                        given_.hologram.frames == 1 && given_.scene.hide && is_close();
    if (aiming_.smooth && given_.scene.source_phase == SourcePhase::kAuto && given_.encoding.optimise != 0) {
      // The sources are placed before the aim is known, and stay as they are.
      settings().scene.source_phase = smooth ? SourcePhase::kSmooth : SourcePhase::kRandom;
      describe("source-phase", "smooth", "The shape's light is then free of vortices.");
    } else {
      choose("source-phase", {.text = smooth ? "smooth" : "random"},
             smooth ? "One double-phase frame of a close model can then be free of speckle."
                    : "The model can then be seen from every side.");
    }
    // Behind a lens, the smooth sources of a picture would all have to be lit from the modulator's centre.
    recipe_.smooth =
        aiming_.smooth || (settings().scene.source_phase == SourcePhase::kSmooth && !geometry_.traits().is_far_field);
  }

  /// Why these frames cannot be optimised, or null.
  [[nodiscard]] const char* obstacle() const {
    if (!is_model_ && !recipe_.is_list && aiming_.aim != AimKind::kShape)
      return "a field is aimed at only as a flat shape";
    if (grid_.texels() >= kMostPictureTexels) return "from 4096x4096 texels on, a hologram is too large";
    if (recipe_.bands.count() > 1) return "a frame is optimised whole, and --band-rows cuts it up";
    if (!given_.hologram.add_to.empty()) return "the field of --add-to is no part of what is aimed for";
    return nullptr;
  }

  void take_steps(int steps, const std::string& reason) { choose("optimise", {{static_cast<double>(steps)}}, reason); }
  /// Where the user would expect some.
  void take_no_steps(const std::string& reason) {
    take_steps(0, reason);
    if (!given_.encoding.optimise) recipe_.frame_notes.push_back(reason);
  }

  void choose_spot_steps(const char* reason) {
    const int64_t spots = facts_.arrays != nullptr ? facts_.arrays->count
                          : recipe_.is_list        ? facts_.scene->cloud().size()
                                                   : std::ssize(facts_.scene->cloud().drawing.dots);
    if (reason == nullptr && spots > kMostSpots && !facts_.solves_spots) reason = "there are too many of them";
    const bool moves = !given_.encoding.moved_from.empty() || !given_.rearrange.target.empty();
    if (!geometry_.traits().is_far_field && !moves && !facts_.solves_spots && recipe_.is_list) {
      take_steps(0, "A list in free space is summed as it stands.");
    } else if (reason != nullptr) {
      take_no_steps(fmt::format("The spots are not evened out: {}.", reason));
    } else if (count_levels(settings()) <= kCoarseLevels && recipe_.modulation.encoding == Encoding::kPhase) {
      take_steps(kCoarseSpotSteps, "So many steps find an efficient frame among those of few levels.");
    } else {
      take_steps(kUsualSpotSteps, "So many steps even out a list of spots.");
    }
  }

  // The picture has only what the middle view sees straight through the hologram.
  void choose_picture_steps(const char* reason) {
    const char* const outline = geometry_.traits().outline;
    const bool spills =
        facts_.placement != nullptr && overflows(*facts_.placement, geometry_.outline(recipe_.modulation));
    if (spills && given_.encoding.optimise > 0) {
      recipe_.frame_notes.push_back(fmt::format("The optimised frames leave out what lies beyond {}.", outline));
    }
    const bool is_shape = aiming_.aim == AimKind::kShape;
    if (!only_looks_ && !is_shape) {
      take_steps(0, "The scene has phases of its own, which optimising would change.");
    } else if (reason != nullptr) {
      take_no_steps(fmt::format("The frames are not optimised: {}.", reason));
    } else if (!given_.scene.hide && !is_shape) {
      take_no_steps("With --no-hide the frames are plain. --optimise 10 shows the front alone, without speckle.");
    } else if (spills) {
      take_no_steps(fmt::format(
          "The model reaches beyond {}, so its frames are plain. --optimise 10 crops it there and removes the speckle.",
          outline));
    } else if (count_levels(settings()) <= kFewLevels) {
      take_steps(kStepsWithFewLevels, "So many steps let each texel settle on one of its few levels.");
    } else if (settings().bench.has_crosstalk() && modulates_phase(recipe_.modulation.encoding)) {
      take_steps(steps_with_crosstalk(grid_), "So many steps remove most of a model's speckle under crosstalk.");
    } else if (is_shape) {
      take_steps(kUsualShapeSteps, "So many steps even out a shape.");
    } else {
      take_steps(kUsualPictureSteps, "So many steps remove most of a model's speckle.");
    }
  }

  void choose_method() {
    if (facts_.scene == nullptr && facts_.arrays == nullptr) {
      recipe_.method = is_pattern(given_) ? Method::kPattern : Method::kStored;
      return;
    }
    const char* const reason = obstacle();
    if (facts_.solves_spots && reason != nullptr)
      recipe_.refusal = fmt::format("the spots cannot be solved: {}", reason);
    if (given_.encoding.optimise > 0 && reason != nullptr) {
      recipe_.refusal = fmt::format("optimise: {}. Leave --optimise out", reason);
    }
    const bool has_spots = recipe_.is_list || aiming_.aim == AimKind::kSpots;
    has_spots ? choose_spot_steps(reason) : choose_picture_steps(reason);
    recipe_.method = settings().encoding.optimise == 0 ? Method::kPlain : has_spots ? Method::kSpots : Method::kPicture;
    if (aiming_.objection != nullptr && recipe_.method != Method::kPlain)
      recipe_.refusal = fmt::format("aim: {}", aiming_.objection);
    if (recipe_.is_shape() && (recipe_.smooth || !is_model_) && !given_.encoding.beam &&
        given_.encoding.beam_image.empty() && given_.bench.file.empty()) {
      recipe_.frame_notes.emplace_back(
          "The shape is made for an even beam. Give --beam for any other, or --aim picture for a frame that suits "
          "any.");
    }
    if (const char* const why = why_not_rearranged()) recipe_.refusal = fmt::format("rearrange: {}", why);
  }

  [[nodiscard]] const char* why_not_rearranged() const {
    if (given_.rearrange.target.empty()) return nullptr;
    if (!recipe_.is_list) return "the scene must be a list of traps, with a unit";
    if (recipe_.method != Method::kSpots) return obstacle() != nullptr ? obstacle() : "--optimise must be at least 1";
    if (!given_.encoding.moved_from.empty()) return "it starts from the scene's own frame, so leave --moved-from out";
    const bool is_single = given_.hologram.wavelengths.size() == 1 && given_.hologram.frames == 1;
    return is_single ? nullptr : "it takes one wavelength, and --frames 1";
  }

  /// text(channel) for each wavelength, or once if they all agree.
  template <class Text>
  [[nodiscard]] std::string for_each_channel(Text text) const {
    std::vector<std::string> texts;
    texts.reserve(recipe_.modulation.channels.size());
    for (const Channel& channel : recipe_.modulation.channels) texts.push_back(text(channel));
    return std::ranges::count(texts, texts.front()) == std::ssize(texts) ? texts.front()
                                                                         : fmt::to_string(fmt::join(texts, "; "));
  }

  [[nodiscard]] std::string angles_of(const Pair& frequency, const Channel& channel, const char* between) const {
    const auto angle = [&](double along, double pitch) {
      return fmt::format("{:.4g}deg", angle_of_frequency(along, pitch, channel.wavelength) / unit_size("deg"));
    };
    return angle(frequency[0], grid_.pitch_x) + between + angle(frequency[1], grid_.pitch_y);
  }

  void describe_modulation() {
    const Modulation& modulation = recipe_.modulation;
    const auto shares = [](double x, double y) { return fmt::format("{:.4g},{:.4g}", x, y); };
    if (recipe_.record.choice("carrier") == nullptr)
      describe("carrier", for_each_channel([&](const Channel& own) { return angles_of(own.carrier, own, ","); }),
               modulates_phase(modulation.encoding) ? "A phase modulator needs none."
                                                    : "That steers the image clear of the zero order and its twin.");
    if (recipe_.has_scene() && recipe_.record.choice("band-limit") == nullptr) {
      const auto limit = [&](const Channel& own) {
        return own.band_limit ? shares(own.band_limit->x, own.band_limit->y) : "none";
      };
      describe("band-limit", for_each_channel(limit), "That is what the encoding, the carrier and the lens leave.");
    }
    describe("band-rows", fmt::to_string(recipe_.bands.rows),
             recipe_.bands.count() > 1 ? "So many rows fit in memory." : "The hologram is computed whole.");
    const CalibrationSettings& levels = given_.calibration;
    if (modulates_phase(modulation.encoding) && levels.lut.empty() && levels.level_phases.empty() && !levels.material &&
        !drives_plm(given_.controller)) {
      describe("two-pi", fmt::to_string(1 << frame_bits(given_)), "The whole range of levels is taken for one turn.");
    }
    if (std::ranges::all_of(modulation.channels, [](const Channel& own) { return own.passband == kNoAperture; })) {
      return describe("aperture", "none", "These frames need no iris.");
    }
    const std::string iris =
        for_each_channel([&](const Channel& own) { return shares(2 * own.passband[0], 2 * own.passband[1]); });
    const std::string need = fmt::format(
        "The frames need an iris in a Fourier plane, about the carrier, that passes {} of the band: {} to each side.",
        iris, for_each_channel([&](const Channel& own) {
          return angles_of(own.passband, own, " by ") + " at " + describe_quantity(own.wavelength, Quantity::kLength);
        }));
    describe("aperture", iris, need);
    if (!recipe_.has_scene()) return;
    if (modulation.encoding == Encoding::kDoublePhase && !given_.encoding.encoding) {
      recipe_.notes.emplace_back(
          "The model is too close for a phase frame to darken it, so the encoding is double-phase.");
    }
    const bool unforeseen = modulation.encoding == Encoding::kPhase || !given_.encoding.encoding;
    if (unforeseen && !given_aperture(given_)) recipe_.frame_notes.push_back(need);
  }

  void describe_shift() {
    if (!recipe_.is_list) return;
    const Modulation& modulation = recipe_.modulation;
    for (int channel = 0; channel < std::ssize(modulation.channels); ++channel) {
      const std::optional<Triple> zero = geometry_.zero_order(modulation, channel);
      if (!zero || modulation.channels[channel].carrier == Pair{}) continue;
      const auto length = [](double metres) { return fmt::format("{:.4g} mm", metres / unit_size("mm") + 0.0); };
      recipe_.frame_notes.push_back(
          fmt::format("At {}, the carrier moves every spot by x = {} and y = {} from where the list puts it about the "
                      "zero order. A "
                      "reconstruction looks along the carrier, and shows the listed places.",
                      describe_quantity(modulation.channels[channel].wavelength, Quantity::kLength),
                      length(-(*zero)[0]), length(-(*zero)[1])));
    }
  }

  // The digital lens focuses on the wall's centre. Light that leaves at an angle has further to go, from a narrower
  // modulator.
  void describe_wall() {
    constexpr double kBlurring = 0.5;  // Waves.
    const std::optional<double> wall = given_.hologram.wall;
    if (!wall || !recipe_.has_scene()) return;
    if (!is_model_) {
      throw InputError("wall: it takes a picture or a model. Give a list its places in free space, with --side front");
    }
    describe("lens", format_quantity(*wall, "mm"), "That focuses the light on the wall.");
    if (facts_.placement == nullptr) return;
    const auto furthest = [&](int axis) { return std::max(-facts_.placement->min[axis], facts_.placement->max[axis]); };
    const double cosine = Wall{*wall}.cosine_at(furthest(0), furthest(1));
    const double waves = (square(grid_.x(0)) + square(grid_.y(0))) * (1 - std::pow(cosine, 3)) /
                         (2 * *wall * std::ranges::min(given_.hologram.wavelengths));
    if (waves < kBlurring) return;
    recipe_.notes.push_back(
        fmt::format("The wall is so near that the picture's corners are out of focus by {:.1f} waves, which a "
                    "reconstruction does not show.",
                    waves));
  }

  void name_unused() {
    if (recipe_.method == Method::kStored) return;
    for (const Setting& setting : all_settings()) {
      if (setting.is_default(given_) || setting.group == SettingGroup::kRecorded) continue;
      const std::string_view reason = why_unused(setting, settings(), facts_);
      if (reason.empty()) continue;
      recipe_.record.unused.push_back({std::string(setting.name), setting.format(given_), std::string(reason)});
      recipe_.notes.push_back(fmt::format("--{} is not used. {}", setting.name, reason));
    }
    if (recipe_.is_list && facts_.scene != nullptr &&
        !(recipe_.method == Method::kSpots && geometry_.traits().is_far_field) &&
        !(facts_.scene->cloud().charges.empty() && facts_.scene->cloud().radii.empty()) && recipe_.has_spots()) {
      recipe_.notes.emplace_back(
          "The list's charges and radii are not used: they are for spots that are solved behind a Fourier lens.");
    }
    if (recipe_.method != Method::kSpots || given_.encoding.hold_phases) return;
    if (facts_.arrays != nullptr ? !facts_.arrays->phases.empty() : !facts_.scene->cloud().phases.empty()) {
      recipe_.frame_notes.emplace_back(
          "The list's phases are not used: the solver chooses those. --hold-phases keeps them.");
    }
  }

  const Settings& given_;
  SceneFacts facts_;
  Grid grid_;
  const Geometry& geometry_;
  Recipe recipe_;
  Aiming aiming_;
  bool is_model_ = false;
  bool only_looks_ = false;  ///< It is a model without phases of its own, so its field does not matter.
};

}  // namespace

Recipe resolve(const Settings& settings, const SceneFacts& facts) {
  validate(settings);
  return Resolver(settings, facts).run();
}

}  // namespace holosum
