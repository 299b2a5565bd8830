// The aim of a shape: a flat target, a stack of them, or a complex field. docs/shapes.md has the method.
//
// Only a window about the target is looked at, and light is free to leave it.
#pragma once

#include "core/solve/picture/feedback.hpp"
#include "core/solve/picture/search.hpp"
#include "core/solve/picture/shape_start.hpp"

namespace holosum::picture {

/// Of a plane's target.
struct Outline {
  float brightest = 0, z = Seen::kNowhere;
  Span span;

  HOLOSUM_HD Outline operator+(const Outline& other) const {
    return {std::max(brightest, other.brightest), std::max(z, other.z), span + other.span};
  }
};

template <class Executor, class Transform>
class ShapeAim final : public Aim {
 public:
  ShapeAim(const Executor& executor, Search<Executor, Transform>& search) : executor_(executor), search_(&search) {}

  bool plan(const PictureJob& job, const PictureMonitor& monitor) override {
    job_ = &job;
    monitor_ = &monitor;
    missed_.resize(0);
    start_.set_beam(job.setup.modulation.grid, [&](DeviceSpan<float> beam) { search_->drive().illuminate(beam); });
    if (!(job.shape->sight ? lay_out_sights() : lay_out_field())) return false;
    light_.resize(search_->frames() * samples_.texels());
    return true;
  }

  void start() override {
    const int frames = search_->frames(), fine = samples_per_texel(beam_);
    const DeviceSpan<Complex> field = search_->field();
    const bool transports =
        job_->shape->sight && job_->smooth && job_->setup.modulation.encoding != Encoding::kDoublePhase;
    if (transports) {
      std::vector<Rays> rays(planes_.size());
      std::ranges::transform(planes_, rays.begin(), [&](const Slab& plane) { return search_->hop().rays(plane.z); });
      start_.transport(wishes_.data(), samples_, find_lit(), rays, job_->setup);
    }
    for (int frame = 0; frame < frames; ++frame) {
      if (!job_->shape->sight) {
        if (frame > 0) job_->first_field(0, field);
        start_.share_beam(field, job_->setup.modulation.encoding == Encoding::kPhase);
      } else if (transports) {
        start_.smooth_field(static_cast<float>(frame) * kGoldenTurn, field);
      } else {
        for (size_t plane = 0; plane < planes_.size(); ++plane) {
          start_.light_sources(wishes_of(plane), samples_, fine, !job_->smooth,
                               random_bits(job_->seed, frame * planes_.size() + plane), light_.data());
          search_->hop().back(light_.data(), planes_[plane].z, cone_.passband, field.data(), turn_of(plane));
        }
      }
      search_->start(frame, field);
    }
  }

  Judged hold_gain() override {
    gain_ = 0;
    look();
    // The search wins back light that the start scatters or spills over an edge, and few levels need some to spare.
    constexpr float kWonBack = 1.25F, kLeastShare = 0.87F, kSpared = 0.96F;
    gain_ = static_cast<float>(sums_.amplitude.gain(0));
    if (job_->shape->sight && job_->smooth) {
      const float power = sums_.amplitude.ee / static_cast<float>(planes_.size());
      gain_ = std::max(gain_, std::sqrt(kLeastShare * power / sums_.amplitude.tt));
      if (search_->drive().few_levels() > 0) gain_ *= kSpared;
    } else if (job_->shape->sight) {
      gain_ *= kWonBack;
    }
    look();
    return judge();
  }

  void look() override { pass(false); }

  void descend(int step) override {
    pass(true);
    if (monitor_->on_progress) monitor_->on_progress((step + 1.0) / job_->steps);
  }

