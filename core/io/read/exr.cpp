// OpenEXR, through its C core, which takes half as long to load as its C++ library.
#include <fmt/ranges.h>
#include <openexr.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <memory>
#include <ranges>

#include "core/io/read/columns.hpp"
#include "core/io/read/input.hpp"
#include "core/io/read/picture_codecs.hpp"

namespace holosum {
namespace {

/// The channels of one part that share a name before their last dot, such as ViewLayer.Combined.
struct Layer {
  int part = 0;
  std::string name;
  std::vector<std::pair<std::string, int>> channels;  ///< Their last names in lower case, and their places in the part.

  [[nodiscard]] int find(std::string_view channel) const {
    const auto found = std::ranges::find(channels, channel, &std::pair<std::string, int>::first);
    return found == channels.end() ? -1 : found->second;
  }
  [[nodiscard]] bool is_called(std::string_view wanted) const {
    return lower_case(name) == lower_case(wanted) || lower_case(name).ends_with('.' + lower_case(wanted));
  }
  /// Such as ViewLayer, whose passes belong together.
  [[nodiscard]] std::string view() const {
    return name.substr(0, name.find('.') == std::string::npos ? 0 : name.rfind('.'));
  }
  [[nodiscard]] bool mentions(std::string_view word) const { return lower_case(name).find(word) != std::string::npos; }

  /// Red, green and blue, or a luminance, or nothing.
  [[nodiscard]] std::vector<int> colour() const {
    if (find("r") >= 0 && find("g") >= 0 && find("b") >= 0) return {find("r"), find("g"), find("b")};
    if (find("y") >= 0 && find("x") < 0 && find("ry") < 0) return {find("y")};
    return {};
  }
};

/// Where a channel's pixels go: the first, and the floats from one to the next.
struct Target {
  int channel;
  float* first;
  int step;
};

/// The library calls a file damaged whose compression is newer than itself.
void require_known_compression(std::string_view header) {
  using namespace std::string_view_literals;
  constexpr std::string_view kAttribute = "compression\0compression\0\1\0\0\0"sv;
  for (size_t at = 0; (at = header.substr(0, header.size() - 1).find(kAttribute, at)) != std::string_view::npos;) {
    const int method = static_cast<uint8_t>(header[at += kAttribute.size()]);
    if (method < EXR_COMPRESSION_LAST_TYPE) continue;
    refuse("the EXR has {} compression, number {}, which holosum does not read; save it with ZIP or PIZ",
           method == 12   ? "LJ2K"
           : method == 13 ? "ZSTD"
                          : "an unknown",
           method);
  }
}

/// By how their colorInteropID begins.
constexpr auto kNamedPrimaries = std::to_array<std::pair<std::string_view, Chromaticities>>(
    {{"lin_ap0", {0.7347, 0.2653, 0, 1, 0.0001, -0.077, 0.32168, 0.33767}},
     {"lin_ap1", {0.713, 0.293, 0.165, 0.83, 0.128, 0.044, 0.32168, 0.33767}},
     {"lin_rec2020", kRec2020},
     {"lin_p3d65", kDisplayP3}});

class ExrReader {
 public:
  explicit ExrReader(std::string_view bytes) : bytes_(bytes) {
    require_known_compression(bytes.substr(0, kMostHeaderBytes));
    exr_context_initializer_t options = EXR_DEFAULT_CONTEXT_INITIALIZER;
    options.user_data = this;
    options.flags = EXR_CONTEXT_FLAG_DISABLE_CHUNK_RECONSTRUCTION;
    options.read_fn = on_read;
    options.size_fn = [](exr_const_context_t, void* self) { return std::ssize(static_cast<ExrReader*>(self)->bytes_); };
    options.error_handler_fn = [](exr_const_context_t, exr_result_t, const char* message) { last_message() = message; };
    last_message().clear();
    check(exr_start_read(&context_, "EXR", &options));
  }
  ExrReader(const ExrReader&) = delete;
  ExrReader& operator=(const ExrReader&) = delete;
  ~ExrReader() { exr_finish(&context_); }

