#include "core/settings/stage.hpp"

#include "core/settings/table.hpp"

namespace holosum {

Changes::Changes(const Settings& a, const Settings& b) {
  for (const Setting& setting : all_settings()) {
    if (!setting.storage.same(a, b)) stages_ |= bit(setting.stage);
  }
}

}  // namespace holosum
