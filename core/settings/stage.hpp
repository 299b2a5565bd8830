// The one rule for what a changed setting repeats.
#pragma once

#include "core/settings/settings.hpp"

namespace holosum {

/// In the order in which they run. Each setting names the first that it changes.
enum class Stage {
  kLoad,         ///< File -> Scene.
  kPlace,        ///< Scene -> Sources.
  kSum,          ///< Sources -> Field.
  kLaunch,       ///< Where and in what slices the work runs. On one device, no field or frame changes by a byte.
  kModulate,     ///< Field -> ideal frame. Where that moves a channel's band limit, the sources follow too.
  kCalibrate,    ///< Ideal frame -> grey levels.
  kReconstruct,  ///< Frame or Field -> Image.
  kWrite,        ///< Which frames go into which files, or to the modulator.
};

/// The stages that are named by the settings in which `a` and `b` differ. It allocates nothing.
class Changes {
 public:
  Changes(const Settings& a, const Settings& b);

  [[nodiscard]] bool any() const { return stages_ != 0; }
  [[nodiscard]] bool start_at(Stage stage) const { return (stages_ & bit(stage)) != 0; }
  /// Whether they start at this stage or before it, so that it has to run again.
  [[nodiscard]] bool reach(Stage stage) const { return (stages_ & (2 * bit(stage) - 1)) != 0; }

 private:
  static unsigned bit(Stage stage) { return 1U << static_cast<unsigned>(stage); }

  unsigned stages_ = 0;
};

}  // namespace holosum
