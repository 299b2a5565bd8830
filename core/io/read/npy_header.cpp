#include "core/io/read/npy_header.hpp"

#include <fmt/ranges.h>

#include "core/io/read/cells.hpp"
#include "core/io/read/input.hpp"
#include "core/io/read/records.hpp"

namespace holosum {
namespace {

/// Keeps every product of sizes far from overflow, and is far past any file.
int64_t bounded_product(int64_t a, int64_t b) {
  constexpr int64_t kLargest = int64_t{1} << 44;
  if (a > kLargest || b > kLargest || (b != 0 && a > kLargest / b)) refuse("the header's shape is impossibly large");
  return a * b;
}

/// The few forms of Python literal that a header is made of.
class Literal {
 public:
  explicit Literal(std::string_view text) : rest_(text) {}

  bool take(std::string_view token) {
    rest_ = trimmed(rest_);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) fail();
  }

  /// Items up to `close`, with commas between them and perhaps one after.
  template <typename Item>
  void items(std::string_view close, Item item) {
    while (!take(close)) {
      item();
      if (!take(",")) return expect(close);
    }
  }

  std::string_view string() {
    const char quote = take("'") ? '\'' : take("\"") ? '"' : '\0';
    const size_t end = rest_.find(quote);
    if (quote == '\0' || end == std::string_view::npos) fail();
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  std::vector<int64_t> tuple() {
    std::vector<int64_t> sizes;
    expect("(");
    items(")", [&] {
      const std::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789"));
      const std::optional<int64_t> size = parse_count(digits);
      if (!size) fail();
      sizes.push_back(*size);
      rest_.remove_prefix(digits.size());
      take("L");  // Python 2's long.
    });
    return sizes;
  }

  [[noreturn]] void fail() const { refuse("the NPY header cannot be read at {}", excerpt(trimmed(rest_))); }

 private:
  std::string_view rest_;
};

NpyField parse_type(std::string_view type, std::string_view name, bool structured) {
  const bool big_endian = type.starts_with('>');
  const std::string_view code = type.substr(std::min(type.find_first_not_of("<>|="), type.size()));
  if (code.starts_with('O')) refuse("the array holds pickled Python objects; save it as numbers");
  const char kind = code.empty() ? '?' : code[0];
  const int64_t size = code.empty() ? 0 : parse_count(code.substr(1, code.find('[') - 1)).value_or(0);
  const bool complex = kind == 'c';
  if (const auto scalar = complex ? scalar_of('f', size / 2) : scalar_of(kind == 'b' ? 'u' : kind, size)) {
    return {
        {.name = std::string(complex ? "" : name), .type = *scalar, .repeat = complex ? 2 : 1}, big_endian, complex};
  }
  if (!structured || size == 0) refuse("the type {} is not a number type that can be read", excerpt(type));
  return {{.type = Scalar::kUint8, .repeat = bounded_product(size, kind == 'U' ? 4 : 1)}};
}

void parse_descr(Literal& literal, NpyHeader& header) {
  header.structured = literal.take("[");
  if (!header.structured) {
    header.fields = {parse_type(literal.string(), "", false)};
    return;
  }
  literal.items("]", [&] {
    literal.expect("(");
    const std::string_view name = literal.string();
    literal.expect(",");
    Column& column = header.fields.emplace_back(parse_type(literal.string(), name, true)).column;
    if (literal.take(",")) {
      for (const int64_t size : literal.tuple()) column.repeat = bounded_product(column.repeat, size);
    }
    literal.expect(")");
  });
}

void parse_dictionary(Literal literal, NpyHeader& header) {
  literal.expect("{");
  literal.items("}", [&] {
    const std::string_view key = literal.string();
    literal.expect(":");
    if (key == "descr") {
      parse_descr(literal, header);
    } else if (key == "shape") {
      header.shape = literal.tuple();
    } else if (key == "fortran_order") {
      header.fortran_order = literal.take("True");
      if (!header.fortran_order) literal.expect("False");
    } else {
      literal.fail();
    }
  });
}

}  // namespace

std::string NpyHeader::shape_text() const { return fmt::format("({})", fmt::join(shape, ", ")); }

void NpyHeader::require_data(std::string_view file) const {
  require_records(file, data, items, item_size, "values");
  require_no_more_records(file, data.substr(items * item_size), item_size);
}

const char* NpyHeader::in_c_order(Bulk<char>& storage) const {
  if (!fortran_order) return data.data();
  storage.resize(items * item_size);
  std::vector<int64_t> steps(shape.size(), 1), index(shape.size(), 0);
  for (size_t axis = 1; axis < shape.size(); ++axis) steps[axis] = steps[axis - 1] * shape[axis - 1];
  int64_t from = 0;
  for (int64_t item = 0; item < items; ++item) {
    std::copy_n(&data[from * item_size], item_size, &storage[item * item_size]);
    for (size_t axis = shape.size(); axis-- > 0;) {
      from += steps[axis];
      if (++index[axis] < shape[axis]) break;
      from -= steps[axis] * std::exchange(index[axis], 0);
    }
  }
  return storage.data();
}

NpyHeader parse_npy_header(std::string_view bytes) {
  if (bytes.starts_with("PK")) refuse("this is an .npz archive; save the array alone, with numpy.save");
  if (!bytes.starts_with("\x93NUMPY") || bytes.size() < 12) refuse("this is not an NPY file");
  const size_t start = bytes[6] == 1 ? 10 : 12;
  const size_t length = bytes[6] == 1 ? load<uint16_t>(&bytes[8]) : load<uint32_t>(&bytes[8]);
  if (start + length > std::min(bytes.size(), kMostHeaderBytes)) {
    refuse("the header should end at byte {}, past the end of the file or the limit of 1 MB", start + length);
  }

  NpyHeader header{.data = bytes.substr(start + length)};
  parse_dictionary(Literal(bytes.substr(start, length)), header);
  constexpr size_t kMostAxes = 8;
  if (header.shape.size() > kMostAxes) refuse("the array has {} axes", header.shape.size());
  for (const int64_t size : header.shape) header.items = bounded_product(header.items, size);
  for (const NpyField& field : header.fields) header.item_size += size_of(field.column.type) * field.column.repeat;
  if (header.items == 0 || header.item_size == 0) refuse("the array, of shape {}, is empty", header.shape_text());
  return header;
}

}  // namespace holosum
