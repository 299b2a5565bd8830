// Times the real window, driven by real mouse events: holograms a second during a drag, frame times during a long
// direct evaluation, and what it costs while idle.
//
//   viewer_benchmark [POINTS WIDTH HEIGHT]        by default the uhd scene: 1000000 3840 2160
#include <fmt/format.h>
#include <unistd.h>

#include <ctime>
#include <fstream>

#include "app/viewer/viewer.hpp"
#include "core/base/random.hpp"
#include "tests/viewer/harness/user.hpp"

namespace holosum::test {
namespace {

/// The uhd scene as a model, so that it can be dragged: uniform over 80% of the hologram, and 50 mm deep. Its points
/// are white, so that each lights all three channels.
Settings write_scene(const std::filesystem::path& file, int64_t points, int64_t width, int64_t height) {
  Settings settings;
  settings.file.scene = file;
  settings.bench.ideal = true;
  settings.hologram = {.size = {width, height}, .pitch = {3.74e-6, 3.74e-6}, .wavelengths = {638e-9, 520e-9, 450e-9}};
  settings.scene = {.distance = 0.225, .scale = Triple{1, 1, 1}, .shade = false, .hide = false};
  settings.engine.launch_budget = viewer::kLaunchBudget;

  const Triple extent{0.8 * 3.74e-6 * static_cast<double>(width), 0.8 * 3.74e-6 * static_cast<double>(height), 0.05};
  std::vector<float> coordinates(3 * points);
  for (size_t i = 0; i < coordinates.size(); ++i) coordinates[i] = (random_unit(1, i) - 0.5) * extent[i % 3];
  std::ofstream out(file, std::ios::binary);
  out << "ply\nformat binary_little_endian 1.0\nelement vertex " << points
      << "\nproperty float x\nproperty float y\nproperty float z\nend_header\n";
  out.write(reinterpret_cast<const char*>(coordinates.data()), 3 * points * int64_t{sizeof(float)});
  return settings;
}

/// An xdotool command that moves the mouse to and fro, a pixel at a time.
Words wiggle(User& user, ImVec2 start, double seconds) {
  constexpr int kReach = 30;
  constexpr double kPause = 0.003;
  Words words{"xdotool"};
  for (int step = 0; step < seconds / kPause; ++step) {
    const int offset = std::abs(step % (2 * kReach) - kReach);
    for (std::string& word : user.move_to(start + ImVec2(offset, 0))) words.push_back(std::move(word));
    words.insert(words.end(), {"sleep", std::to_string(kPause)});
  }
  return words;
}

void time_drag(User& user, const char* what, const char* control) {
  const Settings before = user.settings();
  const ImVec2 start = user.find(control).centre();
  user.wait_for("the first hologram", [&] { return user.workbench().is_answered(); });
  user.point_at(start);
  xdotool({"mousedown", "1"});
  {
    const Child mouse(wiggle(user, start, 3));
    const int64_t warm = user.results().holograms + 3;
    user.wait_for("the drag", [&] { return user.results().holograms >= warm || !user.results().error.empty(); });

    const viewer::gl::PictureTexture& texture = user.application().panels().hologram().texture();
    const int64_t finished = user.results().holograms;
    const int64_t shown = texture.pictures_taken();
    const Stopwatch watch;
    int64_t frames = 0;
    while (watch.elapsed_ms() < 1500) frames += user.application().step(0.01) ? 1 : 0;
    const auto per_second = [&](int64_t count) { return 1e3 * static_cast<double>(count) / watch.elapsed_ms(); };
    const StageTimes& times = user.results().performance.times;
    fmt::print(
        "{:<40} {:5.1f} holograms/s finished, {:5.1f} shown, {:5.1f} frames/s; ms to prepare {:.1f}, sum {:.1f}, "
        "encode {:.1f}",
        what, per_second(user.results().holograms - finished), per_second(texture.pictures_taken() - shown),
        per_second(frames), times.prepare_ms, times.sum_ms, times.encode_ms);
    if (user.workbench().wanted.reconstruction) fmt::print(", reconstruct {:.1f}", times.reconstruct_ms);
    if (const auto steps = user.results().live_steps) fmt::print(", {} steps {:.1f}", *steps, times.optimise_ms);
    fmt::print(" {}\n", user.results().error);
  }
  xdotool({"mouseup", "1"});
  user.point_at({2, 2});
  user.workbench().history.edit(before);
}

void time_drags(User& user) {
  user.click("Turn");
  user.press("r");
  time_drag(user, "wavelength", "wavelength 0");
  time_drag(user, "model", "scene view");
  user.press("r");
  time_drag(user, "wavelength, with the reconstruction", "wavelength 0");
  time_drag(user, "model, with the reconstruction", "scene view");
}

/// The examples that are for dragging. The first hides by direction, which a drag does without.
void time_examples(User& user) {
  user.workbench().edit([](Settings& settings) { settings.engine.engine = Engine::kAuto; });
  user.click("Turn");
  user.workbench().open(viewer::examples()[0]);
  user.wait_until_idle();
  time_drag(user, "the knot, with the reconstruction", "scene view");
  user.workbench().open(viewer::examples()[3]);
  user.wait_until_idle();
  user.click("Move");
  time_drag(user, "400 tweezers, with the reconstruction", "scene view");
}

void time_idling(User& user) {
  user.wait_until_idle();
  while (user.application().step(0.6)) {
  }
  const int64_t launches = user.results().launches;
  const std::clock_t cpu = std::clock();
  const Stopwatch watch;
  int frames = 0;
  while (watch.elapsed_ms() < 2000) frames += user.application().step() ? 1 : 0;
  fmt::print("idle: {:.2f}% of a core, {} frames, {} launches; verified error {:.1e}\n",
             1e5 * static_cast<double>(std::clock() - cpu) / CLOCKS_PER_SEC / watch.elapsed_ms(), frames,
             user.results().launches - launches, user.results().verified_error.value_or(NAN));
}

/// While the camera is orbited, so that a frame is always due and the points are drawn again in each.
void time_frames_during_direct_sum(User& user) {
  constexpr double kSeconds = 10;
  user.click("Orbit");
  user.workbench().edit([](Settings& settings) {
    settings.engine.engine = Engine::kDirect;
    settings.hologram.band_limit.kind = BandLimitSetting::Kind::kNone;
  });
  const ImVec2 start = user.find("scene view").centre();
  user.point_at(start);
  xdotool({"mousedown", "1"});

  std::vector<double> frame_ms;
  const Stopwatch watch;
  {
    const Child mouse(wiggle(user, start, kSeconds));
    for (Stopwatch frame; watch.elapsed_ms() < 1e3 * kSeconds && !user.workbench().is_answered();) {
      if (user.application().step(0.01)) frame_ms.push_back(std::exchange(frame, {}).elapsed_ms());
    }
  }
  xdotool({"mouseup", "1"});
  if (frame_ms.empty()) return;
  std::ranges::sort(frame_ms);
  fmt::print(
      "{:.1f} s of a direct sum: {} frames; ms at the median {:.1f}, 99% {:.1f}, longest {:.1f}; longest launch "
      "{:.1f}\n",
      watch.elapsed_ms() / 1e3, frame_ms.size(), frame_ms[frame_ms.size() / 2], frame_ms[frame_ms.size() * 99 / 100],
      frame_ms.back(), user.results().performance.launches.longest_ms);
}

void run(int64_t points, int64_t width, int64_t height) {
  const std::filesystem::path file = std::filesystem::temp_directory_path() / fmt::format("holosum-{}.ply", getpid());
  User user({write_scene(file, points, width, height)});
  user.wait_until_idle();
  fmt::print("{} points, {}x{}, three colours, on {}; OpenGL on {}; interop {}\n", points, width, height,
             user.results().device.name, reinterpret_cast<const char*>(glGetString(GL_RENDERER)),
             user.application().panels().hologram().texture().used_interop() ? "on" : "off");
  time_drags(user);
  time_idling(user);
  time_frames_during_direct_sum(user);
  time_examples(user);
  std::filesystem::remove(file);
}

}  // namespace
}  // namespace holosum::test

int main(int count, char** words) try {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  const auto number = [&](int index, int64_t otherwise) {
    return index < count ? std::stoll(words[index]) : otherwise;
  };
  holosum::test::run(number(1, 1'000'000), number(2, 3840), number(3, 2160));
} catch (const std::exception& failure) {
  std::fputs(failure.what(), stderr);
  return 1;
}
