#include "ring.h"
#include <assert.h>
#include <pthread.h>

static _Atomic int sum;

static void *work(void *role) {
    for (int round = 0; round < 2; round++) {
        if ((long)role % 2) sum += ring_pop();
        else ring_push(1 << ((long)role + round));
    }
    return NULL;
}

int main(void) {
    ring_init();
    pthread_t threads[4];
    for (long i = 0; i < 4; i++) pthread_create(&threads[i], NULL, work, (void *)i);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
    assert(sum == 15);
}
