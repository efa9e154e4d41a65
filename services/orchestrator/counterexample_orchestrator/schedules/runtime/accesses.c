/* The hooks that -fsanitize=thread puts before each access to memory. */

/* Whether another thread might see it. A part of a stack counts once another thread has touched it. */
static inline bool is_exposed(const char *address, size_t size) {
    Thread *owner = stack_owner(address);
    if (!owner) return true;
    if (owner == self) return address < self->exposed_to && address + size > self->exposed_from;
    if (!owner->exposed_to || address < owner->exposed_from) owner->exposed_from = (char *)address;
    if (address + size > owner->exposed_to) owner->exposed_to = (char *)address + size;
    return true;
}

static __attribute__((noinline)) void tell_access(const void *address, size_t size, OpKind kind, Site site) {
    if (kind != OP_FREE && !has_site(shared->shared_sites, site_number(site.pc))) return;
    bool is_readable = (uintptr_t)address >= (uintptr_t)__executable_start;
    int64_t value = kind == OP_READ && is_readable ? value_at(address, size) : INT64_MAX;
    if (tell(op_names[kind], address, value) && kind == OP_WRITE && is_readable)
        unseen_write.address = address, unseen_write.size = size;
}

static void access_memory(const void *address, size_t size, OpKind kind, Site site) {
    if (!is_scheduling) return;
    count_event();
    bool may_race = has_site(shared->racy_sites, site_number(site.pc)) && !orders.has_plan && live_count > 1;
    /* A library that frees may hold a real lock of its own, on which the next thread would block the whole process. */
    if ((may_race || self->events >= self->stop_at) && (kind != OP_FREE || is_in_program(site.pc))) {
        self->op = (Op){.kind = kind, .site = site, .address = address};
        take_turn();
    }
    if (orders.story_ticks) self->op.kind = kind;
    if (kind != OP_FREE) check_not_freed(address, site.pc);
    if (!is_exposed(address, size)) {
        if (orders.story_ticks) tell_access(address, size, kind, site);
        return;
    }
    if (kind != OP_READ) progress++, self->has_written = true;
    if (orders.detects_races) check_for_race(address, size, kind, site.pc);
    if (orders.story_ticks) tell_access(address, size, kind, site);
}

#define PLAIN(prefix, size) \
    void __tsan_##prefix##read##size(void *address) { access_memory(address, size, OP_READ, HERE); } \
    void __tsan_##prefix##write##size(void *address) { access_memory(address, size, OP_WRITE, HERE); }
#define PLAIN_SIZES(prefix) PLAIN(prefix, 1) PLAIN(prefix, 2) PLAIN(prefix, 4) PLAIN(prefix, 8) PLAIN(prefix, 16)
PLAIN_SIZES()
PLAIN_SIZES(unaligned_)

void __tsan_read_range(void *address, size_t size) { if (size) access_memory(address, size, OP_READ, HERE); }
void __tsan_write_range(void *address, size_t size) { if (size) access_memory(address, size, OP_WRITE, HERE); }
void __tsan_vptr_read(void **address) { access_memory(address, sizeof *address, OP_READ, HERE); }

/* A destructor begins by storing the table pointer that is already there, which harms nobody. */
void __tsan_vptr_update(void **address, void *table) {
    access_memory(address, sizeof *address, *address == table ? OP_READ : OP_WRITE, HERE);
}

void __tsan_func_entry(void *caller) {
    if (!is_scheduling) return;
    Site site = HERE;
    uint32_t context = context_of(self) * 31 + site_number((uintptr_t)caller) + site.pc;
    self->contexts[++self->depth % COUNT(self->contexts)] = context;
    if (self->has_run && (size_t)(self->stack_top - (char *)site.frame) > STACK_BYTES - (64 << 10) && stack_owner(site.frame))
        unsupported("a stack of more than 8 MiB");
    if (orders.takes_census) count_call(site.pc, (uintptr_t)caller);
}

void __tsan_func_exit(void) {
    if (unseen_write.address) tell_written_value();
    self->depth -= is_scheduling;
}

static void before_atomic(const volatile void *address, OpKind kind, Site site) {
    await((Op){.kind = kind, .site = site, .address = (const void *)address});
    check_not_freed((const void *)address, site.pc);
}

