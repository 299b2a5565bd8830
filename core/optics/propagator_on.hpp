// The Propagator, on either executor.
#pragma once

#include <stdexcept>

#include "core/base/error.hpp"
#include "core/optics/angular_spectrum.hpp"
#include "core/optics/far_field.hpp"
#include "core/optics/fine_spectrum.hpp"
#include "core/optics/wall.hpp"

namespace holosum {

/// The least product of threes, fives and sevens that is so long.
inline int64_t fast_odd_length(int64_t at_least) {
  for (int64_t length = at_least | 1;; length += 2) {
    int64_t rest = length;
    for (const int factor : {3, 5, 7}) {
      while (rest % factor == 0) rest /= factor;
    }
    if (rest == 1) return length;
  }
}

/// The pixels of an image that one set of samples goes into: one for each texel of the grid.
struct Pixels {
  int64_t width, height, oversample;
  Samples across, down;

  [[nodiscard]] HOLOSUM_HD int64_t index(int64_t column, int64_t row) const {
    return ((row * oversample + down.pixel) * width + column) * oversample + across.pixel;
  }

  /// The sum of weight(i, j) * term(i, j) over the samples that a pixel takes.
  template <class Term>
  [[nodiscard]] HOLOSUM_HD float weigh(Term term) const {
    const auto along_row = [&](int j) {
      float sum = across.weights[1] * term(1, j);
      if (across.weights[0] != 0) sum += across.weights[0] * term(0, j);
      if (across.weights[2] != 0) sum += across.weights[2] * term(2, j);
      return down.weights[j] * sum;
    };
    return along_row(1) + (down.weights[0] != 0 ? along_row(0) : 0) + (down.weights[2] != 0 ? along_row(2) : 0);
  }
};

// Samples between the texels come from shifts of the window, so that they need no larger transform. A shift down is
// part of the hop. The shifts across share its transform of the columns, and transform only the window's rows.
template <class Executor, class Transform>
class PropagatorOn final : public Propagator {
 public:
  explicit PropagatorOn(const Executor& executor)
      : executor_(executor),
        waves_(executor),
        far_field_(executor, waves_.transform()),
        band_(executor, waves_.transform()),
        spectrum_(executor.memory()),
        light_(executor.memory()),
        shifted_(executor.memory()),
        row_gradient_(executor.memory()),
        spectrum_gradient_(executor.memory()) {}

  void reconstruct(DeviceSpan<const Complex> field, const Beam& beam, const Views& views,
                   std::span<const DeviceSpan<float>> images, Blend blend, const std::stop_token& stop) override {
    require_images(images, views.window(beam.grid), views);
    if (views.focal && views.focal->on_wall) return reconstruct_on_wall(field, beam, views, images, blend, stop);
    if (views.focal) return reconstruct_behind_lens(field, beam, views, images, blend, stop);
    const Camera camera = look_at(field, beam, views);
    for_each_row_set(camera, stop, [&](size_t plane, const Samples& down, const Hop& /*hop*/, Complex* rows) {
      const FocalPlane& focal = camera.planes[plane];
      for (const Samples& across : focal.across) {
        const Complex* const light = sample(rows, camera.period, focal, across);
        detect(light, camera.period, {beam.grid.width, beam.grid.height, views.oversample, across, down},
               images[plane].data(), {across.first && down.first ? blend.keep : 1, blend.gain});
      }
    });
  }

  void glimpse(DeviceSpan<const Complex> field, int64_t stride, const Beam& beam, const Views& views,
               const Glimpse& glimpse, DeviceSpan<float> image, Blend blend) override {
    const Grid& all = views.pixels.value();
    if (std::ssize(field) < (beam.grid.height - 1) * stride + beam.grid.width || std::ssize(image) != all.texels()) {
      throw std::invalid_argument("a glimpse's field or image has the wrong size");
    }
    const Camera camera =
        plan_camera(beam, {.focus = {views.focus.at(glimpse.plane)}, .pupil = views.pupil}, glimpse.window);
    pass_eye(camera, field.data(), stride, beam.grid);
    waves_.fade_margin(camera.planes[0].hop, camera.period, glimpse.margin, spectrum_.data());
    const Region& tile = glimpse.pixels;
    const int64_t bin = (glimpse.window.width - 2 * glimpse.margin) / tile.width;
    for_each_row_set(camera, {}, [&](size_t /*plane*/, const Samples& down, const Hop& /*hop*/, Complex* rows) {
      for (const Samples& across : camera.planes[0].across) {
        const Complex* const light = sample(rows, camera.period, camera.planes[0], across);
        detect_binned(light + glimpse.margin * (camera.period.width + 1), camera.period, bin,
                      {tile.width, tile.height, 1, across, down}, image.data() + tile.row * all.width + tile.column,
                      all.width, {across.first && down.first ? blend.keep : 1, blend.gain / square(bin)});
      }
    });
  }