  Judged judge() override {
    constexpr double kExact = 1e-10;
    const double gain = sums_.amplitude.gain(gain_), per_power = 1.0 / square(samples_per_texel(beam_));
    PictureScore score{sums_.amplitude.psnr(gain_, sums_.samples),
                       sums_.light * per_power / static_cast<double>(beam_.grid.texels()), brightest_ / square(gain),
                       sums_.lit.misfit(job_->shape->sight ? square(gain_) : gain_)};
    if (sums_.inside.tt > 0) score.ripple = sums_.inside.misfit(square(gain_));
    return {score, -10 * std::log10(sums_.loss / (square(gain_) * sums_.amplitude.tt) + kExact)};
  }

  void photograph() override {
    if (!job_->shape->sight) throw InputError("a camera sees no phase, so it cannot refine a complex field");
    const PictureCamera& camera = monitor_->camera;
    const auto off_focus = [&](const Slab& plane) { return std::abs(plane.z - camera.z); };
    photographed_ = std::ranges::min_element(planes_, {}, off_focus) - planes_.begin();
    const double z = planes_[photographed_].z;
    missed_.resize(samples_.texels());
    search_->send(0, z, light_.data(), {});
    const ShapeLoss loss = loss_of(photographed_, false);
    float* const amplitudes = missed_.data();
    executor_.for_each("amplitudes", samples_.texels(),
                       [=] HOLOSUM_HD(int64_t i) { amplitudes[i] = loss.amplitude(i); });
    missed_.assign(missed_by_model(camera, search_->drive().frame(0), job_->setup.modulation,
                                   {window_, beam_.wavelength, beam_.passband}, std::array{z},
                                   std::vector<uint8_t>(window_.texels()), missed_.to_host()));
    look();
  }

  // The rest is public only because CUDA allows no device lambda in a private function.

  /// The span is of the texels that have `least` light or more, and of the black ones too if those are held dark.
  [[nodiscard]] Outline outline_of(DeviceSpan<const Seen> sight, float least) const {
    const int64_t width = job_->setup.modulation.grid.width;
    const bool dumps = job_->shape->dumps;
    const auto of_texel = [=] HOLOSUM_HD(int64_t i) {
      const bool counts = sight[i].is_something() && (dumps || sight[i].light > least);
      return Outline{sight[i].light, sight[i].z, counts ? Span::at(i, width) : Span{}};
    };
    return executor_.reduce("outline", std::ssize(sight), Outline{}, of_texel, std::plus{});
  }

  /// The same of the samples in `field_`.
  [[nodiscard]] Outline outline_of_field(float least) const {
    const BriefComplex* const field = field_.data();
    const int64_t width = samples_.width;
    const auto of_sample = [=] HOLOSUM_HD(int64_t i) {
      const float light = intensity(field[i].value());
      return Outline{light, 0, light > least ? Span::at(i, width) : Span{}};
    };
    return executor_.reduce("field's outline", samples_.texels(), Outline{}, of_sample, std::plus{});
  }

  [[nodiscard]] Span find_lit() const {
    const Wish* const wishes = wishes_.data();
    const int64_t width = samples_.width, samples = samples_.texels();
    const auto of_sample = [=] HOLOSUM_HD(int64_t i) {
      return wishes[i].amplitude() > kGround ? Span::at(i % samples, width) : Span{};
    };
    return executor_.reduce("lit samples", std::ssize(wishes_), Span{}, of_sample, std::plus{});
  }

