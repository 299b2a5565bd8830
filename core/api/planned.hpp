// What a Plan keeps on its device.
#pragma once

#include <deque>

#include "core/pipeline/backend.hpp"

namespace holosum::api {

struct Planned {
  struct Colour {
    explicit Colour(Backend& backend)
        : sources(backend.memory()),
          entries(backend.memory()),
          view_weights(backend.memory()),
          sums(backend.engine(), backend.propagator(), backend.make_lens_sum()) {}

    Sum sum;
    Buffer<Source> sources;
    Buffer<uint32_t> entries;  ///< These two are the sum's visibility.
    Buffer<uint8_t> view_weights;
    Operator sums;
  };

  std::deque<Colour> colours;
  int64_t points = 0;
  EngineOptions options;
  std::optional<SlopeAxes> axes;  ///< None for a model, whose fit moves every point with every other.
};

}  // namespace holosum::api
