#include "freelist.h"
#include <stdatomic.h>

enum { NONE = 0xff };

static atomic_uint head = NONE, next[SLOTS];

void freelist_give(int slot) {
    unsigned old = head;
    do {
        next[slot] = old;
    } while (!atomic_compare_exchange_weak(&head, &old, slot));
}

int freelist_take(void) {
    unsigned old = head;
    while (old != NONE) {
        if (atomic_compare_exchange_weak(&head, &old, next[old])) return old;
    }
    return -1;
}

void freelist_fill(void) {
    for (int slot = 0; slot < SLOTS; slot++) freelist_give(slot);
}
