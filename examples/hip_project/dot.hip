// This builds for gfx90a and gfx942. `gpudefs guards` shows what breaks for other GPUs.
#include <hip/hip_runtime.h>

#include "config.h"

__global__ void dot(const int *a, const int *b, int *sum) {
  int total = 0;
  for (int i = 0; i < TILE; ++i) total = __builtin_amdgcn_sdot4(a[i], b[i], total, false);
  *sum = total;
}
