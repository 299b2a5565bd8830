#include "core/io/read/ply_body.hpp"

#include <cmath>

#include "core/io/read/records.hpp"
#include "core/io/read/text_points.hpp"

namespace holosum {
namespace {

class TextBody final : public PlyBody {
 public:
  TextBody(const PlyHeader& header, Workers& workers)
      : rows_(header.body, header.ending, workers), workers_(&workers) {}

  Cloud read_points(const PlyElement& element, const ColumnMap& mapping) override {
    const int64_t start = take(element);
    CloudWriter writer(mapping, element.count, *workers_);
    put_text_rows(rows_, start, {.columns = element.properties}, writer);
    return writer.finish();
  }

  void read_rows(const PlyElement& element, const std::function<void(PlyRow)>& visit) override {
    std::vector<std::vector<double>> numbers(element.properties.size());
    std::vector<PlyValues> row(numbers.size());
    rows_.for_each(take(element), element.count, [&](std::string_view line) {
      Cells cells(line);
      for (size_t i = 0; i < row.size(); ++i) {
        read_property(element.properties[i], cells, line, numbers[i]);
        row[i] = {{reinterpret_cast<const char*>(numbers[i].data()), sizeof(double), Scalar::kDouble},
                  std::ssize(numbers[i])};
      }
      try {
        visit(row);
      } catch (const InputError& error) {
        refuse_at(line, "{}", error.what());
      }
    });
  }

  void require_end() override {
    rows_.for_each(taken_, 1, [&](std::string_view line) {
      refuse_at(line, "the header's counts end before this line, but {} more rows follow", rows_.size() - taken_);
    });
  }

 private:
  int64_t take(const PlyElement& element) {
    if (element.count > rows_.size() - taken_) {
      refuse_at(element.line, "the header counts {} rows of {}, but the file is truncated after {}", element.count,
                excerpt(element.name), rows_.size() - taken_);
    }
    return std::exchange(taken_, taken_ + element.count);
  }

  static void read_property(const Column& property, Cells& cells, std::string_view line, std::vector<double>& numbers) {
    const double count = property.list_count ? take_number(cells, line, '.', property.name) : 1;
    if (!(count >= 0) || count != std::floor(count)) refuse_at(line, "{} is not the length of a list", count);
    numbers.clear();
    while (static_cast<double>(numbers.size()) < count) numbers.push_back(take_number(cells, line, '.', property.name));
  }

  Rows rows_;
  Workers* workers_;
  int64_t taken_ = 0;
};

class BinaryBody final : public PlyBody {
 public:
  BinaryBody(const PlyHeader& header, std::string_view file, Workers& workers)
      : file_(file), rest_(header.body), big_endian_(header.big_endian), workers_(&workers) {}

  Cloud read_points(const PlyElement& element, const ColumnMap& mapping) override {
    std::vector<Column> columns = element.properties;
    for (Column& column : columns) column.repeat = column.list_count ? 0 : 1;
    point_size_ = record_size(columns);
    require_records(file_, rest_, element.count, point_size_, "points");

    std::string_view records = rest_;
    Bulk<char> packed;
    if (element.has_lists()) {
      packed = without_lists(element);
      records = {packed.data(), packed.size()};
    } else {
      rest_.remove_prefix(element.count * point_size_);
    }
    CloudWriter writer(mapping, element.count, *workers_);
    writer.put_all(record_columns(columns, records, big_endian_));
    return writer.finish();
  }

  void read_rows(const PlyElement& element, const std::function<void(PlyRow)>& visit) override {
    std::vector<PlyValues> row(element.properties.size());
    for (int64_t index = 0; index < element.count; ++index) {
      if (index % kBlockRows == 0) workers_->throw_if_stopped();
      const auto offset = rest_.data() - file_.data();
      try {
        for (size_t i = 0; i < row.size(); ++i) {
          const Column& property = element.properties[i];
          row[i] = take(property.type, property.list_count ? take(*property.list_count, 1).values[0] : 1);
        }
        visit(row);
      } catch (const InputError& error) {
        refuse("at byte {}, in row {} of the {} of {}: {}", offset, index + 1, element.count, excerpt(element.name),
               error.what());
      }
    }
  }

  void require_end() override { require_no_more_records(file_, rest_, point_size_); }

 private:
  PlyValues take(Scalar type, double count) {
    const int64_t size = size_of(type);
    if (!(count >= 0)) refuse("{} is not the length of a list", count);
    if (count * static_cast<double>(size) > static_cast<double>(rest_.size())) refuse("the file is truncated");
    const char* const start = rest_.data();
    const PlyValues values{{start, size, type, big_endian_}, static_cast<int64_t>(count)};
    rest_.remove_prefix(values.count * size);
    return values;
  }

  /// Rows of varying length, packed as records of their single values.
  Bulk<char> without_lists(const PlyElement& element) {
    Bulk<char> packed(element.count * point_size_);
    char* next = packed.data();
    read_rows(element, [&](PlyRow row) {
      for (size_t i = 0; i < row.size(); ++i) {
        if (!element.properties[i].list_count) next = std::copy_n(row[i].values.start, row[i].values.stride, next);
      }
    });
    return packed;
  }

  std::string_view file_, rest_;
  bool big_endian_;
  Workers* workers_;
  int64_t point_size_ = 0;
};

}  // namespace

std::unique_ptr<PlyBody> open_ply_body(const PlyHeader& header, std::string_view file, Workers& workers) {
  if (header.ascii) return std::make_unique<TextBody>(header, workers);
  return std::make_unique<BinaryBody>(header, file, workers);
}

}  // namespace holosum
