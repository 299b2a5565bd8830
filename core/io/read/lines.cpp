#include "core/io/read/lines.hpp"

#include <algorithm>
#include <array>

#include "core/io/read/cells.hpp"

namespace holosum {
namespace {

constexpr size_t kChunkBytes = size_t{1} << 20;

/// What a spreadsheet's empty row is made of, and the Ctrl-Z that ends a DOS file.
constexpr std::string_view kFiller = " \t\r\n,;|\"\x1a";

/// The number on a count line, or -1 for any other line.
int64_t count_on(std::string_view line) {
  constexpr size_t kMostDigits = 10;  // So that no sum of counts can overflow.
  const std::string_view digits = trimmed(line.substr(0, line.find_last_not_of(kFiller) + 1));
  return digits.size() <= kMostDigits ? parse_count(digits).value_or(-1) : -1;
}

}  // namespace

char line_ending(std::string_view text) {
  const size_t end = text.find_first_of("\r\n");
  if (end == std::string_view::npos) return '\n';
  const size_t after = text.find_first_not_of('\r', end);
  return after != std::string_view::npos && text[after] == '\n' ? '\n' : '\r';
}

std::string_view take_line(std::string_view& text, char ending) {
  const size_t end = std::min(text.find(ending), text.size());
  const std::string_view line = text.substr(0, end);
  text.remove_prefix(std::min(end + 1, text.size()));
  return line;
}

std::string_view without_byte_order_mark(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

bool is_row(std::string_view line) {
  for (size_t at = 0; at < line.size(); ++at) {
    const char letter = line[at];
    if (is_digit(letter) || letter == '-') return true;
    if (letter == ' ' || kFiller.find(letter) != std::string_view::npos) continue;
    // A spreadsheet's #N/A or #DIV/0! is a bad cell, which must not hide its row.
    if (letter == '#') return line.substr(at).starts_with("#N/A") || line.substr(at).starts_with("#DIV/0!");
    return letter != '%' && !line.substr(at).starts_with("//");
  }
  return false;
}

Rows::Rows(std::string_view text, char ending, Workers& workers, bool has_counts,
           std::vector<std::string_view> left_out)
    : workers_(&workers), ending_(ending), has_counts_(has_counts), left_out_(std::move(left_out)) {
  while (!text.empty()) {
    const size_t size = std::min(text.find(ending, kChunkBytes), text.size() - 1) + 1;
    chunks_.push_back({.text = text.substr(0, size)});
    text.remove_prefix(size);
  }
  workers.run(std::ssize(chunks_), [this](int64_t index) { count(chunks_[index]); });
  for (Chunk& chunk : chunks_) {
    chunk.first = size_;
    size_ += chunk.rows;
    sum_of_counts_ += chunk.sum_of_counts;
  }
}

bool Rows::is_kept(std::string_view line) const {
  return is_row(line) &&
         std::ranges::none_of(left_out_, [&](std::string_view other) { return other.data() == line.data(); });
}

void Rows::count(Chunk& chunk) const {
  int64_t rows = 0;
  for (std::string_view rest = chunk.text; !rest.empty();) {
    const std::string_view line = take_line(rest, ending_);
    if (!is_kept(line)) continue;
    if (const int64_t stated = has_counts_ ? count_on(line) : -1; stated >= 0) {
      chunk.sum_of_counts += stated;
    } else {
      ++rows;
    }
  }
  chunk.rows = rows;
}

void Rows::visit(const Chunk& chunk, int64_t start, int64_t count, const Block& block) const {
  const int64_t end = std::min(start + count, chunk.first + chunk.rows);
  if (end <= std::max(start, chunk.first)) return;
  std::array<std::string_view, kBlockRows> held;
  int64_t size = 0;
  std::string_view rest = chunk.text;
  for (int64_t row = chunk.first; row < end;) {
    const std::string_view line = take_line(rest, ending_);
    if (!is_kept(line) || (has_counts_ && count_on(line) >= 0)) continue;
    if (row++ < start) continue;
    held[size++] = line;
    if (size == kBlockRows || row == end) {
      block(row - size - start, std::span(held).first(size));
      size = 0;
    }
  }
}

void Rows::for_each_block(int64_t start, int64_t count, const Block& block) const {
  workers_->run(std::ssize(chunks_), [&](int64_t index) { visit(chunks_[index], start, count, block); });
}

void Rows::for_each(int64_t start, int64_t count, const std::function<void(std::string_view)>& visit_row) const {
  for (const Chunk& chunk : chunks_) {
    workers_->throw_if_stopped();
    visit(chunk, start, count, [&](int64_t, auto rows) { std::ranges::for_each(rows, std::cref(visit_row)); });
  }
}

std::vector<std::string_view> Rows::sample() const {
  constexpr int64_t kSampleRows = 4096;
  constexpr int64_t kMostChunks = 16;
  std::vector<std::string_view> sampled;
  const int64_t chunks = std::min(std::ssize(chunks_), kMostChunks);
  for (int64_t part = 0; part < chunks; ++part) {
    const Chunk& chunk = chunks_[part * std::ssize(chunks_) / chunks];
    const int64_t step = 1 + chunk.rows * chunks / kSampleRows;
    visit(chunk, 0, size_, [&](int64_t first, auto rows) {
      for (int64_t i = 0; i < std::ssize(rows); ++i) {
        if ((first + i - chunk.first) % step == 0) sampled.push_back(rows[i]);
      }
    });
  }
  return sampled;
}

}  // namespace holosum
