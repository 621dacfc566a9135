// A shot's values and their keys in time, as changes to its text.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/edit/shot_text.h"
#include "io/shot/track.h"
#include "tyndall/parameters.h"

namespace tyndall::io {

std::string to_toml(const Value& value, const ParameterInfo& info = {});

// What a key's value comes from.
enum class Source { absent, plain, keys, drift, table };
Source source_of(const ShotText& text, const std::string& key);

// Gives it a value, at `frame` if it has keys, and removes the keys that say the same thing in another way.
// Throws Error if it comes from a table.
void assign(ShotText& text, const std::string& key, const Value& value, int frame);

// The frames at which it has keys, in the text's order.
std::vector<double> key_frames(const ShotText& text, const std::string& key);
// Every key that has keys in time.
std::vector<std::string> keyed(const ShotText& text);

// `value` is the one that it has at that frame.
void add_key(ShotText& text, const std::string& key, const Value& value, int frame);
// When the last has gone, its value stays as a plain one.
void remove_key(ShotText& text, const std::string& key, double frame);
// It replaces any that is there.
void move_key(ShotText& text, const std::string& key, double from, double to);

}  // namespace tyndall::io
