/* The C library has no hooks. The linker sends the program's calls of these here, as building.py lists them. */
#include <printf.h>

static void access_ranges(void *to, const void *from, size_t size, Site site) {
    if (size && from) access_memory(from, size, OP_READ, site);
    if (size) access_memory(to, size, OP_WRITE, site);
    unseen_write.address = NULL;
}

#define COPYING(prefix) \
    void *prefix##memcpy(void *to, const void *from, size_t size) { \
        return access_ranges(to, from, size, HERE), __real_memcpy(to, from, size); \
    } \
    void *prefix##memmove(void *to, const void *from, size_t size) { \
        return access_ranges(to, from, size, HERE), __real_memmove(to, from, size); \
    } \
    void *prefix##memset(void *to, int byte, size_t size) { \
        return access_ranges(to, NULL, size, HERE), __real_memset(to, byte, size); \
    }
COPYING(__wrap_)
COPYING(__tsan_)

/* Of a string, only the first byte is sure to be touched. */
#define READS(text) access_memory(text, 1, OP_READ, HERE)
#define WRAPPED(Result, name, parameters, arguments, ...) \
    Result __real_##name parameters; \
    Result __wrap_##name parameters { return __VA_ARGS__, __real_##name arguments; }

WRAPPED(size_t, strlen, (const char *text), (text), READS(text))
WRAPPED(char *, strdup, (const char *text), (text), READS(text))
WRAPPED(int, puts, (const char *text), (text), READS(text))
WRAPPED(int, fputs, (const char *text, FILE *stream), (text, stream), READS(text))
WRAPPED(int, strcmp, (const char *one, const char *other), (one, other), READS(one), READS(other))
WRAPPED(char *, strcpy, (char *to, const char *from), (to, from), access_ranges(to, from, 1, HERE))
WRAPPED(char *, strncpy, (char *to, const char *from, size_t size), (to, from, size), access_ranges(to, from, !!size, HERE))

WRAPPED(int, memcmp, (const void *one, const void *other, size_t size), (one, other, size),
        size ? READS(one), READS(other) : (void)0)

/* With a precision, a string may not be read at all. */
static void read_printed_strings(const char *format, va_list given, Site site) {
    int types[32];
    if (!is_scheduling || !strstr(format, "%s") || strstr(format, ".*") || strstr(format, ".0s")) return;
    size_t count = parse_printf_format(format, COUNT(types), types);
    va_list rest;
    va_copy(rest, given);
    for (size_t index = 0; index < count && index < COUNT(types); index++) {
        if (types[index] == (PA_DOUBLE | PA_FLAG_LONG_DOUBLE)) va_arg(rest, long double);
        else if (types[index] == PA_DOUBLE) va_arg(rest, double);
        else {
            const char *word = va_arg(rest, const char *);
            if (word && types[index] == PA_STRING) access_memory(word, 1, OP_READ, site);
        }
    }
    va_end(rest);
}

#define PRINTING(name, parameters, call) \
    int __wrap_##name parameters { \
        va_list given; \
        va_start(given, format); \
        read_printed_strings(format, given, HERE); \
        int length = call; \
        va_end(given); \
        return length; \
    }
PRINTING(printf, (const char *format, ...), vprintf(format, given))
PRINTING(fprintf, (FILE *stream, const char *format, ...), vfprintf(stream, format, given))
