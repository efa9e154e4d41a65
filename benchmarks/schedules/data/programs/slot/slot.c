#include "slot.h"
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int value, is_full;

void slot_put(int item) {
    pthread_mutex_lock(&lock);
    while (is_full) pthread_cond_wait(&changed, &lock);
    value = item;
    is_full = 1;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
}

int slot_get(void) {
    pthread_mutex_lock(&lock);
    while (!is_full) pthread_cond_wait(&changed, &lock);
    int item = value;
    is_full = 0;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
    return item;
}
