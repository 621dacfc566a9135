#pragma once

#include <string>

namespace tyndall::io {

// A symbol of one of our modules. They hold the libraries that are slow to start, which a render from EXR to EXR should
// not wait for. None is ever unloaded.
const void* load_module(const std::string& name, const char* symbol);

}  // namespace tyndall::io
