// How much of each sample's light gets through the splats before it, in every view.
//
// A layer is so thin that a view only slides it sideways. So it is drawn once, on a coarse screen, and then dims each
// view's picture of what is still clear. Within it the splats' optical depths add, so their order plays no part.
#pragma once

#include <span>

#include "core/scene/batches.hpp"
#include "core/scene/footprints.hpp"
#include "core/scene/views.hpp"

namespace holosum {

struct SplatLayer {
  int first_bin, end_bin;
  double z;  ///< Of its middle, in metres.
};

/// Each is thin, and holds few of the splats. The first bin begins at z = `front`, and the last ends at `back`.
std::vector<SplatLayer> cut_layers(std::span<const uint32_t> starts, double front, double back);

/// A pixel of one layer. Its two sums share a word, so that one atomic addition serves both.
struct Film {
  static constexpr float kOne = 65536;
  uint64_t sums;  ///< Of its splats' optical depths, above that of their opacities.

  HOLOSUM_HD void add(float opacity) {
    const auto whole = [](float value) -> uint64_t { return static_cast<uint32_t>(rintf(value * kOne)); };
    add_shared(sums, whole(-logf(1 - opacity)) << 32 | whole(opacity));
  }
  [[nodiscard]] HOLOSUM_HD float opacity() const {
    return 1 - expf(-static_cast<float>(static_cast<uint32_t>(sums >> 32)) / kOne);
  }
  /// What its splats leave of each other's light.
  [[nodiscard]] HOLOSUM_HD float share() const {
    return sums == 0 ? 1 : smaller(kOne * opacity() / static_cast<float>(static_cast<uint32_t>(sums)), 1);
  }
};

/// Where the views have a layer's pixels.
struct Slider {
  float* covers;  ///< [view][row][column]
  ViewLattice views;
  int width, height;
  float rise;  ///< Of the layer over the model's middle, in pixels.

  /// visit(view, its cover there), which is null beyond the screen.
  template <class Visit>
  HOLOSUM_HD void each_view(int column, int row, Visit visit) const {
    for (int h = 0; h < views.count; ++h) {
      const int y = row + static_cast<int>(rintf(rise * views.tangent(1, h)));
      for (int g = 0; g < views.count; ++g) {
        const int x = column - static_cast<int>(rintf(rise * views.tangent(0, g))), view = h * views.count + g;
        visit(view, x >= 0 && x < width && y >= 0 && y < height ? covers + (view * height + y) * width + x : nullptr);
      }
    }
  }
};

template <class Executor>
class SplatHaze {
 public:
  explicit SplatHaze(const Executor& executor) : executor_(executor) {}

  /// The grid for a model within these bounds, in metres, with room for every view's slide.
  static Grid grid_for(const Box<double>& bounds, const ViewLattice& views) {
    const double side = std::min(kSide, kAllSides / views.count);
    const dvec3 size = bounds.size();
    const dvec2 whole = kSpare * dvec2(size) + size.z * glm::abs(dvec2(views.tangent(0, 0), views.tangent(1, 0)));
    const double pitch = std::max({whole.x / side, whole.y / side, 1e-9});
    return {std::llround(whole.x / pitch) + 2,
            std::llround(whole.y / pitch) + 2,
            pitch,
            pitch,
            bounds.centre().x,
            bounds.centre().y};
  }

  /// Returns the square root of each transmittance, from 0 to 255: [sample][row][column].
  const uint8_t* pass(const Footprint* footprints, const DepthOrder<Executor>& splats,
                      std::span<const SplatLayer> layers, DeviceSpan<const vec3> positions,
                      const DepthOrder<Executor>& samples, const Screen& screen, double pitch, const ViewLattice& views,
                      const std::stop_token& stop) {
    const int width = screen.width, height = screen.height, pixels = width * height;
    films_.resize(pixels);
    covers_.resize(int64_t{pixels} * views.nodes());
    passed_.resize(positions.size() * views.nodes());
    covers_.zero();
    Film* const films = films_.data();
    float* const covers = covers_.data();
    uint8_t* const passed = passed_.data();
    const double middle = 0.5 * (layers.front().z + layers.back().z);
    for (const SplatLayer& layer : layers) {
      films_.zero();
      // A splat's rows are dealt among several threads, so that a large one holds up none for long.
      const DeviceSpan<const uint32_t> drawn = splats.in_bins(layer.first_bin, layer.end_bin);
      const auto hands = static_cast<int>(std::clamp<int64_t>((1 << 17) / std::ssize(drawn), 4, height + 4));
      for_each_in_batches(executor_, "draw layer", std::ssize(drawn) * hands, 1 << 21, stop, [=] HOLOSUM_HD(int64_t i) {
        const Footprint splat = footprints[drawn[i / hands]];
        const vec2 reach = splat.reach();
        const glm::ivec2 rows = Screen::between(splat.centre.y - reach.y, splat.centre.y + reach.y, height);
        const glm::ivec2 columns = Screen::between(splat.centre.x - reach.x, splat.centre.x + reach.x, width);
        for (int row = rows[0] + static_cast<int>(i % hands); row < rows[1]; row += hands) {
          for (int column = columns[0]; column < columns[1]; ++column) {
            if (const float opacity = splat.opacity_at(column, row); opacity > 0)
              films[row * width + column].add(opacity);
          }
        }
      });
      const auto rise = static_cast<float>((layer.z - middle) / pitch);
      const Slider slider{covers, views, width, height, rise};
      const DeviceSpan<const uint32_t> own = samples.in_bins(layer.first_bin, layer.end_bin);
      executor_.for_each("pass samples", std::ssize(own), [=] HOLOSUM_HD(int64_t i) {
        const vec2 at =
            glm::clamp(vec2(screen.project(positions[own[i]])) + 0.5F, vec2(0), vec2(width - 1, height - 1));
        const auto column = static_cast<int>(at.x), row = static_cast<int>(at.y);
        const float share = films[row * width + column].share();
        uint8_t* const to = passed + size_t{own[i]} * views.nodes();
        slider.each_view(column, row, [&](int view, const float* cover) {
          to[view] = static_cast<uint8_t>(rintf(255 * sqrtf(share * (cover != nullptr ? larger(1 - *cover, 0) : 1))));
        });
      });
      executor_.for_each("dim views", width, height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
        const Film film = films[row * width + column];
        if (film.sums == 0) return;
        const float opacity = film.opacity();
        slider.each_view(static_cast<int>(column), static_cast<int>(row), [&](int /*view*/, float* cover) {
          if (cover != nullptr) *cover += (1 - *cover) * opacity;
        });
      });
    }
    return passed;
  }

 private:
  static constexpr double kSide = 448, kAllSides = 9 * kSide, kSpare = 1.1;

  Executor executor_;
  Buffer<Film> films_{executor_.memory()};
  Buffer<float> covers_{executor_.memory()};
  Buffer<uint8_t> passed_{executor_.memory()};
};

}  // namespace holosum
