#include "beacon.h"
#include <assert.h>
#include <pthread.h>

static void *work(void *role) {
    int x, y;
    if ((long)role < 49) {
        beacon_set(3, -3);
    } else {
        beacon_get(&x, &y);
        assert(x + y == 0);
    }
    return NULL;
}

int main(void) {
    pthread_t threads[50];
    for (long i = 0; i < 50; i++) pthread_create(&threads[i], NULL, work, (void *)i);
    for (int i = 0; i < 50; i++) pthread_join(threads[i], NULL);
}
