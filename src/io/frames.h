// Frame numbers, in lists and in file names.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tyndall::io {

// Such as "3", "1-10", "1-10x2" and "-8--5", with commas or spaces between. Each frame comes once, in the order given.
std::vector<int> parse_frames(std::string_view text);

// The same notation, with runs as ranges.
std::string describe_frames(std::span<const int> frames);

// Whether the file's own name holds ####, %04d or $F4. A file that really has such a name is just that file.
bool is_pattern(const std::filesystem::path& path);

// Any other path, or any path with no frame, is left as it is.
std::filesystem::path at_frame(const std::filesystem::path& path, std::optional<int> frame);

// The same for a file to be written. Throws Error for a pattern with no frame.
std::filesystem::path output_at(const std::filesystem::path& path, std::optional<int> frame);

// Whether a path is some frame of a pattern.
bool is_frame_of(const std::filesystem::path& pattern, const std::filesystem::path& path);

// In order.
std::vector<int> frames_on_disk(const std::filesystem::path& pattern);

}  // namespace tyndall::io
