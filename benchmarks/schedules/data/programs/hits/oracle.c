#include "hits.h"
#include <assert.h>

int main(void) {
    assert(hits_count(3, 4) == 12);
    assert(hits_count(2, 1) == 2);
}
