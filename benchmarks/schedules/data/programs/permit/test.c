#include "permit.h"
#include <assert.h>
#include <pthread.h>

static void *use(void *unused) {
    if (permit_acquire(200)) permit_release();
    return NULL;
}

int main(void) {
    pthread_t threads[2];
    for (long i = 0; i < 2; i++) pthread_create(&threads[i], NULL, use, (void *)i);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}
