#include "depots.h"
#include <assert.h>
#include <pthread.h>

static void *work(void *role) {
    if ((long)role < DEPOTS) depots_move((long)role, ((long)role + 2) % DEPOTS, 1 + (long)role);
    assert(depots_audit() == 60);
    return NULL;
}

int main(void) {
    depots_stock(20);
    pthread_t threads[4];
    for (long i = 0; i < 4; i++) pthread_create(&threads[i], NULL, work, (void *)i);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
    assert(depots_count(0) == 21 && depots_count(1) == 21 && depots_count(2) == 18);
}
