// All that holosum asks of MPI. It lies in a plug-in, so that a plain run loads no MPI library and needs none.
#pragma once

#include <optional>
#include <string>

namespace holosum::mpi {

/// One thread at a time. A failure in MPI ends the whole job.
class Messenger {
 public:
  struct Place {
    int rank = 0, size = 1;
    int rank_on_machine = 0;
  };
  struct Message {
    int sender = 0;
    std::string bytes;
  };

  virtual ~Messenger() = default;

  [[nodiscard]] virtual Place place() const = 0;
  virtual void send(int rank, const std::string& bytes) = 0;
  /// Does not wait, because MPI's own waiting spins on a core that the sum could use.
  virtual std::optional<Message> receive() = 0;
  /// Only after a job that went well: it waits for every rank.
  virtual void finalise() = 0;
};

/// The plug-in's one symbol. It starts MPI, and the messenger lasts as long as the process.
extern "C" Messenger* holosum_start_mpi();

}  // namespace holosum::mpi
