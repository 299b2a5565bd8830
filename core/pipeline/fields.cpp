// The pipeline's stage from sources to a field, whole or in pieces.
#include <algorithm>

#include "core/io/read/arrays.hpp"
#include "core/io/read/input.hpp"
#include "core/pipeline/pipeline.hpp"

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

void require_shape(const ComplexArray& field, const Modulation& modulation, std::string_view what) {
  const Grid& grid = modulation.grid;
  if (field.width == grid.width && field.height == grid.height && field.channels == std::ssize(modulation.channels)) {
    return;
  }
  refuse("{} is {}x{} in {} colour(s), but the hologram is {}x{} at {} wavelength(s). Check --size and --wavelength.",
         what, field.width, field.height, field.channels, grid.width, grid.height, modulation.channels.size());
}

void Pipeline::drop_pieces() {
  log.whole_field.reset();
  pieces_.clear();
  room_ = {};
}

DeviceSpan<Complex> Pipeline::spare_room(const Piece& piece) {
  std::erase_if(pieces_, [&](const auto& held) { return held.second.field.data() == spare_.data(); });
  ledger_.require(*backend_, settings_, {.field = piece_bytes(settings_)});
  spare_.resize(recipe_.bands.texels_of(piece));
  return spare_.span();
}

void Pipeline::prepare_sum(int64_t number) {
  modulation();
  if (is_pattern(settings_))
    refuse("a test pattern is a frame and has no field. Write an image, or give --pattern none.");
  if (const auto& path = settings_.hologram.add_to; !path.empty()) {
    if (!start_field_) start_field_ = read_field(path, settings_.file.variable);
    require_shape(*start_field_, recipe_.modulation, "add-to: the field");
  }
  if (!arrays_) placement(number);
}

Evaluation Pipeline::evaluate(const Piece& piece, DeviceSpan<Complex> to, const Monitor& watcher) {
  if (monitor.stop.stop_requested()) throw Cancelled();
  log.piece_in_progress = piece;
  if (piece.band == 0 && recipe_.is_list && recipe_.geometry().traits().is_far_field)
    spots(piece.channel, piece.number);
  if (start_field_) {
    backend_->memory().upload(to.data(), &start_field_->values[recipe_.bands.first_texel_of(piece)], to.size_bytes());
  }
  const Sum part = band_sum(sum(piece.channel, piece.number), recipe_.bands, piece.band);
  Evaluation evaluation = backend_->sums().evaluate(sources(piece.channel, piece.number), part, to, settings_.engine,
                                                    start_field_ ? Start::kFromField : Start::kFromZero, watcher);
  log.has_near_sources |= evaluation.near_sources > 0;
  return evaluation;
}

void Pipeline::sum_piece(const Piece& piece, DeviceSpan<Complex> room) {
  prepare_sum(piece.number);
  evaluate(piece, room, {.stop = monitor.stop});
}

void Pipeline::sum_in_pieces(DeviceSpan<Complex> room,
                             const std::function<void(DeviceSpan<const Complex>, int64_t)>& take, int64_t number) {
  prepare_sum(number);
  const Bands& bands = recipe_.bands;
  const int64_t channels = std::ssize(sums_), texels = recipe_.modulation.grid.texels();
  if (!room.empty() && std::ssize(room) != channels * texels) {
    throw std::invalid_argument("the field and the hologram differ in size");
  }
  const Stopwatch watch;
  std::vector<Evaluation> evaluations;
  for (int channel = 0; channel < channels; ++channel) {
    log.field_in_progress = room.empty() ? room : room.subspan(channel * texels, texels);
    for (int64_t band = 0; band < bands.count(); ++band) {
      const Piece piece{number, band, channel};
      const DeviceSpan<Complex> to = room.empty() ? spare_room(piece) : bands.part_of(room, piece);
      const Monitor watcher = part_monitor(monitor, std::ssize(evaluations), channels * bands.count());
      evaluations.push_back(evaluate(piece, to, watcher));
      if (take) take(to, bands.first_texel_of(piece));
    }
  }
  log.times.sum_ms = lap_ms(*this, watch);
  // Arrays have not been looked at yet. Their placement says why they are dark.
  if (std::ranges::none_of(evaluations, has_light)) placement(number);
  log.evaluations = std::move(evaluations);
}

