#include "gate.h"
#include <assert.h>
#include <pthread.h>

static _Atomic int has_opened;

static void *visit(void *role) {
    if ((long)role == 2) {
        has_opened = 1;
        gate_open();
    }
    gate_pass();
    assert(has_opened);
    return NULL;
}

int main(void) {
    pthread_t threads[3];
    for (long i = 0; i < 3; i++) pthread_create(&threads[i], NULL, visit, (void *)i);
    for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
}
