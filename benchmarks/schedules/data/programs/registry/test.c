#include "registry.h"
#include <assert.h>
#include <pthread.h>

static void *work(void *role) {
    if ((long)role < 99) registry_fill();
    else if (registry_is_ready()) assert(registry_index_size() == 64);
    return NULL;
}

int main(void) {
    pthread_t threads[100];
    for (long i = 0; i < 100; i++) pthread_create(&threads[i], NULL, work, (void *)i);
    for (int i = 0; i < 100; i++) pthread_join(threads[i], NULL);
}
