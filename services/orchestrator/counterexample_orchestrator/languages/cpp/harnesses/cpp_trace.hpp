// Included by a traced program, which first defines its sizes. execution/tracing.py describes the trace.
#include <cstdio>
#include <iostream>
#include <type_traits>

namespace counterexample_tracing {

using Number = long double;  // it holds every 64-bit integer

static unsigned long long counts[COUNTEREXAMPLE_COUNTERS + 1];
static struct Site {
    Number left, gap, closest[2];
    bool are_characters;
    int relations;
} sites[COUNTEREXAMPLE_COMPARISONS + 1];

static void compare(Site& site, Number right, bool is_character) {
    site.relations |= site.left < right ? 1 : site.left > right ? 4 : 2;
    Number gap = site.left < right ? right - site.left : site.left - right;
    if (!(0 < gap && gap < 1e38) || (site.gap && site.gap <= gap)) return;
    site.gap = gap, site.closest[0] = site.left, site.closest[1] = right;
    site.are_characters = is_character && 0 <= site.left && site.left < 128 && 0 <= right;
}

static const char* take() {
    static char trace[COUNTEREXAMPLE_COUNTERS + 80 * COUNTEREXAMPLE_COMPARISONS + 64];
    char* end = trace + std::sprintf(trace, "[\"");
    unsigned long long steps = 0;
    for (auto* count = counts; count < counts + COUNTEREXAMPLE_COUNTERS; *count++ = 0) {
        *end++ = '0' + (*count < 4 ? *count : *count < 32 ? 65 - __builtin_clzll(*count) : 7);
        steps += *count;
    }
    for (int at = 0; at < COUNTEREXAMPLE_COMPARISONS; at++) *end++ = '0' + sites[at].relations;
    end += std::sprintf(end, "\",%llu,[", steps);
    for (int at = 0; at < COUNTEREXAMPLE_COMPARISONS; sites[at++] = Site()) {
        const Number* pair = sites[at].closest;
        if (!sites[at].gap) continue;
        if (end[-1] != '[') *end++ = ',';
        end += sites[at].are_characters
                   ? std::sprintf(end, "[%d,\"\\u%04x\",\"\\u%04x\"]", at, int(pair[0]), int(pair[1]))
                   : std::sprintf(end, "[%d,%.20Lg,%.20Lg]", at, pair[0], pair[1]);
    }
    std::sprintf(end, "]]");
    return trace;
}

#if COUNTEREXAMPLE_IS_PROGRAM
static struct Printer {
    ~Printer() { std::cout.flush(), std::printf("\ntrace:%s\n", take()); }
} printer;
#endif

template <class T, bool wanted>
using IfNumber = typename std::enable_if<std::is_arithmetic<typename std::decay<T>::type>::value == wanted, T>::type;

}  // namespace counterexample_tracing

extern "C" const char* counterexample_take() { return counterexample_tracing::take(); }

static void counterexample_hit(int counter) { counterexample_tracing::counts[counter]++; }

static bool counterexample_test(int counter, bool value) {
    counterexample_tracing::counts[counter + !value]++;
    return value;
}

// A number is taken by value: a bit-field, or a constant that is declared but never defined, has no address.
template <class T>
counterexample_tracing::IfNumber<T, true> counterexample_left(int site, T value) {
    counterexample_tracing::sites[site].left = value;
    return value;
}

template <class T>
counterexample_tracing::IfNumber<T, true> counterexample_right(int site, T value) {
    counterexample_tracing::compare(counterexample_tracing::sites[site], value, std::is_same<T, char>::value);
    return value;
}

template <class T>
counterexample_tracing::IfNumber<T, false>&& counterexample_left(int, T&& value) { return static_cast<T&&>(value); }

template <class T>
counterexample_tracing::IfNumber<T, false>&& counterexample_right(int, T&& value) { return static_cast<T&&>(value); }
