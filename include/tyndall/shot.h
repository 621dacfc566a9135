// Shot files, and shots that are built key by key. These are in the library tyndall::shot.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tyndall/parameters.h"
#include "tyndall/renderer.h"

namespace tyndall {

// Pixels in place of a file: linear grey or RGB, with or without premultiplied alpha.
struct LentPixels {
  ImageView view;
  std::shared_ptr<const void> owner{};  // kept for as long as the view is; without one, the caller keeps the pixels
};

// One frame, with its images read and its shadows made. It never changes, so threads can share it.
class ShotFrame {
 public:
  [[nodiscard]] const Scene& scene() const;
  [[nodiscard]] const Settings& settings() const;
  // Of the output, with any overscan.
  [[nodiscard]] int width() const;
  [[nodiscard]] int height() const;
  [[nodiscard]] const std::vector<LentPixels>& lent() const;

  // Renders the pass that it was loaded for into files, as `tyndall render` does with -o and --layers. A render that is
  // cancelled writes none.
  Report save(Renderer& renderer, const std::vector<std::filesystem::path>& files,
              const std::vector<std::string>& layers = {}, Job job = {}) const;

  // What the user should hear of the shot and of a render of it.
  [[nodiscard]] std::vector<std::string> warnings(const Report& report) const;

 private:
  friend class Shot;
  struct Contents;
  explicit ShotFrame(std::shared_ptr<const Contents> contents);

  std::shared_ptr<const Contents> contents_;
};

// The keys of a shot file, named as --set names them: "medium.extinction", "light.NAME.fov", "light[0].fov", or
// "light.fov" for all the lights. A change that throws changes nothing. Use each from one thread at a time.
class Shot {
 public:
  // With no keys. The files that it is given are relative to the working folder as it is now.
  Shot();
  explicit Shot(const std::filesystem::path& file);
  Shot(Shot&& other) noexcept;
  Shot& operator=(Shot&& other) noexcept;
  Shot(const Shot&) = delete;
  Shot& operator=(const Shot&) = delete;
  ~Shot();

  // `value` is TOML. It replaces any other way of saying the same thing, as a rotation does a target.
  void set(const std::string& key, const std::string& value);
  // For a key that names an image file. The pixels are read anew at each load().
  void set(const std::string& key, const LentPixels& pixels);
  // Back to the default; for a table, all of its keys.
  void unset(const std::string& key);

  // What was written, or taken from a header or a model, or else the default. A target or rotation that was not
  // written has no value.
  [[nodiscard]] std::optional<Value> get(const std::string& key, std::optional<int> frame = {});
  // Null unless the key was given pixels.
  [[nodiscard]] const LentPixels* pixels(const std::string& key) const;
  // The keys that one stands for, in the form "light[0].fov".
  [[nodiscard]] std::vector<std::string> resolve(const std::string& key) const;

  // `list` is "light", "volume", "mesh" and so on. add() returns the new item's index.
  [[nodiscard]] std::size_t count(const std::string& list) const;
  std::size_t add(const std::string& list);
  void remove(const std::string& list, std::size_t index);

  // A still has none.
  [[nodiscard]] std::vector<int> frames();
  // By default the first. Only the files and shadows that have changed since the last call are read or made again.
  [[nodiscard]] ShotFrame load(Pass pass = Pass::composite, std::optional<int> frame = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tyndall
