#include "beacon.h"
#include <stdatomic.h>

static atomic_int beacon_x, beacon_y;

void beacon_set(int x, int y) {
    beacon_x = x;
    beacon_y = y;
}

void beacon_get(int *x, int *y) {
    *y = beacon_y;
    *x = beacon_x;
}
