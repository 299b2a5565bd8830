#include "core/export/fingerprint.hpp"

#include <fmt/format.h>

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

std::string file_checksum(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::vector<char> piece(kPieceBytes);
  uint32_t sum = 0;
  while (file.read(piece.data(), kPieceBytes).gcount() > 0) sum = checksum(sum, std::span(piece).first(file.gcount()));
  return fmt::format("a file with the checksum {:08x}", sum);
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
  }
  return sum;
}

}  // namespace

std::string fingerprint(Pipeline& pipeline, int64_t number) {
  Settings settings = pipeline.settings();
  settings.band_rows = plan_bands(settings).rows;
  std::string lines;
  for (const Setting& setting : all_settings()) {
    if (!changes_bytes(setting)) continue;
    const std::string text = setting.format(settings);
    const bool is_path = setting.kind() == SettingKind::kPath;
    lines += fmt::format("{} is {}\n", setting.name, !is_path ? text : text.empty() ? "none" : file_checksum(text));
  }
  const DeviceDescription& device = pipeline.backend().description();
  lines += fmt::format("the device is {}\n", device.gpu ? device.name : "a CPU with " + device.instructions);
  if (frame_source(settings).has_scene) {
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
  return "the version of holosum is another";
}

}  // namespace holosum
