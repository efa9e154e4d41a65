#include "buffer.h"
#include <assert.h>
#include <pthread.h>

static struct buffer *shared, *kept;

static void *let_go(void *unused) {
    buffer_release(shared);
    buffer_release(kept);
    return NULL;
}

int main(void) {
    shared = buffer_new(3), kept = buffer_new(4);
    pthread_t threads[3];
    for (long i = 0; i < 3; i++) pthread_create(&threads[i], NULL, let_go, (void *)i);
    for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
    assert(buffers_alive() == 1);
    buffer_release(kept);
    assert(buffers_alive() == 0);
}