  // The light is made again rather than kept, so that a focal stack needs no memory for its planes.
  void pull_back(DeviceSpan<const Complex> field, const Beam& beam, const Views& views,
                 std::span<const DeviceSpan<const float>> image_gradients, DeviceSpan<Complex> field_gradient,
                 const std::stop_token& stop) override {
    require_images(image_gradients, views.window(beam.grid), views);
    require_texels(field_gradient, beam.grid);
    if (views.focal && views.focal->on_wall) throw InputError("a picture on a --wall has no gradient");
    if (views.focal) return pull_back_behind_lens(field, beam, views, image_gradients, field_gradient, stop);
    const Camera camera = look_at(field, beam, views);
    const Period period = camera.period;
    spectrum_gradient_.resize(period.texels());
    Complex* const gradient = spectrum_gradient_.data();
    bool begun = false;
    for_each_row_set(camera, stop, [&](size_t plane, const Samples& down, const Hop& hop, Complex* rows) {
      const FocalPlane& focal = camera.planes[plane];
      const int64_t count = hop.axes[1].to;
      if (focal.across.size() > 1) row_gradient_.resize(period.width * count);
      const Complex* so_far = nullptr;
      for (const Samples& across : focal.across) {
        Complex* const light = sample(rows, period, focal, across);
        detect_back(light, period, {beam.grid.width, beam.grid.height, views.oversample, across, down},
                    image_gradients[plane].data());
        waves_.transform().rows(light, period.width, count, Direction::kForward);
        Complex* const sum = light == rows ? rows : row_gradient_.data();
        if (focal.across.size() > 1) waves_.shift_rows(-across.shift, period.width, count, light, so_far, sum);
        so_far = sum;
      }
      waves_.transform().columns(rows, period, count, Direction::kForward);
      waves_.carry_back(hop, period, rows, gradient, std::exchange(begun, true));
    });
    if (camera.iris) waves_.pass_iris(*camera.iris, period, gradient);
    if (camera.eye) {
      waves_.pass_pupil(*camera.eye, period, gradient);
      waves_.carry_back(camera.eye->hop, period, gradient, gradient, false);
    }
    clear(executor_.memory(), field_gradient);
    waves_.add_light(gradient, period, beam.grid, field_gradient.data());
  }

  void propagate(DeviceSpan<const Complex> field, const Beam& beam, double distance, const Grid& to_grid,
                 DeviceSpan<Complex> to) override {
    require_texels(to, to_grid);
    const Hop hop = hop_between(beam, to_grid, distance);
    Period period;
    fit_period(hop, period);
    Complex* const light = take_spectrum(field, beam.grid, period);
    waves_.carry(hop, period, light, light);
    waves_.add_light(light, period, to_grid, to.data());
  }

  void refine(DeviceSpan<const Complex> field, const Beam& beam, DeviceSpan<Complex> fine) override {
    resample(field.data(), 1, beam, fine.data(), 2);
  }
  void coarsen(DeviceSpan<const Complex> fine, const Beam& beam, DeviceSpan<Complex> field) override {
    resample(fine.data(), 2, beam, field.data(), 1);
  }

  DeviceSpan<const Complex> spectrum(DeviceSpan<const Complex> field, const Grid& grid) override {
    return {take_spectrum(field, grid, {grid.width, grid.height}), field.size()};
  }

  void release_workspace() override {
    waves_.transform().release();
    far_field_.release();
    exact_.release();
    by_sines_.release();
    band_.release();
    for (Buffer<Complex>* array : {&spectrum_, &light_, &shifted_, &row_gradient_, &spectrum_gradient_}) {
      array->release();
    }
  }

