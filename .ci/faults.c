// Linked into the sanitized kernel, to prove that a finding fails. The variable FAULT names one to commit on loading.
#include <limits.h>
#include <stdlib.h>
#include <string.h>

__attribute__((constructor)) static void commit_fault(void) {
    const char *fault = getenv("FAULT");
    volatile int number = INT_MAX;
    if (fault && !strcmp(fault, "undefined")) number += 1;
    if (fault && !strcmp(fault, "address")) {
        volatile char *volatile byte = malloc(1);
        byte[1] = 0;
    }
}
