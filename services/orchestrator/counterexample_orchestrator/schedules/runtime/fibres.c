/* Threads are fibres, so a switch costs no system call.
 *
 * Each takes over the control block of a real thread, a donor, that left without cleaning up. Switching the thread
 * pointer with the stack gives each its own thread-local storage, errno, exceptions and pthread_self().
 */

static void *donors[MOST_THREADS];
static int donor_count = 1;

#if defined(__x86_64__)
static bool has_wrfsbase;

static void *thread_pointer(void) {
    void *pointer;
    __asm__ volatile("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

static void set_thread_pointer(void *pointer) {
    enum { ARCH_SET_FS = 0x1002 };
    if (has_wrfsbase) __asm__ volatile("wrfsbase %0" : : "r"(pointer) : "memory");
    else REAL(syscall)(SYS_arch_prctl, ARCH_SET_FS, pointer);
}
#elif defined(__aarch64__)
static void *thread_pointer(void) { return __builtin_thread_pointer(); }
static void set_thread_pointer(void *pointer) { __asm__ volatile("msr tpidr_el0, %0" : : "r"(pointer) : "memory"); }
#else
#error "the scheduler runs on x86-64 and AArch64 only"
#endif

static pthread_t handles[MOST_THREADS];

static void *donate(void *slot) {
    long (*system_call)(long, ...) = REAL(syscall);
    system_call(SYS_set_tid_address, NULL); /* so that the block keeps its thread id */
    __atomic_store_n((void **)slot, thread_pointer(), __ATOMIC_RELEASE);
    system_call(SYS_exit, 0);
    return NULL;
}

static int add_storage_size(struct dl_phdr_info *library, size_t size, void *total) {
    for (int index = 0; index < library->dlpi_phnum; index++) {
        const ElfW(Phdr) *header = &library->dlpi_phdr[index];
        if (header->p_type == PT_TLS) *(size_t *)total += header->p_memsz + header->p_align;
    }
    return 0;
}

static bool recruit_donors(int wanted) {
    static size_t size;
    if (!size) {
        size = PTHREAD_STACK_MIN + (16 << 10);
        dl_iterate_phdr(add_storage_size, &size);
        size = rounded_up(size, 4096);
    }
    for (; donor_count < wanted; donor_count++) {
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstack(&attributes, reserve_aligned(size, 4096), size);
        if (REAL(pthread_create)(&handles[donor_count], &attributes, donate, &donors[donor_count])) return false;
        while (!__atomic_load_n(&donors[donor_count], __ATOMIC_ACQUIRE)) REAL(sched_yield)();
    }
    return true;
}

static void prepare_fibres(void) {
#if defined(__x86_64__)
    has_wrfsbase = getauxval(AT_HWCAP2) & 2;
#endif
    self->control_block = thread_pointer();
    self->has_run = true; /* a global's constructor may start threads before main */
    handles[0] = pthread_self();
    recruit_donors(2); /* from now on the libraries know that there are threads */
}

static char *stack_top_of(const Thread *thread) { return stacks + (thread->id + 1) * STACK_BYTES; }

static _Noreturn void enter_new_stack(void) {
    static ucontext_t context;
    if (!context.uc_stack.ss_sp) getcontext(&context);
    self->has_run = true;
    self->stack_top = stack_top_of(self);
    context.uc_stack = (stack_t){.ss_sp = self->stack_top - STACK_BYTES, .ss_size = STACK_BYTES};
    makecontext(&context, run_thread, 0);
    setcontext(&context);
    __builtin_trap();
}

static __attribute__((noinline)) void switch_to(Thread *next) {
    if (sigsetjmp(self->registers, 0)) return;
    self = next;
    set_thread_pointer(next->control_block);
    if (!next->has_run) enter_new_stack();
    siglongjmp(next->registers, 1);
}
