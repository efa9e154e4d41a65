#include "slot.h"
#include <assert.h>
#include <pthread.h>

static void *trade(void *role) {
    if (role) {
        slot_get();
    } else {
        slot_put(1);
        slot_put(2);
    }
    return NULL;
}

int main(void) {
    pthread_t threads[3];
    for (long i = 0; i < 3; i++) pthread_create(&threads[i], NULL, trade, (void *)i);
    for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
}
