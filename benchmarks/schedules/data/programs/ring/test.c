#include "ring.h"
#include <assert.h>
#include <pthread.h>

static void *work(void *role) {
    if (role) ring_push((long)role);
    else assert(ring_pop() != 0);
    return NULL;
}

int main(void) {
    ring_init();
    pthread_t threads[3];
    for (long i = 0; i < 3; i++) pthread_create(&threads[i], NULL, work, (void *)i);
    for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
}
