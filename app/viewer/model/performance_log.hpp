#pragma once

#include "app/viewer/model/results.hpp"

namespace holosum::viewer {

/// Keeps a Performance up to date as a hologram is made.
class PerformanceLog {
 public:
  /// Forgets the launches of the hologram before.
  void begin();
  void add_launch(const KernelReport& kernel, double ms);
  /// The texels that a launch of the sum added to.
  void add_region(const Region& region);
  void add_evaluations(const std::vector<Evaluation>& channels);
  /// Adds a sample of the occupancy of the launches since the last one.
  void sample(double seconds);

  Performance now;

 private:
  LaunchTally unsampled_;
  int64_t launches_in_bar_ = 1;
};

}  // namespace holosum::viewer
