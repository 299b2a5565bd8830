// A folder holds frame-NAME and photo-NAME for each capture, and may hold the settings that they were made with.
#include <bit>
#include <list>
#include <map>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/interrupt.hpp"
#include "core/backends/open.hpp"
#include "core/io/read/input.hpp"
#include "core/io/read/picture.hpp"
#include "core/io/write/image.hpp"
#include "core/settings/quantity.hpp"
#include "core/solve/fit/fit.hpp"
#include "core/solve/fit/painting.hpp"
#include "core/solve/fit/patterns.hpp"

namespace holosum::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFrame = "frame-", kPhotograph = "photo-", kSettings = "calibrate.toml";

/// By what follows the prefix in their stems.
std::map<std::string, fs::path> files_named(const fs::path& folder, std::string_view prefix) {
  std::map<std::string, fs::path> files;
  std::error_code no_folder;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, no_folder)) {
    const std::string stem = entry.path().stem().string();
    if (!stem.starts_with(prefix) || is_settings_file(entry.path())) continue;
    if (const auto [twin, fresh] = files.emplace(stem.substr(prefix.size()), entry.path()); !fresh) {
      refuse("{} and {} have the same name: keep one", path_text(twin->second), path_text(entry.path()));
    }
  }
  return files;
}

void write_patterns(const fs::path& folder, const Settings& settings, Console& console, const std::stop_token& stop) {
  const fit::Rig rig = fit::Rig::of(settings, std::nullopt);
  std::error_code failure;
  if (!files_named(folder, kFrame).empty() || !files_named(folder, kPhotograph).empty() ||
      fs::exists(folder / kSettings, failure)) {
    refuse("{} holds a calibration already: name a new folder, or give -o to fit it", path_text(folder));
  }
  if (fs::create_directories(folder, failure); failure) refuse("{}: {}", path_text(folder), failure.message());
  ThreadPool pool;
  std::list<OutputFile> files;
  for (int index = 0; index < fit::kPatterns; ++index) {
    if (stop.stop_requested()) throw Cancelled();
    const Frame frame = fit::pattern(rig, index, pool);
    OutputFile& file = files.emplace_back(folder / fmt::format("{}{:02}.png", kFrame, index + 1));
    write_image(file, raster_of(frame, std::array{0}), settings.hologram.pitch);
  }
  write_settings_file(settings, folder / kSettings);
  for (OutputFile& file : files) file.commit();
  console.say(
      fmt::format("Wrote {} frames to {}. Show each, and save its photograph there as {}01.png, {}02.png and so on.",
                  fit::kPatterns, path_text(folder), kPhotograph, kPhotograph));
  for (int index = 0; index < fit::kPatterns; ++index) {
    if (fit::shows_zero_order(rig, index))
      console.say(fmt::format("Expose frame {} so briefly that its brightest spot is not saturated.", index + 1));
  }
  console.say(fmt::format("Then run: holosum calibrate {} -o lab.bench", path_text(folder)));
}

Frame read_frame(const fs::path& file, int bits) {
  const Picture picture = read_picture(file);
  if (picture.channels != 1 || picture.bits != (bits > 8 ? 16 : 8)) {
    refuse("{} must be a grey picture of {} bits, as --bits is {}", path_text(file), bits > 8 ? 16 : 8, bits);
  }
  Frame frame{{picture.width, picture.height, 1, bits}};
  frame.bytes.resize(frame.shape.bytes());
  for (size_t i = 0; i < picture.samples.size(); ++i) Levels{frame.bytes.data(), bits > 8}.set(i, picture.samples[i]);
  return frame;
}

/// Of a colour camera, it takes the laser's colour.
fit::Photograph read_photograph(const fs::path& file, double wavelength) {
  const Picture picture = read_picture(file);
  const std::array<float, 3> colour = wavelength_colour(wavelength);
  const int channel = std::ranges::max_element(colour) - colour.begin();
  fit::Photograph photograph{picture.width, picture.height};
  for (int64_t i = 0; i < picture.width * picture.height; ++i) photograph.counts.push_back(picture.at(i, 0, channel));
  return photograph;
}

