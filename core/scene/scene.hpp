#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/scene/cloud.hpp"

namespace holosum {

/// A cloud, with what is found out about it only once. It lives on the host, so it outlasts a device, and pipelines
/// on any threads may share it.
class Scene {
 public:
  /// `name` is what messages call it.
  explicit Scene(Cloud cloud, std::string name = "the scene") : cloud_(std::move(cloud)), name_(std::move(name)) {}

  [[nodiscard]] const Cloud& cloud() const { return cloud_; }
  [[nodiscard]] const std::string& name() const { return name_; }

  /// Each point's distance to its 8th neighbour; null until a back end has measured them.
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
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const std::vector<float>> spacing_;
};

}  // namespace holosum
