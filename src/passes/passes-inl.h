// Every run_pass().
#include "passes/composite-inl.h"
#include "passes/coverage-inl.h"
#include "passes/lattice-inl.h"
#include "passes/maps-inl.h"
#include "passes/penumbra-inl.h"
#include "passes/preview-inl.h"
#include "passes/rays-inl.h"
#include "passes/splash-inl.h"
