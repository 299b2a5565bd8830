#include "app/mpi/messenger.hpp"

#include <mpi.h>

namespace holosum::mpi {
namespace {

constexpr int kTag = 0;

class WorldMessenger final : public Messenger {
 public:
  WorldMessenger() {
    int threading = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &place_.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &place_.size);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, place_.rank, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &place_.rank_on_machine);
    MPI_Comm_free(&machine);
  }

  [[nodiscard]] Place place() const override { return place_; }

  void send(int rank, const std::string& bytes) override {
    MPI_Send(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, rank, kTag, MPI_COMM_WORLD);
  }

  std::optional<Message> receive() override {
    int arrived = 0, size = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, kTag, MPI_COMM_WORLD, &arrived, &status);
    if (arrived == 0) return std::nullopt;
    MPI_Get_count(&status, MPI_BYTE, &size);
    Message message{status.MPI_SOURCE, std::string(size, '\0')};
    MPI_Recv(message.bytes.data(), size, MPI_BYTE, message.sender, kTag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return message;
  }

  void finalise() override { MPI_Finalize(); }

 private:
  Place place_;
};

}  // namespace

Messenger* holosum_start_mpi() {
  static WorldMessenger messenger;
  return &messenger;
}

}  // namespace holosum::mpi
