#include "core/pipeline/choices.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/optics/hop.hpp"
#include "core/pipeline/bands.hpp"
#include "core/pipeline/staging.hpp"
#include "core/scene/fit.hpp"
#include "core/settings/quantity.hpp"
#include "core/solve/picture/optimiser.hpp"
#include "core/solve/spots/solver.hpp"

namespace holosum {
namespace {

/// A phase frame darkens one part of a picture by sending its light to another. Close to the hologram it cannot: the
/// steepest light moves less than this share of the frame's shorter side.
constexpr double kLeastReach = 0.2;

bool is_close(const Settings& settings, const Grid& grid) {
  if (settings.hologram.fourier_lens) return false;
  const double z = receiving_plane(settings.hologram).own({0, 0, centre_depth(settings.scene)}).z;
  const Pair reach = lateral_travel({grid, std::ranges::min(settings.hologram.wavelengths)}, z);
  return std::min(reach[0], reach[1]) < kLeastReach * std::min(grid.width, grid.height);
}

bool overflows(const Placement& placement, const Grid& grid) {
  constexpr double kSlack = 1.02;
  return 2 * std::max(-placement.min[0], placement.max[0]) > kSlack * grid.width * grid.pitch_x ||
         2 * std::max(-placement.min[1], placement.max[1]) > kSlack * grid.height * grid.pitch_y;
}

Steps choose_spot_steps(const Settings& settings, const char* reason, int64_t spots) {
  const std::optional<int64_t> wanted = settings.encoding.optimise;
  if (wanted) return {static_cast<int>(*wanted), "", true};
  if (!settings.hologram.fourier_lens && settings.encoding.moved_from.empty()) return {};
  if (reason == nullptr && spots > kMostSpots) reason = "there are too many of them";
  if (reason != nullptr) return {0, fmt::format("The spots are not evened out: {}.", reason)};
  return {kUsualSpotSteps, "", true};
}

}  // namespace

bool is_list(const Settings& settings, const Scene* scene) {
  return scene == nullptr || read_as(*scene, settings.scene).kind == Placement::Kind::kPhysical;
}

bool is_for_looking_at(const Scene& scene, const SceneSettings& settings) {
  const bool has_phases = !scene.cloud().phases.empty() && !scene.cloud().sources_if_physical;
  return !has_phases && read_as(scene, settings).kind == Placement::Kind::kModel;
}

bool suits_double_phase(const Settings& settings, const Grid& grid) {
  if (settings.encoding.encoding || settings.encoding.pattern != Pattern::kNone || frame_bits(settings) == 1 ||
      settings.calibration.levels == 2 || grid.texels() >= kMostPictureTexels || !is_close(settings, grid)) {
    return false;
  }
  // The user's band limit, carrier or lens may leave it no room.
  Settings doubled = settings;
  doubled.encoding.encoding = Encoding::kDoublePhase;
  try {
    plan_modulation(doubled, grid);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

bool suits_smooth_sources(const Settings& settings, const Modulation& modulation) {
  if (settings.scene.source_phase != SourcePhase::kAuto) return settings.scene.source_phase == SourcePhase::kSmooth;
  return modulation.encoding == Encoding::kDoublePhase && settings.hologram.frames == 1 && settings.scene.hide &&
         modulation.grid.texels() < kMostPictureTexels && is_close(settings, modulation.grid);
}

const char* obstacle(const Settings& settings, const Grid& grid, const Scene* scene) {
  if (scene != nullptr && scene->cloud().field) return "a field is summed as it stands, and has nothing to aim for";
  if (grid.texels() >= kMostPictureTexels) return "from 4096x4096 texels on, a hologram is too large";
  if (is_banded(settings)) return "a frame is optimised whole, and --band-rows cuts it up";
  if (!settings.hologram.add_to.empty()) return "the field of --add-to is no part of what is aimed for";
  return nullptr;
}

Steps choose_steps(const Settings& settings, const Modulation& modulation, const Scene* scene,
                   const Placement& placement) {
  constexpr int kUsualSteps = 10;
  const std::optional<int64_t> wanted = settings.encoding.optimise;
  if (wanted == 0) return {};
  const char* const reason = obstacle(settings, modulation.grid, scene);
  if (wanted && reason != nullptr) throw InputError(fmt::format("optimise: {}. Leave --optimise out", reason));
  if (is_list(settings, scene)) return choose_spot_steps(settings, reason, placement.points);
  if (!settings.encoding.moved_from.empty()) throw InputError("moved-from: only a list of spots can keep its phases");

  const bool spills = overflows(placement, fitting_grid(modulation));
  const char* const outline = modulation.fourier_lens ? "the field that light can reach" : "the hologram's outline";
  if (wanted) {
    return {static_cast<int>(*wanted),
            spills ? fmt::format("The optimised frames leave out what lies beyond {}.", outline) : ""};
  }
  // The picture has only what the middle view sees straight through the hologram.
  if (reason != nullptr || !is_for_looking_at(*scene, settings.scene) || !settings.scene.hide) return {};
  if (!spills) return {kUsualSteps};
  return {
      0,
      fmt::format(
          "The model reaches beyond {}, so its frames are plain. --optimise 10 crops it there and removes the speckle.",
          outline)};
}

FrameGroup group_of(int64_t number, int64_t frames, const Modulation& modulation) {
  constexpr int64_t kMostUnknowns = 80'000'000, kMostFrames = 64;  // Eight frames of the largest modulators.
  const int64_t unknowns = modulation.grid.texels() * (modulates_phase(modulation.encoding) ? 1 : 2);
  const int64_t most = std::clamp<int64_t>(kMostUnknowns / unknowns, 1, kMostFrames);
  const int64_t groups = ceil_div(frames, most), within = number % frames;
  const int64_t group = ((within + 1) * groups - 1) / frames, first = group * frames / groups;
  return {number - within + first, (group + 1) * frames / groups - first};
}

std::string aperture_note(const Modulation& modulation) {
  const Grid& grid = modulation.grid;
  std::vector<std::string> angles;
  for (const Channel& channel : modulation.channels) {
    const auto angle = [&](int axis, double pitch) {
      return describe_quantity(angle_of_frequency(channel.passband[axis], pitch, channel.wavelength), Quantity::kAngle);
    };
    const std::string x = angle(0, grid.pitch_x), y = angle(1, grid.pitch_y);
    angles.push_back(fmt::format("{} at {}", x == y ? x : fmt::format("{} by {}", x, y),
                                 describe_quantity(channel.wavelength, Quantity::kLength)));
  }
  const Pair& passband = modulation.channels.front().passband;
  return fmt::format(
      "The model is too close for a phase frame to darken it, so the encoding is double-phase. That needs "
      "an aperture in a Fourier plane that passes {:.3g},{:.3g} of the band: {} to each side.",
      2 * passband[0], 2 * passband[1], fmt::join(angles, ", "));
}

}  // namespace holosum
