#include "core/io/read/records.hpp"

#include "core/io/read/input.hpp"

namespace holosum {

int64_t record_size(std::span<const Column> columns) {
  int64_t size = 0;
  for (const Column& column : columns) size += size_of(column.type) * column.repeat;
  return size;
}

std::vector<Strided> record_columns(std::span<const Column> columns, std::string_view records, bool big_endian) {
  const char* start = &records.front();
  const int64_t stride = record_size(columns);
  std::vector<Strided> views;
  views.reserve(columns.size());
  for (const Column& column : columns) {
    views.push_back({.start = start, .stride = stride, .type = column.type, .big_endian = big_endian});
    start += size_of(column.type) * column.repeat;
  }
  return views;
}

void require_records(std::string_view file, std::string_view rest, int64_t count, int64_t size, std::string_view what) {
  if (size == 0 || count <= std::ssize(rest) / size) return;
  refuse("the file is truncated: it ends at byte {}, after {} of the {} {} that its header counts", file.size(),
         std::ssize(rest) / size, count, what);
}

void require_no_more_records(std::string_view file, std::string_view rest, int64_t size) {
  using namespace std::string_view_literals;
  if (std::ssize(rest) < size || rest.find_first_not_of("\0 \t\r\n"sv) == std::string_view::npos) return;
  refuse("the header's counts end at byte {}, but {} more bytes of data follow", rest.data() - file.data(),
         rest.size());
}

}  // namespace holosum
