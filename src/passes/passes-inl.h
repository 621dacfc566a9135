// Every run_pass().
#include "passes/composite-inl.h"
#include "passes/maps-inl.h"
#include "passes/penumbra-inl.h"
#include "passes/preview-inl.h"