DeviceSpan<const Complex> Pipeline::field(int64_t number) {
  modulation();
  if (log.whole_field == number && recipe_.has_scene()) return field_.span();
  require_memory({.field = field_bytes(settings_)});
  prepare_sum(number);
  drop_pieces();
  const Bands& bands = recipe_.bands;
  field_.resize(sums_.size() * recipe_.modulation.grid.texels());
  if (bands.count() > 1) field_.zero();  // For the field in progress.
  sum_in_pieces(field_.span(), {}, number);
  for (int64_t i = 0; i < std::ssize(log.evaluations); ++i) {
    const Piece piece{number, i % bands.count(), static_cast<int>(i / bands.count())};
    pieces_[piece] = {bands.part_of(field_.span(), piece), log.evaluations[i]};
  }
  log.whole_field = number;
  return field_.span();
}

const SummedPiece& Pipeline::piece_field(const Piece& piece) {
  prepare_sum(piece.number);
  if (const auto held = pieces_.find(piece); held != pieces_.end()) return held->second;
  const Stopwatch watch;
  const size_t texels = recipe_.bands.texels_of(piece);
  const bool keep = texels <= room_.size();
  const DeviceSpan<Complex> to = keep ? room_.first(texels) : spare_room(piece);
  Evaluation evaluation = evaluate(piece, to, monitor);
  if (keep) room_ = room_.subspan(texels);
  if (std::exchange(timed_frame_, piece.number) != piece.number) log.times.sum_ms = log.times.encode_ms = 0;
  log.times.sum_ms += lap_ms(*this, watch);
  return pieces_[piece] = {to, std::move(evaluation)};
}

void Pipeline::keep_bands(int64_t bands) {
  // Keeping under a quarter of them would save an eighth of the sums at most, which is not worth the memory.
  constexpr int64_t kLeastShare = 4, kSpareShare = 4;
  modulation();
  drop_pieces();
  const Bands& cut = recipe_.bands;
  const int64_t wanted = std::min(bands * cut.rows, cut.height) * cut.width * std::ssize(sums_);
  const auto spare = static_cast<int64_t>((backend_->memory().available_bytes() / kSpareShare));
  const int64_t most = std::min(settings_.engine.workspace, spare) / int64_t{sizeof(Complex)};
  if (wanted > kLeastShare * most) return;
  field_.resize(std::min(wanted, most));
  room_ = field_.span();
}

Misfit Pipeline::piece_misfit(const Piece& piece) {
  prepare_sum(piece.number);
  // What was added to would drown the sum's error in its own rounding.
  const Buffer<Complex> bare(backend_->memory(), start_field_ ? recipe_.bands.texels_of(piece) : 0);
  const DeviceSpan<const Complex> result = start_field_ ? bare.span() : piece_field(piece).field;
  const Sum part = band_sum(sum(piece.channel, piece.number), recipe_.bands, piece.band);
  const DeviceSpan<const Source> summed = sources(piece.channel, piece.number);
  if (start_field_) {
    backend_->sums().evaluate(summed, part, bare.span(), settings_.engine, Start::kFromZero, {.stop = monitor.stop});
  }
  return backend_->sums().verify(summed, part, result, settings_.engine, monitor.stop);
}

double Pipeline::verify(int64_t number) {
  field(number);
  double worst = 0;
  for (int channel = 0; channel < std::ssize(sums_); ++channel) {
    Misfit misfit;
    for (int64_t band = 0; band < recipe_.bands.count(); ++band)
      misfit = misfit + piece_misfit({number, band, channel});
    worst = std::max(worst, misfit.error());
  }
  return worst;
}

}  // namespace holosum
