#include "core/optics/bench_archive.hpp"

#include <fmt/ranges.h>

#include "core/base/complex.hpp"
#include "core/io/read/input.hpp"
#include "core/io/read/npy_header.hpp"
#include "core/io/write/checksum.hpp"
#include "core/io/write/little_endian.hpp"

namespace holosum {
namespace {

constexpr std::string_view kEntry = "PK\3\4", kListing = "PK\1\2", kEnd = "PK\5\6", kSuffix = ".npy";
constexpr size_t kEntryBytes = 30, kListingBytes = 46, kEndBytes = 22;

/// Each field is a number and its count of bytes.
std::string packed(std::initializer_list<std::pair<int64_t, int>> fields) {
  std::string bytes;
  for (const auto& [number, count] : fields) append_little_endian(bytes, number, count);
  return bytes;
}

std::string_view part_of(std::string_view bytes, size_t start, size_t count) {
  if (start > bytes.size() || count > bytes.size() - start) refuse("the archive is cut short or damaged");
  return bytes.substr(start, count);
}

}  // namespace

template <class Value>
void ArchiveWriter::add(const std::string& name, const std::vector<int64_t>& shape, const std::vector<Value>& values) {
  constexpr int64_t kHeaderBytes = 118, kZipVersion = 20, kEarliestDate = 0x21;
  const char kind = std::is_same_v<Value, Complex> ? 'c' : std::is_integral_v<Value> ? 'i' : 'f';
  const std::string dictionary = fmt::format("{{'descr': '<{}{}', 'fortran_order': False, 'shape': ({}{}), }}", kind,
                                             sizeof(Value), fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  const std::string header =
      "\x93NUMPY" + packed({{1, 2}, {kHeaderBytes, 2}}) + fmt::format("{:<{}}\n", dictionary, kHeaderBytes - 1);
  const std::span<const std::byte> bytes = std::as_bytes(std::span(values));
  const std::string file_name = name + std::string(kSuffix);
  const int64_t size = std::ssize(header) + std::ssize(bytes);
  const std::string fields =
      packed({{kZipVersion, 2}, {0, 6}, {kEarliestDate, 2}, {checksum(checksum(0, header), bytes), 4}}) +
      packed({{size, 4}, {size, 4}, {std::ssize(file_name), 2}, {0, 2}});
  directory_ += std::string(kListing) + packed({{kZipVersion, 2}}) + fields + packed({{0, 6}, {0, 4}, {written_, 4}});
  directory_ += file_name;
  written_ += int64_t{kEntryBytes} + std::ssize(file_name) + size;
  ++entries_;
  if (written_ + std::ssize(directory_) + int64_t{kEndBytes} > kMostArchiveBytes) {
    refuse("{} would be larger than 2 GiB, which a bench file cannot be", path_text(file_.name()));
  }
  file_.write(std::string(kEntry) + fields + file_name + header);
  file_.write(bytes);
}

template void ArchiveWriter::add(const std::string&, const std::vector<int64_t>&, const std::vector<float>&);
template void ArchiveWriter::add(const std::string&, const std::vector<int64_t>&, const std::vector<double>&);
template void ArchiveWriter::add(const std::string&, const std::vector<int64_t>&, const std::vector<int64_t>&);
template void ArchiveWriter::add(const std::string&, const std::vector<int64_t>&, const std::vector<Complex>&);

void ArchiveWriter::commit() {
  file_.write(directory_ + std::string(kEnd) +
              packed({{0, 4}, {entries_, 2}, {entries_, 2}, {std::ssize(directory_), 4}, {written_, 4}, {0, 2}}));
  file_.commit();
}

ArchiveReader::ArchiveReader(std::string_view bytes) {
  const std::string_view end = part_of(bytes, bytes.rfind(kEnd), kEndBytes);
  size_t next = load<uint32_t>(&end[16]);
  for (int left = load<uint16_t>(&end[10]); left > 0; --left) {
    const std::string_view listing = part_of(bytes, next, kListingBytes);
    const size_t start = load<uint32_t>(&listing[42]);
    const std::string_view entry = part_of(bytes, start, kEntryBytes);
    if (!listing.starts_with(kListing) || !entry.starts_with(kEntry)) refuse("the archive's directory is damaged");
    if (load<uint16_t>(&listing[10]) != 0) refuse("the archive is compressed: save it with numpy.savez");
    std::string_view name = part_of(bytes, next + kListingBytes, load<uint16_t>(&listing[28]));
    next += kListingBytes + name.size() + load<uint16_t>(&listing[30]) + load<uint16_t>(&listing[32]);
    const std::string_view array =
        part_of(bytes, start + kEntryBytes + load<uint16_t>(&entry[26]) + load<uint16_t>(&entry[28]),
                load<uint32_t>(&listing[24]));
    if (name.ends_with(kSuffix)) name.remove_suffix(kSuffix.size());
    arrays_[std::string(name)] = {array, load<uint32_t>(&listing[16])};
  }
}

std::string_view ArchiveReader::array(const std::string& name) const {
  if (!has(name)) refuse("the array {} is missing", name);
  const auto& [bytes, sum] = arrays_.at(name);
  if (checksum(0, bytes) != sum) refuse("the array {} is damaged: its checksum is wrong", name);
  return bytes;
}

std::vector<int64_t> ArchiveReader::shape(const std::string& name) const { return parse_npy_header(array(name)).shape; }

std::vector<double> ArchiveReader::numbers(const std::string& name, const std::vector<int64_t>& shape,
                                           bool complex) const {
  const std::string_view bytes = array(name);
  const NpyHeader header = parse_npy_header(bytes);
  if (header.structured || header.is_complex() != complex) {
    refuse("the array {} must hold {} numbers", name, complex ? "complex" : "real");
  }
  if (header.shape != shape) {
    refuse("the array {} has the shape {}, and not ({})", name, header.shape_text(), fmt::join(shape, ", "));
  }
  header.require_data(bytes);
  Bulk<char> storage;
  const NpyField& field = header.fields[0];
  std::vector<double> values(header.items * field.column.repeat);
  Strided{header.in_c_order(storage), size_of(field.column.type), field.column.type, field.big_endian}.gather(0,
                                                                                                              values);
  if (!std::ranges::all_of(values, fits_float)) refuse("the array {} holds a value that is not finite", name);
  return values;
}

}  // namespace holosum
