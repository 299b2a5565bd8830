// The processes that mpirun or srun started together, as a Team.
#pragma once

#include <thread>

#include "app/mpi/messenger.hpp"
#include "core/export/team.hpp"

namespace holosum::cli {

/// Rank 0 keeps the postbox, and answers the others on a thread of its own while it works as they do.
class Ranks {
 public:
  /// A process that was started alone is a team of one, and loads nothing.
  Ranks();

  Team& team() { return team_; }
  [[nodiscard]] int rank_on_machine() const { return messenger_ != nullptr ? messenger_->place().rank_on_machine : 0; }

  /// After a job that went well. A rank that fails exits without it, and the launcher then ends the others.
  void leave();

 private:
  mpi::Messenger* messenger_ = nullptr;
  Team team_;
  std::jthread clerk_;
};

}  // namespace holosum::cli
