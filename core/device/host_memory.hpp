#pragma once

#include <cstddef>

namespace holosum {

/// How much more memory this process can fill: the least that the computer, its container and its own limits leave.
/// An allocation is no test of that, since most systems grant it, and end the process when it is used.
std::size_t available_host_bytes();

}  // namespace holosum
