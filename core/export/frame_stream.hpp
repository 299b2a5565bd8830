// One frame of a large hologram: its bands are dealt out to a team, and each is written while the next is computed.
#pragma once

#include <future>

#include "core/export/band_files.hpp"
#include "core/export/export.hpp"
#include "core/export/journal.hpp"
#include "core/export/team.hpp"

namespace holosum {

class FrameStream {
 public:
  /// Every member of the team makes one, with the same arguments. Throws InputError if the job cannot be resumed.
  FrameStream(BandRenderer& renderer, Team& team, const ExportJob& job, std::span<const PlannedFile> files);

  /// Returns when the team has written every band.
  FrameResult run(const std::function<void(double done)>& on_progress);
  [[nodiscard]] Recorded recorded() const;

  // The rest is for the leader.
  void finish(std::list<OutputFile>& finished) const { files_.finish(finished); }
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

  [[nodiscard]] int64_t carry_bytes() const;
  [[nodiscard]] std::string carry_key(int64_t band, int channel) const;
  /// Both are notes for the team: the strengths, if the journal has them, and the bands that it lacks.
  std::string open_drafts();
  [[nodiscard]] std::string missing_bands() const;

  void find_strengths();
  Tally work_through(const std::vector<int64_t>& bands, const std::function<void(double)>& on_progress);
  /// Returns the errors that the band leaves, for the journal.
  std::string compute(int64_t band, BandData& data, const std::function<void(double)>& on_progress);
  std::string encode(int64_t band, int channel, BandData& data);
  double verify();

  BandRenderer& renderer_;
  Pipeline& pipeline_;
  Team& team_;
  const ExportJob& job_;
  const int64_t number_;
  const int channels_;
  const std::string topic_;
  const BandFiles files_;
  const std::string fingerprint_;
  Journal journal_;
  std::string kept_strengths_;
  std::vector<FieldStrength> strengths_;
};

}  // namespace holosum
