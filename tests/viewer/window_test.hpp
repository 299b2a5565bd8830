#pragma once

#include <gmock/gmock.h>

#include "core/io/read/picture.hpp"
#include "tests/viewer/fixtures.hpp"
#include "tests/viewer/harness/user.hpp"

namespace holosum::test {

/// The window on a small scene, with the first hologram finished.
class WindowTest : public testing::Test {
 protected:
  User& start(const std::function<void(Settings&)>& adjust = [](Settings&) {}) {
    Settings settings = small_settings(scratch.write("helix.csv", helix()));
    adjust(settings);
    user_.emplace(viewer::Startup{settings});
    user_->workbench().wanted.average = false;
    user_->wait_until_idle();
    return *user_;
  }

  void export_as(const std::string& name) {
    user_->choose_file("ctrl+e", scratch / name);
    user_->wait_until_idle();
    ASSERT_EQ(user_->workbench().error, "");
  }

  /// An image file, as a screen would show it.
  [[nodiscard]] Shot pixels_of(const std::string& name) const {
    const Picture picture = read_picture(scratch / name);
    Shot shot{static_cast<int>(picture.width), static_cast<int>(picture.height)};
    for (int y = 0; y < shot.height; ++y) {
      for (int x = 0; x < shot.width; ++x) {
        const auto level = [&](int channel) {
          return static_cast<uint8_t>(picture.at(x, y, channel) * 255 / picture.white());
        };
        shot.pixels.push_back({level(0), level(1), level(2), 255});
      }
    }
    return shot;
  }

  Scratch scratch;

 private:
  std::optional<User> user_;
};

}  // namespace holosum::test
