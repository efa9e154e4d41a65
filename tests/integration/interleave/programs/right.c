/* Correct uses of the pthreads that are modelled. */
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int count;

static void together(int number, void *(*work)(void *)) {
    pthread_t threads[4];
    count = 0;
    for (long i = 0; i < number; i++) pthread_create(&threads[i], NULL, work, (void *)i);
    for (int i = 0; i < number; i++) pthread_join(threads[i], NULL);
}

static void *recursive(void *id) {
    static pthread_mutex_t again = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP, checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    pthread_mutex_lock(&again);
    assert(!pthread_mutex_trylock(&again));
    count++;
    pthread_mutex_unlock(&again);
    count++;
    pthread_mutex_unlock(&again);
    pthread_mutex_lock(&checked);
    assert(pthread_mutex_lock(&checked) == EDEADLK);
    pthread_mutex_unlock(&checked);
    return NULL;
}

static void *backing_off(void *id) {
    static pthread_mutex_t pair[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
    pthread_mutex_t *first = &pair[(long)id], *second = &pair[1 - (long)id];
    while (pthread_mutex_lock(first), pthread_mutex_trylock(second)) pthread_mutex_unlock(first), sched_yield();
    count++;
    pthread_mutex_unlock(second), pthread_mutex_unlock(first);
    return NULL;
}

static void *reading_and_writing(void *id) {
    static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
    if (id) pthread_rwlock_rdlock(&rwlock), assert(count % 2 == 0);
    else pthread_rwlock_wrlock(&rwlock), count++, count++;
    pthread_rwlock_unlock(&rwlock);
    return NULL;
}

static pthread_barrier_t barrier;
static sem_t turn;

static void *in_phases(void *id) {
    for (int phase = 1; phase <= 2; phase++) {
        sem_wait(&turn), count++, sem_post(&turn);
        pthread_barrier_wait(&barrier);
        assert(count == 3 * phase);
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

static pthread_key_t key;
static atomic_int destroyed;
static void destroy(void *value) { free(value), destroyed++; }
static void make_key(void) { pthread_key_create(&key, destroy), count++; }

static void *with_own_storage(void *id) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static _Thread_local long mine = 5;
    pthread_once(&once, make_key);
    pthread_setspecific(key, malloc(8));
    mine += (long)id, errno = (long)id;
    sched_yield();
    assert(count == 1 && mine == 5 + (long)id && errno == (long)id);
    pthread_exit(NULL);
}

static void *spinning(void *id) {
    static atomic_int next;
    while (next != (long)id) {}
    count++;
    next++;
    return NULL;
}

/* One sleeper leaves little of the timeout. */
static void *with_watchdog(void *id) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += 1;
    if (id) usleep(200000);
    pthread_mutex_lock(&lock);
    if (id) count++, pthread_cond_signal(&changed);
    while (!id && count < 2) assert(pthread_cond_timedwait(&changed, &lock, &deadline) != ETIMEDOUT);
    pthread_mutex_unlock(&lock);
    return NULL;
}

static void *polling(void *id) {
    static atomic_int is_done;
    if (id) is_done = 1;
    for (int tries = 0; tries < 10 && !is_done; tries++) usleep(100000);
    assert(is_done);
    return NULL;
}

static void *watching_the_clock(void *id) {
    static atomic_int is_done;
    if (id) usleep(1000), is_done = 1;
    struct timespec began, now;
    clock_gettime(CLOCK_MONOTONIC, &began);
    do clock_gettime(CLOCK_MONOTONIC, &now), sched_yield();
    while (!is_done && now.tv_sec < began.tv_sec + 2);
    assert(is_done);
    return NULL;
}

static void *using_the_library(void *id) {
    char name[16];
    cpu_set_t cores;
    assert(!pthread_setname_np(pthread_self(), "worker") && !pthread_getname_np(pthread_self(), name, sizeof name));
    assert(!strcmp(name, "worker") && !pthread_getaffinity_np(pthread_self(), sizeof cores, &cores));
    assert(!fclose(tmpfile()));
    return NULL;
}

static __attribute__((constructor)) void before_main(void) { together(2, using_the_library); }

static void unlock(void *mutex) { pthread_mutex_unlock(mutex); }

static void *waiting_for_work(void *id) {
    pthread_mutex_lock(&lock);
    pthread_cleanup_push(unlock, &lock);
    for (;;) pthread_cond_wait(&changed, &lock);
    pthread_cleanup_pop(1);
}

static int standard(void *mutex) { return mtx_lock(mutex), count++, mtx_unlock(mutex), 7; }

int main(void) {
    thrd_t thread;
    mtx_t mutex;
    int code;
    mtx_init(&mutex, mtx_plain), thrd_create(&thread, standard, &mutex), standard(&mutex), thrd_join(thread, &code);
    assert(code == 7 && count == 2);

    together(2, recursive), assert(count == 4);
    together(2, backing_off), assert(count == 2);
    together(3, reading_and_writing);
    pthread_barrier_init(&barrier, NULL, 3), sem_init(&turn, 0, 1);
    together(3, in_phases);
    together(3, with_own_storage), assert(destroyed == 3);
    together(3, spinning), assert(count == 3);
    together(3, with_watchdog);
    together(2, polling);
    together(2, watching_the_clock);

    pthread_t worker;
    void *result;
    pthread_create(&worker, NULL, waiting_for_work, NULL);
    pthread_cancel(worker), pthread_join(worker, &result);
    assert(result == PTHREAD_CANCELED);
    pthread_create(&worker, NULL, waiting_for_work, NULL);
    pthread_detach(worker);
}