  /// False if the target is black.
  bool lay_out_sights() {
    const ShapeJob& shape = *job_->shape;
    Outline all;
    std::vector<int> numbers;
    planes_.clear();
    // A lone plane is looked at only once.
    const DeviceSpan<const Seen> first = shape.sight(0);
    const auto sight_of = [&](int plane) { return shape.planes > 1 ? shape.sight(plane) : first; };
    for (int plane = 0; plane < shape.planes; ++plane) {
      const DeviceSpan<const Seen> sight = sight_of(plane);
      const Outline own = outline_of(sight, square(kGround) * outline_of(sight, 0).brightest);
      if (own.z == Seen::kNowhere) continue;
      all = all + own;
      numbers.push_back(plane);
      planes_.push_back({own.z});
    }
    brightest_ = all.brightest;
    if (brightest_ == 0) return false;
    open_window(all.span);

    const int width = static_cast<int>(beam_.grid.width), height = static_cast<int>(beam_.grid.height);
    const int64_t columns = samples_.width;
    wishes_.resize(planes_.size() * samples_.texels());
    for (size_t plane = 0; plane < planes_.size(); ++plane) {
      const SightSamples amplitude{sight_of(numbers[plane]).data(), width,          height,     corner_[0], corner_[1],
                                   samples_per_texel(beam_) - 1,    1 / brightest_, shape.dumps};
      const auto [wide, high] = spot_size(planes_[plane].z);
      const double per_texel = kEdgeSpots * samples_per_texel(beam_);
      const int across = static_cast<int>(std::ceil(per_texel * wide - 0.5)),
                down = static_cast<int>(std::ceil(per_texel * high - 0.5));
      Wish* const wishes = wishes_of(plane);
      executor_.for_each("wishes", columns, samples_.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
        wishes[row * columns + column] =
            wish_at(amplitude, static_cast<int>(column), static_cast<int>(row), across, down, amplitude.dumps);
      });
    }
    return true;
  }

  /// It leaves the field in the search's room.
  bool lay_out_field() {
    const double z = job_->shape->field_z;
    planes_ = {{z}};
    job_->first_field(0, search_->field());
    const auto send = [&](const Span& texels) {
      open_window(texels);
      field_.resize(samples_.texels());
      search_->hop().forward(search_->field().data(), z, field_.data(), {});
    };
    const Grid& grid = job_->setup.modulation.grid;
    send({0, 0, static_cast<int>(grid.width) - 1, static_cast<int>(grid.height) - 1});
    brightest_ = outline_of_field(0).brightest;
    if (!(brightest_ > 0)) return false;
    const Span lit = outline_of_field(square(kGround) * brightest_).span;
    const int fine = samples_per_texel(beam_);
    send(
        {lit.left / fine - kMargin, lit.top / fine - kMargin, lit.right / fine - kMargin, lit.bottom / fine - kMargin});

    wishes_.resize(samples_.texels());
    Wish* const wishes = wishes_.data();
    const BriefComplex* const field = field_.data();
    const float per_light = 1 / brightest_;
    executor_.for_each("field's wishes", samples_.texels(), [=] HOLOSUM_HD(int64_t i) {
      const float amplitude = fminf(sqrtf(intensity(field[i].value()) * per_light), 1);
      const bool is_lit = amplitude > kGround;
      wishes[i] = {static_cast<uint16_t>(amplitude * Wish::kWhite), 0, is_lit ? Wish::kStrict : Wish::kOutside,
                   static_cast<uint8_t>(is_lit ? Wish::kCovered : 0)};
    });
    return true;
  }

 private:
  static constexpr float kGoldenTurn = 0.381966F;
  static constexpr double kEdgeSpots = 0.8;  ///< How far an edge reaches each way.

  [[nodiscard]] Turn turn_of(size_t plane) const { return {plane == 0, plane + 1 == planes_.size()}; }
  [[nodiscard]] Wish* wishes_of(size_t plane) const { return wishes_.data() + plane * samples_.texels(); }

  /// In texels of the scene's grid.
  [[nodiscard]] Pair spot_size(double z) const {
    const double throws = std::abs(search_->hop().rays(z).throws);
    const Pair sides = start_.beam_sides();
    return {std::max(throws / sides[0] / beam_.grid.pitch_x, 0.5 / beam_.passband[0]),
            std::max(throws / sides[1] / beam_.grid.pitch_y, 0.5 / beam_.passband[1])};
  }

