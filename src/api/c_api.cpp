#include "tyndall/c_api.h"

#include <array>
#include <atomic>
#include <cstdio>
#include <exception>
#include <mutex>
#include <new>

#include "api/keys.h"
#include "api/outputs.h"
#include "tyndall/parameters.h"

// NOLINTBEGIN(readability-identifier-naming): the names that C knows.
struct tyndall_scene {
  mutable std::mutex mutex;
  tyndall::KeyedScene keyed;
};

struct tyndall_renderer {
  std::mutex mutex;
  std::atomic<bool> cancel = false;
  tyndall::Renderer renderer;
};
// NOLINTEND(readability-identifier-naming)

namespace tyndall {
namespace {

// Of a fixed size, so that reporting a failure cannot fail.
thread_local std::array<char, 1024> last_error{};

tyndall_status fail(tyndall_status status, const char* message) {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

// No exception gets past this into C.
template <class Action>
tyndall_status guarded(Action action) noexcept {
  try {
    action();
    return TYNDALL_OK;
  } catch (const GpuError& fault) {
    return fail(TYNDALL_GPU_FAILED, fault.what());
  } catch (const Error& fault) {
    return fail(TYNDALL_INVALID, fault.what());
  } catch (const std::bad_alloc&) {
    return fail(TYNDALL_OUT_OF_MEMORY, "out of memory; use smaller images or fewer threads");
  } catch (const std::exception& fault) {
    return fail(TYNDALL_FAILED, fault.what());
  } catch (...) {
    return fail(TYNDALL_FAILED, "a callback threw an exception");
  }
}

template <class T>
T* needed(T* pointer, const std::string& name) {
  if (pointer == nullptr) throw Error(name + " is null");
  return pointer;
}

template <class Handle>
Handle* create() {
  Handle* handle = nullptr;
  guarded([&] { handle = new Handle(); });
  return handle;
}

template <class Change>
tyndall_status edit(tyndall_scene* scene, const char* key, Change change) {
  return guarded([&] {
    const std::scoped_lock lock(needed(scene, "the scene")->mutex);
    change(scene->keyed, std::string(needed(key, "the key")));
  });
}

MutableImageView view_of(const tyndall_image& image, const std::string& name) {
  const auto check = [&](const char* member, int value) { check_range(name + member, value, {1, kMaxImageSide}); };
  check(": the width", image.width);
  check(": the height", image.height);
  check(": the channels", image.channels);
  MutableImageView view{needed(image.data, name + ": the data"), image.width, image.height, image.channels};
  if (image.pixel_stride != 0) view.pixel_stride = image.pixel_stride;
  view.row_stride = image.row_stride != 0 ? image.row_stride : view.pixel_stride * view.width;
  view.on_gpu = image.on_gpu != 0;
  view.version = image.version;
  return view;
}

// An exception waits here while the caller's threads are on the stack.
struct Work {
  const std::function<void(std::size_t)>* body;
  std::atomic_flag failed{};
  std::exception_ptr fault{};

  static void run(void* self, std::size_t index) noexcept {
    Work& work = *static_cast<Work*>(self);
    try {
      (*work.body)(index);
    } catch (...) {
      if (!work.failed.test_and_set()) work.fault = std::current_exception();
    }
  }
};

Job job_of(const tyndall_job& given, const Scene& scene, std::atomic<bool>& cancel) {
  check_range("the job's pass", given.pass, {TYNDALL_PASS_COMPOSITE, TYNDALL_PASS_LIGHT});
  check_range("the job's device", given.device, {TYNDALL_DEVICE_AUTO, TYNDALL_DEVICE_CUDA});
  Job job;
  job.pass = static_cast<Pass>(given.pass);
  job.device = static_cast<Device>(given.device);
  job.threads = given.threads;
  job.region = {given.region[0], given.region[1], given.region[2], given.region[3]};
  if (job.region.empty() && job.region != Rect()) throw Error("the region has no pixels; for all, leave it at 0");
  job.stream = given.stream;
  job.cancel = &cancel;
  for (std::size_t i = 0; i < given.layer_count; ++i) {
    const tyndall_layer& layer = needed(given.layers, "the list of layers")[i];
    layer_named(job.layers, scene, needed(layer.name, "a layer's name")) = view_of(layer.image, layer.name);
  }
  if (given.progress != nullptr) {
    job.progress = [given, &cancel](double share) {
      if (given.progress(given.user, share) != 0) cancel = true;
    };
  }
  if (given.parallel_for != nullptr) {
    job.parallel_for = [given](std::size_t count, const std::function<void(std::size_t)>& body) {
      Work work{&body};
      given.parallel_for(given.user, count, Work::run, &work);
      if (work.fault) std::rethrow_exception(work.fault);
    };
  }
  return job;
}

KeyedScene copy_of(const tyndall_scene& scene) {
  const std::scoped_lock lock(scene.mutex);
  return scene.keyed;
}

Report render(tyndall_renderer& renderer, const tyndall_scene& scene, const tyndall_image& image,
              const tyndall_job& given) {
  const KeyedScene keyed = copy_of(scene);
  const MutableImageView output = view_of(image, "the output");
  const Job job = job_of(given, keyed.scene, renderer.cancel);
  check_apart(keyed.scene, keyed.settings.method, output, job);
  const std::scoped_lock lock(renderer.mutex);
  renderer.cancel = false;
  return renderer.renderer.render(keyed.scene, keyed.settings, output, job);
}

}  // namespace
}  // namespace tyndall

using tyndall::edit;
using tyndall::KeyedScene;
using tyndall::needed;

const char* tyndall_error() { return tyndall::last_error.data(); }
const char* tyndall_version() { return TYNDALL_VERSION; }

tyndall_scene* tyndall_scene_create() { return tyndall::create<tyndall_scene>(); }
void tyndall_scene_destroy(tyndall_scene* scene) { delete scene; }

tyndall_status tyndall_scene_resize(tyndall_scene* scene, const char* list, size_t count) {
  return edit(scene, list, [&](KeyedScene& keyed, const std::string& name) { keyed.resize(name, count); });
}

tyndall_status tyndall_scene_set_numbers(tyndall_scene* scene, const char* key, const double* numbers, size_t count) {
  return edit(scene, key, [&](KeyedScene& keyed, const std::string& name) {
    keyed.set(name, std::span(count == 0 ? numbers : needed(numbers, "the list of numbers"), count));
  });
}

tyndall_status tyndall_scene_set_number(tyndall_scene* scene, const char* key, double number) {
  return tyndall_scene_set_numbers(scene, key, &number, 1);
}

tyndall_status tyndall_scene_set_text(tyndall_scene* scene, const char* key, const char* text) {
  return edit(scene, key, [&](KeyedScene& keyed, const std::string& name) {
    keyed.set(name, std::string(needed(text, "the text")));
  });
}

tyndall_status tyndall_scene_set_image(tyndall_scene* scene, const char* key, const tyndall_image* image) {
  return edit(scene, key, [&](KeyedScene& keyed, const std::string& name) {
    keyed.set(name, image == nullptr ? tyndall::ImageView() : tyndall::view_of(*image, name).read_only());
  });
}

tyndall_renderer* tyndall_renderer_create() { return tyndall::create<tyndall_renderer>(); }
void tyndall_renderer_destroy(tyndall_renderer* renderer) { delete renderer; }

tyndall_status tyndall_render(tyndall_renderer* renderer, const tyndall_scene* scene, const tyndall_image* output,
                              const tyndall_job* job) {
  tyndall::Report report;
  const tyndall_status status = tyndall::guarded([&] {
    report = tyndall::render(*needed(renderer, "the renderer"), *needed(scene, "the scene"),
                             *needed(output, "the output"), job == nullptr ? tyndall_job() : *job);
  });
  return report.cancelled ? tyndall::fail(TYNDALL_CANCELLED, "the render was cancelled") : status;
}

void tyndall_renderer_cancel(tyndall_renderer* renderer) {
  if (renderer != nullptr) renderer->cancel = true;
}
