#include "core/export/sidecar.hpp"

#include <fmt/format.h>

#include <fstream>

#include "core/base/error.hpp"
#include "core/export/fingerprint.hpp"
#include "core/io/settings/settings_file.hpp"
#include "core/settings/validate.hpp"

namespace holosum {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFirstLine = "# holosum settings";
constexpr std::string_view kMark = "# An export wrote this file, and the next one to the same name replaces it.";
constexpr std::string_view kOfReconstruction = "# It lies beside a reconstruction.\n";

std::string text_of(const fs::path& file) {
  std::error_code absent;
  const uintmax_t bytes = fs::file_size(file, absent);
  std::string text(absent ? 0 : std::min<uintmax_t>(bytes, kMostSettingsFileBytes), '\0');
  std::ifstream stream(file, std::ios::binary);
  text.resize(stream.read(text.data(), std::ssize(text)).gcount());
  return text;
}

std::string seal_opening(const fs::path& output) {
  return fmt::format("# Checksums for --resume: output {:08x}, ", file_checksum(output));
}

}  // namespace

std::string sidecar_text(const Settings& settings, const fs::path& output, Product product) {
  return fmt::format("{}\n{}\n{}", format_settings(settings, settings_file_beside(output)), kMark,
                     product == Product::kReconstruction ? kOfReconstruction : "");
}

// Format 1 does not require the mark. Without it, a sidecar has what a render found, or the file that it describes.
bool is_sidecar(const fs::path& file) {
  const std::string text = text_of(file);
  if (text.find(kMark) != std::string::npos) return true;
  if (!text.starts_with(kFirstLine)) return false;
  std::error_code absent;
  if (const fs::path output = fs::path(file).replace_extension();
      output.has_extension() && fs::exists(output, absent)) {
    return true;
  }
  try {
    return !parse_settings(text, file).recorded.rms.empty();
  } catch (const InputError&) {
    return false;
  }
}

bool is_exported_hologram(const fs::path& output) {
  const fs::path file = settings_file_beside(output);
  return is_sidecar(file) && text_of(file).find(kOfReconstruction) == std::string::npos;
}

std::optional<Settings> read_sidecar(const fs::path& output) {
  try {
    return read_settings_file(settings_file_beside(output));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

// A seal that is cut short, or missing, only has the frame rendered again.
void seal_output(const fs::path& output, const std::string& inputs) {
  std::ofstream(settings_file_beside(output), std::ios::binary | std::ios::app) << seal_opening(output) + inputs + "\n";
}

std::optional<std::string> sealed_inputs(const fs::path& output) {
  std::error_code absent;
  if (!fs::exists(output, absent)) return std::nullopt;
  const std::string text = text_of(settings_file_beside(output)), opening = seal_opening(output);
  const size_t found = text.rfind(opening);
  if (found == std::string::npos) return std::nullopt;
  const size_t start = found + opening.size();
  return text.substr(start, text.find_first_of("\r\n", start) - start);
}

}  // namespace holosum
