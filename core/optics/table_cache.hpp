#pragma once

#include <map>
#include <memory>
#include <vector>

#include "core/device/memory.hpp"

namespace holosum {

/// A back end's copies of constant host tables, each kept for as long as its owner lives.
class TableCache {
 public:
  explicit TableCache(Memory& memory) : memory_(&memory) {}

  /// Call it before on_device(): a new table may have been given a dead one's address.
  void drop_unused() {
    std::erase_if(copies_, [](const auto& entry) { return entry.second.owner.expired(); });
  }

  template <class T>
  const T* on_device(const std::shared_ptr<const void>& owner, const std::vector<T>& table) {
    auto found = copies_.find(table.data());
    if (found == copies_.end()) {
      Copy copy{owner, Buffer<std::byte>(*memory_)};
      copy.bytes.assign(std::as_bytes(std::span(table)));
      found = copies_.emplace(table.data(), std::move(copy)).first;
    }
    return reinterpret_cast<const T*>(found->second.bytes.data());
  }

 private:
  struct Copy {
    std::weak_ptr<const void> owner;
    Buffer<std::byte> bytes;
  };

  Memory* memory_;
  std::map<const void*, Copy> copies_;
};

}  // namespace holosum
