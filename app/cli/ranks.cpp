#include "app/cli/ranks.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "core/base/error.hpp"

#ifndef _WIN32
#include <dlfcn.h>
#endif

namespace holosum::cli {
namespace {

using mpi::Messenger;

/// A request is one of these letters, the key, the readers of a message, a new line, and the message.
enum Request : char { kTake = 't', kPost = 'p', kRead = 'r', kLeave = 'l' };

void pause() { std::this_thread::sleep_for(std::chrono::microseconds(500)); }

std::optional<int> number_in(const char* variable) {
  const char* const text = std::getenv(variable);
  return text != nullptr ? std::optional(static_cast<int>(std::strtol(text, nullptr, 10))) : std::nullopt;
}

/// What is typed into the shell of srun --pty runs once, whatever the step's count. The tasks of an srun or sbatch that
/// is typed there inherit the shell's variables, but not its terminal.
bool is_typed_into_slurm_shell() {
  if (!number_in("SLURM_PTY_PORT") || number_in("SLURM_PROCID") > 0) return false;
  return !number_in("PMIX_RANK") || std::ifstream("/dev/tty").is_open();
}

int launched_ranks() {
  if (const std::optional<int> count = number_in("OMPI_COMM_WORLD_SIZE")) return *count;
  const int tasks = is_typed_into_slurm_shell() ? 1 : number_in("SLURM_STEP_NUM_TASKS").value_or(1);
  if (tasks > 1 && number_in("PMIX_RANK")) return tasks;
  if (const std::optional<int> count = number_in("PMI_SIZE")) return *count;
  if (tasks > 1) {
    throw InputError(fmt::format(
        "srun started {} tasks without MPI, so each would render everything. To share the work, use \"srun --mpi=pmix "
        "holosum ...\" or \"mpirun holosum ...\". If each task has a render of its own, start it as \"env -u "
        "SLURM_STEP_NUM_TASKS holosum ...\"",
        tasks));
  }
  return 1;
}

Messenger* start_mpi() {
#ifdef _WIN32
  throw std::runtime_error("several ranks were started, but holosum has no MPI on Windows");
#else
  // Open MPI's own plug-ins look for its symbols globally.
  void* const plugin = dlopen("$ORIGIN/holosum-mpi.so", RTLD_NOW | RTLD_GLOBAL);
  void* const start = plugin != nullptr ? dlsym(plugin, "holosum_start_mpi") : nullptr;
  if (start == nullptr) {
    throw std::runtime_error(fmt::format(
        "several ranks were started, but this holosum has no MPI ({}); build it with ./dev build", dlerror()));
  }
  return reinterpret_cast<decltype(&mpi::holosum_start_mpi)>(start)();
#endif
}

class RemotePostbox final : public Postbox {
 public:
  explicit RemotePostbox(Messenger& messenger) : messenger_(messenger) {}

  int64_t take(const std::string& counter) override { return std::stoll(ask(kTake, counter)); }
  void post(const std::string& key, std::string message, int readers) override { ask(kPost, key, readers, message); }
  std::optional<std::string> read(const std::string& key) override {
    const std::string reply = ask(kRead, key);
    return reply.empty() ? std::nullopt : std::optional(reply.substr(1));
  }

 private:
  std::string ask(Request request, const std::string& key, int readers = 0, const std::string& message = {}) {
    messenger_.send(0, fmt::format("{} {} {}\n", static_cast<char>(request), key, readers) + message);
    for (;; pause()) {
      if (std::optional<Messenger::Message> reply = messenger_.receive()) return std::move(reply->bytes);
    }
  }

  Messenger& messenger_;
};

std::string answer(Postbox& postbox, const std::string& request) {
  const size_t line_end = request.find('\n');
  std::string key;
  int readers = 0;
  std::istringstream(request.substr(1, line_end)) >> key >> readers;
  if (request.front() == kTake) return std::to_string(postbox.take(key));
  if (request.front() == kPost) {
    postbox.post(key, request.substr(line_end + 1), readers);
    return {};
  }
  const std::optional<std::string> message = postbox.read(key);
  return message ? "+" + *message : "";
}

void serve(const std::stop_token& stop, Messenger* messenger, const std::shared_ptr<Postbox>& postbox) {
  for (int others = messenger->place().size - 1; others > 0 && !stop.stop_requested();) {
    const std::optional<Messenger::Message> request = messenger->receive();
    if (!request) {
      pause();
    } else if (request->bytes.front() == kLeave) {
      --others;
    } else {
      messenger->send(request->sender, answer(*postbox, request->bytes));
    }
  }
}

}  // namespace

Ranks::Ranks() {
  const int launched = launched_ranks();
  if (launched <= 1) return;
  messenger_ = start_mpi();
  const Messenger::Place place = messenger_->place();
  if (place.size != launched) {
    throw std::runtime_error(
        fmt::format("{} ranks were started, but MPI counts {}; use the mpirun of the MPI that holosum was built with",
                    launched, place.size));
  }
  if (place.rank == 0) {
    const auto postbox = std::make_shared<LocalPostbox>();
    team_ = Team(postbox, place.rank, place.size);
    clerk_ = std::jthread(serve, messenger_, postbox);
  } else {
    team_ = Team(std::make_shared<RemotePostbox>(*messenger_), place.rank, place.size);
  }
}

void Ranks::leave() {
  if (messenger_ == nullptr) return;
  if (team_.leads()) {
    clerk_.join();
  } else {
    messenger_->send(0, {kLeave});
  }
  messenger_->finalise();
}

}  // namespace holosum::cli