  // These are public only because CUDA allows no device lambda in a private function.

  /// Between samplings of so many to a texel.
  void resample(const Complex* from, int from_fine, const Beam& beam, Complex* to, int to_fine) {
    // A sharp edge rings far, so the period is long. An odd one has the band's two ends midway between entries.
    const Grid& grid = beam.grid;
    const Period period{fast_odd_length(3 * grid.width / 2), fast_odd_length(3 * grid.height / 2)};
    band_.plan(period, {2 * grid.width, 2 * grid.height, 2});
    const Padding across = band_.along(0), down = band_.along(1);
    const auto half_x = static_cast<float>(beam.passband[0]), half_y = static_cast<float>(beam.passband[1]);
    const auto scale = static_cast<float>(1.0 / period.texels());
    // A field for a frame fades towards the band's edge, as a sum does. A phase frame would raise a sharp edge's
    // ringing to full strength, and the light of that would depend on the iris's exact size.
    const bool fades = to_fine < from_fine;
    const auto passes = [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const auto gain = [&](const Padding& axis, int64_t index, float half) {
        const float room = half - fabsf(axis.frequency(index));
        const float q = fminf(fmaxf(fades ? 5 * room / half : room * static_cast<float>(axis.length) + 0.5F, 0), 1);
        return fades ? q * q * (3 - 2 * q) : q;
      };
      return Complex{scale * gain(across, column, half_x) * gain(down, row, half_y), 0};
    };
    const Sampling in{from_fine * grid.width, from_fine * grid.height, from_fine};
    const Sampling out{to_fine * grid.width, to_fine * grid.height, to_fine};
    const auto fetch = [=] HOLOSUM_HD(int64_t column, int64_t row) { return from[row * in.width + column]; };
    const auto keep = [=] HOLOSUM_HD(int64_t column, int64_t row, Complex value) {
      to[row * out.width + column] = value;
    };
    band_.analyse(in, fetch, passes);
    band_.synthesise(out, Unfiltered{}, keep);
  }

  void detect(const Complex* light, Period period, const Pixels& pixels, float* image, Blend blend) {
    executor_.for_each("detect", pixels.width, pixels.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const Complex* const corner = light + row * period.width + column;
      const float added =
          blend.gain * pixels.weigh([&](int i, int j) { return intensity(corner[j * period.width + i]); });
      float& pixel = image[pixels.index(column, row)];
      pixel = blend.keep == 0 ? added : blend.keep * pixel + added;
    });
  }

