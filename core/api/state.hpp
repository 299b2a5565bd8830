// What stands behind the public Settings and Scene. In this namespace, the core's types of those names need holosum::.
#pragma once

#include "core/scene/scene.hpp"
#include "core/settings/settings.hpp"
#include "include/holosum/holosum.hpp"

namespace holosum::api {

struct Settings::State {
  holosum::Settings values;
  bool wavelengths_given = false;
};

struct Scene::State {
  std::shared_ptr<const holosum::Scene> scene;
};

}  // namespace holosum::api
