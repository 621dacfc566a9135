#pragma once

#include <string>

namespace tyndall::io {

// The Markdown of docs/parameters.md.
std::string reference_page();

}  // namespace tyndall::io
