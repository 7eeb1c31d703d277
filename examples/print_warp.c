#include <stdio.h>

#include "warp.h"

int main(void) {
    printf("%s %d\n", __amdgcn_target_id__, warp_size());
    return 0;
}
