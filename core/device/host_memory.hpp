#pragma once

#include <cstddef>

namespace holosum {

/// How much more memory this process can fill: the least that the computer, its container and its own limits leave.
/// An allocation is no test of that, since most systems grant it, and end the process when it is used.
std::size_t available_host_bytes();
/// The same for memory that is allocated already, on which the process's own limits have no more say.
std::size_t fillable_host_bytes();
/// How much of an array has not been given real memory yet.
std::size_t unfilled_bytes(const void* array, std::size_t bytes);

}  // namespace holosum
