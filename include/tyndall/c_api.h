// Tyndall for C, and for any language that can call it. docs/library.md has the conventions.
//
// Any function can be called from any thread at any time, but for destroying a handle that is in use.
#pragma once

// NOLINTBEGIN(modernize-*, performance-enum-size, readability-identifier-naming): this is C.
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum tyndall_status {
  TYNDALL_OK,
  TYNDALL_CANCELLED,  // the output is part written
  TYNDALL_INVALID,    // an argument or the scene is at fault, and nothing was changed
  TYNDALL_GPU_FAILED,
  TYNDALL_OUT_OF_MEMORY,
  TYNDALL_FAILED
} tyndall_status;

// Why the calling thread's last failure happened, and the remedy. It lasts until that thread's next.
const char* tyndall_error(void);

// Such as "0.4.0".
const char* tyndall_version(void);

// The caller's pixels, which are not copied: scene-linear floats, with a pixel's channels side by side.
typedef struct tyndall_image {
  float* data;  // the top left pixel. Inputs are never written
  int width;
  int height;
  int channels;
  ptrdiff_t pixel_stride;  // in floats; 0 for packed
  ptrdiff_t row_stride;    // in floats; 0 for packed, and negative for an image stored bottom-up
  int on_gpu;              // `data` is a CUDA device pointer
  uint64_t version;        // an input stays on the GPU while this is the same and not 0
} tyndall_image;

// A camera, air, lights and images. Its keys are a shot file's, such as "medium.extinction" and "light[0].fov".
typedef struct tyndall_scene tyndall_scene;

// Null if there is no memory. Destroying null does nothing.
tyndall_scene* tyndall_scene_create(void);
void tyndall_scene_destroy(tyndall_scene* scene);

// `list` is "light", "volume" or "beam". New items have the defaults.
tyndall_status tyndall_scene_resize(tyndall_scene* scene, const char* list, size_t count);

// A switch is 0 or 1, and a matrix is its four rows in turn. One number stands for all of a colour, vector or pair, and
// a count of 0 restores the default.
tyndall_status tyndall_scene_set_numbers(tyndall_scene* scene, const char* key, const double* numbers, size_t count);
tyndall_status tyndall_scene_set_number(tyndall_scene* scene, const char* key, double number);
// A name, or a choice such as "sun".
tyndall_status tyndall_scene_set_text(tyndall_scene* scene, const char* key, const char* text);
// `key` is plate.image, plate.depth, light[N].shadow, light[N].cookie, rays.matte or billboards.stripes. The pixels are
// read by each render, until another image or null replaces them.
tyndall_status tyndall_scene_set_image(tyndall_scene* scene, const char* key, const tyndall_image* image);

enum { TYNDALL_PASS_COMPOSITE, TYNDALL_PASS_LIGHT };
enum { TYNDALL_DEVICE_AUTO, TYNDALL_DEVICE_CPU, TYNDALL_DEVICE_CUDA };

typedef struct tyndall_layer {
  const char* name;  // light, haze, splash, transmittance, light_depth or group_NAME
  tyndall_image image;
} tyndall_layer;

// All zeros is the whole composite, on whichever device should finish sooner, with every core.
typedef struct tyndall_job {
  int pass;
  int device;
  int threads;
  int region[4];  // x, y, width and height of the pixels to write
  const tyndall_layer* layers;
  size_t layer_count;
  void* stream;  // the cudaStream_t to work on

  void* user;  // for the two below
  // Hears what share is done, from 0 to 1, on the thread that called tyndall_render. Any result but 0 cancels.
  int (*progress)(void* user, double share);
  // The caller's threads, in place of ours. It calls body(work, i) once for each i below `count`, on any threads and in
  // any order, and returns when all are done.
  void (*parallel_for)(void* user, size_t count, void (*body)(void* work, size_t i), void* work);
} tyndall_job;

// Working memory, kept between renders. It renders for one thread at a time, and others wait: make one for each.
typedef struct tyndall_renderer tyndall_renderer;

tyndall_renderer* tyndall_renderer_create(void);
void tyndall_renderer_destroy(tyndall_renderer* renderer);

// Writes the first three channels of `output`, which is the size of the depth pass and overlaps no input, and returns
// when that is done. Changes to the scene meanwhile are left for the next render. `job` may be null. Its callbacks must
// not render with the same renderer.
tyndall_status tyndall_render(tyndall_renderer* renderer, const tyndall_scene* scene, const tyndall_image* output,
                              const tyndall_job* job);

// Stops the render that is under way, if there is one. It does not wait.
void tyndall_renderer_cancel(tyndall_renderer* renderer);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, performance-enum-size, readability-identifier-naming)
