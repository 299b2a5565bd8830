#include "include/holosum/calibrate.hpp"

#include "core/api/state.hpp"
#include "core/api/views.hpp"
#include "core/backends/open.hpp"
#include "core/base/stopwatch.hpp"
#include "core/io/read/input.hpp"
#include "core/solve/fit/painting.hpp"
#include "core/solve/fit/session.hpp"

namespace holosum::api {

struct Bench::State {
  FittedBench fitted;
  Report report;
};

namespace {

fit::Photograph checked(Photograph given) {
  constexpr int64_t kLongestSide = 1 << 20;
  if (std::min(given.width, given.height) < 1 || std::max(given.width, given.height) > kLongestSide ||
      std::ssize(given.counts) != given.width * given.height) {
    refuse("a photograph of {}x{} pixels has {} counts", given.width, given.height, given.counts.size());
  }
  if (given.full_scale < 255 || given.full_scale > 65535) {
    refuse("a photograph's full scale must be from 255 to 65535 counts, not {}", given.full_scale);
  }
  return {given.width, given.height, given.full_scale, std::move(given.counts)};
}

/// Its progress runs from `from` to `to`.
fit::Watch watch_of(const Control& control, double from, double to) {
  return {control.stop, [&control, from, to](double done) {
            if (control.on_progress) control.on_progress(std::lerp(from, to, done));
          }};
}

/// The settings and the device are checked before gather(rig) gives the captures.
template <class Gather>
Bench fit_gathered(const Settings& settings, std::optional<double> camera_pitch, const fit::Watch& watch,
                   Gather gather) {
  const fit::Rig rig = fit::Rig::of(settings.state().values, camera_pitch);
  const OpenedBackend opened = open_backend(settings.state().values.device);
  const std::vector<fit::Capture> captures = gather(rig);
  const Stopwatch clock;
  auto [fitted, notes] = fit::fit_bench(*opened.backend->make_fit_model(), rig, captures, watch);
  const Report report{.device = opened.backend->description().id,
                      .why_not_gpu = opened.why_not_gpu,
                      .evaluate_ms = clock.elapsed_ms(),
                      .notes = notes};
  return Bench(std::make_shared<const Bench::State>(Bench::State{std::move(fitted), report}));
}

}  // namespace

void Bench::save(const std::filesystem::path& file) const {
  write_bench_file(added_to_file(state_->fitted, file), file);
}

void Bench::save_picture(const std::filesystem::path& file) const {
  OutputFile output(file);
  fit::write_painting(fit::paint_bench(state_->fitted, 0), output);
  output.commit();
}

double Bench::seen_error() const { return state_->fitted.measurements[0].seen_error; }
double Bench::held_out_error() const { return state_->fitted.measurements[0].held_out_error; }
std::span<const float> Bench::beam() const { return state_->fitted.channels[0].beam->amplitudes; }
std::span<const float> Bench::wavefront() const { return *state_->fitted.channels[0].wavefront; }
std::span<const float> Bench::response() const { return *state_->fitted.channels[0].response; }
const Report& Bench::report() const { return state_->report; }

Bench calibrate(const Instruments& instruments, const Settings& settings, std::optional<double> camera_pitch,
                const Control& control) {
  constexpr double kPhotographing = 0.2;
  if (!instruments.show || !instruments.photograph) refuse("the instruments need both `show` and `photograph`");
  return fit_gathered(settings, camera_pitch, watch_of(control, kPhotographing, 1), [&](const fit::Rig& rig) {
    const Layout layout = settings.frame();
    const fit::Instruments own{
        [&](const Frame& frame) { instruments.show({frame.bytes.data(), layout.type, layout.count()}); },
        [&](double seconds) { return checked(instruments.photograph(seconds)); }, instruments.exposure};
    return fit::take_captures(rig, own, watch_of(control, 0, kPhotographing));
  });
}

Bench calibrate(std::span<const Capture> captures, const Settings& settings, std::optional<double> camera_pitch,
                const Control& control) {
  return fit_gathered(settings, camera_pitch, watch_of(control, 0, 1), [&](const fit::Rig& rig) {
    std::vector<fit::Capture> copies;
    for (const auto& [frame, photograph] : captures) {
      require_layout(frame, settings.frame(), "frame");
      if (frame.gpu) refuse("a capture's frame must be on the host");
      const auto* const bytes = static_cast<const uint8_t*>(frame.data);
      copies.push_back({{rig.frame_shape(), {bytes, bytes + rig.frame_shape().bytes()}},
                        checked(photograph),
                        fmt::format("photograph {}", copies.size() + 1)});
    }
    return copies;
  });
}

}  // namespace holosum::api
