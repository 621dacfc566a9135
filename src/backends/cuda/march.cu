// The march, one thread a pixel, from the kernel source that the CPU uses.
#include "methods/march/march-inl.h"
#include "optics/span-inl.h"

TYNDALL_KERNELS_BEGIN

__global__ void march_pixels(Beam beam, Marching marching, const float* depths, int width, float* light) {
  const int column = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (column >= width) return;
  const std::size_t pixel = std::size_t{blockIdx.y} * width + column;
  const Float x = to_float(column);
  const Float y = to_float(static_cast<int>(blockIdx.y));
  const Ray ray = view_ray(beam.view, x, y);
  const Span span = lit_span(beam, ray, depths[pixel]);
  light[pixel] = span.start < span.end ? march<1>(beam, marching, ray, span, pixel_offset(x, y))[0] : 0;
}

TYNDALL_KERNELS_END
