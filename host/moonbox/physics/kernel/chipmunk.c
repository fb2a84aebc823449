// Tells library.py what the kernel expects of Chipmunk, and takes its functions.
#include "kernel.h"

Chipmunk cp;

typedef struct { const char *type, *field; size_t offset, size; } Expectation;

#define FIELD(type, field) {#type, #field, offsetof(type, field), sizeof(((type *)0)->field)},
#define WHOLE(type) {#type, "", 0, sizeof(type)},
#define SIGNATURE(result, name, parameters) "cp" #name " " #parameters "\n"

API const Expectation *chipmunk_fields(void) {
    static const Expectation all[] = {CHIPMUNK_FIELDS(FIELD) CHIPMUNK_WHOLE_STRUCTS(WHOLE){NULL, NULL, 0, 0}};
    return all;
}

API const char *chipmunk_functions(void) { return CHIPMUNK_FUNCTIONS(SIGNATURE); }

// In the order of chipmunk_functions.
API void chipmunk_bind(const Chipmunk *functions) { cp = *functions; }
