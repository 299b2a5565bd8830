#include "app/viewer/ui/file_dialog.hpp"

#include <imgui.h>
#include <imgui_stdlib.h>

#include <algorithm>
#include <utility>

#include "app/viewer/ui/widgets.hpp"

namespace holosum::viewer::ui {

namespace fs = std::filesystem;

void FileDialog::open(FileQuest quest) {
  name_ = quest.suggested_name;
  quest_ = std::move(quest);
  focus_name_ = true;
  std::error_code gone;
  go_to(fs::is_directory(folder_, gone) ? folder_ : fs::current_path(gone));
}

void FileDialog::go_to(const fs::path& folder) {
  try {
    entries_ = list_folder(folder, all_files_ ? std::vector<std::string>() : quest_->extensions);
    folder_ = folder.has_filename() ? folder : folder.parent_path();
    problem_.clear();
  } catch (const fs::filesystem_error& failure) {
    problem_ = folder.string() + ": " + failure.code().message();
  }
}

void FileDialog::draw() {
  if (!quest_ || !begin_dialog(quest_->title, {em(42), em(30)})) return;
  draw_place();
  bool accepted = draw_entries();

  if (std::exchange(focus_name_, false)) ImGui::SetKeyboardFocusHere();
  ImGui::SetNextItemWidth(-FLT_MIN);
  accepted |= ImGui::InputTextWithHint("##name", "A name, or a path", &name_,
                                       ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
  mark("file name");
  ImGui::Spacing();
  draw_formats();
  align_right(button_width("Cancel") + ImGui::GetStyle().ItemSpacing.x + button_width(quest_->verb));
  const bool cancelled = button("Cancel") || ImGui::IsKeyPressed(ImGuiKey_Escape);
  ImGui::SameLine();
  accepted |= primary_button(quest_->verb);

  const std::optional<fs::path> file = accepted ? resolve_name() : std::nullopt;
  end_dialog(cancelled || file);
  if (file) quest_->chosen(*file);
  if (cancelled || file) quest_.reset();
}

void FileDialog::draw_place() {
  if (button("Up", "To the folder above")) go_to(folder_.parent_path());
  ImGui::SameLine();
  if (button("Home")) go_to(home_folder());
  ImGui::SameLine();
  std::string typed = folder_.string();
  ImGui::SetNextItemWidth(-FLT_MIN);
  if (ImGui::InputText("##folder", &typed, ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_ElideLeft)) {
    go_to(resolve_typed(folder_, typed));
  }
  if (!problem_.empty()) wrapped(problem_, colour::kError);
}

/// Returns whether a file was double-clicked.
bool FileDialog::draw_entries() {
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const ImVec2 size = ImGui::GetContentRegionAvail() - ImVec2(0, 2 * ImGui::GetFrameHeightWithSpacing() + em(0.3F));
  const Pane list("entries", {corner, corner + size}, colour::kBackdrop, {em(0.6F), em(0.4F)}, true);
  if (entries_.empty()) draw_message({corner, corner + size}, "No files of this kind here");

  std::optional<FolderEntry> clicked;
  ImGuiListClipper visible;
  visible.Begin(static_cast<int>(entries_.size()));
  while (visible.Step()) {
    for (const FolderEntry& entry : std::span(entries_).first(visible.DisplayEnd).subspan(visible.DisplayStart)) {
      if (option(entry.is_folder ? entry.name + "/" : entry.name, entry.name == name_,
                 ImGuiSelectableFlags_AllowDoubleClick | ImGuiSelectableFlags_NoAutoClosePopups)) {
        clicked = entry;
      }
      const std::string detail =
          entry.is_folder ? "folder" : readable(static_cast<double>(entry.bytes), Quantity::kBytes);
      Rect row = last_item();
      row.min.x = row.max.x - width_of(detail) - em(0.3F);
      draw_text(row, detail, colour::kDim);
    }
  }
  if (!clicked) return false;

  const bool twice = ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
  if (!clicked->is_folder) {
    name_ = clicked->name;
  } else if (twice) {
    go_to(folder_ / clicked->name);
    ImGui::SetScrollY(0);
  }
  return twice && !clicked->is_folder;
}

void FileDialog::draw_formats() {
  if (!quest_->saving) {
    if (ImGui::Checkbox("All files", &all_files_)) go_to(folder_);
    return;
  }
  const std::vector<std::string>& extensions = quest_->extensions;
  std::vector<const char*> labels(extensions.size());
  std::ranges::transform(extensions, labels.begin(), &std::string::c_str);
  int chosen = static_cast<int>(std::ranges::find(extensions, extension_of(name_)) - extensions.begin());
  if (segmented(labels, chosen)) name_ = fs::path(name_).replace_extension(extensions[chosen]).string();
}

/// The file that the name stands for. A folder is entered instead.
std::optional<fs::path> FileDialog::resolve_name() {
  focus_name_ = true;
  if (name_.empty()) return std::nullopt;
  fs::path file = resolve_typed(folder_, name_);
  std::error_code unreadable;
  if (fs::is_directory(file, unreadable)) {
    go_to(file);
    name_ = quest_->suggested_name;
    return std::nullopt;
  }
  // A settings file is known by its extension, so one of another kind could not be opened again.
  const std::vector<std::string>& formats = quest_->extensions;
  if (quest_->saving && (!file.has_extension() || (formats.size() == 1 && extension_of(file) != formats.front()))) {
    file += formats.front();
  }
  if (!quest_->saving && !fs::exists(file, unreadable)) {
    problem_ = "There is no " + file.string();
    return std::nullopt;
  }
  folder_ = file.parent_path();
  return file;
}

}  // namespace holosum::viewer::ui
