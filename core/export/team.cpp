#include "core/export/team.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "core/base/error.hpp"

namespace holosum {

int64_t LocalBoard::take(const std::string& counter) {
  const std::scoped_lock lock(mutex_);
  return counters_[counter]++;
}

void LocalBoard::post(const std::string& key, std::string note, int readers) {
  const std::scoped_lock lock(mutex_);
  notes_[key] = {std::move(note), readers};
}

std::optional<std::string> LocalBoard::read(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  const auto found = notes_.find(key);
  if (found == notes_.end()) return std::nullopt;
  if (--found->second.readers > 0) return found->second.text;
  return std::move(notes_.extract(found).mapped().text);
}

std::string Team::await(const std::string& key, const std::stop_token& stop) const {
  using namespace std::chrono_literals;
  for (auto pause = 100us;; pause = std::min(2 * pause, 10'000us)) {
    if (std::optional<std::string> note = board_->read(key)) return *std::move(note);
    if (stop.stop_requested()) throw Cancelled();
    std::this_thread::sleep_for(pause);
  }
}

std::vector<std::string> Team::await_all(const std::string& topic, int64_t count, const std::stop_token& stop) const {
  std::vector<std::string> notes(count);
  for (int64_t i = 0; i < count; ++i) notes[i] = await(topic + std::to_string(i), stop);
  return notes;
}

std::string Team::from_leader(const std::function<std::string()>& make, const std::stop_token& stop) {
  const std::string topic = new_topic();
  if (leads()) board_->post(topic, make(), size_);
  return await(topic, stop);
}

std::vector<std::string> Team::gather(std::string note, const std::stop_token& stop) {
  const std::string topic = new_topic();
  board_->post(topic + std::to_string(rank_), std::move(note), size_);
  return await_all(topic, size_, stop);
}

std::vector<std::string> Team::share(int64_t count, const std::function<std::string(int64_t)>& make,
                                     const std::stop_token& stop) {
  const std::string topic = new_topic();
  Dealer dealer(*this);
  for (int64_t i = dealer.next(); i < count; i = dealer.next()) {
    board_->post(topic + std::to_string(i), make(i), size_);
  }
  return await_all(topic, count, stop);
}

}  // namespace holosum
