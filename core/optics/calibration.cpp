#include "core/optics/calibration.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/io/read/input.hpp"
#include "core/io/read/picture.hpp"
#include "core/optics/response.hpp"

namespace holosum {
namespace {

/// Gives every channel the one item, or each its own.
template <class Item, class Member>
void deal_out(const std::vector<Item>& items, Member member, std::string_view what, Calibration& calibration) {
  const size_t channels = calibration.channels.size();
  if (items.size() != 1 && items.size() != channels) {
    throw InputError(fmt::format("{} is for {} wavelengths, but the hologram has {}", what, items.size(), channels));
  }
  for (size_t i = 0; i < channels; ++i) calibration.channels[i].*member = items[i % items.size()];
}

std::vector<std::shared_ptr<const Response>> load_responses(const std::filesystem::path& path, Encoding encoding,
                                                            int bits) {
  const NumberTable table = read_number_table(path);
  std::vector<std::shared_ptr<const Response>> shared;
  try {
    for (Response& response : responses_from_table(table, encoding, bits)) {
      shared.push_back(std::make_shared<const Response>(std::move(response)));
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("look-up table {}: {}", path_text(path), error.what()));
  }
  return shared;
}

/// As in an exported phase frame, the whole range of grey is one turn, and red is the longest wavelength.
std::vector<std::shared_ptr<const Correction>> load_corrections(const std::filesystem::path& path,
                                                                const HologramSettings& hologram) {
  const auto& size = hologram.size;
  const Picture picture = read_picture(path);
  if (picture.width != size[0] || picture.height != size[1]) {
    throw InputError(fmt::format("correction image {} is {}x{}, but the hologram is {}x{}", path_text(path),
                                 picture.width, picture.height, size[0], size[1]));
  }
  std::vector<std::shared_ptr<const Correction>> shared;
  for (int channel = 0; channel < picture.channels; ++channel) {
    int64_t colour = channel;
    if (std::ssize(hologram.wavelengths) == picture.channels) {
      colour = std::ranges::count_if(hologram.wavelengths, [&](double w) { return w > hologram.wavelengths[channel]; });
    }
    Correction correction(picture.width * picture.height);
    for (size_t i = 0; i < correction.size(); ++i) {
      correction[i] = picture.samples[i * picture.channels + colour] << (16 - picture.bits);
    }
    shared.push_back(std::make_shared<const Correction>(std::move(correction)));
  }
  return shared;
}

}  // namespace

Calibration load_calibration(const Settings& settings) {
  const CalibrationSettings& wanted = settings.calibration;
  const Encoding encoding = settings.encoding.encoding;
  const int64_t bits = frame_bits(settings);
  if (bits != 1 && bits != 8 && bits != 10 && bits != 16) {
    throw InputError(fmt::format("--bits must be 1, 8, 10 or 16, not {}", bits));
  }
  if (bits == 1 && encoding == Encoding::kOffAxisAmplitude) {
    throw InputError("off-axis amplitude needs more than 1 bit: use --encoding binary-amplitude");
  }
  Calibration calibration{static_cast<int>(bits), wanted.invert, wanted.flip_x, wanted.flip_y};
  calibration.channels.assign(settings.hologram.wavelengths.size(), {.two_pi = std::ldexp(1.0, calibration.bits)});

  if (!wanted.two_pi.empty() && modulates_phase(encoding)) {
    if (!wanted.lut.empty()) throw InputError("--lut already says which grey level is 2 pi: leave out --two-pi");
    for (const double level : wanted.two_pi) {
      if (!(level >= 2 && level <= 4 << bits)) {
        throw InputError(fmt::format("--two-pi must be from 2 to {} at {} bits, not {}", 4 << bits, bits, level));
      }
    }
    deal_out(wanted.two_pi, &ChannelCalibration::two_pi, "--two-pi", calibration);
  }
  if (!wanted.lut.empty()) {
    deal_out(load_responses(wanted.lut, encoding, calibration.bits), &ChannelCalibration::response,
             "look-up table " + path_text(wanted.lut), calibration);
  }
  if (!wanted.correction.empty()) {
    deal_out(load_corrections(wanted.correction, settings.hologram), &ChannelCalibration::correction,
             "the colour correction image " + path_text(wanted.correction), calibration);
  }
  return calibration;
}

}  // namespace holosum
