// The tuning of a small HIP library that was written for Instinct GPUs.
#pragma once

#if !defined(__HIP_DEVICE_COMPILE__) || defined(__GFX9__)
#define TILE 64
#elif defined(__gfx1100__) || defined(__gfx1101__)
#define TILE 32
#endif
