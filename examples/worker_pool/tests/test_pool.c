#include <assert.h>

#include "pool.h"

int main(void) {
    pool_start(2);
    pool_submit(3);
    assert(pool_report().finished <= 1);
    pool_drain();
    assert(pool_report().total == 9);
}
