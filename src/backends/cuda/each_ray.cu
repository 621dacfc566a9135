// The methods that take each ray alone.
#include "backends/cuda/slices.cuh"
#include "methods/epipolar/rings-inl.h"
#include "methods/reference/reference-inl.h"

namespace tyndall::cuda {
namespace {

// Threads enough to fill a large card.
constexpr int kBusyThreads = 1 << 18;

// Over the `parts` threads that share a ray.
TYNDALL_FN float shared_total(float value, int parts) {
  for (int apart = 1; apart < min(parts, kWarp); apart *= 2) value += __shfl_xor_sync(kWholeWarp, value, apart);
  if (parts <= kWarp) return value;
  __shared__ float of_warp[kBlockThreads / kWarp];
  __syncthreads();
  if (warp_lane() == 0) of_warp[threadIdx.x / kWarp] = value;
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < parts / kWarp; ++i) sum += of_warp[threadIdx.x / parts * (parts / kWarp) + i];
  return sum;
}

template <int Channels, bool Plain>
__global__ __launch_bounds__(kBlockThreads) void march_rays(const __grid_constant__ Beam beam, Marching marching,
                                                            Rays rays, Target target, const ListedRay* list,
                                                            int count) {
  assume_plain<Plain>(beam);
  const int place = thread_index() / marching.parts;
  marching.part = thread_index() % marching.parts;
  const auto [index, doubt] = place >= count ? ListedRay{} : (list != nullptr ? list[place] : ListedRay{place, 0});
  const Pixel pixel = pixel_of(rays, index);
  const Ray ray = ray_of(beam, rays, index, pixel);
  const Span span = lit_span(beam, ray, depth_of(rays, index, pixel));
  const bool wanted =
      place < count && span.start < span.end && (list != nullptr || target.region.contains(pixel.x, pixel.y));
  Spectrum<Channels> light = grey<Channels>(0.F);
  if (wanted) light = march<Channels>(beam, marching, ray, span, pixel_offset(to_float(pixel.x), to_float(pixel.y)));
  for (int c = 0; c < Channels; ++c) light[c] = shared_total(light[c], marching.parts);
  if (wanted && marching.part == 0) deposit(beam, rays, target, index, pixel, light, doubt);
}

template <int Channels>
__global__ __launch_bounds__(kBlockThreads) void reference_rays(const __grid_constant__ Beam beam, Rays rays,
                                                                Target target) {
  const int index = thread_index();
  if (index >= count_of(rays)) return;
  const Pixel pixel = pixel_of(rays, index);
  const Ray ray = ray_of(beam, rays, index, pixel);
  const Span span = lit_span(beam, ray, depth_of(rays, index, pixel));
  if (span.start < span.end && target.region.contains(pixel.x, pixel.y)) {
    deposit(beam, rays, target, index, pixel, reference<Channels>(beam, ray, span));
  }
}

template <int Channels, bool Plain>
__global__ __launch_bounds__(kBlockThreads) void probe_rays(const __grid_constant__ Beam beam, Rays rays, float* sums) {
  assume_plain<Plain>(beam);
  const Marching marching{kProbeSteps, 1, thread_index() % kProbeParts, kProbeParts, kProbeSteps / kProbeParts};
  const float light = probe_light<Channels>(beam, rays, thread_index() / kProbeParts, marching);
  const float sum = shared_total(light, kWarp);
  if (warp_lane() == 0) sums[warp_index()] = sum;
}

// In one warp, and always in one order.
__global__ void sum_probes(float* sums) {
  float sum = 0;
  for (int i = warp_lane(); i < kProbeSums; i += kWarp) sum += sums[i];
  sums[kProbeSums] = shared_total(sum, kWarp);
}

}  // namespace

void shade_each_ray(cudaStream_t stream, const Beam& beam, const Settings& settings, const Rays& rays,
                    const Target& target, const ListedRay* list, int count) {
  if (settings.quality == Quality::reference) {
    return launch(beam.cookie.channels == 1 ? reference_rays<1> : reference_rays<3>, stream, count_of(rays), beam, rays,
                  target);
  }
  // A few rays, a thread each, would keep the whole card waiting on their steps.
  Marching marching = marching_of(settings);
  while (list != nullptr && marching.parts < kBlockThreads / 2 && count < kBusyThreads / marching.parts)
    marching.parts *= 2;
  if (marching.parts >= kWarp) marching.run = 4;
  launch(specialised(beam, [=]<int Channels, bool Plain>() { return march_rays<Channels, Plain>; }), stream,
         std::size_t{1} * count * marching.parts, beam, marching, rays, target, list, count);
}

void probe_frame(cudaStream_t stream, const Beam& beam, const Rays& rays, float* sums) {
  launch(specialised(beam, [=]<int Channels, bool Plain>() { return probe_rays<Channels, Plain>; }), stream,
         kProbes * kProbeParts, beam, rays, sums);
  launch<kWarp>(sum_probes, stream, kWarp, sums);
}

}  // namespace tyndall::cuda
