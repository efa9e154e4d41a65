#include "registry.h"
#include <pthread.h>

static pthread_mutex_t state_lock = PTHREAD_MUTEX_INITIALIZER, index_lock = PTHREAD_MUTEX_INITIALIZER;
static int is_ready, index_size;

static void set(pthread_mutex_t *lock, int *field, int value) {
    pthread_mutex_lock(lock);
    *field = value;
    pthread_mutex_unlock(lock);
}

static int get(pthread_mutex_t *lock, const int *field) {
    pthread_mutex_lock(lock);
    int value = *field;
    pthread_mutex_unlock(lock);
    return value;
}

void registry_fill(void) {
    set(&state_lock, &is_ready, 1);
    set(&index_lock, &index_size, 64);
}

int registry_is_ready(void) { return get(&state_lock, &is_ready); }
int registry_index_size(void) { return get(&index_lock, &index_size); }