  [[nodiscard]] std::vector<Layer> layers() const {
    std::vector<Layer> found;
    int parts = 0;
    check(exr_get_count(context_, &parts));
    for (int part = 0; part < parts; ++part) {
      const exr_attr_chlist_t* list = nullptr;
      const char* part_name = "";
      check(exr_get_channels(context_, part, &list));
      if (parts > 1) check(exr_get_name(context_, part, &part_name));
      for (int index = 0; index < list->num_channels; ++index) {
        const std::string_view full = list->entries[index].name.str;
        const size_t dot = full.rfind('.');
        const std::string name(dot == std::string_view::npos ? part_name : full.substr(0, dot));
        auto layer = std::ranges::find_if(found, [&](const Layer& l) { return l.part == part && l.name == name; });
        if (layer == found.end()) layer = found.insert(layer, {part, name});
        layer->channels.emplace_back(lower_case(full.substr(dot + 1)), index);
      }
    }
    return found;
  }

  /// The display window, with NaN where the part has no data.
  FloatPicture read(int part, std::span<const int> channels, int alpha) {
    check(exr_get_display_window(context_, part, &display_));
    check(exr_get_data_window(context_, part, &data_));
    // Where there is no data, memory is filled before any pixel has been found in the file.
    const bool has_gaps = std::memcmp(&display_, &data_, sizeof data_) != 0;
    const auto [width, height] = has_gaps ? checked_size(display_, 1 << 11) : checked_size(display_);
    FloatPicture picture{.width = width,
                         .height = height,
                         .channels = static_cast<int>(channels.size()),
                         .highlights = true,
                         .tags = tags_of(part)};
    picture.samples.resize(width * height * picture.channels);
    if (alpha >= 0) picture.alpha.resize(width * height);
    if (has_gaps) {
      std::ranges::fill(picture.samples, std::numeric_limits<float>::quiet_NaN());
      std::ranges::fill(picture.alpha, 0);
    }
    std::vector<Target> targets;
    for (const int channel : channels) targets.push_back({channel, &picture.samples[targets.size()], picture.channels});
    if (alpha >= 0) targets.push_back({alpha, picture.alpha.data(), 1});
    read_chunks(part, targets);
    return picture;
  }

 private:
  using Pipeline = exr_decode_pipeline_t;

  static std::string& last_message() {
    thread_local std::string message;
    return message;
  }

  static int64_t on_read(exr_const_context_t /*context*/, void* self, void* to, uint64_t count, uint64_t offset,
                         exr_stream_error_func_ptr_t /*on_error*/) {
    const std::string_view bytes = static_cast<ExrReader*>(self)->bytes_;
    return offset < bytes.size() ? static_cast<int64_t>(bytes.copy(static_cast<char*>(to), count, offset)) : 0;
  }

  static void check(exr_result_t result) {
    if (result == EXR_ERR_SUCCESS) return;
    refuse("the EXR is truncated or damaged; OpenEXR says {}",
           excerpt(last_message().empty() ? exr_get_default_error_message(result) : last_message()));
  }

  [[nodiscard]] PictureTags tags_of(int part) const {
    PictureTags tags{.premultiplied = true};
    const char* name = nullptr;
    if (exr_attr_chromaticities_t c;
        exr_attr_get_chromaticities(context_, part, "chromaticities", &c) == EXR_ERR_SUCCESS) {
      tags.set_primaries({c.red_x, c.red_y, c.green_x, c.green_y, c.blue_x, c.blue_y, c.white_x, c.white_y});
    } else if (int32_t length = 0;
               exr_attr_get_string(context_, part, "colorInteropID", &length, &name) == EXR_ERR_SUCCESS) {
      for (const auto& [start, primaries] : kNamedPrimaries) {
        if (std::string_view(name, length).starts_with(start)) tags.set_primaries(primaries);
      }
    }
    return tags;
  }

  [[nodiscard]] std::pair<int64_t, int64_t> checked_size(const exr_attr_box2i_t& box,
                                                         int64_t most_per_byte = 1 << 14) const {
    const int64_t width = int64_t{box.max.x} - box.min.x + 1, height = int64_t{box.max.y} - box.min.y + 1;
    check_picture_size(width, height);
    if (width * height > most_per_byte * std::ssize(bytes_)) {
      refuse("the file is truncated: {} bytes cannot hold {} x {} pixels", bytes_.size(), width, height);
    }
    return {width, height};
  }

