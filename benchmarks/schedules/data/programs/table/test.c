#include "table.h"
#include <assert.h>
#include <pthread.h>

static void snack(int seat) {}

static void *dine(void *seat) {
    table_eat((long)seat, snack);
    return NULL;
}

int main(void) {
    table_lay();
    pthread_t threads[SEATS];
    for (long i = 0; i < SEATS; i++) pthread_create(&threads[i], NULL, dine, (void *)i);
    for (int i = 0; i < SEATS; i++) pthread_join(threads[i], NULL);
}
