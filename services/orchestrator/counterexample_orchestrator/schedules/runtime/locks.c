/* Mutexes, spin locks, read-write locks, and things that run once. */

/* The first word of the program's object is the index of ours. A fresh or copied object gets a new one. */
static Object *object_at(const volatile void *address) {
    volatile uint32_t *index = (volatile uint32_t *)address;
    if (!objects) objects = reserve(MOST_OBJECTS * sizeof *objects);
    if (*index && *index < object_count && objects[*index].address == address) return &objects[*index];
    if (object_count == MOST_OBJECTS) finish(CUT_OFF, 0);
    objects[object_count].address = (void *)address;
    return &objects[*index = object_count++];
}

static Op on_object(OpKind kind, const volatile void *address, Site site) {
    check_not_freed((const void *)address, site.pc);
    return (Op){.kind = kind, .site = site, .address = (const void *)address, .object = object_at(address)};
}

/* The object may have been freed while the thread stood here. */
static Wake await_object(Op op) {
    Wake wake = await(op);
    check_not_freed(op.address, op.site.pc);
    return wake;
}

/* Another order might have let it succeed, if the lock keeps coming free. So that is no endless loop. */
static int give_up(const char *what, int error) {
    Object *object = self->op.object;
    if (object && object->was_released) progress++, object->was_released = false;
    tell(what, self->op.address, 0);
    return error;
}

static int take(Object *lock, bool is_reading) {
    Holder holder = {self, tell(is_reading ? "read_lock" : "lock", lock->address, 0), lock->readers};
    if (is_reading) *(lock->readers = reserve(sizeof holder)) = holder;
    else lock->owner = holder, lock->count = 1;
    acquire(lock->address);
    return 0;
}

static void drop(Object *lock) {
    lock->owner.thread = NULL, lock->count = 0, lock->was_released = true;
    release(lock->address);
}

static int type_of(const pthread_mutex_t *mutex) { return mutex->__data.__kind & 3; }

static int lock(Op op, int type) {
    Object *mutex = op.object;
    if (mutex->owner.thread == self && type == PTHREAD_MUTEX_RECURSIVE) return mutex->count++, 0;
    if (mutex->owner.thread == self && type == PTHREAD_MUTEX_ERRORCHECK && op.kind != OP_TRY) return EDEADLK;
    if (await_object(op) == TIMED_OUT) return give_up("timeout", ETIMEDOUT);
    return mutex->owner.thread ? give_up("busy", EBUSY) : take(mutex, false);
}

static int unlock(Op op, int type) {
    Object *mutex = op.object;
    if (mutex->owner.thread != self && (type == PTHREAD_MUTEX_RECURSIVE || type == PTHREAD_MUTEX_ERRORCHECK)) return EPERM;
    if (mutex->count > 1) return mutex->count--, 0;
    await_object(op);
    tell_step(0);
    drop(mutex);
    return 0;
}

STAND_IN int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes) {
    int type = PTHREAD_MUTEX_NORMAL, robustness = PTHREAD_MUTEX_STALLED;
    if (attributes) pthread_mutexattr_gettype(attributes, &type), pthread_mutexattr_getrobust(attributes, &robustness);
    if (robustness == PTHREAD_MUTEX_ROBUST) unsupported("a robust mutex");
    __real_memset(mutex, 0, sizeof *mutex);
    mutex->__data.__kind = type;
    return 0;
}

STAND_IN int pthread_mutex_destroy(pthread_mutex_t *mutex) {
    Op op = on_object(OP_TRY, mutex, HERE);
    return op.object->owner.thread ? EBUSY : 0;
}

STAND_IN int pthread_mutex_lock(pthread_mutex_t *mutex) { return lock(on_object(OP_LOCK, mutex, HERE), type_of(mutex)); }
STAND_IN int pthread_mutex_trylock(pthread_mutex_t *mutex) { return lock(on_object(OP_TRY, mutex, HERE), type_of(mutex)); }

STAND_IN int pthread_mutex_unlock(pthread_mutex_t *mutex) {
    return unlock(on_object(OP_UNLOCK, mutex, HERE), type_of(mutex));
}

STAND_IN int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clock, const struct timespec *deadline) {
    return lock(until(on_object(OP_LOCK, mutex, HERE), clock, deadline), type_of(mutex));
}

STAND_IN int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *deadline) {
    return pthread_mutex_clocklock(mutex, CLOCK_REALTIME, deadline);
}

STAND_IN int pthread_spin_init(pthread_spinlock_t *spin, int is_shared) { return *spin = 0; }
STAND_IN int pthread_spin_lock(pthread_spinlock_t *spin) { return lock(on_object(OP_LOCK, spin, HERE), 0); }
STAND_IN int pthread_spin_trylock(pthread_spinlock_t *spin) { return lock(on_object(OP_TRY, spin, HERE), 0); }
STAND_IN int pthread_spin_unlock(pthread_spinlock_t *spin) { return unlock(on_object(OP_UNLOCK, spin, HERE), 0); }

