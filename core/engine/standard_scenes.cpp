#include "core/engine/standard_scenes.hpp"

#include "core/base/random.hpp"

namespace holosum {

std::vector<Source> StandardScene::sources(int64_t first) const {
  std::vector<Source> all(first);
  for (int64_t i = 0; i < first; ++i) {
    const auto draw = [i](int stream) { return random_unit(stream, i); };
    all[i] = {0.8 * static_cast<double>(width) * pitch * (draw(1) - 0.5),
              0.8 * static_cast<double>(height) * pitch * (draw(2) - 0.5), -(nearest + (farthest - nearest) * draw(3)),
              1 - draw(4), static_cast<float>(kTwoPi) * draw(5)};
  }
  return all;
}

}  // namespace holosum
