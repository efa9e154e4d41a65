#include "bank.h"
#include <assert.h>
#include <pthread.h>

static void *pay_next(void *from) {
    assert(bank_transfer((long)from, ((long)from + 1) % 3, 1 + (long)from));
    return NULL;
}

int main(void) {
    bank_open(100);
    pthread_t threads[3];
    for (long i = 0; i < 3; i++) pthread_create(&threads[i], NULL, pay_next, (void *)i);
    for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
    assert(bank_balance(0) == 102 && bank_balance(1) == 99 && bank_balance(2) == 99);
    assert(!bank_transfer(3, 0, 101));
}
