#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "io/shot/document.h"
#include "io/shot/locator.h"
#include "io/shot/track.h"
#include "tyndall/parameters.h"

namespace tyndall::io {

// The keys of a shot that change with time: keyed, read from a table or a .chan file, or drifting.
class Animation {
 public:
  // Takes their tables out of the document. Throws InvalidParameter.
  Animation(Document& document, Locator locate);

  // Gives each its value at a frame, `offset` of a frame later. With no frame, all must stand still.
  void apply(Document& document, std::optional<int> frame, double offset, double fps) const;

  // Of the files that any key steps through.
  [[nodiscard]] std::set<std::string> file_names() const;

  [[nodiscard]] bool drives(const std::string& key) const;

  [[nodiscard]] const std::vector<std::filesystem::path>& files() const { return files_; }

 private:
  struct Channel {
    std::string key;
    Value like;  // the key's type
    Track track{};
    std::vector<Literal> words{};  // each key's, of what is not numbers
    Track::Numbers drift{};        // a second
    std::string file{};            // which must cover every frame
  };

  void add(const Document& document, const std::string& key);
  static void add_key(Channel& channel, double frame, const Literal& value);
  void add_table(Channel& channel, const Literal& file, const Literal* column);
  void add_chan(Document& document, const std::string& prefix);

  Locator locate_;
  std::vector<Channel> channels_;
  std::vector<std::filesystem::path> files_;
};

}  // namespace tyndall::io
