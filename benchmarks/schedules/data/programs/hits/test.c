#include "hits.h"
#include <assert.h>

int main(void) {
    assert(hits_count(2, 3) > 0);
}
