#include "permit.h"
#include <assert.h>
#include <pthread.h>

static _Atomic int inside, granted;

static void *use(void *unused) {
    if (!permit_acquire(200)) return NULL;
    granted++;
    assert(++inside == 1);
    inside--;
    permit_release();
    return NULL;
}

int main(void) {
    pthread_t threads[3];
    for (long i = 0; i < 3; i++) pthread_create(&threads[i], NULL, use, (void *)i);
    for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
    assert(granted >= 1 && permit_acquire(1));
}
