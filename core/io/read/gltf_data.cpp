#include "core/io/read/gltf_data.hpp"

#include <draco/compression/decode.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>
#include <meshoptimizer.h>

#include <algorithm>
#include <assimp/Base64.hpp>

#include "core/io/read/cloud_writer.hpp"
#include "core/io/read/gltf.hpp"
#include "core/io/read/records.hpp"

namespace holosum {
namespace {

bool is_within_depth(const Json& value, int levels) {
  if (!value.is_structured()) return true;
  return levels > 0 &&
         std::ranges::all_of(value, [&](const Json& inner) { return is_within_depth(inner, levels - 1); });
}

/// Takes a GLB's next chunk off `rest`.
std::string_view take_chunk(std::string_view file, std::string_view& rest) {
  if (rest.size() < 8) return {};
  const int64_t size = load<uint32_t>(&rest.front());
  require_records(file, rest.substr(8), size, 1, "bytes");
  const std::string_view chunk = rest.substr(8, size);
  rest.remove_prefix(8 + size);
  return chunk;
}

Scalar scalar_of(int64_t component_type) {
  using enum Scalar;
  constexpr int64_t kFirst = 5120;
  constexpr std::array kTypes{kInt8, kUint8, kInt16, kUint16, kInt32, kUint32, kFloat};
  if (component_type < kFirst || component_type >= kFirst + std::ssize(kTypes))
    refuse("{} is not a type of component", component_type);
  return kTypes[component_type - kFirst];
}

int64_t width_of(const std::string& type) {
  const int64_t width = type == "SCALAR" ? 1
                        : type == "VEC2" ? 2
                        : type == "VEC3" ? 3
                        : type == "VEC4" ? 4
                        : type == "MAT4" ? 16
                                         : 0;
  if (width == 0) refuse("an accessor of the type {} is not one of a mesh's", excerpt(type));
  return width;
}

void normalise(const Json& accessor, GltfValues& values) {
  const Scalar type = scalar_of(whole_in(accessor, "componentType"));
  if (!accessor.value("normalized", false) || !is_integer(type)) return;
  const bool is_signed = type == Scalar::kInt8 || type == Scalar::kInt16 || type == Scalar::kInt32;
  const double one = std::ldexp(1.0, static_cast<int>(8 * size_of(type)) - (is_signed ? 1 : 0)) - 1;
  for (double& number : values.numbers) number = std::max(number / one, -1.0);
}

void require_stride(bool fits, int64_t stride, const std::string& kind) {
  if (!fits) refuse("meshopt's {} cannot have these items of {} bytes", excerpt(kind), stride);
}

void undo_filter(const std::string& filter, std::string& bytes, int64_t count, int64_t stride) {
  if (filter == "NONE") return;
  const bool four_parts = filter == "OCTAHEDRAL" || filter == "COLOR";
  if (!four_parts && filter != "QUATERNION" && filter != "EXPONENTIAL")
    refuse("meshopt has no filter {}", excerpt(filter));
  require_stride(filter == "EXPONENTIAL" || stride == 8 || (four_parts && stride == 4), stride, filter);
  const auto undo = filter == "OCTAHEDRAL"   ? meshopt_decodeFilterOct
                    : filter == "COLOR"      ? meshopt_decodeFilterColor
                    : filter == "QUATERNION" ? meshopt_decodeFilterQuat
                                             : meshopt_decodeFilterExp;
  undo(bytes.data(), count, stride);
}

/// Draco makes room for the points and faces that its header counts before it looks for them.
void check_draco_counts(std::string_view packed) {
  constexpr int64_t kFew = 1 << 20, kMostPerByte = 1024;
  if (packed.size() < 11) return;
  const bool is_mesh = packed[7] == draco::TRIANGULAR_MESH;
  draco::DecoderBuffer rest;
  rest.Init(packed.data() + 11, packed.size() - 11);
  if (draco::GeometryMetadata metadata; (load<uint16_t>(&packed[9]) & METADATA_FLAG_MASK) != 0)
    draco::MetadataDecoder().DecodeGeometryMetadata(&rest, &metadata);
  if (is_mesh && packed[8] == draco::MESH_EDGEBREAKER_ENCODING) rest.Advance(1);
  // Before version 2.2, the counts of a mesh that is stored in sequence are of fixed width too.
  const bool varying = is_mesh && packed[5] >= 2 && (packed[6] >= 2 || packed[8] == draco::MESH_EDGEBREAKER_ENCODING);
  for (int index = 0; index < (is_mesh ? 2 : 1); ++index) {
    uint32_t count = 0;
    varying ? draco::DecodeVarint(&count, &rest) : rest.Decode(&count);
    if (count > kFew + kMostPerByte * std::ssize(packed))
      refuse("{} bytes of Draco's cannot hold {} points or faces", packed.size(), count);
  }
}

GltfValues values_of(const draco::PointAttribute& attribute, uint32_t points) {
  GltfValues values{attribute.num_components()};
  values.numbers.resize(points * values.width);
  for (uint32_t point = 0; point < points; ++point) {
    if (!attribute.ConvertValue(attribute.mapped_index(draco::PointIndex(point)),
                                &values.numbers[point * values.width])) {
      refuse("Draco's data holds a value that is no number");
    }
  }
  return values;
}

}  // namespace

int64_t whole_in(const Json& object, const char* key, std::optional<int64_t> fallback) {
  constexpr double kLargest = 0x1p40;
  const auto found = object.find(key);
  if (found == object.end() && fallback) return *fallback;
  const double value = found != object.end() && found->is_number() ? found->get<double>() : -1;
  if (!(value >= 0 && value < kLargest) || value != std::floor(value))
    refuse("a {} is missing, or is no whole number from 0", excerpt(key));
  return static_cast<int64_t>(value);
}

std::span<const Json> entries(const Json& object, const char* list) {
  return object.contains(list) ? std::span(object[list].get_ref<const Json::array_t&>()) : std::span<const Json>();
}

std::string bytes_in_uri(std::string_view uri) {
  // The decoder takes some other characters for data, and leaks its result where it throws.
  constexpr const char* kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
  const std::string text(uri.substr(uri.find(',') + 1));
  if (text.size() % 4 != 0 || text.find_first_not_of(kDigits) != std::string::npos)
    refuse("the data of {} is not in base64", excerpt(uri));
  const std::vector<uint8_t> bytes = Assimp::Base64::Decode(text);
  return {bytes.begin(), bytes.end()};
}

const Json* extension_of(const Json& object, const char* name) {
  const auto extensions = object.find("extensions");
  return extensions != object.end() && extensions->contains(name) ? &(*extensions)[name] : nullptr;
}

GltfData::GltfData(const SceneFile& file) : file_(&file), bytes_read_(std::ssize(file.bytes)) {
  constexpr int kDeepest = 100;
  std::string_view text = file.bytes;
  if (file.bytes.starts_with("glTF")) {
    require_records(file.bytes, file.bytes, file.bytes.size() < 12 ? 12 : load<uint32_t>(&file.bytes[8]), 1, "bytes");
    std::string_view rest = file.bytes.substr(0, load<uint32_t>(&file.bytes[8]));
    rest.remove_prefix(std::min<size_t>(12, rest.size()));
    text = take_chunk(file.bytes, rest);
    if (!file.bytes.starts_with("glTF\1")) binary_ = take_chunk(file.bytes, rest);
  }
  try {
    document_ = Json::parse(text);
  } catch (const Json::parse_error& error) {
    refuse("the glTF's JSON is truncated or damaged at its byte {}", error.byte);
  }
  if (!document_.is_object() || !is_within_depth(document_, kDeepest)) refuse("this is not a glTF file");
}

const Json& GltfData::entry(const char* list, int64_t index) const {
  const auto found = document_.find(list);
  if (found == document_.end() || !found->is_array() || index >= std::ssize(*found))
    refuse("the file's {} have no number {}", list, index);
  return (*found)[index];
}

std::string_view GltfData::buffer(int64_t index) {
  if (const auto known = buffers_.find(index); known != buffers_.end()) return known->second;
  const Json& described = entry("buffers", index);
  if (!described.contains("uri")) return index == 0 ? binary_ : std::string_view();
  const auto& uri = described["uri"].get_ref<const std::string&>();
  if (uri.starts_with("data:")) return buffers_[index] = storage_.emplace_back(bytes_in_uri(uri));
  const std::string name = percent_decoded(uri);
  files_.push_back(file_->settings.scene.parent_path() / std::u8string(name.begin(), name.end()));
  bytes_read_ += std::ssize(
      storage_.emplace_back(decoded_file(files_.back(), [](std::string_view bytes) { return std::string(bytes); })));
  return buffers_[index] = storage_.back();
}

std::string_view GltfData::stored_bytes(const Json& view) {
  const std::string_view bytes = buffer(whole_in(view, "buffer"));
  const int64_t offset = whole_in(view, "byteOffset", 0), size = whole_in(view, "byteLength");
  if (offset + size > std::ssize(bytes)) {
    refuse("buffer {} is truncated: it has {} bytes, and a view of it ends at {}", whole_in(view, "buffer"),
           bytes.size(), offset + size);
  }
  return bytes.substr(offset, size);
}

std::string_view GltfData::unpack(const Json& meshopt) {
  constexpr int64_t kBestRatio = 1024, kWidestItem = 256;
  const std::string_view packed = stored_bytes(meshopt);
  const int64_t count = whole_in(meshopt, "count"), stride = whole_in(meshopt, "byteStride");
  const std::string mode = meshopt.value("mode", "");
  const bool vertices = mode == "ATTRIBUTES";
  if (!vertices && mode != "TRIANGLES" && mode != "INDICES") refuse("meshopt has no mode {}", excerpt(mode));
  require_stride(vertices ? stride > 0 && stride <= kWidestItem && stride % 4 == 0
                          : (stride == 2 || stride == 4) && (mode == "INDICES" || count % 3 == 0),
                 stride, mode);
  if (count * stride > kBestRatio * std::ssize(packed))
    refuse("{} bytes of meshopt's cannot hold {} items", packed.size(), count);

  std::string& bytes = storage_.emplace_back(count * stride, '\0');
  using Decode = int (*)(void*, size_t, size_t, const unsigned char*, size_t);
  const Decode decode = vertices              ? Decode{meshopt_decodeVertexBuffer}
                        : mode == "TRIANGLES" ? Decode{meshopt_decodeIndexBuffer}
                                              : Decode{meshopt_decodeIndexSequence};
  if (decode(bytes.data(), count, stride, reinterpret_cast<const uint8_t*>(packed.data()), packed.size()) != 0) {
    refuse("the data that meshopt packed is truncated or damaged");
  }
  if (vertices) undo_filter(meshopt.value("filter", "NONE"), bytes, count, stride);
  return bytes;
}

std::string_view GltfData::view(int64_t index) {
  if (const auto known = views_.find(index); known != views_.end()) return known->second;
  const Json& described = entry("bufferViews", index);
  const Json* meshopt = extension_of(described, "EXT_meshopt_compression");
  if (meshopt == nullptr) meshopt = extension_of(described, "KHR_meshopt_compression");
  return views_[index] = meshopt != nullptr ? unpack(*meshopt) : stored_bytes(described);
}

/// `place` names a view, and an offset into it.
Bulk<double> GltfData::numbers(const Json& place, int64_t type, int64_t count, int64_t width) {
  const Scalar scalar = scalar_of(type);
  const int64_t index = whole_in(place, "bufferView"), offset = whole_in(place, "byteOffset", 0),
                size = size_of(scalar);
  int64_t stride = whole_in(entry("bufferViews", index), "byteStride", 0);
  if (stride == 0) stride = width * size;
  const std::string_view bytes = view(index);
  const int64_t room = std::ssize(bytes) - offset - width * size;
  if (count == 0 || stride < width * size || room < 0 || count - 1 > room / stride)
    refuse("view {} does not hold the {} items of its accessor", index, count);
  Bulk<double> values(count * width);
  for (int64_t item = 0; item < count; ++item) {
    Strided{&bytes[offset + item * stride], size, scalar}.gather(0, std::span(values).subspan(item * width, width));
  }
  return values;
}

const GltfValues& GltfData::accessor(int64_t index) {
  if (const auto known = accessors_.find(index); known != accessors_.end()) return known->second;
  file_->workers.throw_if_stopped();
  const Json& described = entry("accessors", index);
  const int64_t count = whole_in(described, "count"), type = whole_in(described, "componentType");
  GltfValues values{width_of(described.value("type", ""))};
  if (described.contains("bufferView")) {
    values.numbers = numbers(described, type, count, values.width);
  } else {
    if (count == 0 || count > bytes_read_) refuse("accessor {} counts {} items, and has no data", index, count);
    values.numbers.assign(count * values.width, 0);
  }
  if (const auto sparse = described.find("sparse"); sparse != described.end()) {
    const int64_t changes = whole_in(*sparse, "count");
    const Bulk<double> places =
        numbers(sparse->at("indices"), whole_in(sparse->at("indices"), "componentType"), changes, 1);
    const Bulk<double> changed = numbers(sparse->at("values"), type, changes, values.width);
    for (int64_t i = 0; i < changes; ++i) {
      if (!(places[i] >= 0 && places[i] < static_cast<double>(count)))
        refuse("accessor {} has no item {}", index, places[i]);
      std::copy_n(&changed[i * values.width], values.width,
                  &values.numbers[static_cast<int64_t>(places[i]) * values.width]);
    }
  }
  normalise(described, values);
  return accessors_[index] = std::move(values);
}

DracoPrimitive GltfData::draco(const Json& primitive, const Json& extension) {
  file_->workers.throw_if_stopped();
  const std::string_view packed = view(whole_in(extension, "bufferView"));
  check_draco_counts(packed);
  draco::DecoderBuffer source;
  source.Init(packed.data(), packed.size());
  const auto decoded = draco::Decoder().DecodePointCloudFromBuffer(&source);
  if (!decoded.ok())
    refuse("the data that Draco packed is truncated or damaged; Draco says {}",
           excerpt(decoded.status().error_msg_string()));
  draco::PointCloud& points = *decoded.value();
  check_point_count(points.num_points());

  DracoPrimitive result;
  const Json& attributes = extension.at("attributes");
  for (const auto& [name, unused] : attributes.items()) {
    const int number = points.GetAttributeIdByUniqueId(static_cast<uint32_t>(whole_in(attributes, name.c_str())));
    if (number < 0 || points.attribute(number)->num_components() == 0) refuse("Draco's data lacks {}", excerpt(name));
    points.attribute(number)->set_normalized(false);
    GltfValues& values = result.attributes[name] = values_of(*points.attribute(number), points.num_points());
    if (points.attribute(number)->data_type() == draco::DT_FLOAT32 || !primitive.at("attributes").contains(name))
      continue;
    normalise(entry("accessors", whole_in(primitive["attributes"], name.c_str())), values);
  }
  if (const auto* const mesh = dynamic_cast<const draco::Mesh*>(&points)) {
    for (draco::FaceIndex face(0); face < mesh->num_faces(); ++face) {
      for (const draco::PointIndex corner : mesh->face(face)) result.indices.numbers.push_back(corner.value());
    }
  }
  return result;
}

}  // namespace holosum
