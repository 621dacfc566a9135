// Notes on keys that do nothing as they stand.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/shot/document.h"
#include "io/shot/shot_file.h"

namespace tyndall::io {

// `origins` is the place in the shot file of each of the scene's lights.
void note_idle_keys(const Document& document, const ShotFile& file, std::span<const std::size_t> origins,
                    const std::string& path, std::vector<std::string>& notes);

}  // namespace tyndall::io
