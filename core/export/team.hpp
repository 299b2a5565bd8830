// Processes that share one export. All that they need of each other goes through a postbox of counters and messages.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

namespace holosum {

class Postbox {
 public:
  virtual ~Postbox() = default;

  /// 0 the first time that anyone takes from this counter, then 1, and so on.
  virtual int64_t take(const std::string& counter) = 0;
  /// The message stays up until it has been read `readers` times.
  virtual void post(const std::string& key, std::string message, int readers) = 0;
  virtual std::optional<std::string> read(const std::string& key) = 0;
};

/// The postbox itself, which any thread may use. Other processes reach it through messages.
class LocalPostbox final : public Postbox {
 public:
  int64_t take(const std::string& counter) override;
  void post(const std::string& key, std::string message, int readers) override;
  std::optional<std::string> read(const std::string& key) override;

 private:
  struct Message {
    std::string text;
    int readers = 0;
  };
  std::mutex mutex_;
  std::map<std::string, int64_t> counters_;
  std::map<std::string, Message> messages_;
};

/// One member's view of a team; by default a team of one. Every member makes the same calls in the same order,
/// apart from those on the postbox and await(). Waiting sleeps, and throws Cancelled.
class Team {
 public:
  Team() = default;
  Team(std::shared_ptr<Postbox> postbox, int rank, int size) : postbox_(std::move(postbox)), rank_(rank), size_(size) {}

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] bool leads() const { return rank_ == 0; }
  [[nodiscard]] Postbox& postbox() const { return *postbox_; }

  /// A name for a counter, or a prefix for keys, that is the same on every member and has not been used.
  std::string new_topic() { return std::to_string(topics_++) + "/"; }
  [[nodiscard]] std::string await(const std::string& key, const std::stop_token& stop) const;

  /// Runs `make` on the leader, and returns its result everywhere.
  std::string from_leader(const std::function<std::string()>& make, const std::stop_token& stop);
  /// Every member's message, in the order of their ranks. No member returns before all have called.
  std::vector<std::string> gather(std::string message, const std::stop_token& stop);

 private:
  std::shared_ptr<Postbox> postbox_ = std::make_shared<LocalPostbox>();
  int rank_ = 0, size_ = 1;
  int64_t topics_ = 0;
};

/// Deals out jobs 0, 1, ... Each member starts with its own, so that none waits to be told; the rest go to whoever is
/// free.
class Dealer {
 public:
  explicit Dealer(Team& team) : team_(&team), counter_(team.new_topic()) {}

  int64_t next() {
    return std::exchange(started_, true) ? team_->size() + team_->postbox().take(counter_) : team_->rank();
  }

 private:
  Team* team_;
  std::string counter_;
  bool started_ = false;
};

/// Plain values as a message, and back. The members of a team run one build, so they agree on the layout.
template <class Value>
std::string pack(const std::vector<Value>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)};
}

template <class Value>
std::vector<Value> unpack(const std::string& message) {
  std::vector<Value> values(message.size() / sizeof(Value));
  message.copy(reinterpret_cast<char*>(values.data()), values.size() * sizeof(Value));
  return values;
}

}  // namespace holosum
