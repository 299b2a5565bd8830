#include "core/export/sidecar.hpp"

#include <fmt/format.h>

#include <fstream>
#include <set>
#include <sstream>

#include "core/base/error.hpp"
#include "core/export/fingerprint.hpp"
#include "core/io/settings/settings_file.hpp"
#include "core/io/write/checksum.hpp"
#include "core/io/write/folder_lock.hpp"
#include "core/settings/validate.hpp"

namespace holosum {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFirstLine = "# holosum settings";
constexpr std::string_view kMark = "# An export wrote this file, and the next one to the same name replaces it.";
constexpr std::string_view kOfReconstruction = "# It lies beside a reconstruction.\n";
constexpr std::string_view kOwnChecksum = "# If you edit it, that export keeps a copy. Its checksum is ";
constexpr std::string_view kSeal = "# Checksums for --resume: ";

std::string text_of(const fs::path& file) {
  std::error_code absent;
  const uintmax_t bytes = fs::file_size(file, absent);
  std::string text(absent ? 0 : std::min<uintmax_t>(bytes, kMostSettingsFileBytes), '\0');
  std::ifstream stream(file, std::ios::binary);
  text.resize(stream.read(text.data(), std::ssize(text)).gcount());
  return text;
}

std::string seal_opening(const fs::path& output) {
  return fmt::format("{}output {:08x}, ", kSeal, file_checksum(output));
}

std::string checksum_line(const std::string& text) {
  return fmt::format("{}{:08x}\n", kOwnChecksum, checksum(0, text));
}

/// Whether a settings file has a setting or a comment that `next` lacks, and that the user may have put there. Those of
/// earlier releases have no checksum to rule that out.
bool would_lose_edits(const fs::path& file, const std::string& next) {
  const std::string text = text_of(file);
  std::string body;
  bool loses_comment = false;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.ends_with('\r')) line.pop_back();
    if (line.starts_with(kOwnChecksum) || line.starts_with(kSeal)) continue;
    body += line + "\n";
    loses_comment |= line.find('#') != std::string::npos && next.find(line) == std::string::npos;
  }
  if (text.empty() || text.find(checksum_line(body)) != std::string::npos) return false;
  try {
    Settings edited = parse_settings(text, file);
    const Settings written = parse_settings(next, file);
    edited.recorded = written.recorded;
    return loses_comment || edited != written;
  } catch (const InputError&) {
    return true;
  }
}

fs::path keep_copy(const fs::path& file) {
  for (int number = 1;; ++number) {
    fs::path copy = with_suffix(file, fmt::format(".kept-{}", number));
    if (!fs::exists(fs::symlink_status(copy)) && fs::copy_file(file, copy)) return copy;
  }
}

}  // namespace

std::string sidecar_text(const Settings& settings, const fs::path& output, Product product) {
  const std::string text = fmt::format("{}\n{}{}\n", format_settings(settings, settings_file_beside(output)),
                                       product == Product::kReconstruction ? kOfReconstruction : "", kMark);
  return text + checksum_line(text);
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

Paths commit_with_sidecars(std::list<OutputFile>& files) {
  std::set<fs::path> folders;  // In one order, or two exports could wait for each other.
  for (const OutputFile& file : files) folders.insert(file.temporary().parent_path());
  const std::list<FolderLock> locks(folders.begin(), folders.end());
  Paths kept;
  for (const OutputFile& file : files) {
    if (is_settings_file(file.name()) && would_lose_edits(file.name(), text_of(file.temporary()))) {
      kept.push_back(keep_copy(file.name()));
    }
  }
  for (OutputFile& file : files) file.commit();
  return kept;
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
