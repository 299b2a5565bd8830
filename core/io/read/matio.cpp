#include "core/io/read/matio.hpp"

#include <filesystem>
#include <stdexcept>
#include <utility>

#ifdef HOLOSUM_MATIO_FILE
#include <dlfcn.h>
#endif

namespace holosum {
namespace {

std::recursive_mutex& library_mutex() {
  static std::recursive_mutex mutex;
  return mutex;
}

std::string& complaint() {
  static std::string first;
  return first;
}

}  // namespace

#ifdef HOLOSUM_MATIO_FILE
// By its name alone it is found where the program's other libraries are, wherever they have been moved.
void* Matio::find(const char* function) {
  static void* const library = [] {
    void* const beside = dlopen(std::filesystem::path(HOLOSUM_MATIO_FILE).filename().c_str(), RTLD_NOW | RTLD_LOCAL);
    void* const found = beside != nullptr ? beside : dlopen(HOLOSUM_MATIO_FILE, RTLD_NOW | RTLD_LOCAL);
    if (found == nullptr) throw std::runtime_error(std::string("MAT files need libmatio: ") + dlerror());
    return found;
  }();
  void* const address = dlsym(library, function);
  if (address == nullptr) throw std::runtime_error(std::string("libmatio lacks ") + function);
  return address;
}
#endif

Matio::Matio() : lock_(library_mutex()) {
  Mat_LogInitFunc("holosum", [](int level, const char* message) {
    if ((level & (MATIO_LOG_LEVEL_ERROR | MATIO_LOG_LEVEL_CRITICAL)) != 0 && complaint().empty()) complaint() = message;
  });
  complaint().clear();
}

std::string Matio::take_complaint() { return std::exchange(complaint(), ""); }

}  // namespace holosum
