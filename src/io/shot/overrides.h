#pragma once

#include <string>
#include <vector>

#include "io/shot/document.h"

namespace tyndall::io {

// A change to a shot file from the command line.
struct Override {
  std::string assignment;  // "key=value"
  std::string origin;      // the option as typed, for messages
};

// A light's key is light.NAME.key, light.0.key or light[0].key for one light, and light.key for all of them.
void apply_override(Document& document, const Override& change);

// The document's keys that a key of that form stands for. `origin` starts the message if there is no such item.
std::vector<std::string> keys_addressed(const Document& document, const std::string& key, const std::string& origin);

// Whether it is for one item of a list, which the document does not have.
bool lacks_item(const Document& document, const Override& change);

}  // namespace tyndall::io
