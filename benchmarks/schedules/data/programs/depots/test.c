#include "depots.h"
#include <assert.h>
#include <pthread.h>

static void *work(void *role) {
    if (role) assert(depots_audit() == 30);
    else depots_move(2, 0, 5);
    return NULL;
}

int main(void) {
    depots_stock(10);
    pthread_t threads[2];
    for (long i = 0; i < 2; i++) pthread_create(&threads[i], NULL, work, (void *)i);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}
