#include "settings.h"
#include <assert.h>
#include <pthread.h>

static void *serve(void *unused) {
    assert(settings_get()->port == 8080);
    return NULL;
}

int main(void) {
    pthread_t threads[2];
    for (long i = 0; i < 2; i++) pthread_create(&threads[i], NULL, serve, (void *)i);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}
