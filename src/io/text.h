// Helpers for names and messages.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tyndall::io {

std::string lower_case(std::string_view text);

inline std::string_view first_line(std::string_view text) { return text.substr(0, text.find('\n')); }

// Without the white space at its ends.
std::string_view trim(std::string_view text);

// Empty pieces are kept.
std::vector<std::string> split(std::string_view text, char separator);

// The whole of the text, if that is a number.
std::optional<double> to_number(std::string_view text);

// With commas between.
std::string join(std::span<const std::string> names);

// "a.b.c" is the leaf "c" of the parent "a.b". A name with no dot has an empty parent.
std::string_view parent_of(std::string_view name);
std::string_view leaf_of(std::string_view name);

// Whether `name` is `ancestor` or lies below it.
bool is_within(std::string_view name, std::string_view ancestor);

// The name that `typed` is most likely a slip for, if any is close.
std::optional<std::string> nearest(std::string_view typed, std::span<const std::string> names);

}  // namespace tyndall::io
