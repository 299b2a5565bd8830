#include "app/cli/json.hpp"

namespace holosum::cli {

Json as_json(const KernelReport& kernel) {
  Json json{{"name", kernel.name},
            {"block", kernel.block},
            {"grid", kernel.grid},
            {"registers", kernel.registers},
            {"shared_bytes", kernel.shared_bytes},
            {"theoretical_occupancy", kernel.theoretical_occupancy},
            {"achieved_occupancy", kernel.achieved_occupancy ? Json(*kernel.achieved_occupancy) : Json()},
            {"limiter", kernel.limiter}};
  for (const OccupancyPoint& point : kernel.by_block_size) {
    json["by_block_size"].push_back(
        {{"block_size", point.block_size}, {"occupancy", point.occupancy}, {"limiter", point.limiter}});
  }
  return json;
}

Json as_json(const DeviceDescription& device) {
  Json json{{"device", device.id}, {"name", device.name}};
  if (device.gpu) {
    json["capability"] = device.gpu->capability;
    json["multiprocessors"] = device.gpu->multiprocessors;
    json["memory_mb"] = static_cast<double>(device.gpu->memory_bytes) / 1e6;
    json["watchdog"] = device.gpu->watchdog;
  } else {
    json["threads"] = device.threads;
    json["instructions"] = device.instructions;
  }
  return json;
}

std::string as_text(const Json& json) {
  // A file's name need not be UTF-8.
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace holosum::cli
