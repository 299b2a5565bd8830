#include "core/solve/fit/painting.hpp"

#include "core/io/read/input.hpp"
#include "core/io/write/image.hpp"

namespace holosum::fit {
namespace {

constexpr int64_t kSide = 360, kGap = 8;
constexpr Rgba kBackground{24, 24, 28, 255};

Rgba grey(float share) { return to_pixel(share, share, share); }

Rgba cyclic(float turns) {
  const auto part = [=](float offset) { return 0.55F + 0.4F * phasor(turns + offset).re; };
  return to_pixel(part(0), part(-1.0F / 3), part(1.0F / 3));
}

/// From the lowest phase upward. Each column of the curve reaches to where the next one starts.
Rgba plotted(const std::vector<float>& response, float lowest, float span, int64_t column, int64_t row) {
  const auto turns = [&](int64_t x) { return response[std::min(x, kSide) * (response.size() - 1) / kSide] - lowest; };
  const float step = span / (kSide - 1), here = (kSide - 1 - row) * step;
  const float before = turns(std::max<int64_t>(column - 1, 0)), after = turns(column + 1);
  if (here > std::min(before, after) - step && here < std::max(before, after) + step) return {255, 200, 60, 255};
  const auto on_line = [&](float apart) { return std::abs(std::remainder(here, apart)) < step / 2; };
  return grey(on_line(1) ? 0.6F : on_line(0.25F) || column % (kSide / 4) == 0 ? 0.25F : 0);
}

}  // namespace

Painting paint_bench(const FittedBench& fitted, int channel) {
  const Bench& bench = fitted.channels.at(channel);
  const auto [width, height] = fitted.size;
  const int64_t panel =
      std::clamp<int64_t>(std::llround(kSide * width * fitted.pitch[0] / (height * fitted.pitch[1])), 1, 4 * kSide);
  const float peak = std::ranges::max(bench.beam->amplitudes);
  const auto [lowest, highest] = std::ranges::minmax(*bench.response);
  Painting painting{2 * (panel + kGap) + kSide, kSide};
  painting.pixels.assign(painting.width * kSide, kBackground);
  for (int64_t row = 0; row < kSide; ++row) {
    Rgba* const line = &painting.pixels[row * painting.width];
    for (int64_t column = 0; column < panel; ++column) {
      const int64_t texel = row * height / kSide * width + column * width / panel;
      line[column] = grey(square(bench.beam->amplitudes[texel] / peak));
      line[panel + kGap + column] = cyclic((*bench.wavefront)[texel]);
    }
    for (int64_t column = 0; column < kSide; ++column) {
      line[2 * (panel + kGap) + column] =
          plotted(*bench.response, lowest, 1.05F * std::max(1.0F, highest - lowest), column, row);
    }
  }
  return painting;
}

void write_painting(const Painting& painting, OutputFile& file) {
  constexpr double kScreenPitch = 0.25e-3;
  if (const FileFormat format = format_of(file.name()); holds_arrays(format) || format == FileFormat::kCsv) {
    refuse("{}: a bench's picture is written as .png, .bmp or .tif", path_text(file.name()));
  }
  const Rgba& first = painting.pixels.front();
  write_image(file, {{painting.width, painting.height, 3, 8}, {&first.r, &first.g, &first.b}, sizeof(Rgba)},
              {kScreenPitch, kScreenPitch});
}

}  // namespace holosum::fit
