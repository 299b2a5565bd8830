#include <cstdio>
#include <cstdlib>
#include <new>
#include <system_error>

#include "app/cli/arguments.hpp"
#include "core/base/error.hpp"
#include "core/pipeline/memory_demand.hpp"

namespace {

constexpr int kFailure = 1, kBadInput = 2;

/// Leaves without the exit handlers, which would wait for a GPU that is still starting, or one that is lost.
[[noreturn]] void fail(int status, const char* message) {
  std::fflush(stdout);
  std::fprintf(stderr, "holosum: %s\n", message);
  std::_Exit(status);
}

}  // namespace

int main(int argc, char** argv) {
  using namespace holosum;
  try {
    if (const auto arguments = cli::parse_arguments(argc, argv)) arguments->run(*arguments);
    if (std::fflush(stdout) != 0) throw std::system_error(errno, std::generic_category(), "cannot write to stdout");
  } catch (const InputError& error) {
    fail(kBadInput, error.what());
  } catch (const NotEnoughMemory& error) {
    fail(kBadInput, error.what());
  } catch (const Cancelled&) {
    fail(kFailure, "interrupted; no file was changed");
  } catch (const std::bad_alloc&) {
    fail(kFailure, "out of memory");
  } catch (const std::exception& error) {
    fail(kFailure, error.what());
  }
}
