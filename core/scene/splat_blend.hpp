// What the middle view sees of splats: each pixel blends those of its tile, from the front.
#pragma once

#include <span>

#include "core/data/seen.hpp"
#include "core/scene/batches.hpp"
#include "core/scene/footprints.hpp"

namespace holosum {

/// The tiles that a footprint's box meets, each as a first and an end.
struct TileBox {
  static constexpr int kSide = 8;
  glm::ivec2 columns, rows;

  HOLOSUM_HD TileBox(const Footprint& splat, const Screen& screen) {
    const auto along = [](float centre, float reach, int pixels) {
      const glm::ivec2 own = Screen::between(centre - reach, centre + reach, pixels);
      return own[0] < own[1] ? glm::ivec2(own[0] / kSide, (own[1] - 1) / kSide + 1) : glm::ivec2(0);
    };
    const vec2 reach = splat.reach();
    columns = along(splat.centre.x, reach.x, screen.width);
    rows = along(splat.centre.y, reach.y, screen.height);
  }
  [[nodiscard]] HOLOSUM_HD int count() const { return (columns[1] - columns[0]) * (rows[1] - rows[0]); }
};

/// A pixel's depth is that of the splat that adds most to it, before it is half covered.
struct BlendedPixel {
  static constexpr float kCovered = 0.998F;
  vec3 colour;
  float cover, z, most_added;

  HOLOSUM_HD void put_behind(const Footprint& splat, float opacity) {
    const float added = (1 - cover) * opacity;
    colour += added * splat.colour;
    if (cover < 0.5F && added > most_added) {
      most_added = added;
      z = splat.centre.z;
    }
    cover += added;
  }
};

template <class Executor>
class SplatBlend {
 public:
  explicit SplatBlend(const Executor& executor) : executor_(executor) {}

  /// Runs of splats are drawn one behind the other, each with as many tiles as can be sorted at once.
  void draw(const Footprint* footprints, DeviceSpan<const uint32_t> order, const Screen& screen,
            const std::stop_token& stop) {
    pixels_.resize(int64_t{screen.width} * screen.height);
    pixels_.zero();
    for (size_t run = order.size(); !order.empty();) {
      if (stop.stop_requested()) throw Cancelled();
      const DeviceSpan<const uint32_t> next = order.first(std::min(run, order.size()));
      const auto tiles_of = [=] HOLOSUM_HD(int64_t i) -> int64_t {
        return TileBox(footprints[next[i]], screen).count();
      };
      const int64_t pairs = executor_.reduce("count tiles", std::ssize(next), int64_t{0}, tiles_of, Add{});
      run = std::max<size_t>(1, next.size() * (kMostPairs * 3 / 4) / std::max<int64_t>(pairs, kMostPairs / 8));
      if (pairs > kMostPairs) continue;
      if (pairs > 0) draw_run(footprints, next, pairs, screen);
      order = order.subspan(next.size());
    }
  }

  /// After draw().
  void see(const vec3& response, DeviceSpan<Seen> sight) const {
    const BlendedPixel* const pixels = pixels_.data();
    executor_.for_each("see splats", std::ssize(sight), [=] HOLOSUM_HD(int64_t at) {
      const BlendedPixel& pixel = pixels[at];
      sight[at] = pixel.cover > 1 - BlendedPixel::kCovered
                      ? Seen{pixel.z, larger(glm::dot(linear_light(pixel.colour), response), 0)}
                      : Seen{};
    });
  }

  /// Public only because CUDA allows no device lambda in a private function.
  void draw_run(const Footprint* footprints, DeviceSpan<const uint32_t> run, int64_t pairs, const Screen& screen) {
    const int across = ceil_div(screen.width, TileBox::kSide), rank_bits = std::bit_width(run.size());
    keys_.resize(pairs);
    splats_.resize(pairs);
    counter_.zero();
    uint64_t* keys = keys_.data();
    uint32_t *splats = splats_.data(), *const counter = counter_.data();
    executor_.for_each("list tiles", std::ssize(run), [=] HOLOSUM_HD(int64_t rank) {
      const TileBox box(footprints[run[rank]], screen);
      uint32_t at = add_shared<uint32_t>(*counter, box.count());
      for (int row = box.rows[0]; row < box.rows[1]; ++row) {
        for (int column = box.columns[0]; column < box.columns[1]; ++column, ++at) {
          keys[at] = static_cast<uint64_t>(row * across + column) << rank_bits | rank;
          splats[at] = run[rank];
        }
      }
    });
    sort_by_key(executor_, keys_, splats_,
                rank_bits + std::bit_width<unsigned>(across * ceil_div(screen.height, TileBox::kSide)));
    keys = keys_.data();
    splats = splats_.data();
    BlendedPixel* const pixels = pixels_.data();
    executor_.for_each("blend splats", screen.width, screen.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      BlendedPixel pixel = pixels[row * screen.width + column];
      if (pixel.cover > BlendedPixel::kCovered) return;
      const uint64_t tile = row / TileBox::kSide * across + column / TileBox::kSide;
      int64_t at = 0;
      for (int64_t end = pairs; at < end;) {
        const int64_t middle = (at + end) / 2;
        if (keys[middle] >> rank_bits < tile) {
          at = middle + 1;
        } else {
          end = middle;
        }
      }
      for (; at < pairs && keys[at] >> rank_bits == tile && pixel.cover <= BlendedPixel::kCovered; ++at) {
        const Footprint& splat = footprints[splats[at]];
        if (const float opacity = splat.opacity_at(column, row); opacity > 0) pixel.put_behind(splat, opacity);
      }
      pixels[row * screen.width + column] = pixel;
    });
  }

 private:
  static constexpr int64_t kMostPairs = 1 << 22;  ///< Of a splat and a tile. No screen has as many tiles.

  Executor executor_;
  Buffer<BlendedPixel> pixels_{executor_.memory()};
  Buffer<uint64_t> keys_{executor_.memory()};
  Buffer<uint32_t> splats_{executor_.memory()}, counter_{executor_.memory(), 1};
};

}  // namespace holosum
