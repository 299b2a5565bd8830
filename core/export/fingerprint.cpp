#include "core/export/fingerprint.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "core/io/write/checksum.hpp"
#include "core/pipeline/bands.hpp"
#include "core/settings/table.hpp"

namespace holosum {
namespace {

constexpr size_t kPieceBytes = 1 << 22;

/// The sources stand for the scene's files, and the device that ran for the one that was asked for.
bool changes_bytes(const Setting& setting) {
  return setting.stage > Stage::kLoad && setting.stage != Stage::kLaunch && setting.stage <= Stage::kCalibrate;
}

/// Another build may round in another way, or plan other tiles, whatever its version.
uint32_t build_checksum() {
#ifdef _WIN32
  static const uint32_t sum = file_checksum(_wpgmptr != nullptr ? std::filesystem::path(_wpgmptr) : _pgmptr);
#else
  static const uint32_t sum = file_checksum("/proc/self/exe");
#endif
  return sum;
}

/// In the order of the sources, since that of the entries differs from run to run.
uint32_t weights_checksum(uint32_t sum, Memory& memory, const Visibility& visibility, size_t sources) {
  if (visibility.entries == nullptr) return sum;
  const size_t each = visibility.views.nodes();
  const auto weights = download(memory, DeviceSpan(visibility.weights, visibility.entry_count * each));
  for (const uint32_t entry : download(memory, DeviceSpan(visibility.entries, sources))) {
    if (entry != Visibility::kClear) sum = checksum(sum, std::span(weights).subspan(entry * each, each));
  }
  return sum;
}

uint32_t sources_checksum(Pipeline& pipeline, int64_t number) {
  constexpr size_t kPiece = kPieceBytes / sizeof(Source);
  uint32_t sum = 0;
  for (int channel = 0; channel < std::ssize(pipeline.modulation().channels); ++channel) {
    const DeviceSpan<const Source> sources = pipeline.sources(channel, number);
    for (size_t first = 0; first < sources.size(); first += kPiece) {
      const auto piece = sources.subspan(first, std::min(kPiece, sources.size() - first));
      sum = checksum(sum, download(pipeline.backend().memory(), piece));
    }
    sum = weights_checksum(sum, pipeline.backend().memory(), pipeline.sum(channel, number).visibility, sources.size());
  }
  return sum;
}

}  // namespace

uint32_t file_checksum(const std::filesystem::path& path) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent)) return 0;  // A pipe can be read only once.
  std::ifstream file(path, std::ios::binary);
  std::vector<char> piece(size_t{1} << 18);
  uint32_t sum = 0;
  while (file.read(piece.data(), std::ssize(piece)).gcount() > 0) {
    sum = checksum(sum, std::span(piece).first(file.gcount()));
  }
  return sum;
}

std::string fingerprint(Pipeline& pipeline, int64_t number) {
  Settings settings = pipeline.settings();
  settings.band_rows = plan_bands(settings).rows;
  std::string lines = fmt::format("the build of holosum is {:08x}\n", build_checksum());
  for (const Setting& setting : all_settings()) {
    if (!changes_bytes(setting)) continue;
    std::string text = setting.format(settings);
    if (setting.kind() == SettingKind::kPath || setting.is_path(text)) {
      text = text.empty() ? "none" : fmt::format("a file with the checksum {:08x}", file_checksum(text));
    }
    lines += fmt::format("{} is {}\n", setting.name, text);
  }
  const DeviceDescription& device = pipeline.backend().description();
  lines += fmt::format("the device is {}\n", device.gpu ? device.name : "a CPU with " + device.instructions);
  if (!is_pattern(settings)) {
    lines += fmt::format("the scene's checksum is {:08x}\n", sources_checksum(pipeline, number));
  }
  return lines;
}

std::string first_difference(const std::string& found, const std::string& expected) {
  constexpr std::string_view kVerb = " is ";
  std::istringstream ours(found), theirs(expected);
  std::string our, their;
  while (std::getline(ours, our) && std::getline(theirs, their)) {
    if (our == their) continue;
    const size_t value = our.find(kVerb) + kVerb.size();
    if (their.starts_with(our.substr(0, value))) return fmt::format("{}, not {}", our, their.substr(value));
    break;
  }
  return "the build of holosum is not the same";
}

}  // namespace holosum
