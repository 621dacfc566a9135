// Python's arrays as images, with no copy.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <string>

#include "tyndall/parameters.h"

namespace tyndall::python {

namespace nb = nanobind;

// The view lasts as long as this does.
struct Array {
  nb::ndarray<nb::ro> memory;
  MutableImageView view;
};

// `name` starts any message.
inline Array array_of(nb::handle object, const std::string& name, bool written) {
  Array array;
  const auto& memory = array.memory;
  if (!nb::try_cast(object, array.memory, false) || !memory.is_valid() || memory.dtype() != nb::dtype<float>())
    throw nb::type_error((name + ": must be an array of float32; convert it, as with astype(numpy.float32)").c_str());
  const auto fail = [&](const char* problem) { throw InvalidParameter(name, problem); };
  if (nb::ndarray<> writable; written && !nb::try_cast(object, writable, false)) fail("is read-only");
  if (memory.ndim() != 2 && memory.ndim() != 3)
    fail("must have the shape (height, width) or (height, width, channels)");
  const std::size_t channels = memory.ndim() == 2 ? 1 : memory.shape(2);
  if (channels < 1 || channels > 4) fail("must have one to four channels, on its last axis");
  if (channels > 1 && memory.stride(2) != 1)
    fail("must have a pixel's channels side by side in memory; copy it, as with numpy.ascontiguousarray");
  const auto side = [&](std::size_t axis, const char* which) {
    check_range(name + which, static_cast<double>(memory.shape(axis)), {1, kMaxImageSide});
    return static_cast<int>(memory.shape(axis));
  };

  const int device = memory.device_type();
  const bool on_gpu = device == nb::device::cuda::value || device == nb::device::cuda_managed::value;
  if (!on_gpu && device != nb::device::cpu::value && device != nb::device::cuda_host::value)
    fail("must be on the CPU or a CUDA card");
  if (on_gpu && memory.device_id() != 0) fail("must be on the first CUDA card; choose that with CUDA_VISIBLE_DEVICES");
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): it is written only if it was found to be writable.
  auto* const data = static_cast<float*>(const_cast<void*>(memory.data()));
  array.view = {data,
                side(1, ": the width"),
                side(0, ": the height"),
                static_cast<int>(channels),
                memory.stride(1),
                memory.stride(0),
                on_gpu};
  return array;
}

// DLPack's way of putting the work that is queued on an array before ours, which is on CUDA's default stream.
inline void wait_for(nb::handle object, const ImageView& view) {
  constexpr int kDefaultStream = 1;
  if (view.on_gpu) object.attr("__dlpack__")(nb::arg("stream") = kDefaultStream);
}

}  // namespace tyndall::python
