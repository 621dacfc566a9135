// Many lights from one table.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/shot/document.h"
#include "io/shot/locator.h"

namespace tyndall::io {

// Replaces each light that has a `rig` with the table's fixtures, whose values become keys. Adds to the files that were
// read, and to what the user should hear. Throws InvalidParameter.
void expand_rigs(Document& document, const Locator& locate, std::vector<std::filesystem::path>& files,
                 std::vector<std::string>& notes);

}  // namespace tyndall::io
