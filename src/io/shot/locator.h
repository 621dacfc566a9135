#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace tyndall::io {

// From a file's name, as a shot writes it, to where it is.
using Locator = std::function<std::filesystem::path(const std::string& name)>;

}  // namespace tyndall::io
