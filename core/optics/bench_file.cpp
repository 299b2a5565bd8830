#include "core/optics/bench_file.hpp"

#include <cstring>
#include <mutex>
#include <numeric>

#include "core/io/read/input.hpp"
#include "core/optics/bench_archive.hpp"

namespace holosum {
namespace {

constexpr int64_t kVersion = 1, kMostChannels = 16, kLongestSide = 1 << 15;

void require(bool holds, std::string_view array, std::string_view must) {
  if (!holds) refuse("the array {} must {}", array, must);
}

bool all_within(const std::vector<double>& values, double least, double most) {
  return std::ranges::all_of(values, [=](double value) { return value >= least && value <= most; });
}

std::vector<float> as_floats(const std::vector<double>& values) { return {values.begin(), values.end()}; }

std::array<int64_t, 2> read_size(const ArchiveReader& archive, const std::string& name) {
  const std::vector<double> size = archive.numbers(name, {2});
  require(all_within(size, 1, kLongestSide), name, fmt::format("be from 1 to {}", kLongestSide));
  return {static_cast<int64_t>(size[0]), static_cast<int64_t>(size[1])};
}

Bench read_channel(const ArchiveReader& archive, const FittedBench& fitted, const std::string& tag) {
  const std::vector<int64_t> map{fitted.size[1], fitted.size[0]};
  const auto table = [&](const std::string& name, const std::vector<int64_t>& shape) {
    return std::make_shared<const std::vector<float>>(as_floats(archive.numbers(name + tag, shape)));
  };
  const auto complexes = [&](const std::string& name, const std::vector<int64_t>& shape) {
    const std::vector<float> parts = as_floats(archive.numbers(name + tag, shape, true));
    std::vector<Complex> values(parts.size() / 2);
    for (size_t i = 0; i < values.size(); ++i) values[i] = {parts[2 * i], parts[2 * i + 1]};
    return values;
  };
  const std::vector<double> beam = archive.numbers("beam" + tag, map), fill = archive.numbers("fill_factor" + tag, {});
  require(std::ranges::min(beam) >= 0 && std::ranges::max(beam) > 1e-30, "beam" + tag, "be positive");
  require(all_within(fill, 0.01, 1), "fill_factor" + tag, "be from 0.01 to 1");
  const std::vector<int64_t> sides = archive.shape("relay" + tag);
  require(sides.size() == 2 && sides[0] >= 2 && sides[0] <= kLongestSide, "relay" + tag, "be a square of 2 or more");
  Bench bench{.beam = normalised_beam(as_floats(beam)),
              .fill_factor = fill[0],
              .crosstalk = Crosstalk{},
              .zero_order = complexes("zero_order", {})[0],
              .round_iris = archive.numbers("round_iris" + tag, {})[0] != 0,
              .response = table("response", {int64_t{1} << fitted.bits}),
              .wavefront = table("wavefront", map),
              .relay = std::make_shared<const Relay>(
                  Relay{static_cast<int>(sides[0]), complexes("relay", {sides[0], sides[0]})})};
  std::memcpy(bench.crosstalk->taps, table("crosstalk", {2, 2, Crosstalk::kTaps})->data(), sizeof(Crosstalk));
  return bench;
}

Measurement read_measurement(const ArchiveReader& archive, const std::string& tag) {
  const std::vector<double> aperture = archive.numbers("aperture" + tag, {2}),
                            errors = archive.numbers("errors" + tag, {2}),
                            cubic = archive.numbers("camera_map" + tag, {2, CameraMap::kTerms});
  require(all_within(aperture, 1e-6, 1), "aperture" + tag, "be above 0 and at most 1");
  Measurement measured{.camera_z = archive.numbers("camera_z" + tag, {})[0],
                       .aperture = {aperture[0], aperture[1]},
                       .camera = {read_size(archive, "camera_size" + tag)},
                       .seen_error = errors[0],
                       .held_out_error = errors[1]};
  std::memcpy(measured.camera.cubic.data(), cubic.data(), sizeof(measured.camera.cubic));
  measured.camera.black = archive.numbers("camera_black" + tag, {})[0];
  if (const double lens = archive.numbers("fourier_lens" + tag, {})[0]; lens != 0) measured.fourier_lens = lens;
  return measured;
}

FittedBench decode_bench(std::string_view bytes) {
  constexpr std::string_view kOrigin = "this is not a bench file, which holosum calibrate writes";
  if (!bytes.starts_with("PK")) refuse("{}", kOrigin);
  const ArchiveReader archive(bytes);
  if (!archive.has("holosum_bench")) refuse("{}", kOrigin);
  if (const double version = archive.numbers("holosum_bench", {})[0]; version != kVersion) {
    refuse("this bench file has version {}, and this holosum reads version {}", version, kVersion);
  }
  const std::vector<double> pitch = archive.numbers("pitch", {2}), bits = archive.numbers("bits", {});
  require(all_within(pitch, 1e-9, 1), "pitch", "be lengths in metres");
  require(all_within(bits, 1, 16), "bits", "be from 1 to 16");
  const std::vector<int64_t> count = archive.shape("wavelengths");
  require(count.size() == 1 && count[0] <= kMostChannels, "wavelengths", fmt::format("list 1 to {}", kMostChannels));
  FittedBench fitted{read_size(archive, "size"),
                     {pitch[0], pitch[1]},
                     static_cast<int>(bits[0]),
                     archive.numbers("wavelengths", count)};
  require(all_within(fitted.wavelengths, 1e-9, 1), "wavelengths", "be lengths in metres");
  for (int64_t channel = 0; channel < count[0]; ++channel) {
    const std::string tag = fmt::format("_{}", channel);
    fitted.channels.push_back(read_channel(archive, fitted, tag));
    fitted.measurements.push_back(read_measurement(archive, tag));
  }
  return fitted;
}

}  // namespace

std::array<double, CameraMap::kTerms> CameraMap::terms(const Pair& place) {
  const auto [x, y] = place;
  return {1, x, y, x * x, x * y, y * y, x * x * x, x * x * y, x * y * y, y * y * y};
}

void CameraMap::require_size(int64_t width, int64_t height) const {
  if (std::array{width, height} == size) return;
  refuse("the picture has {}x{} pixels, and the camera that the bench was fitted with has {}x{}", width, height,
         size[0], size[1]);
}

Pair CameraMap::pixel(const Pair& place) const {
  const auto own = terms(place);
  return {std::inner_product(own.begin(), own.end(), cubic[0].begin(), 0.0),
          std::inner_product(own.begin(), own.end(), cubic[1].begin(), 0.0)};
}

std::optional<int> FittedBench::channel_at(double wavelength) const {
  for (int channel = 0; channel < std::ssize(wavelengths); ++channel) {
    if (std::abs(wavelengths[channel] - wavelength) <= 0.5e-9) return channel;
  }
  return std::nullopt;
}

void FittedBench::require_modulator(const std::array<int64_t, 2>& other_size, const Pair& other_pitch,
                                    int other_bits) const {
  const auto alike = [&](int axis) { return std::abs(pitch[axis] - other_pitch[axis]) <= 1e-4 * pitch[axis]; };
  if (size == other_size && alike(0) && alike(1) && bits == other_bits) return;
  const auto text = [](const std::array<int64_t, 2>& texels, const Pair& step, int depth) {
    return fmt::format("{}x{} pixels of {:.5g} x {:.5g} um with {} bits", texels[0], texels[1], 1e6 * step[0],
                       1e6 * step[1], depth);
  };
  refuse("the bench is for another modulator: it has {}, and this one has {}", text(size, pitch, bits),
         text(other_size, other_pitch, other_bits));
}

void FittedBench::add(const FittedBench& other) {
  require_modulator(other.size, other.pitch, other.bits);
  for (size_t from = 0; from < other.channels.size(); ++from) {
    const int64_t to = channel_at(other.wavelengths[from]).value_or(std::ssize(channels));
    if (to == kMostChannels) refuse("a bench holds at most {} wavelengths", kMostChannels);
    const auto put = [&](auto& items, const auto& others) {
      items.resize(std::max<size_t>(items.size(), to + 1));
      items[to] = others[from];
    };
    put(wavelengths, other.wavelengths);
    put(channels, other.channels);
    put(measurements, other.measurements);
  }
}

std::shared_ptr<const MeasuredBeam> normalised_beam(std::vector<float> amplitudes) {
  double total = 0, power = 0;
  for (const double amplitude : amplitudes) {
    total += amplitude;
    power += square(amplitude);
  }
  const auto count = static_cast<double>(amplitudes.size());
  const double scale = std::sqrt(count / power);
  for (float& amplitude : amplitudes) amplitude = static_cast<float>(amplitude * scale);
  return std::make_shared<const MeasuredBeam>(MeasuredBeam{std::move(amplitudes), total * scale / count});
}

FittedBench read_bench_file(const std::filesystem::path& path) {
  std::error_code unknown;
  if (const auto bytes = std::filesystem::file_size(path, unknown); !unknown && bytes > kMostArchiveBytes) {
    refuse("{}: it is larger than 2 GiB, which no bench file is", path_text(path));
  }
  return decoded_file(path, decode_bench);
}

FittedBench added_to_file(const FittedBench& fitted, const std::filesystem::path& path) {
  std::error_code unknown;
  if (!std::filesystem::is_regular_file(path, unknown) || std::filesystem::is_empty(path, unknown)) return fitted;
  try {
    FittedBench all = read_bench_file(path);
    naming_file(path, {}, [&] { all.add(fitted); });
    return all;
  } catch (const InputError& error) {
    refuse("{}. It is left as it is: save under another name, or remove it", error.what());
  }
}

void write_bench_file(const FittedBench& fitted, const std::filesystem::path& path) {
  ArchiveWriter archive(path);
  const auto number = [&](const std::string& name, auto value) { archive.add(name, {}, std::vector{value}); };
  const auto pair = [&](const std::string& name, auto two) { archive.add(name, {2}, std::vector{two[0], two[1]}); };
  number("holosum_bench", kVersion);
  pair("size", fitted.size);
  pair("pitch", fitted.pitch);
  number("bits", int64_t{fitted.bits});
  archive.add("wavelengths", {std::ssize(fitted.wavelengths)}, fitted.wavelengths);
  for (size_t channel = 0; channel < fitted.channels.size(); ++channel) {
    const Bench& bench = fitted.channels[channel];
    const Measurement& measured = fitted.measurements[channel];
    const std::string tag = fmt::format("_{}", channel);
    std::vector<float> taps(sizeof(Crosstalk) / sizeof(float));
    std::memcpy(taps.data(), bench.crosstalk.value().taps, sizeof(Crosstalk));
    std::vector<double> cubic(size_t{2} * CameraMap::kTerms);
    std::memcpy(cubic.data(), measured.camera.cubic.data(), sizeof(measured.camera.cubic));
    archive.add("response" + tag, {std::ssize(*bench.response)}, *bench.response);
    archive.add("crosstalk" + tag, {2, 2, Crosstalk::kTaps}, taps);
    archive.add("beam" + tag, {fitted.size[1], fitted.size[0]}, bench.beam->amplitudes);
    archive.add("wavefront" + tag, {fitted.size[1], fitted.size[0]}, *bench.wavefront);
    archive.add("relay" + tag, {bench.relay->side, bench.relay->side}, bench.relay->gains);
    number("zero_order" + tag, bench.zero_order);
    number("fill_factor" + tag, bench.fill_factor.value());
    number("round_iris" + tag, int64_t{bench.round_iris});
    number("fourier_lens" + tag, measured.fourier_lens.value_or(0));
    number("camera_z" + tag, measured.camera_z);
    pair("aperture" + tag, measured.aperture);
    pair("camera_size" + tag, measured.camera.size);
    archive.add("camera_map" + tag, {2, CameraMap::kTerms}, cubic);
    number("camera_black" + tag, measured.camera.black);
    pair("errors" + tag, Pair{measured.seen_error, measured.held_out_error});
  }
  archive.commit();
}

std::shared_ptr<const FittedBench> kept_bench_file(const std::filesystem::path& file) {
  namespace fs = std::filesystem;
  static std::mutex mutex;
  static std::tuple<fs::path, fs::file_time_type, uintmax_t> kept_file;
  static std::shared_ptr<const FittedBench> kept;
  std::error_code absent;
  const std::tuple now(fs::absolute(file), fs::last_write_time(file, absent), fs::file_size(file, absent));
  const std::scoped_lock lock(mutex);
  if (!kept || now != kept_file) {
    kept = std::make_shared<const FittedBench>(read_bench_file(file));
    kept_file = now;
  }
  return kept;
}

}  // namespace holosum
