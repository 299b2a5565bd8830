#include "include/holosum/calibrate.hpp"

#include "core/api/devices.hpp"
#include "core/base/stopwatch.hpp"
#include "core/io/read/input.hpp"
#include "core/solve/fit/painting.hpp"
#include "core/solve/fit/picture_reading.hpp"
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

fit::Instruments own_instruments(const Instruments& instruments, const Layout& layout) {
  if (!instruments.show || !instruments.photograph) refuse("the instruments need both `show` and `photograph`");
  return {[&, layout](const Frame& frame) { instruments.show({frame.bytes.data(), layout.type, layout.count()}); },
          [&](double seconds) { return checked(instruments.photograph(seconds)); }, instruments.exposure};
}

/// How the settings' one wavelength was measured, if its camera can follow their frame.
Measurement measurement_for(const holosum::Settings& settings) {
  if (settings.bench.file.empty()) refuse("bench: only a fitted bench says where its camera sees the picture");
  if (settings.hologram.frames > 1 || settings.hologram.wavelengths.size() > 1) {
    refuse("a camera refines one frame of one wavelength at a time");
  }
  if (settings.encoding.lens) refuse("lens: a digital lens moves the picture out of the camera's focus");
  const std::shared_ptr<const FittedBench> fitted = kept_bench_file(settings.bench.file);
  const std::optional<int> channel = fitted->channel_at(settings.hologram.wavelengths.front());
  if (!channel) refuse("bench: it was not fitted at this wavelength");
  return fitted->measurements[*channel];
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
  return fit_gathered(settings, camera_pitch, watch_of(control, kPhotographing, 1), [&](const fit::Rig& rig) {
    return fit::take_captures(rig, own_instruments(instruments, settings.frame()),
                              watch_of(control, 0, kPhotographing));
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

Report refine(const Instruments& instruments, const Scene& scene, const Settings& settings, Output frame, int rounds,
              const Control& control) {
  if (rounds < 1) refuse("rounds: there must be at least 1, not {}", rounds);
  if (frame.gpu) refuse("a refined frame must be on the host");
  const holosum::Settings& values = settings.state().values;
  const Measurement measured = measurement_for(values);
  const fit::Instruments own = own_instruments(instruments, settings.frame());
  fit::Photographer photographer(own, control.stop);
  int taken = 0;
  const auto look = [&](const DeviceFrame& shown, const Grid& grid, double texel, std::span<float> amplitudes) {
    fit::Capture capture{shown.to_host(), {}, fmt::format("photograph {}", ++taken)};
    photographer.take(capture, 1);
    fit::read_picture(measured.camera, capture, grid, texel, {values.calibration.flip_x, values.calibration.flip_y},
                      amplitudes);
  };
  OpenedBackend opened = open_backend(values.device);
  Workplace workplace(std::move(opened.backend));
  Report report = workplace.run(
      control, [&] { return workplace.render(scene, settings, frame, control, {rounds, measured.camera_z, look}); });
  report.why_not_gpu = opened.why_not_gpu;
  instruments.show(as_input(frame));
  return report;
}

}  // namespace holosum::api
