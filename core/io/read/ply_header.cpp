#include "core/io/read/ply_header.hpp"

#include <algorithm>
#include <array>

#include "core/io/read/cells.hpp"
#include "core/io/read/cloud_writer.hpp"
#include "core/io/read/lines.hpp"

namespace holosum {
namespace {

using Words = std::vector<std::string_view>;

std::string_view rest_of(std::string_view line, std::string_view word) {
  return trimmed(line.substr(word.data() - line.data()));
}

Scalar parse_type(std::string_view word) {
  // In the order of Scalar.
  constexpr std::array<std::string_view, 11> kClassic{"char", "uchar", "short", "ushort", "int",   "uint",
                                                      "long", "ulong", "half",  "float",  "double"};
  constexpr std::array<std::string_view, 11> kSized{"int8",  "uint8",  "int16",   "uint16",  "int32",  "uint32",
                                                    "int64", "uint64", "float16", "float32", "float64"};
  const std::string name = lower_case(word);
  for (size_t index = 0; index < kSized.size(); ++index) {
    if (name == kClassic[index] || name == kSized[index]) return static_cast<Scalar>(index);
  }
  refuse_at(word, "{} is not a PLY type", excerpt(word));
}

Column parse_property(const Words& words, std::string_view line) {
  const bool list = words.size() > 1 && lower_case(words[1]) == "list";
  const size_t name = list ? 4 : 2;
  if (words.size() <= name) refuse_at(line, "{} lacks a type or a name", excerpt(trimmed(line)));
  // The rest of the line, since names are written with spaces and units in them.
  Column column{.name = lower_case(rest_of(line, words[name])), .type = parse_type(words[name - 1])};
  if (list) column.list_count = parse_type(words[2]);
  return column;
}

PlyElement parse_element(const Words& words, std::string_view line) {
  const std::optional<int64_t> count = words.size() == 3 ? parse_count(words[2]) : std::nullopt;
  if (!count) refuse_at(line, "{} needs a name and a count", excerpt(trimmed(line)));
  const std::string name = lower_case(words[1]);
  return {.name = name == "vertices" ? "vertex" : name, .count = *count, .line = line};
}

void parse_format(const Words& words, std::string_view line, PlyHeader& header) {
  const std::string format = words.size() > 1 ? lower_case(words[1]) : "";
  header.ascii = format == "ascii";
  header.big_endian = format == "binary_big_endian";
  if (!header.ascii && !header.big_endian && format != "binary_little_endian") {
    refuse_at(line, "the format {} is none of ascii, binary_little_endian and binary_big_endian", excerpt(format));
  }
}

void check_vertices(const PlyHeader& header) {
  const PlyElement* const vertices = header.find("vertex");
  if (vertices == nullptr) refuse("the header has no vertex element");
  if (vertices->count == 0) refuse_at(vertices->line, "the file holds no points");
  if (vertices->count > kMostPoints) {
    refuse_at(vertices->line, "the header counts {} points, more than the limit of {}", vertices->count, kMostPoints);
  }
  if (std::ranges::count(header.elements, "vertex", &PlyElement::name) > 1) refuse("there are two vertex elements");
}

}  // namespace

int PlyElement::find(std::string_view property) const {
  const auto found = std::ranges::find(properties, property, &Column::name);
  return found == properties.end() ? -1 : static_cast<int>(found - properties.begin());
}

bool PlyElement::has_lists() const {
  return std::ranges::any_of(properties, [](const Column& column) { return column.list_count.has_value(); });
}

const PlyElement* PlyHeader::find(std::string_view element) const {
  const auto found = std::ranges::find(elements, element, &PlyElement::name);
  return found == elements.end() ? nullptr : &*found;
}

PlyHeader parse_ply_header(std::string_view bytes) {
  PlyHeader header{.ending = line_ending(bytes.substr(0, kMostHeaderBytes))};
  std::string_view rest = without_byte_order_mark(bytes.substr(0, kMostHeaderBytes));
  if (lower_case(trimmed(take_line(rest, header.ending))) != "ply") refuse("a PLY file starts with the line \"ply\"");
  bool has_format = false;
  while (!rest.empty()) {
    const std::string_view line = take_line(rest, header.ending);
    const Words words = split_cells(line);
    const std::string keyword = words.empty() ? "" : lower_case(words[0]);
    // Any other line is a comment, with the keyword or, from some writers, without.
    if (keyword == "format") {
      parse_format(words, line, header);
      has_format = true;
    } else if (keyword == "element") {
      header.elements.push_back(parse_element(words, line));
    } else if (keyword == "property") {
      if (header.elements.empty()) refuse_at(line, "a property comes before any element");
      header.elements.back().properties.push_back(parse_property(words, line));
    } else if (keyword == "comment" && words.size() > 2 && lower_case(words[1]) == "texturefile") {
      header.texture_files.emplace_back(rest_of(line, words[2]));
    } else if (keyword == "end_header") {
      if (!has_format) refuse_at(line, "the header has no format line");
      check_vertices(header);
      header.body = bytes.substr(rest.data() - bytes.data());
      return header;
    }
  }
  refuse("there is no end_header in the first {} bytes", rest.data() - bytes.data());
}

}  // namespace holosum
