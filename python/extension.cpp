// What the package's Python code calls. tyndall/lib/_core.pyi has its types.
#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <chrono>
#include <deque>
#include <exception>

#include "api/outputs.h"
#include "arrays.h"
#include "io/shot/document.h"
#include "io/shot/schema.h"
#include "io/threads.h"
#include "tyndall/shot.h"
#include "without_gil.h"

namespace tyndall::python {
namespace {

// The array behind a shot's pixels. The shot may let go of it without the GIL.
struct Lender {
  Array array;
  nb::object object;
};

void lend(Shot& shot, const std::string& key, const nb::object& object) {
  const std::shared_ptr<const Lender> lender(new Lender{array_of(object, key, false), object}, [](const Lender* done) {
    const nb::gil_scoped_acquire gil;
    delete done;
  });
  shot.set(key, LentPixels{lender->array.view.read_only(), lender});
}

template <class Item, std::size_t N>
nb::object to_python(const std::array<Item, N>& items) {
  nb::list list;
  for (const Item& item : items) {
    if constexpr (std::is_same_v<Item, double>) {
      list.append(item);
    } else {
      list.append(to_python(item));
    }
  }
  return nb::tuple(list);
}

nb::object to_python(const Value& value, const ParameterInfo& info) {
  const auto convert = [&]<class T>(const T& held) -> nb::object {
    if constexpr (std::is_same_v<T, Choice>) {
      return nb::cast(std::string(info.choices[held.index]));
    } else if constexpr (std::is_same_v<T, Pair> || std::is_same_v<T, Color> || std::is_same_v<T, Matrix>) {
      return to_python(held);
    } else {
      return nb::cast(held);
    }
  };
  return std::visit(convert, value);
}

nb::object get(Shot& shot, const std::string& key, std::optional<int> frame) {
  const std::optional<Value> value = WithoutGil::run([&] { return shot.get(key, frame); });
  if (const LentPixels* pixels = shot.pixels(key)) return static_cast<const Lender*>(pixels->owner.get())->object;
  return value ? to_python(*value, io::find_key(io::schema_name(shot.resolve(key).front())).info) : nb::none();
}

nb::list keys() {
  nb::list rows;
  for (const auto& [name, info, value] : io::all_keys()) {
    const std::vector<std::string> choices(info.choices.begin(), info.choices.end());
    rows.append(nb::make_tuple(name, to_python(value, info), std::string(info.unit), describe(info.range),
                               nb::tuple(nb::cast(choices)), std::string(info.help)));
  }
  return rows;
}

// Lets Python see a render that runs without the GIL. Any exception, Ctrl-C's too, stops it and is raised after.
class Watch {
 public:
  Watch(const std::string& device, int threads, nb::handle hear) : hear_(hear) {
    if (device != "auto" && device != "cpu" && device != "cuda")
      throw InvalidParameter("device", R"(must be "auto", "cpu" or "cuda")");
    if (device != "auto") job.device = device == "cpu" ? Device::cpu : Device::cuda;
    job.threads = threads;
    job.cancel = &cancel_;
    job.progress = [this](double share) { poll(share); };
  }

  template <class Render>
  Report run(Render render) {
    Report report = WithoutGil::run(render);
    if (fault_) std::rethrow_exception(fault_);
    return report;
  }

  Job job;

 private:
  using Clock = std::chrono::steady_clock;

  // Seldom, since another thread may keep the GIL for 5 ms each time.
  void poll(double share) {
    if (WithoutGil::is_stopped()) cancel_ = true;
    const bool awaited = !hear_.is_none() && (share == 0 || share == 1);
    if (cancel_ || (!awaited && Clock::now() < polled_ + std::chrono::milliseconds(100))) return;
    const nb::gil_scoped_acquire gil;
    try {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      if (!hear_.is_none()) hear_(share);
    } catch (...) {
      fault_ = std::current_exception();
      cancel_ = true;
    }
    polled_ = Clock::now();
  }

