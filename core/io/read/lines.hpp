// Text as lines, and as rows that threads can share out.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "core/io/read/input.hpp"

namespace holosum {

/// '\n', with or without a '\r' before it; or '\r' where the first line ends in that alone.
char line_ending(std::string_view text);

/// Takes one line, and its ending, off the front of `text`.
std::string_view take_line(std::string_view& text, char ending);

std::string_view without_byte_order_mark(std::string_view text);

/// Whether a line holds more than separators, and is no comment (#, % or //).
bool is_row(std::string_view line);

/// The rows of a text, numbered from 0.
class Rows {
 public:
  using Block = std::function<void(int64_t first, std::span<const std::string_view> rows)>;

  /// With `has_counts`, a line of one whole number is not a row: it says how many follow, as in PTS. Nor are
  /// the text's few lines that are `left_out`.
  Rows(std::string_view text, char ending, Workers& workers, bool has_counts = false,
       std::vector<std::string_view> left_out = {});

  [[nodiscard]] int64_t size() const { return size_; }
  [[nodiscard]] int64_t sum_of_counts() const { return sum_of_counts_; }

  /// In parallel, over `count` rows from row `start` on, which `block` knows as row 0.
  void for_each_block(int64_t start, int64_t count, const Block& block) const;

  /// The same, in order and on this thread.
  void for_each(int64_t start, int64_t count, const std::function<void(std::string_view row)>& visit_row) const;

  /// A few thousand rows from all over the text, in order.
  [[nodiscard]] std::vector<std::string_view> sample() const;

 private:
  struct Chunk {
    std::string_view text;
    int64_t first = 0, rows = 0, sum_of_counts = 0;
  };

  [[nodiscard]] bool is_kept(std::string_view line) const;

  void count(Chunk& chunk) const;

  void visit(const Chunk& chunk, int64_t start, int64_t count, const Block& block) const;

  Workers* workers_;
  char ending_;
  bool has_counts_;
  std::vector<std::string_view> left_out_;
  std::vector<Chunk> chunks_;
  int64_t size_ = 0, sum_of_counts_ = 0;
};

}  // namespace holosum
