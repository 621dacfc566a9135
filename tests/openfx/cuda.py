"""As much of CUDA's driver as a host needs, to keep images on a card."""

import ctypes as c
import functools


@functools.cache
def driver():
    """With the first card's context current, or None if there is no card."""
    try:
        cuda = c.CDLL("libcuda.so.1")
    except OSError:
        return None
    context = c.c_void_p()
    failed = cuda.cuInit(0) or cuda.cuDevicePrimaryCtxRetain(c.byref(context), 0) or cuda.cuCtxSetCurrent(context)
    return None if failed else cuda


def call(name, *arguments):
    assert getattr(driver(), name)(*arguments) == 0, name


class Card:
    """Gives a node its images as CUDA buffers. Each is uploaded when it is first fetched."""

    def __init__(self, node, with_stream):
        self.buffers = {}
        self.stream = c.c_void_p()
        node.address_of = self.address_of
        node.render_arguments = {"OfxImageEffectPropCudaEnabled": 1}
        if with_stream:
            call("cuStreamCreate", c.byref(self.stream), 1)
            node.render_arguments["OfxImageEffectPropCudaStream"] = self.stream.value

    def address_of(self, image):
        if id(image) not in self.buffers:
            buffer, size = c.c_void_p(), c.c_size_t(image.memory.nbytes)
            call("cuMemAlloc_v2", c.byref(buffer), size)
            call("cuMemcpyHtoDAsync_v2", buffer, c.c_void_p(image.memory.ctypes.data), size, self.stream)
            self.buffers[id(image)] = image, buffer
        return self.buffers[id(image)][1].value

    def download(self, image):
        call("cuStreamSynchronize", self.stream)
        size = c.c_size_t(image.memory.nbytes)
        call("cuMemcpyDtoH_v2", c.c_void_p(image.memory.ctypes.data), self.buffers[id(image)][1], size)
        return image.pixels
