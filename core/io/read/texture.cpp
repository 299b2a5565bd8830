#include "core/io/read/texture.hpp"
#include "core/io/read/picture.hpp"

#include <algorithm>
#include <string>
#include <system_error>

namespace holosum {
namespace {

template <typename Read>
int add_texture(Cloud& cloud, Read read) {
  try {
    cloud.textures.push_back(read());
    return static_cast<int>(cloud.textures.size()) - 1;
  } catch (const InputError& error) {
    cloud.notes.push_back(fmt::format("A texture is left out: {}.", error.what()));
  } catch (const std::system_error&) {
    cloud.notes.emplace_back("A texture is left out: its name is not UTF-8.");
  }
  return -1;
}

std::filesystem::path locate(std::string_view name, const SceneFile& file) {
  std::u8string written(name.begin(), name.end());
  std::ranges::replace(written, u8'\\', u8'/');
  const std::filesystem::path folder = file.settings.scene.parent_path();
  const std::filesystem::path named = folder / written;
  // Exporters often write the path that the texture had on the author's machine.
  std::error_code ignored;
  return std::filesystem::exists(named, ignored) ? named : folder / named.filename();
}

}  // namespace

void name_texture_file(std::string_view name, const SceneFile& file, Cloud& cloud) {
  try {
    cloud.named_files.push_back(locate(name, file));
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): a name that is not UTF-8 is no file's.
  }
}

int add_texture_file(std::string_view name, const SceneFile& file, Cloud& cloud) {
  return add_texture(cloud, [&] { return read_picture(locate(name, file)); });
}

int add_embedded_texture(std::string_view bytes, Cloud& cloud) {
  return add_texture(cloud, [&] { return decode_picture(bytes); });
}

}  // namespace holosum
