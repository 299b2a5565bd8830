#include "app/cli/arguments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "app/cli/commands.hpp"
#include "core/base/error.hpp"
#include "core/io/read/samples.hpp"
#include "core/io/settings/presets.hpp"

namespace holosum::cli {
namespace {

using enum SettingGroup;
using Groups = std::vector<SettingGroup>;

const Groups kRenderGroups{kFile, kScene, kHologram, kPlane, kEncoding, kCalibration, kBench, kEngine};

/// With every value in view where it is a choice, and otherwise an example.
std::string placeholder(const Setting& setting) {
  if (setting.kind() == SettingKind::kPath) return "FILE";
  if (setting.kind() == SettingKind::kChoice)
    return fmt::format("{}{}", fmt::join(setting.words(), "|"), setting.storage.or_file ? "|FILE" : "");
  return setting.counts().least > 3 ? "X,Y,Z,..." : std::string(setting.example);
}

CLI::Option* add_setting(CLI::App& app, const Setting& setting, Arguments& arguments) {
  const std::string usual = setting.format({});
  const auto keep = [&](const std::string& text) { arguments.options.push_back({&setting, text}); };
  if (setting.kind() == SettingKind::kSwitch) {
    return app.add_flag_function(
        fmt::format("--{0},!--no-{0}", setting.name), [keep](int64_t on) { keep(on > 0 ? "true" : "false"); },
        fmt::format("{} Default: {}.", setting.help, usual == "true" ? "on" : "off"));
  }
  const std::string help =
      usual.empty() ? std::string(setting.help) : fmt::format("{} Default: {}.", setting.help, usual);
  return app.add_option_function<std::string>(fmt::format("--{}", setting.name), keep, help)
      ->option_text(placeholder(setting));
}

std::string preset_help(PresetKind kind) {
  std::vector<std::string_view> names;
  for (const Preset& preset : presets(kind)) names.push_back(preset.name);
  return fmt::format("{}, or a .toml file of your own. Options override it.", fmt::join(names, ", "));
}

/// Every command that takes settings takes them all. Its help lists the groups that matter to it.
void add_settings(CLI::App& app, Arguments& arguments, const Groups& listed) {
  const auto heading = [&](SettingGroup group) {
    return std::string(std::ranges::count(listed, group) > 0 ? title(group) : "");
  };
  for (const Setting& setting : all_settings()) {
    if (setting.name == "scene" || setting.group == kRecorded) continue;
    add_setting(app, setting, arguments)->take_last()->group(heading(setting.group));
  }
  app.add_option("--config", arguments.config, "Take the settings from Openholo's XML. Options override it.")
      ->option_text("FILE")
      ->group(heading(kScene));
  app.add_option("--slm", arguments.slm, preset_help(PresetKind::kSlm))->option_text("NAME")->group(heading(kHologram));
  app.add_option("--laser", arguments.laser, preset_help(PresetKind::kLaser))
      ->option_text("NAME")
      ->group(heading(kHologram));
}

CLI::Option* add_file(CLI::App& app, Arguments& arguments) {
  return app.add_option("FILE", arguments.file, "A scene, or a settings file (.toml).")->option_text(" ");
}

void add_json(CLI::App& app, Arguments& arguments) { app.add_flag("--json", arguments.json, "Print one JSON object."); }

void add_quiet(CLI::App& app, Arguments& arguments) {
  app.add_flag("-q,--quiet", arguments.quiet, "Print no progress, and no messages but errors.");
}

void add_outputs(CLI::App& app, Arguments& arguments, const std::string& help) {
  app.add_option("-o,--output", arguments.outputs, help + " May be repeated.")
      ->option_text("OUT")
      ->allow_extra_args(false)
      ->required();
  app.add_option("--fps", arguments.fps, "A video's frames a second. The default is its film's, or 30.")
      ->check(CLI::Range(0.01, 1000.0))
      ->option_text("N");
  app.add_option("--report", arguments.report, "Write times, launches and occupancy as JSON.")->option_text("FILE");
  add_quiet(app, arguments);
}

void add_long_jobs(CLI::App& app, Arguments& arguments) {
  constexpr int64_t kMostTurntableFrames = 100'000;
  app.add_flag("--resume", arguments.resume, "Go on from where a large hologram or a sequence was stopped.");
  app.add_flag("--afresh", arguments.afresh, "Optimise each frame of a sequence by itself, not from the one before.");
  CLI::Option* sequence = app.add_flag("--sequence", arguments.sequence,
                                       "Render FILE and the files that are numbered after it, to numbered outputs.");
  app.add_option("--turntable", arguments.turntable, "Render one turn of a model in N steps, to numbered outputs.")
      ->check(CLI::Range(int64_t{1}, kMostTurntableFrames))
      ->excludes(sequence)
      ->option_text("N");
}

struct Command {
  std::string_view name, usage, summary;
  void (*run)(const Arguments&);
  void (*declare)(CLI::App&, Arguments&);
};

const std::array kCommands{
    Command{"", "[FILE] [options]", "The viewer. It takes the settings of render.", run_viewer,
            [](CLI::App& app, Arguments& arguments) {
              app.set_version_flag("--version", "holosum " HOLOSUM_VERSION, "Print the version.");
              add_file(app, arguments);
              add_settings(app, arguments, {});
            }},
    Command{"render", "FILE -o OUT [-o OUT ...] [options]", "A hologram, with a settings file beside it.", run_render,
            [](CLI::App& app, Arguments& arguments) {
              app.add_option("FILE", arguments.files,
                             "A scene, a film, a settings file (.toml), or a numbered set of scenes.")
                  ->option_text(" ");
              add_outputs(
                  app, arguments,
                  "The frame as .png, .bmp, .tif or .csv, a lossless video as .mkv, or the raw field as .npy or .mat.");
              app.add_flag("--verify", arguments.verify,
                           "Print the error against the sum in double, and fail if it is over the tolerance.");
              add_long_jobs(app, arguments);
              add_settings(app, arguments, kRenderGroups);
            }},
    Command{"reconstruct", "HOLOGRAM -o OUT [options]", "What a hologram shows when it is lit.", run_reconstruct,
            [](CLI::App& app, Arguments& arguments) {
              app.add_option("HOLOGRAM", arguments.holograms,
                             "A frame or a raw field. The other frames of its render are averaged with it, unless "
                             "several are named, or --frames is 1.")
                  ->option_text(" ")
                  ->required();
              add_outputs(app, arguments,
                          "A picture as .png, .bmp or .tif, a sequence's video as .mp4 or .mkv, or linear intensity as "
                          ".npy or .mat.");
              app.add_option("--settings", arguments.file, "In place of the settings file beside the hologram.")
                  ->option_text("FILE");
              add_settings(app, arguments, {kBench, kReconstruction});
            }},
    Command{"calibrate", "FOLDER (--patterns | -o OUT) [options]", "A real bench, fitted to photographs of its frames.",
            run_calibrate,
            [](CLI::App& app, Arguments& arguments) {
              app.add_option("FOLDER", arguments.folder, "It holds frame-NAME.png and photo-NAME.png for each NAME.")
                  ->option_text(" ")
                  ->required();
              app.add_flag("--patterns", arguments.patterns, "Write the frames to photograph, and their settings.");
              app.add_option("-o,--output", arguments.outputs,
                             "The bench file. One of the same modulator keeps its other wavelengths.")
                  ->option_text("OUT")
                  ->expected(1)
                  ->allow_extra_args(false);
              app.add_option("--camera-pitch", arguments.camera_pitch,
                             "The size of the camera's pixels, if it is known.")
                  ->option_text("3.45um");
              add_quiet(app, arguments);
              add_settings(app, arguments, {kHologram, kCalibration});
              app.footer("Give the camera's --distance and --side, or --fourier-lens, and the --aperture of any iris.");
            }},
    Command{"info", "FILE [--json]", "A scene's points, bounds and colour, as stored.", run_info,
            [](CLI::App& app, Arguments& arguments) {
              add_file(app, arguments)->required();
              add_json(app, arguments);
              add_settings(app, arguments, {kFile});
            }},
    Command{"devices", "[--json]", "Cards, watchdog, and each kernel's occupancy.", run_devices, add_json},
    Command{"bench", "[FILE options] [--json]", "Time and error of the standard scenes, or of yours.", run_bench,
            [](CLI::App& app, Arguments& arguments) {
              add_file(app, arguments);
              add_json(app, arguments);
              app.add_option("--scene", arguments.scenes, "Run only this standard scene. May be repeated.")
                  ->option_text("NAME")
                  ->allow_extra_args(false);
              add_settings(app, arguments, {kEngine});
            }},
};

std::string invocation(const Command& command) {
  return command.name.empty() ? "holosum" : fmt::format("holosum {}", command.name);
}

std::string overview() {
  std::string text = "holosum turns point clouds into holograms.\n\n";
  for (const Command& command : kCommands) {
    text += fmt::format("  {} {}\n      {}\n", invocation(command), command.usage, command.summary);
  }
  return text +
         "\nFILE is a scene or a settings file. holosum COMMAND --help lists a command's options, and holosum\n"
         "--version prints the version. Lengths, angles and times carry their unit: 8um, 30deg, 50ms.\n";
}

[[noreturn]] void refuse_extra(const Command& command, const std::string& extra) {
  if (!extra.starts_with('-')) {
    throw InputError(
        fmt::format("\"{}\" is one argument too many; usage: {} {}", extra, invocation(command), command.usage));
  }
  const std::string flag = extra.substr(0, extra.find('='));
  const Setting* meant = closest_setting(flag.substr(std::min(flag.find_first_not_of('-'), flag.size())));
  const bool hint = meant != nullptr && fmt::format("--{}", meant->name) != flag;
  throw InputError(fmt::format(
      "{} has no option {}; {}", invocation(command), flag,
      hint ? fmt::format("did you mean --{}?", meant->name) : fmt::format("see {} --help", invocation(command))));
}

}  // namespace

std::optional<Arguments> parse_arguments(int argc, char** argv) {
  // CLI11's own subcommands would take a file called info.ply for one.
  const auto* named =
      std::ranges::find(kCommands.begin() + 1, kCommands.end(), argc > 1 ? argv[1] : "", &Command::name);
  const bool viewer = named == kCommands.end();
  const Command& command = viewer ? kCommands.front() : *named;

  Arguments arguments{.run = command.run};
  CLI::App app(std::string(command.summary), invocation(command));
  app.usage(fmt::format("{} {}", invocation(command), command.usage))->allow_extras();
  app.allow_windows_style_options(false);
  app.get_formatter()->column_width(32);
  app.get_formatter()->enable_default_flag_values(false);
  command.declare(app, arguments);
  try {
    app.parse(viewer ? argc : argc - 1, viewer ? argv : argv + 1);
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", viewer ? overview() : app.help());
    return std::nullopt;
  } catch (const CLI::CallForVersion& version) {
    fmt::print("{}\n", version.what());
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; usage: {} {}", error.what(), invocation(command), command.usage));
  }
  if (!arguments.files.empty()) arguments.file = arguments.files.front();
  std::error_code unreadable;
  if (viewer && !arguments.file.empty() && !is_built_in(arguments.file) && !exists(arguments.file, unreadable)) {
    throw InputError(
        fmt::format("\"{}\" is neither a command nor a file; see holosum --help", arguments.file.string()));
  }
  for (const std::string& extra : app.remaining()) {
    if (extra != "--") refuse_extra(command, extra);
  }
  return arguments;
}

}  // namespace holosum::cli
