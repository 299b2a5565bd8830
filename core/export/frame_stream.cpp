#include "core/export/frame_stream.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/stopwatch.hpp"
#include "core/export/fingerprint.hpp"

namespace holosum {
namespace {

// A band has two entries in the journal: each channel's sums, and the checksum of its bytes with its carry.
int64_t sums_entry(int64_t band) { return 2 * band; }
int64_t written_entry(int64_t band) { return 2 * band + 1; }
constexpr int64_t kChecksumBytes = sizeof(uint32_t);

/// A second writer packs its tiles while the first is inside the file system, but only small bands get one.
constexpr size_t kMostBytesForTwoWriters = 600'000'000;

std::string describe_files(std::span<const PlannedFile> files) {
  std::string line = "the list of files is";
  for (const PlannedFile& file : files) line += " " + file.path.filename().string();
  return line + "\n";
}

}  // namespace

FrameStream::FrameStream(FrameMaker& frames, Team& team, const ExportJob& job, std::span<const PlannedFile> files)
    : frames_(frames),
      pipeline_(frames.pipeline()),
      team_(team),
      job_(job),
      number_(files.front().number),
      channels_(static_cast<int>(pipeline_.modulation().channels.size())),
      has_field_(pipeline_.recipe().has_scene()),
      bands_(pipeline_.recipe().bands),
      topic_(team.new_topic()),
      files_(pipeline_, files),
      fingerprint_(fingerprint(pipeline_, number_) + describe_files(files)),
      journal_(files, fingerprint_, kChecksumBytes + channels_ * std::max<int64_t>(carry_bytes(), sizeof(FieldSums))) {
  for (const std::string& other : team_.gather(fingerprint_, job_.stop)) {
    if (other != fingerprint_) {
      throw InputError("the ranks differ, so their bands would not match: on one, " +
                       first_difference(other, fingerprint_));
    }
  }
  if (!team_.leads()) return;
  continued_ = journal_.claim();
  files_.create(continued_);
}

int64_t FrameStream::carry_bytes() const {
  const Modulation& modulation = pipeline_.modulation();
  const bool diffused = modulation.encoding == Encoding::kBinaryAmplitude && files_.need_frame();
  return diffused ? modulation.grid.width * int64_t{sizeof(float)} : 0;
}

std::string FrameStream::carry_key(int64_t band, int channel) const {
  return fmt::format("{}{}/{}", topic_, band, channel);
}

// A raw field needs it only for the weights of several lasers, and not for those of a phase frame.
bool FrameStream::needs_rms() const {
  return has_field_ && (files_.need_frame() || (channels_ > 1 && pipeline_.modulation().encoding != Encoding::kPhase));
}

std::vector<int64_t> FrameStream::unmeasured_bands() const {
  std::vector<int64_t> missing;
  for (int64_t band = 0; band < bands_.count(); ++band) {
    if (!journal_.read(sums_entry(band))) missing.push_back(band);
  }
  return missing;
}

std::vector<int64_t> FrameStream::unwritten_bands() const {
  std::vector<int64_t> missing;
  std::string last_whole;
  for (int64_t band = 0; band < bands_.count(); ++band) {
    if (job_.stop.stop_requested()) throw Cancelled();
    // Error diffusion can only go on from the first gap.
    const bool usable = (missing.empty() || carry_bytes() == 0) && journal_.read(sums_entry(band));
    const std::optional<std::string> entry = usable ? journal_.read(written_entry(band)) : std::nullopt;
    if (entry && unpack<uint32_t>(*entry).front() == files_.checksum_of(band)) {
      last_whole = *entry;
    } else {
      missing.push_back(band);
    }
  }
  for (int channel = 0; carry_bytes() > 0 && !missing.empty() && channel < channels_; ++channel) {
    const std::string carry = last_whole.empty()
                                  ? std::string(carry_bytes(), '\0')
                                  : last_whole.substr(kChecksumBytes + channel * carry_bytes(), carry_bytes());
    team_.postbox().post(carry_key(missing.front(), channel), carry, 1);
  }
  return missing;
}

// In the order of the bands, as Encoder::measure() adds them, whoever summed them and in whichever run.
std::vector<FieldSums> FrameStream::total_sums() const {
  std::vector<FieldSums> totals(channels_);
  for (int64_t band = 0; band < bands_.count(); ++band) {
    const std::optional<std::string> entry = journal_.read(sums_entry(band));
    if (!entry) throw std::runtime_error("cannot read back " + draft_of(journal_.name()).string());
    const std::vector<FieldSums> own = unpack<FieldSums>(*entry);
    for (int channel = 0; channel < channels_; ++channel) totals[channel] = totals[channel] + own[channel];
  }
  return totals;
}

FrameResult FrameStream::run(const std::function<void(double)>& on_progress) {
  const auto unwritten = unpack<int64_t>(team_.from_leader([&] { return pack(unwritten_bands()); }, job_.stop));
  BandFigures figures{.count = bands_.count(), .rows = bands_.rows, .resumed = bands_.count() - std::ssize(unwritten)};
  if (job_.on_bands) job_.on_bands(figures);

  NextTurn next = [dealer = Dealer(team_)]() mutable { return dealer.next(); };
  const double first_pass = needs_rms() ? 0.5 : 0;
  if (needs_rms()) {
    const Stopwatch measuring;
    const auto unmeasured = unpack<int64_t>(team_.from_leader([&] { return pack(unmeasured_bands()); }, job_.stop));
    on_pass_progress_ = [=](double done) { on_progress(first_pass * done); };
    std::vector<int64_t> turns = measure(unmeasured);
    figures.strength_ms = measuring.elapsed_ms();
    // Each member writes the bands that it may have kept.
    turns.push_back(std::ssize(unwritten));
    if (unmeasured == unwritten) next = [turns, taken = size_t{0}]() mutable { return turns[taken++]; };
  }
  on_pass_progress_ = [=](double done) { on_progress(first_pass + (1 - first_pass) * done); };
  misfits_.assign(job_.verify ? bands_.count() * channels_ : 0, {});
  for (const std::string& message : team_.gather(pack(std::vector{write(unwritten, next)}), job_.stop)) {
    const Tally tally = unpack<Tally>(message).front();
    figures.by_rank.push_back(tally.bands);
    figures.compute_ms += tally.compute_ms;
    figures.write_ms += tally.write_ms;
  }
  pipeline_.monitor = {job_.stop};
  return {number_, job_.verify ? std::optional(verify(unwritten)) : std::nullopt, figures};
}

void FrameStream::follow(const Piece& piece, double turn, double turns) {
  if (job_.stop.stop_requested()) throw Cancelled();
  pipeline_.monitor = {job_.stop, [=, this](const Launch& /*launch*/, double done) {
                         on_pass_progress_((turn + (piece.channel + done) / channels_) / turns);
                       }};
}

std::vector<int64_t> FrameStream::measure(const std::vector<int64_t>& bands) {
  pipeline_.keep_bands(ceil_div<int64_t>(std::ssize(bands), team_.size()));
  std::vector<int64_t> turns;
  Dealer dealer(team_);
  for (int64_t turn = dealer.next(); turn < std::ssize(bands); turn = dealer.next()) {
    std::vector<FieldSums> sums(channels_);
    for (Piece piece{number_, bands[turn]}; piece.channel < channels_; ++piece.channel) {
      follow(piece, turn, bands.size());
      sums[piece.channel] = pipeline_.backend().encoder().add_up(pipeline_.piece_field(piece).field);
    }
    journal_.write(sums_entry(bands[turn]), pack(sums));
    turns.push_back(turn);
  }
  team_.gather({}, job_.stop);
  totals_ = unpack<FieldSums>(team_.from_leader([&] { return pack(total_sums()); }, job_.stop));
  return turns;
}

FrameStream::Tally FrameStream::write(const std::vector<int64_t>& bands, const NextTurn& next) {
  const FrameShape tallest = files_.shape_of(0);
  const size_t field_bytes = files_.need_field() ? tallest.width * tallest.height * channels_ * sizeof(Complex) : 0;
  std::vector<Slot> slots(field_bytes + tallest.bytes() <= kMostBytesForTwoWriters ? 3 : 2);
  Tally tally;
  const auto empty = [&](Slot& slot) -> Slot& {
    if (slot.written.valid()) tally.write_ms += slot.written.get();
    return slot;
  };
  for (;; ++tally.bands) {
    // A member that waits for its disk takes no band meanwhile.
    Slot& slot = empty(slots[tally.bands % slots.size()]);
    const int64_t turn = next();
    if (turn >= std::ssize(bands)) break;
    const Stopwatch computing;
    const int64_t band = bands[turn];
    const std::string carry = compute(band, slot.data, turn, bands.size());
    tally.compute_ms += computing.elapsed_ms();
    slot.written = std::async(std::launch::async, [this, band, carry, &data = slot.data] {
      const Stopwatch writing;
      journal_.write(written_entry(band), pack(std::vector{files_.write(band, data)}) + carry);
      return writing.elapsed_ms();
    });
  }
  std::ranges::for_each(slots, empty);
  return tally;
}

std::string FrameStream::compute(int64_t band, BandData& data, double turn, double turns) {
  const FrameShape shape = files_.shape_of(band);
  const int64_t texels = shape.width * shape.height;
  data.frame.shape = shape;
  if (files_.need_frame()) data.frame.bytes.resize(shape.bytes());
  if (files_.need_field()) data.field.resize(channels_ * texels);
  Backend& backend = pipeline_.backend();
  // One laser has the weight 1, whatever its overlap.
  const bool clipped = channels_ > 1 && pipeline_.modulation().encoding != Encoding::kPhase;
  const std::optional<std::string> measured = needs_rms() ? journal_.read(sums_entry(band)) : std::nullopt;
  std::vector<FieldSums> sums = measured ? unpack<FieldSums>(*measured) : std::vector<FieldSums>(channels_);
  std::string carry;
  for (Piece piece{number_, band}; piece.channel < channels_; ++piece.channel) {
    follow(piece, turn, turns);
    if (has_field_) {
      const auto& [field, evaluation] = pipeline_.piece_field(piece);
      if (job_.on_evaluation) job_.on_evaluation(evaluation);
      FieldSums& own = sums[piece.channel];
      if (!measured) own = backend.encoder().add_up(field);
      if (clipped) own.overlap = backend.encoder().clipped_overlap(field, totals_[piece.channel].rms());
      if (files_.need_field()) {
        backend.memory().download(&data.field[piece.channel * texels], field.data(), field.size_bytes());
      }
      if (job_.verify) misfits_[band * channels_ + piece.channel] = pipeline_.piece_misfit(piece);
    }
    if (files_.need_frame()) carry += encode(piece, data);
  }
  if (!measured || clipped) journal_.write(sums_entry(band), pack(sums));
  on_pass_progress_((turn + 1) / turns);
  return carry;
}

std::string FrameStream::encode(const Piece& piece, BandData& data) {
  const size_t bytes = data.frame.shape.channel_bytes();
  std::vector<float> carry;
  if (carry_bytes() > 0) carry = unpack<float>(team_.await(carry_key(piece.band, piece.channel), job_.stop));
  DrawnMethod& drawn = frames_.drawn();
  drawn.draw_piece(pipeline_, frames_.setup(), piece, has_field_ ? totals_[piece.channel].rms() : 0, carry);
  pipeline_.backend().memory().download(&data.frame.bytes[piece.channel * bytes], drawn.frame(0).bytes().data(), bytes);
  if (carry_bytes() > 0 && piece.band + 1 < bands_.count()) {
    team_.postbox().post(carry_key(piece.band + 1, piece.channel), pack(carry), 1);
  }
  return pack(carry);
}

// This run's bands were checked as they were written. Those of an earlier run are summed again.
double FrameStream::verify(const std::vector<int64_t>& written) {
  Dealer dealer(team_);
  for (int64_t band = dealer.next(); band < bands_.count(); band = dealer.next()) {
    for (int channel = 0; channel < channels_ && !std::ranges::binary_search(written, band); ++channel) {
      misfits_[band * channels_ + channel] = pipeline_.piece_misfit({number_, band, channel});
    }
  }
  std::vector<Misfit> all(misfits_.size());
  for (const std::string& message : team_.gather(pack(misfits_), job_.stop)) {
    std::ranges::transform(all, unpack<Misfit>(message), all.begin(), std::plus{});
  }
  std::vector<Misfit> by_channel(channels_);
  for (size_t i = 0; i < all.size(); ++i) by_channel[i % channels_] = by_channel[i % channels_] + all[i];
  return std::ranges::max(by_channel, {}, &Misfit::error).error();
}

Recorded FrameStream::recorded() const {
  std::vector<FieldStrength> strengths;
  for (const FieldSums& sums : has_field_ ? total_sums() : std::vector<FieldSums>()) {
    strengths.push_back(sums.strength(pipeline_.modulation().encoding));
  }
  return frames_.recorded(number_, strengths);
}

void FrameStream::remove_drafts() const noexcept {
  files_.remove();
  remove_draft(journal_.name());
}

}  // namespace holosum
