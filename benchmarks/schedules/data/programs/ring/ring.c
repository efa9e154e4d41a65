#include "ring.h"
#include <semaphore.h>
#include <stdatomic.h>

enum { SIZE = 2 };

static sem_t spaces, items, reading;
static atomic_int cells[SIZE], head, tail;

void ring_init(void) {
    sem_init(&spaces, 0, SIZE);
    sem_init(&items, 0, 0);
    sem_init(&reading, 0, 1);
}

void ring_push(int item) {
    sem_wait(&spaces);
    int index = tail++;
    cells[index % SIZE] = item;
    sem_post(&items);
}

int ring_pop(void) {
    sem_wait(&items);
    sem_wait(&reading);
    int item = cells[head++ % SIZE];
    sem_post(&reading);
    sem_post(&spaces);
    return item;
}