/* A stream's real lock would block the whole process. */
static uint32_t stream_locks[64];

static Op on_stream(OpKind kind, FILE *stream, Site site) {
    shared->result.has_fences = true; /* like a fence, it is order that ThreadSanitizer does not see */
    return on_object(kind, &stream_locks[(unsigned)fileno_unlocked(stream) % COUNT(stream_locks)], site);
}

STAND_IN void flockfile(FILE *stream) { lock(on_stream(OP_LOCK, stream, HERE), PTHREAD_MUTEX_RECURSIVE); }
STAND_IN int ftrylockfile(FILE *stream) { return lock(on_stream(OP_TRY, stream, HERE), PTHREAD_MUTEX_RECURSIVE); }
STAND_IN void funlockfile(FILE *stream) { unlock(on_stream(OP_UNLOCK, stream, HERE), PTHREAD_MUTEX_RECURSIVE); }

/* Readers are preferred, as in glibc. What they release is kept a word further on, where only a writer looks. */
static int lock_rw(Op op, bool is_reading) {
    Object *rwlock = op.object;
    if (rwlock->owner.thread == self && op.kind != OP_TRY) return EDEADLK;
    if (await_object(op) == TIMED_OUT) return give_up("timeout", ETIMEDOUT);
    if (rwlock->owner.thread || (!is_reading && rwlock->readers)) return give_up("busy", EBUSY);
    if (!is_reading) acquire((char *)rwlock->address + 8);
    return take(rwlock, is_reading);
}

#define RWLOCK(mode, kind, is_reading) \
    STAND_IN int pthread_rwlock_##mode##lock(pthread_rwlock_t *rwlock) { \
        return lock_rw(on_object(kind, rwlock, HERE), is_reading); \
    } \
    STAND_IN int pthread_rwlock_try##mode##lock(pthread_rwlock_t *rwlock) { \
        return lock_rw(on_object(OP_TRY, rwlock, HERE), is_reading); \
    } \
    STAND_IN int pthread_rwlock_clock##mode##lock(pthread_rwlock_t *rwlock, clockid_t clock, const struct timespec *end) { \
        return lock_rw(until(on_object(kind, rwlock, HERE), clock, end), is_reading); \
    } \
    STAND_IN int pthread_rwlock_timed##mode##lock(pthread_rwlock_t *rwlock, const struct timespec *end) { \
        return pthread_rwlock_clock##mode##lock(rwlock, CLOCK_REALTIME, end); \
    }
RWLOCK(rd, OP_READ_LOCK, true)
RWLOCK(wr, OP_LOCK, false)

STAND_IN int pthread_rwlock_unlock(pthread_rwlock_t *rwlock) {
    Op op = on_object(OP_UNLOCK, rwlock, HERE);
    await_object(op);
    tell_step(0);
    if (op.object->owner.thread) return drop(op.object), 0;
    Holder **link = &op.object->readers;
    while (*link && (*link)->thread != self && (*link)->next) link = &(*link)->next;
    if (*link) *link = (*link)->next;
    op.object->was_released = true;
    release((char *)rwlock + 8);
    return 0;
}

/* Whether the caller is to run the initialiser. `parties` is set once one has finished. */
static bool begin_once(const void *lock_word, Site site) {
    Op op = on_object(OP_ONCE, lock_word, site);
    if (!op.object->parties) await(op);
    acquire(lock_word);
    if (op.object->parties) return false;
    op.object->owner = (Holder){self, tell_step(0)};
    return true;
}

static void leave_once(pthread_once_t **once) { drop(object_at(*once)); }

STAND_IN int pthread_once(pthread_once_t *once, void (*initialise)(void)) {
    if (!begin_once(once, HERE)) return 0;
    /* If it throws, the next caller tries again. */
    pthread_once_t *held __attribute__((cleanup(leave_once), unused)) = once;
    initialise();
    object_at(once)->parties = 1;
    progress++;
    return 0;
}

/* The compiler's own code reads a guard's first byte. Its second word is free for our index. */
STAND_IN int __cxa_guard_acquire(uint32_t *guard) { return begin_once(guard + 1, HERE); }
STAND_IN void __cxa_guard_abort(uint32_t *guard) { drop(object_at(guard + 1)); }

STAND_IN void __cxa_guard_release(uint32_t *guard) {
    *(uint8_t *)guard = object_at(guard + 1)->parties = 1;
    progress++;
    drop(object_at(guard + 1));
}
