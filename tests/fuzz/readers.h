// The entry points that libFuzzer drives, and that the ordinary tests replay.
#pragma once

#include <span>
#include <string_view>

namespace tyndall::fuzz {

struct Reader {
  std::string_view name;  // and that of its folder in the corpus
  // Throws Error if it refuses the bytes. Any other exception is a fault, such as a promise that was not kept.
  void (*read)(std::string_view bytes);
};

std::span<const Reader> readers();

// In a shot, a line that starts with this is an option --set.
inline constexpr std::string_view kSetMark = "#set ";

}  // namespace tyndall::fuzz
