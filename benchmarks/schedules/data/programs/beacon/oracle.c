#include "beacon.h"
#include <assert.h>
#include <pthread.h>

static void *work(void *role) {
    int x, y;
    beacon_set(1 + (long)role, -1 - (long)role);
    beacon_get(&x, &y);
    assert(x > 0 && x + y == 0);
    return NULL;
}

int main(void) {
    pthread_t threads[4];
    for (long i = 0; i < 4; i++) pthread_create(&threads[i], NULL, work, (void *)i);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
}
