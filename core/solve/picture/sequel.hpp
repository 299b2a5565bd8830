// What one picture of a stream leaves to the next, so that its frames go on where the last ones ended.
//
// A frame that is moved sideways shows the same picture, moved. So the last frames follow the picture's pan, and are
// kept wherever they still fit. Random light fits as a whole or not at all, and smooth light cell by cell.
#pragma once

#include <map>

#include "core/base/random.hpp"
#include "core/solve/picture/tile_loss.hpp"

namespace holosum::picture {

/// In texels.
struct Pan {
  int across = 0, down = 0;

  bool operator==(const Pan&) const = default;
};

/// How the unknowns of a picture's frames lie, and how they blend.
struct Unknowns {
  DeviceSpan<float> values;
  int per_texel;
  bool wraps;  ///< They are phases.
};

template <class Executor>
class Sequel {
 public:
  explicit Sequel(const Executor& executor) : executor_(executor) {}

  void forget() { pasts_.clear(); }

  /// Compares a channel's picture with its last. False if there is none, or if it is no likeness of this one.
  bool recall(int channel, DeviceSpan<const Seen> sight, const Cells& cells, float brightest, bool may_pan) {
    past_ = &pasts_.try_emplace(channel, executor_.memory()).first->second;
    sight_ = sight;
    cells_ = cells;
    brightest_ = brightest;
    pan_ = {};
    change_ = 0;
    errors_.resize(sight.size() << 2 * cells.shift);
    const bool is_like = past_->sight.size() == sight.size() && find_pan(may_pan);
    travelled_ = is_like ? Pan{past_->travelled.across + pan_.across, past_->travelled.down + pan_.down} : Pan{};
    travelled_ = {travelled_.across & 1, travelled_.down & 1};
    return is_like;
  }

  /// Whether the frames have moved an odd number of texels along each axis since they were fresh.
  [[nodiscard]] Pan travelled() const { return travelled_; }
  /// For Loss::errors.
  [[nodiscard]] Brief* errors() const { return errors_.data(); }

  /// After recall(): blends the last unknowns into fresh ones, and has the loss hold the picture where it stands still.
  void resume(const Unknowns& unknowns, bool is_smooth, float depth_of_focus, Loss& loss) {
    const float* const stillness = find_stillness(depth_of_focus);
    if (pan_ == Pan{} && past_->errors.size() == errors_.size()) {
      // A picture that stands still goes on getting cleaner, but by no more than this from one to the next.
      // The more of its light moves, the sooner its errors must be let go, or they would add up to a haze.
      constexpr double kSteadyDb = 50, kLetGo = 12;
      const double let_go = std::max(std::pow(10, (past_->psnr - kSteadyDb) / 20), kLetGo * change_);
      loss.stillness = stillness;
      loss.hold = static_cast<float>(std::max(0.0, 1 - let_go));
      // Random light has too little freedom for both, and an error shows less in what moves.
      constexpr float kYielded = 0.75F;
      loss.moving = is_smooth ? 1 : 1 - kYielded * loss.hold * mean_of(stillness_.span());
      loss.last_errors = past_->errors.data();
      loss.carry = std::sqrt(past_->brightest / brightest_);
    }
    blend(unknowns, is_smooth ? stillness : nullptr);
  }

  /// The best frames so far have these unknowns, and the errors of the latest look if that has left any.
  void keep(DeviceSpan<const float> unknowns, double psnr, bool has_errors) {
    kept_unknowns_.copy(unknowns);
    std::swap(errors_, kept_errors_);
    errors_.resize(kept_errors_.size());
    if (!has_errors) kept_errors_.resize(0);
    kept_psnr_ = psnr;
  }
  [[nodiscard]] DeviceSpan<const float> kept() const { return kept_unknowns_.span(); }

  /// Those frames become the channel's last.
  void finish() {
    past_->sight.copy(sight_);
    std::swap(past_->unknowns, kept_unknowns_);
    std::swap(past_->errors, kept_errors_);
    past_->psnr = kept_psnr_;
    past_->brightest = brightest_;
    past_->change = change_;
    past_->travelled = travelled_;
  }

  // The rest is public only because CUDA allows no device lambda in a private function.

  /// Tries every pan on some texels, picked at random. False if even the best leaves the pictures unlike.
  bool find_pan(bool may_pan) {
    constexpr int kFurthest = 24, kGroups = 32, kPicks = 32;
    constexpr double kClearly = 0.25, kUnlike = 0.25, kNewest = 0.15;
    const int width = cells_.width, height = cells_.height;
    const int furthest = may_pan ? std::min({kFurthest, width / 8, height / 8}) : 0, side = 2 * furthest + 1;
    const int pans = square(side);
    tallies_.resize(pans + 1);
    tallies_.zero();
    uint32_t* const tallies = tallies_.data();
    const Seen *const now = sight_.data(), *const before = past_->sight.data();
    const float per_light = 1 / std::max(brightest_, past_->brightest);
    // The last tally is the difference from black.
    executor_.for_each("try pans", pans + 1, kGroups, [=] HOLOSUM_HD(int64_t pan, int64_t group) {
      const int back = (static_cast<int>(pan) / side - furthest) * width + static_cast<int>(pan) % side - furthest;
      float sum = 0;
      for (int i = 0; i < kPicks; ++i) {
        const auto pick = [&](int axis, int length) {
          return furthest + static_cast<int>(random_unit(axis, group * kPicks + i) * static_cast<float>(length - side));
        };
        const int texel = pick(0, height) * width + pick(1, width);
        sum += square(sqrtf(now[texel].light) - (pan < pans ? sqrtf(before[texel - back].light) : 0));
      }
      add_shared(tallies[pan], static_cast<uint32_t>(sum * per_light * kUnit));
    });
    const std::vector<uint32_t> found = tallies_.to_host();
    auto best = static_cast<int>(std::min_element(found.begin(), found.end() - 1) - found.begin());
    if (found[best] >= kClearly * found[pans / 2]) best = pans / 2;
    pan_ = {best % side - furthest, best / side - furthest};
    const double change = found[best] / std::max<double>(found.back(), 1);
    change_ = change <= kUnlike ? std::lerp(past_->change, change, kNewest) : 0;
    return change <= kUnlike;
  }

