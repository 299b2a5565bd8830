// A source's visibility as one tile sees it. The tile meets a few rows of views, and each run of rows that are alike
// there is one separable term: that row's weights along x, times a window along y.
#pragma once

#include <bit>

#include "core/engine/maths/node_wave.hpp"

namespace holosum::engine {

/// The place on the lattice of the ray to point t of a tile.
struct ViewAxis {
  float offset, slope;

  [[nodiscard]] HOLOSUM_HD float at(float t) const { return fmaf(slope, t, offset); }
};

/// The two views about a place, and the second one's share.
struct ViewPair {
  int first;
  float share;

  HOLOSUM_HD ViewPair(float place, int count)
      : first(static_cast<int>(std::min(std::max(place, 0.0F), static_cast<float>(count - 2)))),
        share(edge_weight(place - static_cast<float>(first))) {}

  [[nodiscard]] HOLOSUM_HD float blend(float own, float next) const { return fmaf(share, next - own, own); }
  [[nodiscard]] HOLOSUM_HD float of(const uint8_t* row) const {
    return blend(row[first], row[first + 1]) * (1.0F / Visibility::kFull);
  }
};

/// V, from one source's weights.
HOLOSUM_HD inline float view_weight(const uint8_t* weights, int count, const ViewPair& across, const ViewPair& down) {
  const uint8_t* const row = weights + down.first * count;
  return down.blend(across.of(row), across.of(row + count));
}

/// The views that a stretch of the lattice depends on.
struct ViewRange {
  int first, last;

  ViewRange() = default;
  HOLOSUM_HD ViewRange(float low, float high, int count)
      : first(static_cast<int>(std::min(std::max(low, 0.0F), count - 1.0F))),
        last(static_cast<int>(ceilf(std::min(std::max(high, 0.0F), count - 1.0F)))) {}

  [[nodiscard]] HOLOSUM_HD int nearest(int view) const { return std::min(std::max(view, first), last); }
};

struct VeilTerm {
  const uint8_t* row;
  ViewAxis across;
  int count;
  float rising, falling, slope;  ///< In views, from the window's two rims.

  [[nodiscard]] HOLOSUM_HD float weight(int axis, float t) const {
    return axis == 0 ? ViewPair(across.at(t), count).of(row)
                     : edge_weight(std::min(fmaf(slope, t, rising), fmaf(-slope, t, falling)));
  }
};

class Veil {
 public:
  /// Uninitialised, for shared memory.
  Veil() = default;

  /// It hides nothing.
  HOLOSUM_HD static Veil none() { return {{}, 0, {}, {}, 1}; }

  /// `side` is -1 for a source in front.
  HOLOSUM_HD Veil(const Visibility& visibility, int64_t source, const Wave& wave, const TileExtent& tile, float side)
      : weights_(visibility.weights),
        axis_{},
        count_(visibility.views.count),
        level_(1),
        most_(1),
        starts_(0),
        ends_(0) {
    if (!visibility.veils(source)) return;
    weights_ = visibility.weights_of(source);
    for (int a = 0; a < 2; ++a) {
      const float per_length = side * reciprocal(static_cast<float>(wave.depth) * visibility.views.spacing[a]);
      axis_[a] = {fmaf(static_cast<float>(tile.centre[a] - wave.at[a]), per_length, visibility.views.middle()),
                  tile.half[a] * per_length};
    }
    find_runs(met(0), met(1));
  }

  /// V, if it is the same all over the tile. Otherwise it is 0, and there are terms.
  [[nodiscard]] HOLOSUM_HD float level() const { return level_; }
  [[nodiscard]] HOLOSUM_HD float most() const { return most_; }
  [[nodiscard]] HOLOSUM_HD bool has_terms() const { return starts_ != 0; }

  /// With none left, it gives one that is safe to evaluate.
  HOLOSUM_HD VeilTerm take_term() {
    constexpr float kEndless = 1e30F;
    const int first = take_lowest(starts_), last = take_lowest(ends_);
    const ViewRange rows = met(1);
    return {weights_ + first * count_,
            axis_[0],
            count_,
            first <= rows.first ? kEndless : axis_[1].offset - static_cast<float>(first - 1),
            last >= rows.last ? kEndless : static_cast<float>(last + 1) - axis_[1].offset,
            axis_[1].slope};
  }

  /// For a veil that has terms.
  [[nodiscard]] HOLOSUM_HD float weight(float t, float s) const {
    return view_weight(weights_, count_, {axis_[0].at(t), count_}, {axis_[1].at(s), count_});
  }

 private:
  [[nodiscard]] HOLOSUM_HD ViewRange met(int a) const {
    return {axis_[a].offset - fabsf(axis_[a].slope), axis_[a].offset + fabsf(axis_[a].slope), count_};
  }

  HOLOSUM_HD void find_runs(ViewRange columns, ViewRange rows) {
    int least = Visibility::kFull, most = 0;
    uint32_t lit = 0, changed = 1U << rows.first | 2U << rows.last;
    for (int h = rows.first; h <= rows.last; ++h) {
      const uint8_t *const row = weights_ + h * count_, *const above = h > rows.first ? row - count_ : row;
      for (int g = columns.first; g <= columns.last; ++g) {
        const int own = row[g];
        least = std::min(least, own);
        most = std::max(most, own);
        lit |= own > 0 ? 1U << h : 0;
        changed |= own != above[g] ? 1U << h : 0;
      }
    }
    most_ = static_cast<float>(most) * (1.0F / Visibility::kFull);
    level_ = least == most ? most_ : 0;
    starts_ = least == most ? 0 : lit & changed;
    ends_ = least == most ? 0 : lit & changed >> 1;
  }

  HOLOSUM_HD static int take_lowest(uint32_t& bits) {
#ifdef __CUDA_ARCH__
    const int lowest = max(__ffs(static_cast<int>(bits)) - 1, 0);
#else
    const int lowest = bits == 0 ? 0 : std::countr_zero(bits);
#endif
    bits &= bits - 1;
    return lowest;
  }

  const uint8_t* weights_;
  ViewAxis axis_[2];
  int count_;
  float level_, most_;
  uint32_t starts_, ends_;  ///< A bit for the first row of each lit run, and one for its last.
};

/// One term of a wave.
template <class Plain>
struct Veiled : Plain {
  VeilTerm term;

  template <bool kWindowed>
  [[nodiscard]] HOLOSUM_HD NodeValue along_x(float t) const {
    return dimmed(Plain::template along_x<kWindowed>(t), term.weight(0, t));
  }
  template <bool kWindowed>
  [[nodiscard]] HOLOSUM_HD NodeValue along_y(float s) const {
    return dimmed(Plain::template along_y<kWindowed>(s), term.weight(1, s));
  }

 private:
  HOLOSUM_HD static NodeValue dimmed(NodeValue value, float weight) {
    return {value.phase, value.gain * weight, value.cross};
  }
};

template <class AnyWave>
inline constexpr bool kIsTerm = false;
template <class Plain>
inline constexpr bool kIsTerm<Veiled<Plain>> = true;

/// take(part) for the waves, plain or Veiled, that add up to this one behind its veil.
template <class Plain, class Take>
HOLOSUM_HD void for_each_term(Plain wave, Veil veil, Take take) {
  while (veil.has_terms()) take(Veiled<Plain>{wave, veil.take_term()});
  wave.amplitude *= veil.level();
  if (veil.level() > 0) take(wave);
}

}  // namespace holosum::engine
