#include "app/cli/commands.hpp"

#include <stdexcept>

namespace holosum::cli {

void run_bench(const Arguments& /*arguments*/) { throw std::runtime_error("bench is not built yet"); }

}  // namespace holosum::cli
