// The Point Cloud Library's format. Its VIEWPOINT is the sensor's pose, which PCL does not apply to the points either.
#include <liblzf/lzf.h>

#include <map>

#include "core/io/read/formats.hpp"
#include "core/io/read/records.hpp"
#include "core/io/read/text_points.hpp"

namespace holosum {
namespace {

using Words = std::vector<std::string_view>;

struct PcdHeader {
  std::vector<Column> fields;
  int64_t points = 0;
  std::string_view points_line, data, body;
  char ending = '\n';
};

int64_t bounded_count(std::string_view word, int64_t most) {
  const std::optional<int64_t> count = parse_count(word);
  if (!count) refuse_at(word, "{} is not a count", excerpt(word));
  if (*count > most) refuse_at(word, "the header counts {}, more than the limit of {}", *count, most);
  return *count;
}

/// The header's lines by their keyword in lower case. Each keeps that keyword as its first word.
using Entries = std::map<std::string, Words>;

std::vector<Column> parse_fields(Entries& entries) {
  const Words& names = entries[entries.contains("fields") ? "fields" : "columns"];
  if (names.size() < 2) refuse("the header has no FIELDS");
  const auto entry = [&](const char* keyword, size_t field) -> std::optional<std::string_view> {
    const Words& words = entries[keyword];
    if (words.empty()) return std::nullopt;
    if (words.size() != names.size()) {
      refuse_at(words[0], "{} has {} entries for {} fields", words[0], words.size() - 1, names.size() - 1);
    }
    return words[field];
  };
  std::vector<Column> fields;
  for (size_t field = 1; field < names.size(); ++field) {
    const auto size = entry("size", field), kind = entry("type", field), count = entry("count", field);
    const auto type = scalar_of(kind ? lower_case(*kind)[0] : 'f', size ? bounded_count(*size, 8) : 4);
    if (!type) refuse_at(names[field], "the TYPE and SIZE of {} make no number type", excerpt(names[field]));
    // PCL reads a COUNT of 0 as 1.
    const int64_t repeat = count ? std::max(int64_t{1}, bounded_count(*count, 1 << 20)) : 1;
    fields.push_back({.name = std::string(names[field]), .type = *type, .repeat = repeat});
  }
  return fields;
}

void parse_point_count(Entries& entries, PcdHeader& header) {
  const auto count = [&](const char* keyword) -> std::optional<int64_t> {
    const Words& words = entries[keyword];
    if (words.size() < 2) return std::nullopt;
    header.points_line = words[0];
    return bounded_count(words[1], kMostPoints);
  };
  const int64_t height = count("height").value_or(1);
  const std::optional<int64_t> width = count("width");
  const std::optional<int64_t> points = count("points");
  if (!points && !width) refuse("the header has neither POINTS nor WIDTH");
  header.points = points ? *points : *width * height;
  if (width && *width * height != 0 && *width * height != header.points) {
    refuse_at(header.points_line, "POINTS is {}, but WIDTH times HEIGHT is {}", header.points, *width * height);
  }
  if (header.points == 0) refuse_at(header.points_line, "the file holds no points");
  check_point_count(header.points);
}

PcdHeader parse_header(std::string_view bytes) {
  PcdHeader header{.ending = line_ending(bytes.substr(0, kMostHeaderBytes))};
  Entries entries;
  std::string_view rest = without_byte_order_mark(bytes.substr(0, kMostHeaderBytes));
  while (!entries.contains("data")) {
    if (rest.empty()) refuse("there is no DATA line in the first {} bytes", rest.data() - bytes.data());
    const Words words = split_cells(take_line(rest, header.ending));
    if (!words.empty()) entries[lower_case(words[0])] = words;
  }
  header.data = entries["data"].back();
  header.body = bytes.substr(rest.data() - bytes.data());
  header.fields = parse_fields(entries);
  parse_point_count(entries, header);
  return header;
}

Cloud read_ascii(const PcdHeader& header, const ColumnMap& mapping, Workers& workers) {
  const Rows rows(header.body, header.ending, workers);
  if (rows.size() != header.points) {
    refuse_at(header.points_line, "the header counts {} points, but the file holds {}", header.points, rows.size());
  }
  CloudWriter writer(mapping, header.points, workers);
  put_text_rows(rows, 0, {.columns = header.fields}, writer);
  return writer.finish();
}

Cloud read_binary(const PcdHeader& header, const ColumnMap& mapping, const SceneFile& file) {
  const int64_t size = record_size(header.fields);
  require_records(file.bytes, header.body, header.points, size, "points");
  require_no_more_records(file.bytes, header.body.substr(header.points * size), size);
  CloudWriter writer(mapping, header.points, file.workers);
  writer.put_all(record_columns(header.fields, header.body));
  return writer.finish();
}

Bulk<char> decompressed(const PcdHeader& header, std::string_view file) {
  constexpr int64_t kBestRatio = 88;  // LZF's longest copy gives 264 bytes for 3.
  require_records(file, header.body, 2, sizeof(uint32_t), "sizes");
  const auto packed = load<uint32_t>(&header.body[0]);
  const auto unpacked = load<uint32_t>(&header.body[sizeof(uint32_t)]);
  const std::string_view data = header.body.substr(2 * sizeof(uint32_t));
  require_records(file, data, packed, 1, "compressed bytes");
  const auto offset = data.data() - file.data();
  if (unpacked / header.points != record_size(header.fields) || unpacked % header.points != 0) {
    refuse("the data at byte {} unpacks to {} bytes, which is not {} points", offset, unpacked, header.points);
  }
  Bulk<char> bytes(unpacked <= packed * kBestRatio ? unpacked : 0);
  if (bytes.empty() || lzf_decompress(&data.front(), packed, bytes.data(), unpacked) != unpacked) {
    refuse("the compressed data at byte {} is damaged", offset);
  }
  return bytes;
}

/// Compressed data holds all of one field, and then all of the next.
Cloud read_compressed(const PcdHeader& header, const ColumnMap& mapping, const SceneFile& file) {
  const Bulk<char> bytes = decompressed(header, file.bytes);
  std::vector<Strided> columns;
  const char* start = bytes.data();
  for (const Column& field : header.fields) {
    columns.push_back({.start = start, .stride = size_of(field.type) * field.repeat, .type = field.type});
    start += columns.back().stride * header.points;
  }
  CloudWriter writer(mapping, header.points, file.workers);
  writer.put_all(columns);
  return writer.finish();
}

}  // namespace

void check_pcd_header(std::string_view start) { parse_header(start); }

Cloud read_pcd(const SceneFile& file) {
  PcdHeader header = parse_header(file.bytes);
  const std::string data = lower_case(header.data);
  // PCL writes its padding fields into plain binary data alone.
  if (data != "binary") std::erase_if(header.fields, [](const Column& field) { return field.name == "_"; });
  const ColumnMap mapping = map_columns(header.fields);
  require_position(mapping, header.fields);
  if (data == "ascii") return read_ascii(header, mapping, file.workers);
  if (data == "binary") return read_binary(header, mapping, file);
  if (data == "binary_compressed") return read_compressed(header, mapping, file);
  refuse_at(header.data, "DATA {} is none of ascii, binary and binary_compressed", excerpt(header.data));
}

}  // namespace holosum
