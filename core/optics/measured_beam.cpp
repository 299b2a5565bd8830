#include "core/optics/measured_beam.hpp"

#include <algorithm>
#include <numeric>

#include "core/io/read/input.hpp"
#include "core/io/read/level_table.hpp"
#include "core/io/read/npy.hpp"
#include "core/io/read/picture.hpp"

namespace holosum {
namespace {

/// Rows and columns. A colour picture's channels are added up.
RealArray read_intensities(const std::filesystem::path& path) {
  if (lower_case(path.extension().string()) == ".npy") return read_real_npy(path);
  return decoded_file(path, [](std::string_view bytes) -> RealArray {
    if (!is_picture(bytes)) {
      LevelTable table = decode_level_table(bytes, Fractions::kUsual);
      return {{table.rows, table.columns}, std::move(table.values)};
    }
    const Picture picture = decode_picture(bytes);
    RealArray array{{picture.height, picture.width}};
    array.values.assign(picture.width * picture.height, 0);
    for (size_t i = 0; i < picture.samples.size(); ++i) array.values[i / picture.channels] += picture.samples[i];
    return array;
  });
}

/// The two pixels, of `pixels`, between which a texel's centre lies.
struct Between {
  Between(int64_t texel, int64_t texels, int64_t pixels) {
    const double at = std::clamp((texel + 0.5) * pixels / texels - 0.5, 0.0, pixels - 1.0);
    before = static_cast<int64_t>(at);
    after = std::min(before + 1, pixels - 1);
    share = at - static_cast<double>(before);
  }

  int64_t before, after;
  double share;
};

}  // namespace

std::shared_ptr<const MeasuredBeam> load_beam(const Settings& settings, std::vector<std::string>& notes) {
  constexpr int64_t kMostTexels = int64_t{1} << 28;
  const std::string name = path_text(settings.encoding.beam_image);
  const auto [width, height] = settings.hologram.size;
  if (width * height > kMostTexels) refuse("beam: a picture serves up to {} texels; give a radius", kMostTexels);
  const RealArray image = read_intensities(settings.encoding.beam_image);
  if (image.shape.size() != 2 || image.values.empty())
    refuse("beam: {} must have rows and columns, and no other axis", name);
  if (!std::ranges::all_of(image.values, [](double value) { return std::isfinite(value); })) {
    refuse("beam: {} has a value that is not a finite number", name);
  }
  const double brightest = std::ranges::max(image.values);
  const int64_t rows = image.shape[0], columns = image.shape[1];
  if (rows != height || columns != width) {
    notes.push_back(fmt::format("The beam's picture is {}x{}, and is stretched over the modulator's {}x{} texels.",
                                columns, rows, width, height));
  }

  MeasuredBeam beam{std::vector<float>(width * height)};
  double power = 0;
  for (int64_t row = 0; row < height && brightest > 0; ++row) {
    const Between y(row, height, rows);
    for (int64_t column = 0; column < width; ++column) {
      const Between x(column, width, columns);
      const auto along = [&](int64_t line) {
        return std::lerp(image.values[line * columns + x.before], image.values[line * columns + x.after], x.share);
      };
      // Taking a camera's background away leaves some values under 0.
      const double value = std::max(0.0, std::lerp(along(y.before), along(y.after), y.share)) / brightest;
      beam.amplitudes[row * width + column] = static_cast<float>(std::sqrt(value));
      power += value;
    }
  }
  if (power == 0) refuse("beam: {} is black", name);
  const auto texels = static_cast<double>(width * height);
  for (float& amplitude : beam.amplitudes) amplitude *= static_cast<float>(std::sqrt(texels / power));
  beam.mean = std::accumulate(beam.amplitudes.begin(), beam.amplitudes.end(), 0.0) / texels;
  return std::make_shared<const MeasuredBeam>(std::move(beam));
}

}  // namespace holosum
