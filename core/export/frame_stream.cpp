#include "core/export/frame_stream.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/base/error.hpp"
#include "core/base/stopwatch.hpp"
#include "core/export/fingerprint.hpp"
#include "core/export/strength.hpp"

namespace holosum {
namespace {

// The journal's first entry holds the strengths. Then each band has the checksum of its bytes, and its carry.
constexpr int64_t kStrengthsEntry = 0, kFirstBandEntry = 1;
constexpr int64_t kChecksumBytes = sizeof(uint32_t);

/// A second writer packs its tiles while the first is inside the file system, but only small bands get one.
constexpr size_t kMostBytesForTwoWriters = 600'000'000;

std::string describe_files(std::span<const PlannedFile> files) {
  std::string line = "the list of files is";
  for (const PlannedFile& file : files) line += " " + file.path.filename().string();
  return line + "\n";
}

}  // namespace

FrameStream::FrameStream(BandRenderer& renderer, Team& team, const ExportJob& job, std::span<const PlannedFile> files)
    : renderer_(renderer),
      pipeline_(renderer.pipeline()),
      team_(team),
      job_(job),
      number_(files.front().number),
      channels_(static_cast<int>(pipeline_.modulation().channels.size())),
      topic_(team.new_topic()),
      files_(renderer, files),
      fingerprint_(fingerprint(pipeline_, number_) + describe_files(files)),
      journal_(files.front().path, fingerprint_,
               kChecksumBytes + channels_ * std::max<int64_t>(carry_bytes(), sizeof(FieldStrength))) {
  for (const std::string& other : team_.gather(fingerprint_, job_.stop)) {
    if (other != fingerprint_) {
      throw InputError("the ranks differ, so their bands would not match: on one, " +
                       first_difference(other, fingerprint_));
    }
  }
  kept_strengths_ = team_.from_leader([&] { return open_drafts(); }, job_.stop);
}

int64_t FrameStream::carry_bytes() const {
  const Modulation& modulation = pipeline_.modulation();
  const bool diffused = modulation.encoding == Encoding::kBinaryAmplitude && files_.need_frame();
  return diffused ? modulation.grid.width * int64_t{sizeof(float)} : 0;
}

std::string FrameStream::carry_key(int64_t band, int channel) const {
  return fmt::format("{}{}/{}", topic_, band, channel);
}

std::string FrameStream::open_drafts() {
  files_.create(journal_.claim(job_.resume));
  return journal_.read(kStrengthsEntry).value_or("");
}

std::string FrameStream::missing_bands() const {
  std::vector<int64_t> missing;
  std::string last_whole;
  for (int64_t band = 0; band < renderer_.bands().count(); ++band) {
    if (job_.stop.stop_requested()) throw Cancelled();
    // Error diffusion can only go on from the first gap.
    const bool usable = missing.empty() || carry_bytes() == 0;
    const std::optional<std::string> entry = usable ? journal_.read(kFirstBandEntry + band) : std::nullopt;
    if (entry && from_note<uint32_t>(*entry).front() == files_.checksum_of(band)) {
      last_whole = *entry;
    } else {
      missing.push_back(band);
    }
  }
  for (int channel = 0; carry_bytes() > 0 && !missing.empty() && channel < channels_; ++channel) {
    const std::string carry = last_whole.empty()
                                  ? std::string(carry_bytes(), '\0')
                                  : last_whole.substr(kChecksumBytes + channel * carry_bytes(), carry_bytes());
    team_.board().post(carry_key(missing.front(), channel), carry, 1);
  }
  return as_note(missing);
}

FrameResult FrameStream::run(const std::function<void(double)>& on_progress) {
  const auto missing = from_note<int64_t>(team_.from_leader([&] { return missing_bands(); }, job_.stop));
  const Bands& bands = renderer_.bands();
  BandFigures figures{.count = bands.count(), .rows = bands.rows, .resumed = bands.count() - std::ssize(missing)};
  if (job_.on_bands) job_.on_bands(figures);

  const Stopwatch sampling;
  find_strengths();
  figures.strength_ms = sampling.elapsed_ms();
  const Tally own = work_through(missing, on_progress);
  for (const std::string& note : team_.gather(as_note(std::vector{own}), job_.stop)) {
    const Tally tally = from_note<Tally>(note).front();
    figures.by_rank.push_back(tally.bands);
    figures.compute_ms += tally.compute_ms;
    figures.write_ms += tally.write_ms;
  }
  return {number_, job_.verify ? std::optional(verify()) : std::nullopt, figures};
}

void FrameStream::find_strengths() {
  if (kept_strengths_.empty()) {
    strengths_ = estimate_strengths(renderer_, number_, team_, job_.stop);
    if (team_.leads()) journal_.write(kStrengthsEntry, as_note(strengths_));
  } else {
    strengths_ = from_note<FieldStrength>(kept_strengths_.substr(0, channels_ * sizeof(FieldStrength)));
  }
}

FrameStream::Tally FrameStream::work_through(const std::vector<int64_t>& bands,
                                             const std::function<void(double)>& on_progress) {
  const FrameShape tallest = files_.shape_of(0);
  const size_t field_bytes = files_.need_field() ? tallest.width * tallest.height * channels_ * sizeof(Complex) : 0;
  std::vector<Slot> slots(field_bytes + tallest.bytes() <= kMostBytesForTwoWriters ? 3 : 2);
  Tally tally;
  const auto empty = [&](Slot& slot) -> Slot& {
    if (slot.written.valid()) tally.write_ms += slot.written.get();
    return slot;
  };
  for (Dealer dealer(team_);; ++tally.bands) {
    // A member that waits for its disk takes no band meanwhile.
    Slot& slot = empty(slots[tally.bands % slots.size()]);
    const int64_t turn = dealer.next();
    if (turn >= std::ssize(bands)) break;
    const Stopwatch computing;
    const int64_t band = bands[turn];
    const std::string carry =
        compute(band, slot.data, [&](double done) { on_progress((static_cast<double>(turn) + done) / bands.size()); });
    tally.compute_ms += computing.elapsed_ms();
    slot.written = std::async(std::launch::async, [this, band, carry, &data = slot.data] {
      const Stopwatch writing;
      journal_.write(kFirstBandEntry + band, as_note(std::vector{files_.write(band, data)}) + carry);
      return writing.elapsed_ms();
    });
  }
  std::ranges::for_each(slots, empty);
  return tally;
}

std::string FrameStream::compute(int64_t band, BandData& data, const std::function<void(double)>& on_progress) {
  const FrameShape shape = files_.shape_of(band);
  const int64_t texels = shape.width * shape.height;
  data.frame.shape = shape;
  if (files_.need_frame()) data.frame.bytes.resize(shape.bytes());
  if (files_.need_field()) data.field.resize(channels_ * texels);
  std::string carry;
  for (int channel = 0; channel < channels_; ++channel) {
    if (job_.stop.stop_requested()) throw Cancelled();
    const auto report = [&](const Launch& /*launch*/, double done) { on_progress((channel + done) / channels_); };
    if (pipeline_.settings().encoding.pattern == Pattern::kNone) {
      const Evaluation evaluation = renderer_.sum(number_, band, channel, {job_.stop, report});
      if (job_.on_evaluation) job_.on_evaluation(evaluation);
    }
    if (files_.need_field()) {
      const DeviceSpan<const Complex> field = renderer_.field();
      pipeline_.backend().memory().download(&data.field[channel * texels], field.data(), field.size_bytes());
    }
    if (files_.need_frame()) carry += encode(band, channel, data);
  }
  on_progress(1);
  return carry;
}

std::string FrameStream::encode(int64_t band, int channel, BandData& data) {
  const size_t bytes = data.frame.shape.channel_bytes();
  std::vector<float> carry;
  if (carry_bytes() > 0) carry = from_note<float>(team_.await(carry_key(band, channel), job_.stop));
  renderer_.encode(band, channel, strengths_[channel].rms, carry,
                   std::span(data.frame.bytes).subspan(channel * bytes, bytes));
  if (carry_bytes() > 0 && band + 1 < renderer_.bands().count()) {
    team_.board().post(carry_key(band + 1, channel), as_note(carry), 1);
  }
  return as_note(carry);
}

// An error is a ratio of norms, so the bands' squared errors are weighted by their light.
double FrameStream::verify() {
  double worst = 0;
  for (int channel = 0; channel < channels_; ++channel) {
    const auto check = [&](int64_t band) {
      return as_note(std::vector{renderer_.verify(number_, band, channel, job_.stop)});
    };
    double wrong = 0, power = 0;
    for (const std::string& note : team_.share(renderer_.bands().count(), check, job_.stop)) {
      const BandRenderer::Check band = from_note<BandRenderer::Check>(note).front();
      wrong += square(band.error) * band.power;
      power += band.power;
    }
    const double error = wrong == 0 ? 0 : std::sqrt(wrong / power);
    if (std::isnan(error) || error > worst) worst = error;
  }
  return worst;
}

Recorded FrameStream::recorded() const {
  if (pipeline_.settings().encoding.pattern != Pattern::kNone) return {};
  Recorded found{.laser_weights = laser_weights(strengths_), .scene_centre = pipeline_.placement(number_).focus};
  for (const FieldStrength& strength : strengths_) found.rms.push_back(strength.rms);
  return found;
}

void FrameStream::remove_drafts() const noexcept {
  files_.remove();
  remove_draft(journal_.name());
}

}  // namespace holosum