/// A file does not say how many of its bits the camera fills, nor whether from the top.
void infer_full_scale(std::vector<fit::Capture>& captures) {
  unsigned highest = 0;
  for (const fit::Capture& capture : captures)
    highest = std::max<unsigned>(highest, std::ranges::max(capture.photograph.counts));
  const unsigned range = std::max(256U, std::bit_ceil(highest + 1));
  for (fit::Capture& capture : captures) capture.photograph.full_scale = highest > 0.98 * range ? highest : range - 1;
}

std::vector<fit::Capture> read_captures(const fs::path& folder, const fit::Rig& rig, const std::stop_token& stop) {
  const auto frames = files_named(folder, kFrame), photographs = files_named(folder, kPhotograph);
  if (frames.empty()) refuse("{} holds no {}NAME files; --patterns writes some", path_text(folder), kFrame);
  for (const auto& [name, file] : photographs) {
    if (!frames.contains(name)) refuse("{} has no {}{} beside it", path_text(file), kFrame, name);
  }
  std::vector<fit::Capture> captures;
  for (const auto& [name, file] : frames) {
    if (stop.stop_requested()) throw Cancelled();
    if (!photographs.contains(name)) refuse("{} has no {}{} beside it", path_text(file), kPhotograph, name);
    const fs::path& photograph = photographs.at(name);
    captures.push_back(
        {read_frame(file, rig.bits), read_photograph(photograph, rig.wavelength), path_text(photograph)});
  }
  infer_full_scale(captures);
  return captures;
}

void fit_folder(const Arguments& arguments, const Settings& settings, Console& console, const std::stop_token& stop) {
  std::optional<double> camera_pitch;
  try {
    if (!arguments.camera_pitch.empty()) camera_pitch = parse_quantity(arguments.camera_pitch, Quantity::kLength, "um");
  } catch (const InputError& error) {
    refuse("--camera-pitch: {}", error.what());
  }
  const fit::Rig rig = fit::Rig::of(settings, camera_pitch);
  // What would stop the saving stops the work before it starts.
  const fs::path& output = arguments.outputs.front();
  added_to_file(rig.without_channels(), output);
  {
    const OutputFile writable(output);
  }
  OutputFile picture(fs::path(output) += fmt::format(".{:.0f}nm.png", 1e9 * rig.wavelength));
  const std::vector<fit::Capture> captures = read_captures(arguments.folder, rig, stop);
  const OpenedBackend opened = open_backend(settings.device);
  const auto [fitted, notes] = fit::fit_bench(*opened.backend->make_fit_model(), rig, captures,
                                              {stop, [&](double done) { console.progress(done); }});
  fit::write_painting(fit::paint_bench(fitted, 0), picture);
  write_bench_file(added_to_file(fitted, output), output);
  picture.commit();
  const Measurement& measured = fitted.measurements.front();
  console.say(
      fmt::format("The fit misses by {:.1f}% on the photographs that it saw, and by {:.1f}% on those kept back.",
                  100 * measured.seen_error, 100 * measured.held_out_error));
  for (const std::string& note : notes) console.say(note);
  console.say(fmt::format("Wrote {} and {}.", path_text(output), path_text(picture.name())));
}

}  // namespace

void run_calibrate(const Arguments& given) {
  if (given.patterns == !given.outputs.empty()) {
    refuse("give either --patterns, to write the frames, or -o FILE, to fit their photographs");
  }
  Arguments arguments = given;
  std::error_code unreadable;
  if (fs::exists(arguments.folder / kSettings, unreadable)) arguments.file = arguments.folder / kSettings;
  const Settings settings = resolve_settings(arguments).settings;
  Console console(arguments.quiet);
  const Interrupt interrupt;
  if (arguments.patterns) return write_patterns(arguments.folder, settings, console, interrupt.token());
  fit_folder(arguments, settings, console, interrupt.token());
}

}  // namespace holosum::cli
