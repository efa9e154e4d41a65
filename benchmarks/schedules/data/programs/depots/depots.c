#include "depots.h"
#include <pthread.h>

static pthread_mutex_t locks[DEPOTS];
static int stock[DEPOTS];

void depots_stock(int each) {
    for (int i = 0; i < DEPOTS; i++) {
        pthread_mutex_init(&locks[i], NULL);
        stock[i] = each;
    }
}

void depots_move(int from, int to, int crates) {
    pthread_mutex_lock(&locks[from < to ? from : to]);
    pthread_mutex_lock(&locks[from < to ? to : from]);
    stock[from] -= crates;
    stock[to] += crates;
    pthread_mutex_unlock(&locks[from]);
    pthread_mutex_unlock(&locks[to]);
}

int depots_count(int depot) {
    pthread_mutex_lock(&locks[depot]);
    int crates = stock[depot];
    pthread_mutex_unlock(&locks[depot]);
    return crates;
}

int depots_audit(void) {
    int total = 0;
    for (int i = 0; i < DEPOTS; i++) total += depots_count(i);
    return total;
}
