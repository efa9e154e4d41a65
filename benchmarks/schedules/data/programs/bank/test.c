#include "bank.h"
#include <assert.h>
#include <pthread.h>

static void *pay(void *from) {
    bank_transfer((long)from, 1 - (long)from, 10);
    return NULL;
}

int main(void) {
    bank_open(100);
    pthread_t threads[2];
    for (long i = 0; i < 2; i++) pthread_create(&threads[i], NULL, pay, (void *)i);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
    assert(bank_balance(0) + bank_balance(1) == 200);
}
