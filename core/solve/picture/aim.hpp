// What the optimiser compares its frames' light with.
#pragma once

#include "core/solve/picture/optimiser.hpp"

namespace holosum::picture {

/// The amplitude from which a target counts as lit: 2% of its greatest intensity.
inline constexpr float kLit = 0.1414F;

/// Sums over some samples, of the error e = seen - held t and of the target t. They keep their precision where sums of
/// what is seen would cancel.
struct Residue {
  float ee = 0, et = 0, tt = 0;

  HOLOSUM_HD static Residue of(float seen, float wanted, float held) {
    const float error = seen - held * wanted;
    return {error * error, error * wanted, wanted * wanted};
  }
  HOLOSUM_HD Residue operator+(const Residue& other) const { return {ee + other.ee, et + other.et, tt + other.tt}; }

  /// The gain that fits best.
  [[nodiscard]] double gain(double held) const { return held + double{et} / tt; }
  /// The rms of the error that this gain leaves, over that of the target.
  [[nodiscard]] double misfit(double held) const {
    return gain(held) > 0 ? std::sqrt(std::max(0.0, excess()) / square(gain(held) * tt)) : 1;
  }
  /// Of amplitudes, once what is seen is scaled to fit the target.
  [[nodiscard]] double psnr(double held, double samples) const {
    constexpr double kExact = 1e-10;
    const double power = ee + held * (2.0 * et + held * tt);
    return -10 * std::log10(std::max(excess() / power / samples, kExact));
  }

 private:
  [[nodiscard]] double excess() const { return double{ee} * tt - double{et} * et; }
};

struct Judged {
  PictureScore score;
  double merit = 0;  ///< In dB. The frames with the most are kept.
};

/// It works on a Search's frames.
class Aim {
 public:
  virtual ~Aim() = default;

  /// False if the target is black. The job and the monitor last until the frames are finished.
  virtual bool plan(const PictureJob& job, const PictureMonitor& monitor) = 0;
  /// Gives the search its first frames.
  virtual void start() = 0;
  /// Looks at the frames, and holds the gain that suits them. Left free, it would let a filtered picture fade away.
  virtual Judged hold_gain() = 0;
  virtual void look() = 0;
  /// Looks, and leaves the gradient of the loss with the search.
  virtual void descend(int step) = 0;
  /// Of the latest look.
  virtual Judged judge() = 0;
  /// After look(). From now on, it allows for what the monitor's camera sees beyond the model.
  virtual void photograph() = 0;

  // An aim that can go on from an earlier job's frames has these too.

  /// After hold_gain(): changes the frames to those that it would go on from. False if there are none.
  virtual bool resume() { return false; }
  /// Changes them back.
  virtual void start_over() {}
  /// The frames of the latest look are the best so far.
  virtual void keep(const PictureScore& /*score*/) {}
  virtual void finish() {}
};

}  // namespace holosum::picture
