#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>

#include "io/shot.h"

namespace tyndall::io {

using WedgeObserver = std::function<void(const std::string& label, const Shot& shot, const Report& report)>;

// Writes a labelled contact sheet of the shot's first frame, with a panel for each combination of the wedges' values.
// A wedge is "key=a,b,c". `observe` sees each variant once it is rendered.
// Returns the files that it wrote.
std::vector<std::filesystem::path> render_wedge(const std::filesystem::path& path, std::span<const Override> overrides,
                                                std::span<const std::string> wedges, const Job& job,
                                                std::span<const std::filesystem::path> outputs,
                                                const WedgeObserver& observe);

}  // namespace tyndall::io
