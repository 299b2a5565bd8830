// The pipeline's stage from sources to a field, whole or in pieces.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/io/read/arrays.hpp"
#include "core/pipeline/field_shape.hpp"
#include "core/pipeline/stages.hpp"

namespace holosum {
namespace {

/// Spreads the progress of one of `parts` equal parts over its share of them all.
Monitor part_monitor(const Monitor& whole, int64_t part, int64_t parts) {
  Monitor monitor{.stop = whole.stop, .queue = whole.queue};
  if (whole.on_launch) {
    monitor.on_launch = [&whole, part, parts](const Launch& launch, double done) {
      whole.on_launch(launch, (static_cast<double>(part) + done) / static_cast<double>(parts));
    };
  }
  return monitor;
}

bool has_light(const Evaluation& sum) { return sum.direct_sources + sum.envelope_sources + sum.near_sources > 0; }

}  // namespace

DeviceSpan<Complex> Pipeline::Stages::spare_room(const Piece& piece) {
  std::erase_if(pieces, [&](const auto& held) { return held.second.field.data() == spare.data(); });
  ledger.require(backend, settings, {.field = piece_bytes(settings)});
  spare.resize(texels_of(piece));
  return spare.span();
}

void Pipeline::prepare_sum(int64_t number) {
  Stages& s = *stages_;
  modulation();
  if (const FrameSource& source = frame_source(s.settings); !source.has_field) {
    throw InputError(
        fmt::format("{} is a frame and has no field. Write an image, or give --pattern none.", source.name));
  }
  if (const auto& path = s.settings.hologram.add_to; !path.empty()) {
    if (!s.start_field) s.start_field = read_field(path, s.settings.file.variable);
    require_shape(*s.start_field, s.modulation, "add-to: the field");
  }
  if (!s.arrays) placement(number);
}

Evaluation Pipeline::sum_piece(const Piece& piece, DeviceSpan<Complex> to, const Monitor& monitor) {
  Stages& s = *stages_;
  s.require_running();
  s.piece_in_progress = piece;
  if (piece.band == 0) require_reach(piece.channel, piece.number);
  if (s.start_field) {
    s.backend.memory().upload(to.data(), &s.start_field->values[s.first_texel_of(piece)], to.size_bytes());
  }
  const Sum part = band_sum(sum(piece.channel, piece.number), s.bands, piece.band);
  Evaluation evaluation = s.backend.sums().evaluate(sources(piece.channel, piece.number), part, to, s.settings.engine,
                                                    s.start_field ? Start::kFromField : Start::kFromZero, monitor);
  s.has_near_sources |= evaluation.near_sources > 0;
  return evaluation;
}

void Pipeline::sum_field(int64_t number, const PieceTarget& target, const std::function<void(const Piece&)>& summed) {
  Stages& s = *stages_;
  const Stopwatch watch;
  std::vector<Evaluation> evaluations;
  for (int channel = 0; channel < s.channels(); ++channel) {
    for (int64_t band = 0; band < s.bands.count(); ++band) {
      const Piece piece{number, band, channel};
      const Monitor monitor = part_monitor(s.monitor, std::ssize(evaluations), s.channels() * s.bands.count());
      evaluations.push_back(sum_piece(piece, target(piece), monitor));
      if (summed) summed(piece);
    }
  }
  s.times.sum_ms = s.lap_ms(watch);
  // Arrays have not been looked at yet. Their placement says why they are dark.
  if (std::ranges::none_of(evaluations, has_light)) placement(number);
  s.evaluations = std::move(evaluations);
}

DeviceSpan<const Complex> Pipeline::field(int64_t number) {
  Stages& s = *stages_;
  modulation();
  if (s.summed_frame == number && frame_source(s.settings).has_field) return s.field.span();
  require_memory({.field = field_bytes(s.settings)});
  prepare_sum(number);
  s.drop_pieces();
  s.field.resize(s.channels() * s.modulation.grid.texels());
  if (s.bands.count() > 1) s.field.zero();  // For field_in_progress().
  sum_field(number, [&](const Piece& piece) { return s.part_of(s.field.span(), piece); });
  for (int64_t i = 0; i < std::ssize(s.evaluations); ++i) {
    const Piece piece{number, i % s.bands.count(), static_cast<int>(i / s.bands.count())};
    s.pieces[piece] = {s.part_of(s.field.span(), piece), s.evaluations[i]};
  }
  s.summed_frame = number;
  return s.field.span();
}

void Pipeline::sum_into(DeviceSpan<Complex> field, int64_t number) {
  Stages& s = *stages_;
  prepare_sum(number);
  if (std::cmp_not_equal(field.size(), s.channels() * s.modulation.grid.texels())) {
    throw std::invalid_argument("the field and the hologram differ in size");
  }
  sum_field(number, [&](const Piece& piece) { return s.part_of(field, piece); });
}

void Pipeline::sum_in_pieces(const std::function<void(DeviceSpan<const Complex>, int64_t)>& take, int64_t number) {
  Stages& s = *stages_;
  prepare_sum(number);
  sum_field(
      number, [&](const Piece& piece) { return s.spare_room(piece); },
      [&](const Piece& piece) { take(s.spare.span(), s.first_texel_of(piece)); });
}

const SummedPiece& Pipeline::piece_field(const Piece& piece) {
  Stages& s = *stages_;
  prepare_sum(piece.number);
  if (const auto held = s.pieces.find(piece); held != s.pieces.end()) return held->second;
  const Stopwatch watch;
  const size_t texels = s.texels_of(piece);
  const bool keep = texels <= s.room.size();
  const DeviceSpan<Complex> to = keep ? s.room.first(texels) : s.spare_room(piece);
  Evaluation evaluation = sum_piece(piece, to, s.monitor);
  if (keep) s.room = s.room.subspan(texels);
  s.time_pieces_of(piece.number);
  s.times.sum_ms += s.lap_ms(watch);
  return s.pieces[piece] = {to, std::move(evaluation)};
}

void Pipeline::keep_bands(int64_t bands) {
  // Keeping under a quarter of them would save an eighth of the sums at most, which is not worth the memory.
  constexpr int64_t kLeastShare = 4, kSpareShare = 4;
  Stages& s = *stages_;
  modulation();
  s.drop_pieces();
  const int64_t wanted = std::min(bands * s.bands.rows, s.bands.height) * s.modulation.grid.width * s.channels();
  const auto spare = static_cast<int64_t>((s.backend.memory().available_bytes() / kSpareShare));
  const int64_t most = std::min(s.settings.engine.workspace, spare) / int64_t{sizeof(Complex)};
  if (wanted > kLeastShare * most) return;
  s.field.resize(std::min(wanted, most));
  s.room = s.field.span();
}

Piece Pipeline::piece_in_progress() const { return stages_->piece_in_progress; }

DeviceSpan<const Complex> Pipeline::field_in_progress() const {
  return stages_->channel_of(stages_->field.span(), stages_->piece_in_progress.channel);
}

Misfit Pipeline::piece_misfit(const Piece& piece) {
  Stages& s = *stages_;
  prepare_sum(piece.number);
  // What was added to would drown the sum's error in its own rounding.
  const Buffer<Complex> bare(s.backend.memory(), s.start_field ? s.texels_of(piece) : 0);
  const DeviceSpan<const Complex> result = s.start_field ? bare.span() : piece_field(piece).field;
  const Sum part = band_sum(sum(piece.channel, piece.number), s.bands, piece.band);
  const DeviceSpan<const Source> summed = sources(piece.channel, piece.number);
  if (s.start_field) {
    s.backend.sums().evaluate(summed, part, bare.span(), s.settings.engine, Start::kFromZero, {.stop = s.monitor.stop});
  }
  return s.backend.sums().verify(summed, part, result, s.settings.engine, s.monitor.stop);
}

double Pipeline::verify(int64_t number) {
  const Stages& s = *stages_;
  field(number);
  double worst = 0;
  for (int channel = 0; channel < s.channels(); ++channel) {
    Misfit misfit;
    for (int64_t band = 0; band < s.bands.count(); ++band) misfit = misfit + piece_misfit({number, band, channel});
    worst = std::max(worst, misfit.error());
  }
  return worst;
}

}  // namespace holosum