  /// Runs of scan lines are tiles as wide as the picture.
  void read_chunks(int part, std::span<const Target> targets) {
    exr_storage_t storage{};
    check(exr_get_storage(context_, part, &storage));
    const bool tiled = storage == EXR_STORAGE_TILED;
    if (!tiled && storage != EXR_STORAGE_SCANLINE) refuse("this is a deep EXR; flatten it first");
    const auto [width, height] = checked_size(data_);
    auto across = static_cast<int32_t>(width), down = 0;
    check(tiled ? exr_get_tile_sizes(context_, part, 0, 0, &across, &down)
                : exr_get_scanlines_per_chunk(context_, part, &down));
    check_picture_size(across, down);

    Pipeline pipeline = EXR_DECODE_PIPELINE_INITIALIZER;
    const auto destroy = [this](Pipeline* used) { exr_decoding_destroy(context_, used); };
    const std::unique_ptr<Pipeline, decltype(destroy)> owner(&pipeline, destroy);
    for (int64_t top = 0; top < height; top += down) {
      for (int64_t left = 0; left < width; left += across) {
        exr_chunk_info_t chunk{};
        check(tiled ? exr_read_tile_chunk_info(context_, part, static_cast<int>(left / across),
                                               static_cast<int>(top / down), 0, 0, &chunk)
                    : exr_read_scanline_chunk_info(context_, part, static_cast<int>(data_.min.y + top), &chunk));
        check((top + left == 0 ? exr_decoding_initialize : exr_decoding_update)(context_, part, &chunk, &pipeline));
        decode(part, targets, pipeline);
        store(targets, chunk, data_.min.x + left - display_.min.x, data_.min.y + top - display_.min.y);
      }
    }
  }

  /// Into the scratch, one target after another.
  void decode(int part, std::span<const Target> targets, Pipeline& pipeline) {
    const int64_t width = pipeline.chunk.width, pixels = width * pipeline.chunk.height;
    scratch_.resize(pixels * targets.size());
    for (exr_coding_channel_info_t& channel : std::span(pipeline.channels, pipeline.channel_count))
      channel.decode_to_ptr = nullptr;
    for (int64_t i = 0; i < std::ssize(targets); ++i) {
      exr_coding_channel_info_t& channel = pipeline.channels[targets[i].channel];
      if (channel.x_samples != 1 || channel.y_samples != 1)
        refuse("channel {} is subsampled; save the EXR as RGB", excerpt(channel.channel_name));
      channel.decode_to_ptr = reinterpret_cast<uint8_t*>(&scratch_[i * pixels]);
      channel.user_data_type = EXR_PIXEL_FLOAT;
      channel.user_pixel_stride = channel.user_bytes_per_element = sizeof(float);
      channel.user_line_stride = static_cast<int32_t>(width * sizeof(float));
    }
    check(exr_decoding_choose_default_routines(context_, part, &pipeline));
    check(exr_decoding_run(context_, part, &pipeline));
  }

  void store(std::span<const Target> targets, const exr_chunk_info_t& chunk, int64_t left, int64_t top) const {
    const auto [width, height] = checked_size(display_);
    const float* from = scratch_.data();
    for (const Target& target : targets) {
      for (int64_t row = top; row < top + chunk.height; ++row) {
        for (int64_t column = left; column < left + chunk.width; ++column, ++from) {
          if (row >= 0 && row < height && column >= 0 && column < width)
            target.first[(row * width + column) * target.step] = *from;
        }
      }
    }
  }

