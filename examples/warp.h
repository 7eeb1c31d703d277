/* Device code that a host compiler can unit-test, once it is given a GPU's macros. */
#pragma once

static inline int warp_size(void) {
#if defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
    return 32;
#else
    return 64;
#endif
}