static void after_atomic(const volatile void *where, size_t size, OpKind kind, int order, bool has_changed) {
    const void *address = (const void *)where;
    if (!is_scheduling) return;
    if (has_changed) progress++, self->has_written = true;
    order &= 0x7fff; /* gcc adds flags above */
    if (kind != OP_STORE) order_atomic(address, OP_LOAD, order);
    if (is_exposed(address, size) && orders.detects_races) check_for_race(address, size, kind, self->op.site.pc);
    if (kind != OP_LOAD) order_atomic(address, OP_STORE, order);
    if (orders.story_ticks) tell(kind == self->op.kind ? op_names[kind] : "failed_update", address, value_at(address, size));
}

#define UPDATE(bits, Type, name, expression) \
    Type __tsan_atomic##bits##_##name(volatile Type *address, Type operand, int order) { \
        before_atomic(address, OP_UPDATE, HERE); \
        Type old = *address; \
        *address = expression; \
        after_atomic(address, sizeof old, OP_UPDATE, order, *address != old); \
        return old; \
    }

#define ATOMICS(bits, Type) \
    Type __tsan_atomic##bits##_load(const volatile Type *address, int order) { \
        before_atomic(address, OP_LOAD, HERE); \
        after_atomic(address, sizeof(Type), OP_LOAD, order, false); \
        return *address; \
    } \
    void __tsan_atomic##bits##_store(volatile Type *address, Type value, int order) { \
        before_atomic(address, OP_STORE, HERE); \
        bool changes = *address != value; \
        *address = value; \
        after_atomic(address, sizeof value, OP_STORE, order, changes); \
    } \
    static bool swap##bits(volatile Type *address, Type *expected, Type value, int order, int otherwise, Site site) { \
        before_atomic(address, OP_UPDATE, site); \
        Type old = *address; \
        bool swaps = old == *expected; \
        if (swaps) *address = value; \
        else *expected = old; \
        after_atomic(address, sizeof old, swaps ? OP_UPDATE : OP_LOAD, swaps ? order : otherwise, *address != old); \
        return swaps; \
    } \
    int __tsan_atomic##bits##_compare_exchange_strong(volatile Type *at, Type *old, Type value, int order, int other) { \
        return swap##bits(at, old, value, order, other, HERE); \
    } \
    int __tsan_atomic##bits##_compare_exchange_weak(volatile Type *at, Type *old, Type value, int order, int other) { \
        return swap##bits(at, old, value, order, other, HERE); \
    } \
    Type __tsan_atomic##bits##_compare_exchange_val(volatile Type *at, Type old, Type value, int order, int other) { \
        return swap##bits(at, &old, value, order, other, HERE), old; \
    } \
    UPDATE(bits, Type, exchange, operand) \
    UPDATE(bits, Type, fetch_add, old + operand) \
    UPDATE(bits, Type, fetch_sub, old - operand) \
    UPDATE(bits, Type, fetch_and, old & operand) \
    UPDATE(bits, Type, fetch_or, old | operand) \
    UPDATE(bits, Type, fetch_xor, old ^ operand) \
    UPDATE(bits, Type, fetch_nand, ~(old & operand))

ATOMICS(8, uint8_t)
ATOMICS(16, uint16_t)
ATOMICS(32, uint32_t)
ATOMICS(64, uint64_t)
ATOMICS(128, unsigned __int128)

void __tsan_atomic_thread_fence(int order) {
    if (!is_scheduling) return;
    shared->result.has_fences = true;
    order_fence(order & 0x7fff);
}

STAND_IN void __tsan_acquire(void *address) { acquire(address); }
STAND_IN void __tsan_release(void *address) { release(address); }

#define IGNORED(name) STAND_IN int name(void) { return 0; }
IGNORED(__tsan_init) IGNORED(__tsan_atomic_signal_fence) IGNORED(__tsan_ignore_thread_begin)
IGNORED(__tsan_ignore_thread_end) IGNORED(__tsan_mutex_create) IGNORED(__tsan_mutex_destroy)
IGNORED(__tsan_mutex_pre_lock) IGNORED(__tsan_mutex_post_lock) IGNORED(__tsan_mutex_pre_unlock)
IGNORED(__tsan_mutex_post_unlock) IGNORED(__tsan_mutex_pre_signal) IGNORED(__tsan_mutex_post_signal)
IGNORED(AnnotateHappensBefore) IGNORED(AnnotateHappensAfter) IGNORED(AnnotateIgnoreReadsBegin)
IGNORED(AnnotateIgnoreReadsEnd) IGNORED(AnnotateIgnoreWritesBegin) IGNORED(AnnotateIgnoreWritesEnd)