  /// The light is found by its direction, and each pixel of the wall then takes that of its own.
  void reconstruct_on_wall(DeviceSpan<const Complex> field, const Beam& beam, const Views& views,
                           std::span<const DeviceSpan<float>> images, Blend blend, const std::stop_token& stop) {
    const Wall wall{views.focal->focal_length};
    const Grid window = views.focal->window, sines = wall.sines_over(window);
    const int64_t fine = views.oversample, width = fine * window.width;
    Views by_direction = views;
    by_direction.focal->window = sines;
    by_sines_.resize(square(fine) * sines.texels());
    const DeviceSpan<float> seen = by_sines_.span();
    for (size_t plane = 0; plane < images.size(); ++plane) {
      by_direction.focus = {views.focus[plane]};
      reconstruct_behind_lens(field, beam, by_direction, std::span(&seen, 1), {}, stop);
      float* const image = images[plane].data();
      executor_.for_each("light on wall", width, fine * window.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
        const double x = window.x(static_cast<double>(column) / fine), y = window.y(static_cast<double>(row) / fine);
        const float cosine = wall.cosine_at(x, y);
        const auto at = [&](int64_t i) { return seen[i]; };
        const float added = blend.gain * square(square(cosine)) *
                            between_samples(at, fine * sines.width, fine * sines.height,
                                            static_cast<float>(fine * sines.column(x * cosine)),
                                            static_cast<float>(fine * sines.row(y * cosine)));
        float& pixel = image[row * width + column];
        pixel = blend.keep == 0 ? added : blend.keep * pixel + added;
      });
    }
  }

  /// Each pixel takes the sum over `bin` by `bin` texels. The image's rows start `stride` apart.
  void detect_binned(const Complex* light, Period period, int64_t bin, const Pixels& pixels, float* image,
                     int64_t stride, Blend blend) {
    executor_.for_each("detect_binned", pixels.width, pixels.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      float sum = 0;
      for (int64_t down = 0; down < bin; ++down) {
        const Complex* const line = light + (row * bin + down) * period.width + column * bin;
        for (int64_t across = 0; across < bin; ++across) {
          sum += pixels.weigh([&](int i, int j) { return intensity(line[j * period.width + across + i]); });
        }
      }
      float& pixel = image[row * stride + column];
      pixel = blend.keep * pixel + blend.gain * sum;
    });
  }

  /// Replaces the light u with its gradient, 2 u dL/d|u|^2, which is 0 beside the window.
  void detect_back(Complex* light, Period period, const Pixels& pixels, const float* image_gradient) {
    executor_.for_each("detect_back", period.width, pixels.height + 2, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const float slope = pixels.weigh([&](int i, int j) {
        const bool inside = column >= i && column - i < pixels.width && row >= j && row - j < pixels.height;
        return inside ? image_gradient[pixels.index(column - i, row - j)] : 0.0F;
      });
      light[row * period.width + column] = light[row * period.width + column] * (2 * slope);
    });
  }

 private:
  static void require_texels(DeviceSpan<const Complex> field, const Grid& grid) {
    if (std::ssize(field) != grid.texels()) throw std::invalid_argument("the field and its grid differ in size");
  }

  template <class Image>
  static void require_images(std::span<const Image> images, const Grid& grid, const Views& views) {
    if (images.empty() || images.size() != views.focus.size()) throw std::invalid_argument("each focus needs an image");
    for (const Image& image : images) {
      if (std::ssize(image) != grid.texels() * square(views.oversample)) {
        throw std::invalid_argument("an image has the wrong size");
      }
    }
  }

  Complex* take_spectrum(DeviceSpan<const Complex> field, const Grid& grid, Period period) {
    require_texels(field, grid);
    spectrum_.resize(period.texels());
    waves_.analyse(field.data(), grid, period, spectrum_.data());
    return spectrum_.data();
  }

  /// One set of samples in a plane behind a lens. The light lies in light_, and in shifted_ when it is half way.
  struct FocalSamples {
    size_t plane;
    Zoom across, down;
    Pixels pixels;

    [[nodiscard]] Period period() const { return {across.samples, down.samples}; }
  };

  static LensAxes axes_of(const Beam& beam, const Views& views) {
    return {beam.grid, beam.wavelength, views.focal->focal_length, views.focal->objective};
  }

  template <class Visit>
  void for_each_focal_set(DeviceSpan<const Complex> field, const Beam& beam, const Views& views,
                          const std::stop_token& stop, Visit visit) {
    require_texels(field, beam.grid);
    const Grid& window = views.focal->window;
    const LensAxes axes = axes_of(beam, views);
    shifted_.resize((window.width + 2) * beam.grid.height);
    light_.resize((window.width + 2) * (window.height + 2));
    const std::vector<Samples> sets = pixel_samples(views);
    const auto spread = static_cast<float>(square(views.focal->shortest / beam.wavelength));
    for (size_t plane = 0; plane < views.focus.size(); ++plane) {
      const double z = views.focus[plane];
      for (Samples across : sets) {
        for (float& weight : across.weights) weight *= spread;
        const Zoom x(axes.x, window.x(across.shift - 1), window.pitch_x, window.width + 2, z, beam.passband[0]);
        far_field_.forward(x, beam.grid.height, exact_.forward(axes, z, field.data()), shifted_.data());
        for (const Samples& down : sets) {
          if (stop.stop_requested()) throw Cancelled();
          const Zoom y(axes.y, window.y(down.shift - 1), -window.pitch_y, window.height + 2, z, beam.passband[1]);
          far_field_.forward(y, x.samples, shifted_.data(), light_.data());
          visit(FocalSamples{plane, x, y, {window.width, window.height, views.oversample, across, down}});
        }
      }
    }
  }

  void reconstruct_behind_lens(DeviceSpan<const Complex> field, const Beam& beam, const Views& views,
                               std::span<const DeviceSpan<float>> images, Blend blend, const std::stop_token& stop) {
    for_each_focal_set(field, beam, views, stop, [&](const FocalSamples& set) {
      const bool first = set.pixels.across.first && set.pixels.down.first;
      detect(light_.data(), set.period(), set.pixels, images[set.plane].data(), {first ? blend.keep : 1, blend.gain});
    });
  }

  void pull_back_behind_lens(DeviceSpan<const Complex> field, const Beam& beam, const Views& views,
                             std::span<const DeviceSpan<const float>> image_gradients,
                             DeviceSpan<Complex> field_gradient, const std::stop_token& stop) {
    clear(executor_.memory(), field_gradient);
    for_each_focal_set(field, beam, views, stop, [&](const FocalSamples& set) {
      detect_back(light_.data(), set.period(), set.pixels, image_gradients[set.plane].data());
      row_gradient_.resize(shifted_.size());
      row_gradient_.zero();
      far_field_.back(set.down, set.across.samples, light_.data(), row_gradient_.data());
      const LensAxes axes = axes_of(beam, views);
      Complex* const room = exact_.room_for(axes, views.focus[set.plane], field_gradient.data());
      far_field_.back(set.across, beam.grid.height, row_gradient_.data(), room);
      exact_.back(axes, views.focus[set.plane], room, field_gradient.data());
    });
  }

  /// Leaves in spectrum_ the light that the camera's hops start from.
  Camera look_at(DeviceSpan<const Complex> field, const Beam& beam, const Views& views) {
    require_texels(field, beam.grid);
    Camera camera = plan_camera(beam, views, beam.grid);
    pass_eye(camera, field.data(), beam.grid.width, beam.grid);
    return camera;
  }

  void pass_eye(const Camera& camera, const Complex* field, int64_t stride, const Grid& grid) {
    spectrum_.resize(camera.period.texels());
    Complex* const light = spectrum_.data();
    waves_.analyse(field, stride, grid, camera.period, light);
    if (camera.iris) waves_.pass_iris(*camera.iris, camera.period, light);
    if (camera.eye) {
      waves_.carry(camera.eye->hop, camera.period, light, light);
      waves_.pass_pupil(*camera.eye, camera.period, light);
    }
  }

  /// Calls visit(plane, down, hop, rows) for each plane and each set of samples down it. `rows` holds the spectrum of
  /// each row of the window, in an array of the period's size that the visit may overwrite.
  template <class Visit>
  void for_each_row_set(const Camera& camera, const std::stop_token& stop, Visit visit) {
    for (size_t plane = 0; plane < camera.planes.size(); ++plane) {
      const FocalPlane& focal = camera.planes[plane];
      for (const Samples& down : focal.down) {
        if (stop.stop_requested()) throw Cancelled();
        const bool last = &down == &camera.planes.back().down.back();
        if (!last) light_.resize(camera.period.texels());
        Complex* const rows = last ? spectrum_.data() : light_.data();
        Hop hop = focal.hop;
        hop.axes[1].offset += down.shift;
        waves_.carry(hop, camera.period, spectrum_.data(), rows);
        waves_.transform().columns(rows, camera.period, hop.axes[1].to, Direction::kInverse);
        visit(plane, down, hop, rows);
      }
    }
  }

  /// The light at one of a plane's sets of samples across. The last set overwrites `rows`.
  Complex* sample(Complex* rows, Period period, const FocalPlane& focal, const Samples& across) {
    const int64_t count = focal.hop.axes[1].to;
    const bool last = &across == &focal.across.back();
    if (!last) shifted_.resize(period.width * count);
    Complex* const light = last ? rows : shifted_.data();
    if (!last || across.shift != 0) waves_.shift_rows(across.shift, period.width, count, rows, nullptr, light);
    waves_.transform().rows(light, period.width, count, Direction::kInverse);
    return light;
  }

  Executor executor_;
  AngularSpectrum<Executor, Transform> waves_;
  FarField<Executor, Transform> far_field_;
  ExactFocus<Executor> exact_{executor_};
  Buffer<float> by_sines_{executor_.memory()};
  FineSpectrum<Executor, Transform> band_;
  Buffer<Complex> spectrum_, light_, shifted_, row_gradient_, spectrum_gradient_;
};

}  // namespace holosum
