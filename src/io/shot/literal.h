// From what was written to a parameter's own type.
#pragma once

#include <string>

#include "io/shot/document.h"
#include "tyndall/parameters.h"

namespace tyndall::io {

// As a message shows it.
std::string quote(const Literal& literal);

// The literal as a value of the same type as `like`. Throws InvalidParameter for `key` if it cannot be one.
Value convert(const std::string& key, const Literal& literal, const Value& like, const ParameterInfo& info);

// The document's value for a key, or else its default.
Value value_of(const Document& document, const std::string& key);

}  // namespace tyndall::io
