#include "gate.h"
#include <assert.h>
#include <pthread.h>

static void *visit(void *role) {
    if (role) gate_open();
    else gate_pass();
    return NULL;
}

int main(void) {
    pthread_t threads[2];
    for (long i = 0; i < 2; i++) pthread_create(&threads[i], NULL, visit, (void *)i);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}
