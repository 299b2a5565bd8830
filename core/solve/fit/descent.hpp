// Steps of Adam on all that is unknown of the light.
#pragma once

#include <functional>

#include "core/solve/fit/model.hpp"

namespace holosum::fit {

class Adam {
 public:
  /// Turns slopes into a step downhill, whose entries are about `rate` where the slopes keep their sign.
  void step(std::span<float> slopes, float rate);

 private:
  std::vector<float> mean_, power_;
  int steps_ = 0;
};

/// A map takes a step on each of a pyramid of knots. Few photographs' pixels see both ends of a long wave, so that on
/// the finest knots alone it would take thousands of steps.
class MapDescent {
 public:
  explicit MapDescent(Knots finest);
  /// `rate` gives the step for knots that are so many texels apart.
  void step(std::vector<float>& map, std::vector<float> slopes, const std::function<float(double spacing)>& rate);

 private:
  std::vector<float> step_from(size_t level, std::vector<float> slopes, const std::function<float(double)>& rate);

  std::vector<Knots> knots_;
  std::vector<Adam> levels_;
};

struct Pace {
  float rate = 1;           ///< A share of the longest steps.
  int halvings = 0;         ///< Of the pictures that the slopes come from. Blurred ones say nothing of fine detail.
  bool zero_order = false;  ///< Whether that is free.
};

class Descent {
 public:
  explicit Descent(const Rig& rig);
  void step(Light& light, Light slopes, const Pace& pace);

 private:
  double side_;
  bool lens_;
  MapDescent wavefront_, beam_;
  Adam response_, crosstalk_, zero_order_, relay_phase_, relay_amplitude_;
};

}  // namespace holosum::fit
