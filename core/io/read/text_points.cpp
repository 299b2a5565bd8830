#include "core/io/read/text_points.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace holosum {
namespace {

constexpr int kNoRole = -1;

class RowParser {
 public:
  using Values = std::array<std::array<double, kBlockRows>, kRoleCount>;

  RowParser(const RowFormat& format, const ColumnMap& mapping)
      : format_(format), roles_(format.columns.size(), kNoRole) {
    for (int role = 0; role < kRoleCount; ++role) {
      if (mapping.has(role)) roles_[mapping.sources[role].column] = role;
    }
    for (size_t column = 0; column < roles_.size(); ++column) {
      const std::string& name = format.columns[column].name;
      labels_.push_back(fmt::format("column {} ({})", column + 1, excerpt(name)));
    }
  }

  void parse(std::string_view row, size_t index, Values& values) const {
    Cells cells(row, format_.dialect);
    for (size_t column = 0; column < roles_.size(); ++column) {
      int64_t unused = format_.columns[column].repeat;
      if (const int role = roles_[column]; role != kNoRole) {
        if (!cells.next_number(values[role][index])) values[role][index] = odd_cell(cells, row, column);
        --unused;
      } else if (format_.columns[column].list_count) {
        unused = list_length(cells, row, column);
      }
      for (; unused > 0; --unused) {
        if (format_.all_numbers || !cells.more()) {
          take_number(cells, row, format_.dialect.decimal, labels_[column]);
        } else {
          cells.next();
        }
      }
    }
    if (cells.more() && !format_.open_ended) require_row_end(cells, row, std::ssize(roles_));
  }

 private:
  /// Quoted, empty, or wrong. Pandas writes NaN as an empty cell: that passes for a normal, or for a whole
  /// position.
  double odd_cell(Cells& cells, std::string_view row, size_t column) const {
    const int role = roles_[column];
    if (is_of_spots(role) && !format_.all_numbers && (cells.more() || role != kRoleIntensity)) {
      const std::string cell = lower_case(cells.more() ? cells.next() : "");
      if (role != kRoleIntensity && (cell.empty() || cell == "false" || cell == "no")) return 0;
      if (role == kRoleLoaded && (cell == "true" || cell == "yes")) return 1;
      return parse_number(cell, format_.dialect.decimal).value_or(std::numeric_limits<double>::quiet_NaN());
    }
    if (Cells rest = cells; rest.more() && rest.next().empty()) {
      if ((role >= kRoleNormalX && role <= kRoleV) || has_no_position(row)) {
        cells = rest;
        return std::numeric_limits<double>::quiet_NaN();
      }
    }
    return take_number(cells, row, format_.dialect.decimal, labels_[column]);
  }

  [[nodiscard]] bool has_no_position(std::string_view row) const {
    Cells cells(row, format_.dialect);
    return std::ranges::all_of(roles_,
                               [&](int role) { return cells.next().empty() || role < kRoleX || role > kRoleZ; });
  }

  int64_t list_length(Cells& cells, std::string_view row, size_t column) const {
    const std::string_view cell = cells.next();
    const std::optional<int64_t> length = parse_count(cell);
    if (!length) refuse_at(row, "{} is not the length of a list, in {}", excerpt(cell), labels_[column]);
    return *length;
  }

  RowFormat format_;
  std::vector<int> roles_;
  std::vector<std::string> labels_;
};

}  // namespace

double take_number(Cells& cells, std::string_view row, char decimal, std::string_view column) {
  if (double value = 0; cells.next_number(value)) return value;
  if (!cells.more()) refuse_at(row, "the row ends before {}", column);
  const std::string_view cell = cells.next();
  if (const std::optional<double> value = parse_number(cell, decimal)) return *value;
  if (cell.empty()) refuse_at(row, "{} is empty", column);
  if (parse_number(cell, decimal == '.' ? ',' : '.')) {
    refuse_at(row, "{} in {} is not a number where the decimal mark is '{}'", excerpt(cell), column, decimal);
  }
  refuse_at(row, "{} in {} is not a number", excerpt(cell), column);
}

void require_row_end(Cells& cells, std::string_view row, int64_t width) {
  while (cells.more()) {
    const std::string_view cell = cells.next();
    if (cell.starts_with('#') || cell == "\x1a") return;
    if (!cell.empty()) refuse_at(row, "the row goes on with {} after its {} columns", excerpt(cell), width);
  }
}

void put_text_rows(const Rows& rows, int64_t start, const RowFormat& format, CloudWriter& writer) {
  const RowParser parser(format, writer.mapping());
  rows.for_each_block(start, writer.size(), [&](int64_t first, std::span<const std::string_view> block) {
    RowParser::Values values;
    for (size_t index = 0; index < block.size(); ++index) parser.parse(block[index], index, values);
    for (int role = 0; role < kRoleCount; ++role) {
      if (writer.mapping().has(role)) writer.put(role, first, std::span(values[role]).first(block.size()));
    }
  });
}

}  // namespace holosum
