// Memory, lists, and sets of pairs that keep the order of their adding.
#include <stdio.h>

#include "kernel.h"

static void *checked(void *memory) {
    if (memory) return memory;
    fputs("moonbox: the machine has no memory left for the physics.\n", stderr);
    exit(1);
}

void *allocate(size_t count, size_t size) { return checked(calloc(count ? count : 1, size)); }

void *reallocate(void *items, size_t count, size_t size) { return checked(realloc(items, count * size)); }

void *list_grown(void *items, int *capacity, size_t size) {
    *capacity = *capacity ? 2 * *capacity : 8;
    return reallocate(items, *capacity, size);
}

static uint64_t key_of(uint32_t a, uint32_t b) { return (uint64_t)a << 32 | b; }

// Open addressing. An entry is a place in `pairs`, plus one.
static int *entry_for(const PairSet *set, uint64_t key) {
    size_t at = (size_t)(key * MIXER >> 32);
    for (;; at++) {
        int *entry = &set->table[at & (size_t)(set->size - 1)];
        if (!*entry || set->pairs.at[*entry - 1].key == key) return entry;
    }
}

static void resize(PairSet *set, int room) {
    for (set->size = 16; set->size < 4 * room;) set->size *= 2;
    free(set->table);
    set->table = allocate(set->size, sizeof(int));
    for (int i = 0; i < set->pairs.count; i++) *entry_for(set, set->pairs.at[i].key) = i + 1;
}

Pair *pairs_find(const PairSet *set, uint32_t a, uint32_t b) {
    int entry = set->pairs.count ? *entry_for(set, key_of(a, b)) : 0;
    return entry ? &set->pairs.at[entry - 1] : NULL;
}

// Gives the pair, which is all zeros if it is new. It may move at the next call.
Pair *pairs_add(PairSet *set, uint32_t a, uint32_t b) {
    if (2 * set->pairs.count >= set->size) resize(set, set->pairs.count);
    int *entry = entry_for(set, key_of(a, b));
    if (!*entry) {
        PUSH(set->pairs, (Pair){.key = key_of(a, b)});
        *entry = set->pairs.count;
    }
    return &set->pairs.at[*entry - 1];
}

// What is `now` becomes `before`, and `now` is empty.
void pairs_turn_over(PairSet *now, PairSet *before) {
    PairSet spare = *before;
    *before = *now;
    *now = spare;
    if (!now->pairs.count) return;
    now->pairs.count = 0;
    resize(now, before->pairs.count);
}

void pairs_free(PairSet *set) {
    free(set->pairs.at);
    free(set->table);
    *set = (PairSet){0};
}
