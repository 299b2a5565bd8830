#include "core/io/read/bulk.hpp"

#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace holosum {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20;

std::align_val_t alignment_for(std::size_t bytes) {
  return std::align_val_t{bytes >= kHugePage ? kHugePage : alignof(std::max_align_t)};
}

}  // namespace

void* allocate_bulk(std::size_t bytes) {
  void* const memory = ::operator new(bytes, alignment_for(bytes));
#ifdef __linux__
  // One page fault in place of 512. It is only advice, so a refusal changes nothing.
  if (bytes >= kHugePage) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

void release_bulk(void* memory, std::size_t bytes) noexcept { ::operator delete(memory, alignment_for(bytes)); }

}  // namespace holosum
