#include "registry.h"
#include <assert.h>
#include <pthread.h>

static void *work(void *role) {
    if ((long)role % 2) registry_fill();
    assert(!registry_is_ready() || registry_index_size() == 64);
    return NULL;
}

int main(void) {
    assert(!registry_is_ready());
    pthread_t threads[4];
    for (long i = 0; i < 4; i++) pthread_create(&threads[i], NULL, work, (void *)i);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
    assert(registry_is_ready());
}
