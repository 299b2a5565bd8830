#include "app/cli/commands.hpp"

#include <stdexcept>

namespace holosum::cli {

void run_devices(const Arguments& /*arguments*/) { throw std::runtime_error("devices is not built yet"); }

}  // namespace holosum::cli
