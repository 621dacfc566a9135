// The vocabulary that every kernel is written in: Float, Int and Mask hold kLanes values, on the CPU a vector's worth
// and in CUDA one. A file named *-inl.h is compiled once for each vector target, so it has Highway's toggling guard,
// and all of its code lies between TYNDALL_KERNELS_BEGIN and TYNDALL_KERNELS_END.
#ifdef __CUDACC__
#include "lanes/cuda.h"
#else
#include "lanes/highway-inl.h"
#endif
