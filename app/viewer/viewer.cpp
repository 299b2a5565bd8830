#include "app/viewer/viewer.hpp"

#include <stdexcept>

namespace holosum::viewer {

void run(const Settings& /*settings*/, const std::filesystem::path& /*settings_file*/) {
  throw std::runtime_error("this build has no window yet");
}

}  // namespace holosum::viewer
