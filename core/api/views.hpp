// Checks on callers' arrays. All throw InputError.
#pragma once

#include "include/holosum/holosum.hpp"

namespace holosum::api {

std::size_t bytes_per_value(Type type);

inline Input as_input(const Output& output) { return {output.data, output.type, output.count, output.gpu}; }

/// Part `index` of an array's `parts` equal ones.
template <class Void>
View<Void> part_of(const View<Void>& array, std::int64_t index, std::int64_t parts) {
  using Byte = std::conditional_t<std::is_const_v<Void>, const std::byte, std::byte>;
  const std::int64_t each = array.count / parts;
  return {static_cast<Byte*>(array.data) + index * each * bytes_per_value(array.type), array.type, each, array.gpu};
}

/// `what` is the array's name in a message.
void require_layout(const Input& array, const Layout& layout, std::string_view what);

void require_real(const Input& array, std::string_view what);

/// How many points there are, if the arrays agree.
std::int64_t count_points(const Sources& sources);

/// Of a frame on the host.
void require_levels(const Input& frame, int bits);

}  // namespace holosum::api
