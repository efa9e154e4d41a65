/* Small programs of two threads, of which the first argument picks one. */
#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER, other_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static atomic_int flag, count;
static int data, *block, ends[2];

static void *race(void *id) { return data++, NULL; }

static void *relaxed(void *id) {
    if (id) data = 1, atomic_store_explicit(&flag, 1, memory_order_relaxed);
    while (!atomic_load_explicit(&flag, memory_order_relaxed)) {}
    return (void *)(long)data;
}

static void *fenced(void *id) {
    if (id) data = 1, atomic_thread_fence(memory_order_release), atomic_store_explicit(&flag, 1, memory_order_relaxed);
    while (!atomic_load_explicit(&flag, memory_order_relaxed)) {}
    atomic_thread_fence(memory_order_acquire);
    return (void *)(long)data;
}

static void *spurious(void *id) {
    pthread_mutex_lock(&lock);
    if (id) data = 1, pthread_cond_signal(&changed);
    else if (!data) pthread_cond_wait(&changed, &lock);
    assert(data);
    pthread_mutex_unlock(&lock);
    return NULL;
}

static void *freed(void *id) {
    if (id) flag = 1, free(block);
    else if (!flag) memset(block, 0, sizeof *block);
    return NULL;
}

static void *spins(void *id) {
    count = count + 1;
    while (count < 2) {}
    return NULL;
}

static void *sleeps(void *id) {
    if (id) sleep(30), assert(flag);
    flag = 1;
    return NULL;
}

static void *upgrades(void *id) {
    pthread_rwlock_rdlock(&rwlock);
    if (id) pthread_rwlock_wrlock(&rwlock);
    return NULL;
}

static void *exits(void *id) {
    if (id) flag = 1;
    else if (flag) puts("too soon"), exit(3);
    return NULL;
}

static void *endless(void *id) {
    for (;;) count++, usleep(100);
}

static void *beside_endless(void *id) {
    pthread_t ticker;
    if (id) pthread_create(&ticker, NULL, endless, NULL);
    pthread_mutex_lock(id ? &lock : &other_lock);
    pthread_mutex_lock(id ? &other_lock : &lock);
    pthread_mutex_unlock(&lock), pthread_mutex_unlock(&other_lock);
    return NULL;
}

static void *polls(void *id) {
    while (!flag) sleep(1);
    return NULL;
}

static void *idle(void *id) {
    pthread_mutex_lock(&lock);
    for (;;) pthread_cond_wait(&changed, &lock);
}

static void *left_waiting(void *id) {
    if (id) flag = 1, pthread_cond_signal(&changed);
    pthread_mutex_lock(&lock);
    while (!flag) pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
    return NULL;
}

static void *beside_heartbeat(void *id) {
    pthread_t ticker;
    if (id) pthread_create(&ticker, NULL, endless, NULL);
    return left_waiting(id);
}

static void *printed(void *id) {
    if (id) flag = 1, free(block);
    else if (!flag) printf("%d %f %s", 1, 2.0, (char *)block);
    return NULL;
}

/* It frees under a lock of its own, here often enough to use up a thread's turn. */
static void *dated(void *id) {
    for (int day = 1; day < 600; day++) mktime(&(struct tm){.tm_mday = day});
    return NULL;
}

static void *piped(void *id) { return (void *)(id ? write(ends[1], "x", 1) : read(ends[0], &data, 1)); }
static void *signalled(void *id) { return (void *)(long)pthread_kill(pthread_self(), 0); }
static void *usage(void *id) { exit(64); }

#define CASE(name) {#name, name}

static const struct { const char *name; void *(*run)(void *); } cases[] = {
    CASE(race), CASE(relaxed), CASE(fenced), CASE(spurious), CASE(freed), CASE(spins), CASE(sleeps), CASE(upgrades),
    CASE(exits), CASE(endless), CASE(beside_endless), CASE(polls), CASE(idle), CASE(piped), CASE(signalled), CASE(usage),
    CASE(left_waiting), CASE(beside_heartbeat), CASE(printed), CASE(dated),
};

int main(int count, char **words) {
    int index = 0;
    while (strcmp(cases[index].name, words[1])) index++;
    block = malloc(sizeof *block);
    assert(!pipe(ends));
    pthread_t threads[2];
    for (long id = 0; id < 2; id++) pthread_create(&threads[id], NULL, cases[index].run, (void *)id);
    if (cases[index].run == idle || cases[index].run == left_waiting) pthread_exit(NULL);
    for (int id = 0; id < 2; id++) pthread_join(threads[id], NULL);
}
