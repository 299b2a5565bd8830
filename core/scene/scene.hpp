#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/data/cloud.hpp"

namespace holosum {

/// A cloud, with what is found out about it only once. It lives on the host, so it outlasts a device, and pipelines
/// on any threads may share it.
class Scene {
 public:
  /// `name` is what messages call it. Throws InputError if the cloud is empty, or its arrays do not fit each other.
  explicit Scene(Cloud cloud, std::string name = "the scene");

  [[nodiscard]] const Cloud& cloud() const { return cloud_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  /// The distinct values of a `wavelength` column, longest first. Empty without one.
  [[nodiscard]] const std::vector<double>& wavelengths() const { return wavelengths_; }

  /// Each point's distance to its 8th neighbour, in local units; null until a back end has measured them.
  [[nodiscard]] std::shared_ptr<const std::vector<float>> spacing() const {
    const std::scoped_lock lock(mutex_);
    return spacing_;
  }
  void keep_spacing(std::vector<float> spacing) const {
    const std::scoped_lock lock(mutex_);
    spacing_ = std::make_shared<const std::vector<float>>(std::move(spacing));
  }

 private:
  Cloud cloud_;
  std::string name_;
  std::vector<double> wavelengths_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const std::vector<float>> spacing_;
};

}  // namespace holosum