  nb::handle hear_;
  std::atomic<bool> cancel_ = false;
  std::exception_ptr fault_;
  Clock::time_point polled_ = Clock::now();
};

// Returns the warnings.
std::vector<std::string> render(Renderer& renderer, const ShotFrame& frame, Pass pass, nb::handle output,
                                const nb::dict& layers, const std::optional<std::vector<int>>& region,
                                const std::string& device, int threads, nb::handle hear) {
  std::deque<Array> arrays;
  const auto writable = [&](nb::handle object, const std::string& name) {
    const MutableImageView view = arrays.emplace_back(array_of(object, name, true)).view;
    wait_for(object, view.read_only());
    return view;
  };
  Watch watch(device, threads, hear);
  Job& job = watch.job;
  job.pass = pass;
  if (region) {
    if (region->size() == 4) job.region = {region->at(0), region->at(1), region->at(2), region->at(3)};
    if (job.region.empty()) throw InvalidParameter("region", "must be (x, y, width, height), with at least one pixel");
  }
  const MutableImageView view = writable(output, "out");
  for (const auto& [key, object] : layers) {
    const std::string name = nb::str(key).c_str();
    layer_named(job.layers, frame.scene(), name) = writable(object, name);
  }
  check_apart(frame.scene(), frame.settings().method, view, job);
  return frame.warnings(watch.run([&] { return renderer.render(frame.scene(), frame.settings(), view, job); }));
}

std::vector<std::string> save(Renderer& renderer, const ShotFrame& frame,
                              const std::vector<std::filesystem::path>& files, const std::vector<std::string>& layers,
                              const std::string& device, int threads, nb::handle hear) {
  Watch watch(device, threads, hear);
  return frame.warnings(watch.run([&] { return frame.save(renderer, files, layers, watch.job); }));
}

ShotFrame load(Shot& shot, Pass pass, std::optional<int> frame) {
  ShotFrame loaded = WithoutGil::run([&] { return shot.load(pass, frame); });
  for (const LentPixels& pixels : loaded.lent())
    wait_for(static_cast<const Lender*>(pixels.owner.get())->object, pixels.view);
  return loaded;
}

nb::object add_exception(nb::module_& module, const std::string& name, const char* help, nb::handle bases) {
  const nb::object type = nb::steal(PyErr_NewExceptionWithDoc(("tyndall." + name).c_str(), help, bases.ptr(), nullptr));
  module.attr(name.c_str()) = type;
  return type;
}

// A message may quote a file's name that is not UTF-8.
void translate(const std::exception_ptr& thrown, void* module) {
  const auto raise = [&](const char* name, const Error& fault, const char* key = nullptr) {
    const nb::object type = nb::handle(static_cast<PyObject*>(module)).attr(name);
    const nb::object exception = type(nb::steal(PyUnicode_DecodeFSDefault(fault.what())));
    if (key != nullptr) exception.attr("key") = key;
    PyErr_SetObject(type.ptr(), exception.ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const InvalidParameter& fault) {
    raise("ParameterError", fault, fault.key().substr(0, fault.key().find(": ")).c_str());
  } catch (const GpuError& fault) {
    raise("GpuError", fault);
  } catch (const Error& fault) {
    raise("Error", fault);
  }
}

void define(nb::module_& module) {
  const nb::object error =
      add_exception(module, "Error", "A failure that the user can mend. The message names the cause and the remedy.",
                    PyExc_Exception);
  add_exception(module, "ParameterError", "A key or an argument, named by `key`, that cannot take what it was given.",
                nb::make_tuple(error, nb::handle(PyExc_ValueError)));
  add_exception(module, "GpuError", "There is no card to use, its memory ran out, or it failed.", error);
  nb::register_exception_translator(translate, module.ptr());
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(WithoutGil::stop_other_threads));
  nb::set_leak_warnings(false);  // A daemon thread's objects are never freed.

  module.attr("version") = TYNDALL_VERSION;
  module.attr("lists") = std::vector<std::string>(io::kLists.begin(), io::kLists.end());
  module.def("keys", keys);
  module.def("schema_name", io::schema_name);
  module.def("set_threads", io::set_threads, nb::arg("threads"),
             "Lets OpenEXR read and write on this many threads, and limits all other work to as many. It holds for the "
             "whole process, and 0 is one for each core.");

  nb::enum_<Pass>(module, "Pass").value("composite", Pass::composite).value("light", Pass::light);
  nb::class_<ShotFrame>(module, "ShotFrame").def("width", &ShotFrame::width).def("height", &ShotFrame::height);
  nb::class_<Shot>(module, "Shot")
      .def(nb::init<>())
      .def(nb::init<std::filesystem::path>())
      .def("set", nb::overload_cast<const std::string&, const std::string&>(&Shot::set))
      .def("lend", lend)
      .def("unset", &Shot::unset)
      .def("get", get, nb::arg("key"), nb::arg("frame"))
      .def("resolve", &Shot::resolve)
      .def("count", &Shot::count)
      .def("add", &Shot::add)
      .def("remove", &Shot::remove)
      .def("frames", &Shot::frames)
      .def("load", load, nb::arg("which"), nb::arg("frame"));
  const auto optional_callback = nb::arg("hear").none();
  nb::class_<Renderer>(module, "Renderer")
      .def(nb::init<>())
      .def("render", render, nb::arg("frame"), nb::arg("which"), nb::arg("out"), nb::arg("layers"), nb::arg("region"),
           nb::arg("device"), nb::arg("threads"), optional_callback)
      .def("save", save, nb::arg("frame"), nb::arg("files"), nb::arg("layers"), nb::arg("device"), nb::arg("threads"),
           optional_callback);
}

}  // namespace
}  // namespace tyndall::python

NB_MODULE(_core, module) { tyndall::python::define(module); }
