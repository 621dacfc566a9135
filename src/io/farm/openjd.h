// Jobs as Open Job Description templates, of the 2023-09 schema with no extensions.
#pragma once

#include <filesystem>

#include "io/farm/job.h"

namespace tyndall::io {

// Throws unless the path can take a template.
void check_template_path(const std::filesystem::path& path);

void write_template(const FarmJob& job, const std::filesystem::path& path);

// The job as a worker sees it, given the file of its session's path mapping rules.
FarmJob read_mapped_job(const std::filesystem::path& folder, const std::filesystem::path& rules);

}  // namespace tyndall::io
