// The part of OpenFX's C interface that we use, declared from version 1.5 of its specification.
// The names of actions and properties are plain strings, and are written where they are used.
#pragma once

namespace tyndall::ofx {

enum class Status : int {
  ok = 0,
  failed = 1,
  missing_host_feature = 4,
  out_of_memory = 8,
  unhandled = 14,  // the host does what it would by default
};

// The host's own objects.
struct PropertySet;
struct ImageEffect;
struct ImageClip;
struct ParameterSet;
struct HostParameter;
struct DrawContext;

// In canonical coordinates: full-size pixels made square, with y up.
struct Point {
  double x, y;
};
struct Box {
  double x1, y1, x2, y2;
};

struct Host {
  PropertySet* properties;
  const void* (*fetch_suite)(PropertySet* host, const char* name, int version);
};

using EntryPoint = Status(const char* action, const void* handle, PropertySet* in, PropertySet* out);

struct Plugin {
  const char* api;
  int api_version;
  const char* identifier;
  unsigned major_version;
  unsigned minor_version;
  void (*set_host)(Host* host);
  EntryPoint* entry;
};

// A suite is a table of functions. Each is declared as far as the last that we call.
using Unused = void (*)();

struct PropertySuite {
  Status (*set_pointer)(PropertySet*, const char* name, int index, void* value);
  Status (*set_string)(PropertySet*, const char* name, int index, const char* value);
  Status (*set_double)(PropertySet*, const char* name, int index, double value);
  Status (*set_int)(PropertySet*, const char* name, int index, int value);
  Unused set_several[4];
  Status (*get_pointer)(PropertySet*, const char* name, int index, void** value);
  Status (*get_string)(PropertySet*, const char* name, int index, const char** value);
  Status (*get_double)(PropertySet*, const char* name, int index, double* value);
  Status (*get_int)(PropertySet*, const char* name, int index, int* value);
};

struct ImageEffectSuite {
  Status (*properties)(ImageEffect*, PropertySet**);
  Status (*parameters)(ImageEffect*, ParameterSet**);
  Status (*define_clip)(ImageEffect*, const char* name, PropertySet**);
  Status (*find_clip)(ImageEffect*, const char* name, ImageClip**, PropertySet**);
  Unused clip_properties;
  Status (*fetch_image)(ImageClip*, double time, const Box* region, PropertySet** image);
  Status (*release_image)(PropertySet* image);
  Status (*region_of_definition)(ImageClip*, double time, Box*);
  int (*aborted)(ImageEffect*);
};

// A value is passed as its parts: each an int, a double or a C string, or a pointer to one.
struct ParameterSuite {
  Status (*define)(ParameterSet*, const char* type, const char* name, PropertySet**);
  Status (*find)(ParameterSet*, const char* name, HostParameter**, PropertySet**);
  Unused properties_and_current_value[3];
  Status (*value_at)(HostParameter*, double time, ...);
  Unused calculus[2];
  Status (*set_value)(HostParameter*, ...);
  Unused keys[7];
  Status (*begin_edit)(ParameterSet*, const char* name);
  Status (*end_edit)(ParameterSet*);
};

struct ThreadSuite {
  Status (*run)(void (*work)(unsigned index, unsigned count, void* argument), unsigned count, void* argument);
  Status (*count_cores)(unsigned* count);
};

// Version 1 has only the first.
struct MessageSuite {
  Status (*post)(void* effect, const char* type, const char* id, const char* format, ...);
  Status (*set_persistent)(void* effect, const char* type, const char* id, const char* format, ...);
  Status (*clear_persistent)(void* effect);
};

struct DrawSuite {
  static constexpr int kLines = 0;  // each from a pair of points

  Unused standard_color;
  Status (*set_color)(DrawContext*, const float* rgba);
  Unused line_style[2];
  Status (*draw)(DrawContext*, int primitive, const Point* points, int count);
};

}  // namespace tyndall::ofx

// NOLINTBEGIN(readability-identifier-naming): the specification's names.
extern "C" int OfxGetNumberOfPlugins();
extern "C" const tyndall::ofx::Plugin* OfxGetPlugin(int index);
// NOLINTEND(readability-identifier-naming)
