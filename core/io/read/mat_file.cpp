#include "core/io/read/mat_file.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/io/read/columns.hpp"
#include "core/io/read/input.hpp"

namespace holosum {
namespace {

constexpr size_t kHeaderBytes = 128;

bool is_version_5(std::string_view bytes) {
  using namespace std::string_view_literals;
  return bytes.size() >= kHeaderBytes && (bytes.substr(124, 4) == "\0\1IM"sv || bytes.substr(124, 4) == "\1\0MI"sv);
}

/// The library takes a variable that is cut short for a whole one, or for the end of the file.
void require_whole_variables(std::string_view bytes) {
  for (size_t at = kHeaderBytes; at + 8 <= bytes.size();) {
    const size_t size = bytes[126] == 'I' ? load<uint32_t>(&bytes[at + 4]) : load<uint32_t, true>(&bytes[at + 4]);
    if (size > bytes.size() - at - 8) {
      refuse("the file is truncated: it ends at byte {}, in the variable that starts at byte {}", bytes.size(), at);
    }
    at += 8 + size;
  }
}

void require_no_complaint(bool succeeded) {
  const std::string complaint = Matio::take_complaint();
  if (!complaint.empty()) refuse("the MAT file is truncated or damaged; libmatio says {}", excerpt(complaint));
  if (!succeeded) refuse("the file is truncated or damaged, or is not a MAT file");
}

std::optional<Scalar> scalar_of(matio_classes type) {
  using enum Scalar;
  constexpr std::array kFromDouble{kDouble, kFloat, kInt8, kUint8, kInt16, kUint16, kInt32, kUint32, kInt64, kUint64};
  if (type < MAT_C_DOUBLE || type > MAT_C_UINT64) return std::nullopt;
  return kFromDouble[type - MAT_C_DOUBLE];
}

std::string listed(std::span<const MatVariable> variables) {
  constexpr size_t kMostListed = 12;
  std::vector<std::string> entries;
  for (const MatVariable& variable : variables.first(std::min(variables.size(), kMostListed))) {
    entries.push_back(fmt::format("{} ({}{})", excerpt(variable.name), fmt::join(variable.shape, "x"),
                                  variable.complex ? ", complex" : ""));
  }
  if (variables.size() > kMostListed) entries.emplace_back("...");
  return entries.empty() ? "no full array of numbers" : fmt::to_string(fmt::join(entries, ", "));
}

}  // namespace

MatFile::MatFile(std::string_view bytes, const std::filesystem::path& path) : file_(nullptr, matio_.Mat_Close) {
  if (bytes.starts_with("# Created by Octave")) refuse("this is Octave's text format; save it with -v7");
  if (is_version_5(bytes)) require_whole_variables(bytes);
  // Deflate's best ratio. HDF5 need not store what was never written, so there the limit on a picture has to do.
  most_items_ = bytes.starts_with("MATLAB 7.3") ? 4 * (int64_t{1} << 30) : 1032 * std::ssize(bytes);
  file_.reset(matio_.Mat_Open(path_text(path).c_str(), MAT_ACC_RDONLY));
  require_no_complaint(file_ != nullptr);
  while (matvar_t* const variable = matio_.Mat_VarReadNextInfo(file_.get())) {
    owned_.emplace_back(variable, matio_.Mat_VarFree);
    if (variable->name != nullptr && *variable->name != '\0') list(variable, {.name = variable->name, .top = variable});
  }
  // A workspace may hold objects that the library does not know, beside the arrays that it does.
  if (variables_.empty()) require_no_complaint(true);
  Matio::take_complaint();
}

void MatFile::list(matvar_t* variable, MatVariable place) {
  constexpr size_t kDeepest = 4;
  if (variable == nullptr || variable->rank < 2 || variable->dims == nullptr) return;
  const std::span<const size_t> sizes(variable->dims, variable->rank);
  if (std::ranges::count(sizes, 0) > 0) return;
  if (scalar_of(variable->class_type)) {
    for (const size_t size : sizes) {
      if (std::cmp_greater(size, most_items_ / place.items)) {
        refuse("{} has the shape {}, which is more than the file can hold", excerpt(place.name), fmt::join(sizes, "x"));
      }
      place.items *= place.shape.emplace_back(static_cast<int64_t>(size));
    }
    place.complex = variable->isComplex != 0;
    variables_.push_back(std::move(place));
  } else if (variable->class_type == MAT_C_STRUCT && std::ranges::max(sizes) == 1 && place.fields.size() < kDeepest) {
    char* const* const names = matio_.Mat_VarGetStructFieldnames(variable);
    for (unsigned field = 0;
         names != nullptr && variable->data != nullptr && field < matio_.Mat_VarGetNumberOfFields(variable); ++field) {
      MatVariable inner = place;
      inner.name += fmt::format(".{}", names[field] != nullptr ? names[field] : "");
      inner.fields.push_back(field);
      list(matio_.Mat_VarGetStructFieldByIndex(variable, field, 0), std::move(inner));
    }
  }
}

const MatVariable* MatFile::named(std::string_view names) const {
  for (const std::string_view name : split_names(names)) {
    const auto found = std::ranges::find(variables_, name, &MatVariable::name);
    if (found != variables_.end()) return &*found;
  }
  return nullptr;
}

const MatVariable& MatFile::choose(std::string_view names, const std::function<bool(const MatVariable&)>& fits,
                                   std::string_view wanted) const {
  if (const MatVariable* const variable = named(names)) return *variable;
  std::vector<MatVariable> fitting;
  std::ranges::copy_if(variables_, std::back_inserter(fitting), fits);
  if (fitting.empty()) refuse("{} is needed, but the file holds {}", wanted, listed(variables_));
  if (fitting.size() > 1)
    refuse("several variables may be {}; choose with --variable from {}", wanted, listed(fitting));
  return *std::ranges::find_if(variables_, fits);
}

MatValues MatFile::read(const MatVariable& variable) {
  if (std::ranges::count(read_, variable.top) == 0) {
    require_no_complaint(matio_.Mat_VarReadDataAll(file_.get(), variable.top) == 0);
    read_.push_back(variable.top);
  }
  const matvar_t* own = variable.top;
  for (const size_t field : variable.fields) own = matio_.Mat_VarGetStructFieldByIndex(own, field, 0);
  const Scalar type = scalar_of(own->class_type).value_or(Scalar::kUint8);
  require_no_complaint(own->data != nullptr && std::cmp_equal(own->nbytes, variable.items * size_of(type)));
  const auto values_at = [&](const void* start) {
    return Strided{static_cast<const char*>(start), size_of(type), type};
  };
  if (!variable.complex) return {values_at(own->data)};
  const auto* const parts = static_cast<const mat_complex_split_t*>(own->data);
  return {values_at(parts->Re), values_at(parts->Im)};
}

bool is_mat(std::string_view bytes, const std::filesystem::path& path) {
  return bytes.starts_with("MATLAB 5.0 MAT") || bytes.starts_with("MATLAB 7.3 MAT") ||
         lower_case(path_text(path.extension())) == ".mat";
}

}  // namespace holosum
