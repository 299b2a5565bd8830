// What the middle view sees of splats: their layers, blended from the front.
#pragma once

#include <span>

#include "core/data/seen.hpp"
#include "core/scene/splat_layers.hpp"

namespace holosum {

template <class Executor>
class SplatBlend {
 public:
  explicit SplatBlend(const Executor& executor) : executor_(executor) {}

  /// A pixel's depth is that of the layer that adds most to it, before it is half covered.
  void draw(const Footprint* footprints, const DepthOrder<Executor>& order, std::span<const SplatLayer> layers,
            const Screen& screen, const std::stop_token& stop) {
    const int64_t count = int64_t{screen.width} * screen.height;
    pixels_.resize(count);
    sums_.resize(count);
    pixels_.zero();
    sums_.zero();
    Pixel* const pixels = pixels_.data();
    Sums* const sums = sums_.data();
    for (const SplatLayer& layer : layers) {
      draw_splats(executor_, footprints, order.in_bins(layer.first_bin, layer.end_bin), screen, stop,
                  [=] HOLOSUM_HD(const Footprint& splat, int64_t at, float squared) {
                    if (pixels[at].cover > kCovered) return;
                    const vec3 colour = splat.colour * sums[at].film.add(splat, squared);
                    sums[at].red_green.add(colour.x, colour.y);
                    sums[at].blue.add(colour.z, 0);
                  });
      const auto z = static_cast<float>(layer.z);
      executor_.for_each("blend layer", count, [=] HOLOSUM_HD(int64_t at) {
        if (sums[at].film.word == 0) return;
        const Sums own = sums[at];
        sums[at] = {};
        Pixel& pixel = pixels[at];
        const float clear = 1 - pixel.cover, added = clear * (1 - own.film.transmittance());
        pixel.colour +=
            clear * own.film.share() * vec3(own.red_green.first(), own.red_green.second(), own.blue.first());
        if (pixel.cover < 0.5F && added > pixel.most_added) {
          pixel.most_added = added;
          pixel.z = z;
        }
        pixel.cover += added;
      });
    }
  }

  /// After draw().
  void see(const vec3& response, DeviceSpan<Seen> sight) const {
    const Pixel* const pixels = pixels_.data();
    executor_.for_each("see splats", std::ssize(sight), [=] HOLOSUM_HD(int64_t at) {
      const Pixel& pixel = pixels[at];
      sight[at] = pixel.cover > 1 - kCovered ? Seen{pixel.z, larger(glm::dot(linear_light(pixel.colour), response), 0)}
                                             : Seen{};
    });
  }

  // These two are public only because CUDA allows no private type in a device lambda.
  struct Pixel {
    vec3 colour;
    float cover, z, most_added;
  };
  struct Sums {
    Film film;
    SumPair red_green, blue;
  };

 private:
  static constexpr float kCovered = 0.998F;

  Executor executor_;
  Buffer<Pixel> pixels_{executor_.memory()};
  Buffer<Sums> sums_{executor_.memory()};
};

}  // namespace holosum
