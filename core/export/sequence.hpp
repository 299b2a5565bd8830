// Many holograms in one run: a numbered set of scene files, or one model on a turntable.
#pragma once

#include "core/export/export.hpp"
#include "core/io/read/film.hpp"

namespace holosum {

/// One hologram of a sequence. Its settings alone repeat it, unless it goes on from the one before.
struct Shot {
  Settings settings;
  Paths outputs;
};

/// The files beside `first` whose names differ from its own only in their last number, from that number on, in order.
/// The last `tail` characters of the stem, such as -532nm, hold no such number.
Paths numbered_set(const std::filesystem::path& first, size_t tail = 0);

/// One shot per scene, in the order of their numbers. OUT.png becomes OUT-0012.png for walk0012.ply. Throws InputError
/// unless they are of one numbered set.
std::vector<Shot> shots_of_set(const Settings& settings, Paths scenes, const Paths& outputs);

/// One whole turn about the model's up axis, at one size and centre. OUT.png becomes OUT-000.png and so on.
std::vector<Shot> shots_of_turntable(const Settings& settings, int64_t count, const Paths& outputs);

/// One shot for each frame of the settings' rearrangement, numbered likewise.
std::vector<Shot> shots_of_rearrangement(const Settings& settings, int64_t count, const Paths& outputs);

/// The length of a film scene, as far as both its pictures and its depth are whole. Throws InputError.
FilmLength measure_scene(const FileSettings& file, const std::stop_token& stop);

/// One shot for each of the next frames of a film that has so many, from `first` on. They are few, so that a long film
/// takes no more memory than a short one. OUT.png becomes OUT-000.png and so on.
std::vector<Shot> shots_of_film(const Settings& settings, int64_t first, int64_t frames, const Paths& outputs);

/// Gives the depth maps of every shot one kind and one range, which spans them all. It reads each, unless `first` has
/// none or its levels were given. Of a film, it reads all of the `frames`.
void keep_depth_levels(std::vector<Shot>& shots, int64_t frames, const Cloud& first, const std::stop_token& stop);

/// Gives every shot the scale and the origin that the first was fitted with. Fitting each would undo their motion.
void keep_placement(std::vector<Shot>& shots, const Cloud& cloud, const Placement& first);

/// Has every later shot take the first one's steps and aim at a picture, whatever becomes of its scene, and its spots
/// keep their phases.
void keep_recipe(std::vector<Shot>& shots, const Recipe& first);

/// Finds, before any work is done, a file of any shot that is an input of any, or is one of `inputs`.
void check_shots(std::span<const Shot> shots, Paths inputs, const std::stop_token& stop);

/// For each, whether its files are there as they were written, with these settings and from these very inputs.
std::vector<bool> find_exported(std::span<const Shot> shots, const std::stop_token& stop);

/// Exports each as `job` says, while the next one's scene is loaded and the last ones' files are written. A team
/// shares each shot's bands or, where there are none, the shots. Returns the files of all of them. However it ends,
/// the shots that were finished are written.
Paths export_sequence(Stages& stages, std::span<const Shot> shots, const ExportJob& job, Films* films = nullptr);

}  // namespace holosum
