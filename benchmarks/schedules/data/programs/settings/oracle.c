#include "settings.h"
#include <assert.h>
#include <pthread.h>

static const struct settings *seen[3];

static void *serve(void *index) {
    const struct settings *got = seen[(long)index] = settings_get();
    assert(got->port == 8080 && got->workers == 4);
    return NULL;
}

int main(void) {
    pthread_t threads[3];
    for (long i = 0; i < 3; i++) pthread_create(&threads[i], NULL, serve, (void *)i);
    for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
    assert(seen[0] == seen[1] && seen[1] == seen[2]);
}
