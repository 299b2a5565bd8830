#include "core/export/team.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "core/base/error.hpp"

namespace holosum {

int64_t LocalPostbox::take(const std::string& counter) {
  const std::scoped_lock lock(mutex_);
  return counters_[counter]++;
}

void LocalPostbox::post(const std::string& key, std::string message, int readers) {
  const std::scoped_lock lock(mutex_);
  messages_[key] = {std::move(message), readers};
}

std::optional<std::string> LocalPostbox::read(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  const auto found = messages_.find(key);
  if (found == messages_.end()) return std::nullopt;
  if (--found->second.readers > 0) return found->second.text;
  return std::move(messages_.extract(found).mapped().text);
}

std::string Team::await(const std::string& key, const std::stop_token& stop) const {
  using namespace std::chrono_literals;
  for (auto pause = 100us;; pause = std::min(2 * pause, 10'000us)) {
    if (std::optional<std::string> message = postbox_->read(key)) return *std::move(message);
    if (stop.stop_requested()) throw Cancelled();
    std::this_thread::sleep_for(pause);
  }
}

std::string Team::from_leader(const std::function<std::string()>& make, const std::stop_token& stop) {
  const std::string topic = new_topic();
  if (leads()) postbox_->post(topic, make(), size_);
  return await(topic, stop);
}

std::vector<std::string> Team::gather(std::string message, const std::stop_token& stop) {
  const std::string topic = new_topic();
  postbox_->post(topic + std::to_string(rank_), std::move(message), size_);
  std::vector<std::string> messages(size_);
  for (int rank = 0; rank < size_; ++rank) messages[rank] = await(topic + std::to_string(rank), stop);
  return messages;
}

}  // namespace holosum
