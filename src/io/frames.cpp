#include "io/frames.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "io/limits.h"
#include "io/text.h"
#include "tyndall/error.h"

namespace tyndall::io {
namespace {

namespace fs = std::filesystem;

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool take(std::string_view& text, int& number) {
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(stop - text.data());
  return error == std::errc();
}

struct Pattern {
  std::string before;
  int digits;
  std::string after;
};

// The last place for a frame number in a name.
std::optional<Pattern> find_pattern(const std::string& name) {
  std::optional<Pattern> found;
  for (std::string_view rest = name; !rest.empty();) {
    const std::size_t start = name.size() - rest.size();
    int digits = 0;
    const auto take_digits = [&] { return rest.starts_with('-') || !take(rest, digits) || digits < 10; };
    while (take(rest, "#")) ++digits;
    // As in "take #2" and "C# logo".
    if (digits == 1 && rest.find_first_of(" 0123456789") == 0) continue;
    if (digits > 0 || (take(rest, "%") && take_digits() && take(rest, "d")) || (take(rest, "$F") && take_digits()) ||
        (take(rest, "${F") && take_digits() && take(rest, "}"))) {
      found = {name.substr(0, start), digits, std::string(rest)};
    } else {
      rest = std::string_view{name}.substr(start + 1);
    }
  }
  return found;
}

std::string fill(const Pattern& pattern, int frame) {
  return fmt::format("{}{:0{}}{}", pattern.before, frame, std::max(pattern.digits, 1), pattern.after);
}

std::optional<int> frame_in(const Pattern& pattern, const std::string& name) {
  if (!name.ends_with(pattern.after)) return std::nullopt;
  // What comes after the number may start with a digit, as in "a.####4k.exr".
  std::string_view rest(name.data(), name.size() - pattern.after.size());
  int frame = 0;
  if (take(rest, pattern.before) && take(rest, frame) && fill(pattern, frame) == name) return frame;
  return std::nullopt;
}

}  // namespace

std::vector<int> parse_frames(std::string_view text) {
  const auto fail = [&] {
    throw Error(fmt::format("\"{}\" is no list of frames; write 3, 1-10, 1-10x2 or several with commas, within {} of 0",
                            text, kFarthestFrame));
  };
  struct Run {
    int first, last, step;
  };
  std::vector<Run> runs;
  std::size_t count = 0;
  for (std::string_view rest = trim(text); !rest.empty(); rest = trim(rest)) {
    int first = 0;
    int step = 1;
    if (!take(rest, first)) fail();
    int last = first;
    if (take(rest, "-") && (!take(rest, last) || (take(rest, "x") && !take(rest, step)))) fail();
    if (!take(rest, ",") && !take(rest, " ") && !rest.empty()) fail();
    if (step < 1 || std::max({first, last, step}) > kFarthestFrame || std::min(first, last) < -kFarthestFrame) fail();
    count += std::abs(last - first) / step + 1;
    runs.push_back({first, last, step});
  }
  if (runs.empty()) fail();
  check_count(count, kMostFrames, "frames in the list", "render them in parts");

  std::vector<int> frames;
  std::set<int> seen;
  for (const auto& [first, last, step] : runs) {
    for (int offset = 0; offset <= std::abs(last - first); offset += step) {
      const int frame = first + (last < first ? -offset : offset);
      if (seen.insert(frame).second) frames.push_back(frame);
    }
  }
  return frames;
}

std::string describe_frames(std::span<const int> frames) {
  std::vector<std::string> runs;
  for (std::size_t first = 0, last = 0; first < frames.size(); first = ++last) {
    while (last + 1 < frames.size() && frames[last + 1] == frames[last] + 1) ++last;
    runs.push_back(first == last ? std::to_string(frames[first]) : fmt::format("{}-{}", frames[first], frames[last]));
  }
  return fmt::format("{}", fmt::join(runs, ","));
}

bool is_pattern(const fs::path& path) {
  std::error_code absent;
  return find_pattern(path.filename().string()) && !fs::exists(path, absent);
}

fs::path at_frame(const fs::path& path, std::optional<int> frame) {
  const std::optional<Pattern> pattern = find_pattern(path.filename().string());
  return frame && pattern && is_pattern(path) ? path.parent_path() / fill(*pattern, *frame) : path;
}

fs::path output_at(const fs::path& path, std::optional<int> frame) {
  if (frame || !is_pattern(path)) return at_frame(path, frame);
  throw Error(fmt::format("cannot write {}: it names a sequence; choose the frames with --frames", path.string()));
}

bool is_frame_of(const fs::path& pattern, const fs::path& path) {
  const std::optional<Pattern> parts = find_pattern(pattern.filename().string());
  std::error_code absent;
  return parts && is_pattern(pattern) && frame_in(*parts, path.filename().string()) &&
         fs::equivalent(fs::absolute(pattern).parent_path(), fs::absolute(path).parent_path(), absent);
}

std::vector<int> frames_on_disk(const fs::path& pattern) {
  std::vector<int> frames;
  const std::optional<Pattern> parts = find_pattern(pattern.filename().string());
  if (!parts) return frames;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(fs::absolute(pattern).parent_path(), absent)) {
    if (const auto frame = frame_in(*parts, entry.path().filename().string())) frames.push_back(*frame);
  }
  std::ranges::sort(frames);
  return frames;
}

}  // namespace tyndall::io
