#include "core/pipeline/memory_demand.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/device/host_memory.hpp"
#include "core/optics/glimpses.hpp"
#include "core/optics/hop.hpp"
#include "core/pipeline/bands.hpp"
#include "core/settings/quantity.hpp"

namespace holosum {
namespace {

constexpr double kNotWorthAsking = 64e6;

double texels_of(const Settings& settings) {
  return static_cast<double>(settings.hologram.size[0]) * static_cast<double>(settings.hologram.size[1]);
}

std::string name_hologram(const Settings& settings) {
  const auto [width, height] = settings.hologram.size;
  const size_t channels = settings.hologram.wavelengths.size();
  return fmt::format("--size {}x{}{}", width, height,
                     channels > 1 ? fmt::format(" with {} values of --wavelength", channels) : "");
}

std::string name_images(const Settings& settings) {
  const ReconstructionSettings& views = settings.reconstruction;
  return name_hologram(settings) + (views.oversample > 1 ? fmt::format(" at --oversample {}", views.oversample) : "") +
         (views.focus.size() > 1 ? fmt::format(" in {} planes of --focus", views.focus.size()) : "");
}

/// The settings behind the parts that matter.
std::string name_cause(const Settings& settings, const MemoryDemand& demand) {
  const double hologram = demand.field + demand.frame + demand.host + demand.images;
  std::string points =
      settings.scene.samples ? fmt::format("--samples {}", *settings.scene.samples) : "the scene's number of points";
  if (4 * hologram < demand.points) return points;
  std::string cause =
      4 * demand.images > hologram ? "reconstructing " + name_images(settings) : name_hologram(settings);
  if (settings.band_rows) cause += fmt::format(" and --band-rows {}", *settings.band_rows);
  return 4 * demand.points < hologram ? cause : fmt::format("{}, and {},", cause, points);
}

void require_room(double needed, double available, const std::string& where, const auto& cause) {
  if (needed <= available) return;
  throw NotEnoughMemory(fmt::format("{} needs at least {} of memory, and {} has {} free", cause(),
                                    describe_quantity(needed, Quantity::kBytes), where,
                                    describe_quantity(available, Quantity::kBytes)));
}

double on_device(const MemoryDemand& demand) { return demand.points + demand.field + demand.frame + demand.images; }

}  // namespace

double point_bytes(const Settings& settings, const Scene* scene, int64_t count) {
  constexpr double kVector = 3 * sizeof(float);
  double each = sizeof(Source);
  if (scene != nullptr) {
    const Cloud& cloud = scene->cloud();
    if (read_as(*scene, settings.scene).surface) {
      count = settings.scene.samples.value_or(0);  // By default they are few.
      each += 4 * kVector + sizeof(float);         // A position, two normals, a colour and a light.
    } else {
      count = cloud.field ? cloud.field->width * cloud.field->height : cloud.size();
      each += cloud.field ? sizeof(Complex) : kVector + sizeof(float) + (cloud.colours.empty() ? 0 : kVector);
    }
    // A bit for each view, and an entry. Those at the edges of shadows take a byte for each view too.
    if (settings.scene.hide && settings.scene.views > 1) each += 16 + square<double>(settings.scene.views) / 8;
  }
  // The engine sorts a copy of the sources, as many at a time as fit in half of its workspace.
  const auto points = static_cast<double>(count);
  return points * each + std::min(points * sizeof(Source), static_cast<double>(settings.engine.workspace) / 2);
}

double field_bytes(const Settings& settings) {
  return texels_of(settings) * static_cast<double>(settings.hologram.wavelengths.size() * sizeof(Complex));
}

double piece_bytes(const Settings& settings) {
  return static_cast<double>(plan_bands(settings).rows_of(0) * settings.hologram.size[0]) * sizeof(Complex);
}

double frame_bytes(const Settings& settings) {
  return field_bytes(settings) / sizeof(Complex) * (frame_bits(settings) > 8 ? 2 : 1);
}

double optimiser_bytes(const Modulation& modulation, int64_t frames, int planes) {
  constexpr double kPlane = 16;               // Of a stack's further targets.
  constexpr double kShared = 60, kEach = 40;  // Of each frame: its unknowns, their gradient and history, and its light.
  return (kShared + kEach * static_cast<double>(frames) + kPlane * (planes - 1)) *
         static_cast<double>(modulation.grid.texels());
}

double solver_bytes(const Modulation& modulation) {
  constexpr double kEach = 24;   // The light, the beam, two frames, and the adjoint's partial sums.
  constexpr double kFine = 124;  // In free space: the light at half the pitch, and its transforms.
  return (kEach + (modulation.fourier_lens ? 0 : kFine)) * static_cast<double>(modulation.grid.texels());
}

double image_bytes(const Modulation& modulation, const Views& views) {
  const Grid& grid = modulation.grid;
  Period period{grid.width, grid.height};
  const Grid window = views.window(grid);
  if (views.pixels) {
    const Beam beam{grid, std::ranges::max(modulation.channels, {}, &Channel::wavelength).wavelength};
    return static_cast<double>(views.focus.size() * modulation.channels.size() * window.texels()) * sizeof(float) +
           glimpse_bytes(beam, views);
  }
  if (views.focal) {
    period = {grid.width + window.width, std::max(grid.height, window.height)};
  } else if (!views.pupil) {
    const Channel channel = std::ranges::max(modulation.channels, {}, &Channel::wavelength);
    const Beam beam{grid, channel.wavelength, views.passband.value_or(channel.passband)};
    for (const double focus : views.focus) fit_period(hop_between(beam, grid, focus), period);
  }
  const auto images = static_cast<double>(square(views.oversample) * views.focus.size() * modulation.channels.size());
  return (images * sizeof(float) + sizeof(Complex)) * static_cast<double>(window.texels()) +
         2 * static_cast<double>(period.texels()) * sizeof(Complex);
}

void MemoryLedger::require(Backend& backend, const Settings& settings, const MemoryDemand& demand) {
  const MemoryDemand all{std::max(granted_.points, demand.points), std::max(granted_.field, demand.field),
                         std::max(granted_.frame, demand.frame), std::max(granted_.images, demand.images), demand.host};
  if (on_device(all) - on_device(granted_) + std::max(0.0, all.host - granted_.host) < kNotWorthAsking) return;

  const Memory& memory = backend.memory();
  const double held = std::min(on_device(granted_), static_cast<double>(memory.bytes_in_use()));
  const DeviceDescription& device = backend.description();
  const auto cause = [&] { return name_cause(settings, all); };
  const std::string computer = "the computer";
  require_room(on_device(all) + (device.gpu ? 0 : all.host), static_cast<double>(memory.available_bytes()) + held,
               device.gpu ? device.name : computer, cause);
  if (device.gpu && all.host > 0) require_room(all.host, static_cast<double>(available_host_bytes()), computer, cause);
  const double host = std::max(granted_.host, all.host);
  granted_ = all;
  granted_.host = host;
}

void require_fillable(const void* array, size_t bytes, const Settings& settings) {
  if (static_cast<double>(bytes) < 8 * kNotWorthAsking) return;
  const size_t available = fillable_host_bytes();
  if (bytes <= available) return;
  require_room(static_cast<double>(unfilled_bytes(array, bytes)), static_cast<double>(available), "the computer",
               [&] { return "the result for " + name_images(settings); });
}

}  // namespace holosum
