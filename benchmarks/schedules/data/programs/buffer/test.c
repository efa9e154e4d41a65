#include "buffer.h"
#include <assert.h>
#include <pthread.h>

static struct buffer *buffer;

static void *let_go(void *unused) {
    buffer_release(buffer);
    return NULL;
}

int main(void) {
    buffer = buffer_new(2);
    pthread_t threads[2];
    for (long i = 0; i < 2; i++) pthread_create(&threads[i], NULL, let_go, (void *)i);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}
