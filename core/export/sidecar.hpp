// The settings file that an export writes beside each of its files.
#pragma once

#include <filesystem>
#include <list>
#include <optional>
#include <string>

#include "core/export/plan.hpp"
#include "core/io/write/output_file.hpp"
#include "core/settings/settings.hpp"

namespace holosum {

/// The contents of the one beside `output`. They end with their own checksum, which shows later edits.
std::string sidecar_text(const Settings& settings, const std::filesystem::path& output,
                         Product product = Product::kHologram);

/// Whether an export wrote this settings file, even if it has been edited since. A user's own is not one.
bool is_sidecar(const std::filesystem::path& file);

/// Whether the one beside `output` is an export's, and of a hologram.
bool is_exported_hologram(const std::filesystem::path& output);

/// What the one beside `output` says, if it is there and can be read.
std::optional<Settings> read_sidecar(const std::filesystem::path& output);

/// Gives closed outputs and their sidecars their names, with no other export's coming between them. A sidecar whose
/// edits would be lost is first copied to a free name, such as a.png.kept-1.toml. Returns those copies.
Paths commit_with_sidecars(std::list<OutputFile>& files);

/// A seal is a last comment in the sidecar. It ties the finished output's bytes to a line on what went into them.
void seal_output(const std::filesystem::path& output, const std::string& inputs);
/// That line, if the output has a seal and is still as it was sealed.
std::optional<std::string> sealed_inputs(const std::filesystem::path& output);

}  // namespace holosum
