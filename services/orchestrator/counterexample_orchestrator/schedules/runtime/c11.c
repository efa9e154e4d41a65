/* <threads.h>, whose functions in glibc do not go through the pthread ones that we stand in for. */

#if __has_include(<threads.h>)
#include <threads.h>

static int status_of(int error) {
    return !error ? thrd_success : error == EBUSY ? thrd_busy : error == ETIMEDOUT ? thrd_timedout : thrd_error;
}

STAND_IN int thrd_create(thrd_t *handle, thrd_start_t function, void *argument) {
    return status_of(pthread_create(handle, NULL, (void *(*)(void *))(void (*)(void))function, argument));
}

STAND_IN int thrd_join(thrd_t handle, int *code) {
    void *result;
    int error = pthread_join(handle, &result);
    if (code && !error) *code = (intptr_t)result;
    return status_of(error);
}

STAND_IN int mtx_init(mtx_t *mutex, int type) {
    pthread_mutex_init((void *)mutex, NULL);
    ((pthread_mutex_t *)mutex)->__data.__kind = type & mtx_recursive ? PTHREAD_MUTEX_RECURSIVE : PTHREAD_MUTEX_NORMAL;
    return thrd_success;
}

STAND_IN int mtx_timedlock(mtx_t *mutex, const struct timespec *deadline) {
    return status_of(pthread_mutex_timedlock((void *)mutex, deadline));
}

STAND_IN int cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *deadline) {
    return status_of(pthread_cond_timedwait((void *)condition, (void *)mutex, deadline));
}

STAND_IN void thrd_exit(int code) { pthread_exit((void *)(intptr_t)code); }
STAND_IN int thrd_detach(thrd_t handle) { return status_of(pthread_detach(handle)); }
STAND_IN int thrd_sleep(const struct timespec *time, struct timespec *left) { return nanosleep(time, left); }
STAND_IN void thrd_yield(void) { sched_yield(); }
STAND_IN int mtx_lock(mtx_t *mutex) { return status_of(pthread_mutex_lock((void *)mutex)); }
STAND_IN int mtx_trylock(mtx_t *mutex) { return status_of(pthread_mutex_trylock((void *)mutex)); }
STAND_IN int mtx_unlock(mtx_t *mutex) { return status_of(pthread_mutex_unlock((void *)mutex)); }
STAND_IN void mtx_destroy(mtx_t *mutex) {}
STAND_IN int cnd_init(cnd_t *condition) { return status_of(pthread_cond_init((void *)condition, NULL)); }
STAND_IN int cnd_signal(cnd_t *condition) { return status_of(pthread_cond_signal((void *)condition)); }
STAND_IN int cnd_broadcast(cnd_t *condition) { return status_of(pthread_cond_broadcast((void *)condition)); }
STAND_IN int cnd_wait(cnd_t *condition, mtx_t *mutex) { return status_of(pthread_cond_wait((void *)condition, (void *)mutex)); }
STAND_IN void cnd_destroy(cnd_t *condition) {}
STAND_IN void call_once(once_flag *once, void (*initialise)(void)) { pthread_once((void *)once, initialise); }
STAND_IN int tss_create(tss_t *key, tss_dtor_t destructor) { return status_of(pthread_key_create(key, destructor)); }
#endif
