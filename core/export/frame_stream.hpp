// One frame of a large hologram: its bands are dealt out to a team, and each is written while the next is computed.
#pragma once

#include <future>

#include "core/export/band_files.hpp"
#include "core/export/export.hpp"
#include "core/export/journal.hpp"
#include "core/export/team.hpp"

namespace holosum {

/// Every encoding depends on the rms of the whole field, so all bands are summed and measured before the first is
/// encoded. Those that the pipeline cannot keep meanwhile are summed again.
class FrameStream {
 public:
  /// Every member of the team makes one, with the same arguments. Throws InputError if the job cannot be resumed.
  FrameStream(FrameMaker& frames, Team& team, const ExportJob& job, std::span<const PlannedFile> files);

  /// Returns when the team has written every band. It replaces the pipeline's monitor.
  FrameResult run(const std::function<void(double done)>& on_progress);

  // The rest is for the leader.
  [[nodiscard]] Recorded recorded() const;
  void finish(std::list<OutputFile>& finished) const { files_.finish(finished); }
  /// Whether its drafts were an earlier run's.
  [[nodiscard]] bool is_continued() const { return continued_; }
  /// Lets other processes at the drafts, and frees a file descriptor.
  void unlock() { journal_.release(); }
  void remove_drafts() const noexcept;

 private:
  /// What one member did.
  struct Tally {
    int64_t bands = 0;
    double compute_ms = 0, write_ms = 0;
  };
  /// Room for a band, and its writing, which returns the time that it took.
  struct Slot {
    BandData data;
    std::future<double> written;
  };
  /// Gives this member's next place in a list of bands, or one past its end.
  using NextTurn = std::function<int64_t()>;

  [[nodiscard]] int64_t carry_bytes() const;
  [[nodiscard]] std::string carry_key(int64_t band, int channel) const;
  [[nodiscard]] bool needs_rms() const;

  // From the journal, on the leader.
  [[nodiscard]] std::vector<int64_t> unmeasured_bands() const;
  [[nodiscard]] std::vector<int64_t> unwritten_bands() const;
  [[nodiscard]] std::vector<FieldSums> total_sums() const;

  /// Returns the turns that this member took.
  std::vector<int64_t> measure(const std::vector<int64_t>& bands);
  Tally write(const std::vector<int64_t>& bands, const NextTurn& next);
  /// Returns the errors that the band leaves, for the journal.
  std::string compute(int64_t band, BandData& data, double turn, double turns);
  std::string encode(const Piece& piece, BandData& data);
  double verify(const std::vector<int64_t>& written);
  /// Has the pipeline report a piece as its part of the current pass.
  void follow(const Piece& piece, double turn, double turns);

  FrameMaker& frames_;
  Pipeline& pipeline_;
  Team& team_;
  const ExportJob& job_;
  const int64_t number_;
  const int channels_;
  const bool has_field_;
  const Bands bands_;
  const std::string topic_;
  const BandFiles files_;
  const std::string fingerprint_;
  Journal journal_;
  bool continued_ = false;
  std::vector<FieldSums> totals_;  ///< Per channel, if the rms is needed.
  std::vector<Misfit> misfits_;    ///< Per band and channel, of those that this member verified.
  std::function<void(double done)> on_pass_progress_;
};

}  // namespace holosum
