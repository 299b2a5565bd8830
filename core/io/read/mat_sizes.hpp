#pragma once

#include <string_view>

namespace holosum {

/// For MAT files of versions 5 to 7. libmatio takes a variable that is cut short for a whole one, or for the end of the
/// file, and makes room for as many cells as a variable counts. So those are checked here. Throws InputError.
void check_mat_sizes(std::string_view bytes);

}  // namespace holosum
