#include "slot.h"
#include <assert.h>
#include <pthread.h>

static _Atomic int sum;

static void *trade(void *role) {
    for (int round = 0; round < 2; round++) {
        if ((long)role % 2) sum += slot_get();
        else slot_put(1 << ((long)role + round));
    }
    return NULL;
}

int main(void) {
    pthread_t threads[4];
    for (long i = 0; i < 4; i++) pthread_create(&threads[i], NULL, trade, (void *)i);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
    assert(sum == 15);
}
