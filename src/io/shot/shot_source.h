#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/shot/animation.h"
#include "io/shot/overrides.h"
#include "io/shot/shot_file.h"

namespace tyndall::io {

// A shot file with its overrides and animation, over all its frames. It holds no pixels.
class ShotSource {
 public:
  // Each throws an Error that names the file, the line or key, and the remedy.
  explicit ShotSource(const std::filesystem::path& path, std::span<const Override> overrides = {});
  // From text that is not yet saved as `path`. With no locator, the files that it names are relative to `path`.
  ShotSource(const std::filesystem::path& path, const std::string& text, std::span<const Override> overrides,
             Locator locate = {});
  ShotSource(const std::filesystem::path& path, Document document, std::span<const Override> overrides = {},
             Locator locate = {});

  [[nodiscard]] const std::filesystem::path& path() const { return files_.back(); }
  [[nodiscard]] std::filesystem::path locate(const std::string& file) const { return locate_(file); }
  // Its tables and itself.
  [[nodiscard]] const std::vector<std::filesystem::path>& files() const { return files_; }
  // With all others that it names on any frame, whether or not its method reads them.
  [[nodiscard]] std::vector<std::filesystem::path> named_files() const;

  // Those that it lists, or else those that its plate has. A still has none.
  [[nodiscard]] const std::vector<int>& frames() const { return frames_; }
  [[nodiscard]] std::optional<int> first_frame() const;
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

  // Its keys as plain values, `offset` of a frame after `frame`.
  [[nodiscard]] Document document_at(std::optional<int> frame, double offset = 0) const;
  // Throws InvalidParameter.
  [[nodiscard]] ShotFile interpret_at(const Document& document, std::optional<int> frame) const;

 private:
  void find_frames();

  Document document_;
  Locator locate_;
  std::optional<Animation> animation_;
  std::vector<std::filesystem::path> files_;
  std::vector<std::string> notes_;
  std::vector<int> frames_;
  double fps_ = 0;
};

}  // namespace tyndall::io