  std::string_view bytes_;
  exr_context_t context_ = nullptr;
  exr_attr_box2i_t display_{}, data_{};
  Bulk<float> scratch_;
};

/// The layer, and the channel in it.
std::optional<std::pair<Layer, int>> find_depth(const std::vector<Layer>& layers, std::string_view wanted) {
  for (const std::string_view name : split_names(wanted)) {
    for (const Layer& layer : layers) {
      if (layer.is_called(name) && layer.channels.size() == 1) return std::pair(layer, layer.channels[0].second);
      if (const int own = layer.find(lower_case(name)); own >= 0) return std::pair(layer, own);
    }
  }
  for (const Layer& layer : layers) {
    // The Z of a normal or a position has an X beside it.
    const int channel = std::max(layer.find("depth"), layer.find("x") < 0 ? layer.find("z") : -1);
    if (channel >= 0 && !layer.mentions("denois")) return std::pair(layer, channel);
  }
  for (const Layer& layer : layers) {
    if (!layer.mentions("depth")) continue;
    return std::pair(layer, layer.colour().empty() ? layer.channels.back().second : layer.colour()[0]);
  }
  return std::nullopt;
}

std::vector<Layer> coloured_layers(std::vector<Layer> layers) {
  std::erase_if(layers, [](const Layer& layer) { return layer.colour().empty(); });
  return layers;
}

/// The one that is wanted, or the usual one of a view that is; or else the usual one of any.
std::optional<Layer> named_colour(const std::vector<Layer>& layers, std::string_view wanted) {
  constexpr std::array kUsual{"", "combined", "beauty", "rgba", "rgb", "image", "color"};
  std::vector<std::string> names;
  for (const std::string_view name : split_names(wanted)) {
    for (const std::string_view usual : kUsual)
      names.push_back(fmt::format("{}{}{}", name, usual.empty() ? "" : ".", usual));
  }
  names.insert(names.end(), kUsual.begin(), kUsual.end());
  const std::vector<Layer> coloured = coloured_layers(layers);
  for (const std::string& name : names) {
    const auto found = std::ranges::find_if(coloured, [&](const Layer& layer) { return layer.is_called(name); });
    if (found != coloured.end()) return *found;
  }
  return coloured.size() == 1 ? std::optional(coloured[0]) : std::nullopt;
}

Layer find_colour(const std::vector<Layer>& layers, std::string_view wanted) {
  if (const std::optional<Layer> named = named_colour(layers, wanted)) return *named;
  if (layers.size() == 1 && layers[0].channels.size() == 1) return layers[0];
  const std::vector<Layer> coloured = coloured_layers(layers);
  if (coloured.empty()) refuse("the EXR has no R, G and B channels, nor a Y");
  refuse("the EXR has several layers; choose with --variable from {::?}",
         coloured | std::views::transform(&Layer::name));
}

/// The layers that may hold a picture's depth, its own first. Another view's is of something else, unless it is wanted
/// by its whole name or the picture is Blender's composite of them all.
std::vector<Layer> layers_beside(const Layer& colour, std::vector<Layer> layers, std::string_view wanted) {
  const std::vector<std::string_view> names = split_names(wanted);
  if (!colour.view().empty() && !colour.mentions("composite")) {
    std::erase_if(layers, [&](const Layer& layer) {
      return !layer.view().empty() && layer.view() != colour.view() && std::ranges::count(names, layer.name) == 0;
    });
  }
  std::ranges::stable_partition(layers, [&](const Layer& layer) {
    return layer.name == colour.name ||
           (!layer.view().empty() && (layer.view() == colour.name || layer.view() == colour.view()));
  });
  return layers;
}

/// By its own name, its view's or a channel's.
bool is_wanted(const Layer& layer, std::string_view wanted) {
  return std::ranges::any_of(split_names(wanted), [&](std::string_view name) {
    return layer.is_called(name) || lower_case(layer.view()) == lower_case(name) || layer.find(lower_case(name)) >= 0;
  });
}

}  // namespace

FloatPicture decode_exr_colour(std::string_view bytes, std::string_view layers) {
  ExrReader reader(bytes);
  const std::vector<Layer> all = reader.layers();
  const Layer layer = find_colour(all, layers);
  const bool lone = layer.colour().empty();
  FloatPicture picture = reader.read(layer.part, lone ? std::vector{layer.channels[0].second} : layer.colour(),
                                     lone ? -1 : layer.find("a"));
  if (all.size() > 1) picture.name = layer.name;
  picture.as_named = is_wanted(layer, layers);
  return picture;
}

std::optional<FloatPicture> decode_exr_depth(std::string_view bytes, std::string_view layers) {
  ExrReader reader(bytes);
  const std::vector<Layer> all = reader.layers();
  const std::optional<Layer> colour = named_colour(all, layers);
  const std::optional<std::pair<Layer, int>> depth =
      find_depth(colour ? layers_beside(*colour, all, layers) : all, layers);
  if (!depth) return std::nullopt;
  FloatPicture picture = reader.read(depth->first.part, std::array{depth->second}, -1);
  picture.name = depth->first.name;
  picture.as_named = is_wanted(depth->first, layers);
  return picture;
}

}  // namespace holosum
