// A glTF file's description, and the numbers behind it, however they are packed. All throw InputError.
#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <vector>

#include "core/io/read/formats.hpp"

namespace holosum {

using Json = nlohmann::json;

/// The whole number, from 0, that an object has under `key`. Without a fallback, it must have one.
int64_t whole_in(const Json& object, const char* key, std::optional<int64_t> fallback = {});

/// The entries of an object's list, which it may lack.
std::span<const Json> entries(const Json& object, const char* list);

/// What a "data:" URI holds.
std::string bytes_in_uri(std::string_view uri);

/// An object's extension of that name, or null.
const Json* extension_of(const Json& object, const char* name);

/// Items of `width` numbers each. Whole numbers that are marked as normalised have been scaled to 1.
struct GltfValues {
  int64_t width = 1;
  Bulk<double> numbers;

  [[nodiscard]] int64_t count() const { return std::ssize(numbers) / width; }
};

/// A primitive that Draco has packed.
struct DracoPrimitive {
  std::map<std::string, GltfValues> attributes;
  GltfValues indices;  ///< None for points.
};

class GltfData {
 public:
  explicit GltfData(const SceneFile& file);

  [[nodiscard]] const Json& document() const { return document_; }
  /// An entry of one of the document's lists, such as "accessors".
  [[nodiscard]] const Json& entry(const char* list, int64_t index) const;
  /// The buffers that have been read from files beside it.
  [[nodiscard]] const std::vector<std::filesystem::path>& files() const { return files_; }
  /// Of the file and those buffers.
  [[nodiscard]] int64_t bytes_read() const { return bytes_read_; }

  /// A buffer view's bytes, unpacked if meshopt has packed them.
  std::string_view view(int64_t index);
  /// Its values are kept until forget_accessors().
  const GltfValues& accessor(int64_t index);
  void forget_accessors() { accessors_.clear(); }
  DracoPrimitive draco(const Json& primitive, const Json& extension);

 private:
  std::string_view buffer(int64_t index);
  std::string_view stored_bytes(const Json& view);
  std::string_view unpack(const Json& meshopt);
  Bulk<double> numbers(const Json& place, int64_t type, int64_t count, int64_t width);

  const SceneFile* file_;
  int64_t bytes_read_;
  Json document_;
  std::string_view binary_;
  std::map<int64_t, std::string_view> buffers_, views_;
  std::map<int64_t, GltfValues> accessors_;
  std::deque<std::string> storage_;
  std::vector<std::filesystem::path> files_;
};

}  // namespace holosum