  /// Plans the light's way to the planes, over these texels and some spots more on each side.
  void open_window(const Span& texels) {
    constexpr double kSpotsAbout = 8;
    const auto depth = [](const Slab& plane) { return std::abs(plane.z); };
    const double furthest = std::ranges::max(planes_, {}, depth).z;
    std::tie(beam_, cone_) = search_->hop().beams(search_->drive().beam(), job_->setup.modulation, std::abs(furthest));
    const Grid& grid = beam_.grid;
    const Pair spot = spot_size(furthest);
    const auto widened = [](int first, int last, double size, int64_t length) {
      const double more = std::max(0.0, kSpotsAbout * size - kMargin), end = static_cast<double>(length - 1);
      return std::pair{static_cast<int>(std::clamp(first - more, 0.0, end)),
                       static_cast<int>(std::clamp(last + more, 0.0, end))};
    };
    const auto [left, right] = widened(texels.left, texels.right, spot[0], grid.width);
    const auto [top, bottom] = widened(texels.top, texels.bottom, spot[1], grid.height);
    window_ = {right - left + 1,
               bottom - top + 1,
               grid.pitch_x,
               grid.pitch_y,
               grid.x(0.5 * (left + right)),
               grid.y(0.5 * (top + bottom))};
    search_->plan_hop(planes_, window_, SlabWindow::for_shape({window_, beam_.wavelength, beam_.passband}));
    window_.width += 2 * kMargin;
    window_.height += 2 * kMargin;
    corner_ = {left - kMargin, top - kMargin};
    samples_ = samples_per_texel(beam_) > 1 ? fine_grid(window_) : window_;
  }

  /// The gradient's rate makes a search's first step about the right length.
  [[nodiscard]] ShapeLoss loss_of(size_t plane, bool descends) const {
    constexpr float kOnGround = 0.01F, kAtEdge = 0.06F, kAboutField = 0.2F;
    // The light of each plane of a stack has to cross the ground of the others.
    const float ground = planes_.size() > 1 ? 0 : job_->shape->sight ? kOnGround : kAboutField;
    const float rate = 0.5F / (square(samples_per_texel(beam_)) * start_.usual_intensity());
    return {wishes_of(plane),
            job_->shape->sight ? nullptr : field_.data(),
            missed_.size() > 0 && plane == photographed_ ? missed_.data() : nullptr,
            light_.data(),
            samples_.texels(),
            search_->frames(),
            gain_,
            1 / std::sqrt(brightest_),
            descends ? rate : 0,
            {0, ground, job_->smooth ? kAtEdge : 1, 1}};
  }

  void pass(bool descends) {
    sums_ = {};
    const auto light_of = [&](int frame) { return light_.data() + frame * samples_.texels(); };
    for (size_t plane = 0; plane < planes_.size(); ++plane) {
      const double z = planes_[plane].z;
      for (int frame = 0; frame < search_->frames(); ++frame) search_->send(frame, z, light_of(frame), turn_of(plane));
      sums_ = sums_ +
              executor_.reduce("compare shape", samples_.texels(), ShapeSums{}, loss_of(plane, descends), std::plus{});
      for (int frame = 0; descends && frame < search_->frames(); ++frame) {
        search_->bring_back(frame, light_of(frame), z, beam_.passband, turn_of(plane));
      }
    }
  }

  Executor executor_;
  Search<Executor, Transform>* search_;
  ShapeStart<Executor> start_{executor_};

  const PictureJob* job_ = nullptr;
  const PictureMonitor* monitor_ = nullptr;
  Beam beam_, cone_;  ///< The light that can reach the planes, and that of one source.
  std::vector<Slab> planes_;
  Grid window_, samples_;        ///< The texels that are looked at, and their samples.
  std::array<int, 2> corner_{};  ///< The window's first texel.
  float brightest_ = 0, gain_ = 0;
  size_t photographed_ = 0;
  ShapeSums sums_;
  Buffer<Wish> wishes_{executor_.memory()};
  Buffer<BriefComplex> field_{executor_.memory()}, light_{executor_.memory()};
  Buffer<float> missed_{executor_.memory()};
};

}  // namespace holosum::picture
