#include "core/device/host_memory.hpp"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#ifdef _WIN32
#include <windows.h>
#else
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#endif

namespace holosum {

#ifdef _WIN32

size_t available_host_bytes() {
  MEMORYSTATUSEX status{sizeof(status)};
  return GlobalMemoryStatusEx(&status) ? status.ullAvailPageFile : std::numeric_limits<size_t>::max();
}

// Windows grants only what it can fill.
size_t fillable_host_bytes() { return std::numeric_limits<size_t>::max(); }
size_t unfilled_bytes(const void* /*array*/, size_t /*bytes*/) { return 0; }

#else

namespace {

namespace fs = std::filesystem;

constexpr size_t kUnlimited = std::numeric_limits<size_t>::max();
constexpr size_t kKibibyte = 1024;

/// The number after the word `key` or, with none, at the start of the file.
std::optional<size_t> number_in(const fs::path& path, std::string_view key = {}) {
  std::ifstream file(path);
  for (std::string word; word != key && file >> word;) {
  }
  size_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

size_t left_of(size_t limit, size_t used) { return limit - std::min(limit, used); }

/// The limit of every group above the process holds too. Cached files do not count, since they give way.
size_t left_in_control_groups() {
  size_t least = kUnlimited;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const fs::path root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (fs::path group = line.substr(line.find(":/") + 1);; group = group.parent_path()) {
      const fs::path folder = root / group.relative_path();
      if (const auto limit = number_in(folder / (unified ? "memory.max" : "memory.limit_in_bytes"))) {
        const size_t used = number_in(folder / "memory.stat", unified ? "anon" : "total_rss").value_or(0);
        least = std::min(least, left_of(*limit, used));
      }
      if (!group.has_relative_path()) break;
    }
  }
  return least;
}

template <class Resource>
size_t left_under_limit(Resource resource, std::string_view used) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return kUnlimited;
  return left_of(limit.rlim_cur, number_in("/proc/self/status", used).value_or(0) * kKibibyte);
}

}  // namespace

size_t fillable_host_bytes() {
  const std::optional<size_t> free = number_in("/proc/meminfo", "MemAvailable:");
  const size_t swap = number_in("/proc/meminfo", "SwapFree:").value_or(0);
  return std::min(free ? (*free + swap) * kKibibyte : kUnlimited, left_in_control_groups());
}

size_t available_host_bytes() {
  return std::min(
      {fillable_host_bytes(), left_under_limit(RLIMIT_AS, "VmSize:"), left_under_limit(RLIMIT_DATA, "VmData:")});
}

size_t unfilled_bytes(const void* array, size_t bytes) {
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  const size_t lead = reinterpret_cast<uintptr_t>(array) % page;
  std::vector<unsigned char> resident((lead + bytes + page - 1) / page);
  if (mincore(const_cast<char*>(static_cast<const char*>(array)) - lead, lead + bytes, resident.data()) != 0) return 0;
  return page * std::ranges::count_if(resident, [](unsigned char state) { return (state & 1U) == 0; });
}

#endif

}  // namespace holosum