  /// For each cell: 1 if its amplitudes and depths are as they were, and 0 if they have changed much.
  const float* find_stillness(float depth_of_focus) {
    constexpr float kSlight = 0.02F;  // The rms of a change that leaves half.
    constexpr float kDefocus = 0.01F;
    tallies_.resize(cells_.count());
    tallies_.zero();
    uint32_t* const tallies = tallies_.data();
    const Seen *const now = sight_.data(), *const before = past_->sight.data();
    const float per_light = 1 / std::max(brightest_, past_->brightest);
    const Cells cells = cells_;
    const Pan pan = pan_;
    executor_.for_each("find changes", cells.width, cells.rows(), [=] HOLOSUM_HD(int64_t column, int64_t cell_row) {
      const int x = std::clamp(static_cast<int>(column) - pan.across, 0, cells.width - 1), side = cells.texels();
      float sum = 0;
      for (int row = cell_row * side; row < std::min<int>(cell_row * side + side, cells.height); ++row) {
        const Seen own = now[row * cells.width + column],
                   last = before[std::clamp(row - pan.down, 0, cells.height - 1) * cells.width + x];
        sum +=
            square(sqrtf(own.light) - sqrtf(last.light)) +
            kDefocus * std::min(own.light, last.light) * square(std::min(fabsf(own.z - last.z) / depth_of_focus, 1.0F));
      }
      add_shared(tallies[cell_row * cells.columns() + static_cast<int>(column) / side],
                 static_cast<uint32_t>(sum * per_light * kUnit));
    });
    stillness_.resize(cells.count());
    float* const stillness = stillness_.data();
    const float scale = 1 / (kUnit * square(kSlight * static_cast<float>(cells.texels())));
    executor_.for_each("stillness", cells.count(), [=] HOLOSUM_HD(int64_t cell) {
      stillness[cell] = 1 / (1 + square(static_cast<float>(tallies[cell]) * scale));
    });
    return stillness;
  }

  float mean_of(DeviceSpan<const float> values) {
    const auto value = [=] HOLOSUM_HD(int64_t i) { return values[i]; };
    return executor_.reduce("mean stillness", std::ssize(values), 0.0F, value, std::plus{}) / values.size();
  }

  /// `shares` is null, or has the last unknowns' share in the middle of each cell.
  void blend(const Unknowns& unknowns, const float* shares) {
    const Cells cells = cells_;
    const Pan pan = pan_;
    const float* const last = past_->unknowns.data();
    const int64_t rows = std::ssize(unknowns.values) / (int64_t{cells.width} * unknowns.per_texel);
    executor_.for_each("resume", cells.width, rows, [=] HOLOSUM_HD(int64_t column, int64_t frames_row) {
      const int row = static_cast<int>(frames_row) % cells.height;
      if (column < pan.across || column - pan.across >= cells.width || row < pan.down || row - pan.down >= cells.height)
        return;
      float share = 1;
      if (shares != nullptr) {
        const auto within = [&](int texel, int count) {
          return std::clamp((static_cast<float>(texel) + 0.5F) / static_cast<float>(cells.texels()) - 0.5F, 0.0F,
                            static_cast<float>(count - 1));
        };
        const int columns = cells.columns();
        const float x = within(static_cast<int>(column), columns), y = within(row, cells.rows());
        const auto along = [&](float at) {
          const float* const line = shares + static_cast<int>(at) * columns;
          return line[static_cast<int>(x)] +
                 (x - floorf(x)) * (line[static_cast<int>(ceilf(x))] - line[static_cast<int>(x)]);
        };
        share = along(y) + (y - floorf(y)) * (along(ceilf(y)) - along(y));
      }
      for (int part = 0; part < unknowns.per_texel; ++part) {
        const int64_t i = (frames_row * cells.width + column) * unknowns.per_texel + part;
        float apart = last[i - (pan.down * cells.width + pan.across) * unknowns.per_texel] - unknowns.values[i];
        if (unknowns.wraps) apart -= static_cast<float>(kTwoPi) * rintf(apart * static_cast<float>(1 / kTwoPi));
        unknowns.values[i] += share * apart;
      }
    });
  }

 private:
  static constexpr float kUnit = 1 << 21;  ///< Of a tally, which adds up at most 1024 terms of about 1.

  struct Past {
    explicit Past(Memory& memory) : sight(memory), unknowns(memory), errors(memory) {}

    Buffer<Seen> sight;
    Buffer<float> unknowns;
    Buffer<Brief> errors;
    double psnr = 0, change = 0;
    float brightest = 0;
    Pan travelled;
  };

  Executor executor_;
  std::map<int, Past> pasts_;  ///< By channel.
  Past* past_ = nullptr;
  DeviceSpan<const Seen> sight_;
  Cells cells_{};
  float brightest_ = 0;
  Pan pan_, travelled_;
  double change_ = 0;  ///< A running mean of the squared difference between pictures, over their power.
  double kept_psnr_ = 0;
  Buffer<uint32_t> tallies_{executor_.memory()};
  Buffer<float> stillness_{executor_.memory()}, kept_unknowns_{executor_.memory()};
  Buffer<Brief> errors_{executor_.memory()}, kept_errors_{executor_.memory()};
};

}  // namespace holosum::picture
