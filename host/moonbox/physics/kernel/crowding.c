// Keeps a heap of bodies in one place from taking the machine's memory: its pairs grow as the square of its bodies.
//
// A world's `overlaps` adds up what each body met where it was last put, for as long as it has not moved on. Its
// `collisions` are the pairs that the last step found. Bodies that fly together are counted on a grid.
#include "kernel.h"

#define FEW 16             // pairs; a body that adds no more is never refused
#define PASSING (1.0 / 16) // what a pair counts for if it needs no contact, only a place in the index
#define AROUND 4           // a body overlaps up to this many for each one in its own square of the grid

void forget_overlaps(Body *body) {
    body->world->overlaps -= body->overlaps;
    body->overlaps = 0;
}

static double most_overlaps(const World *world) { return MOST_OVERLAPS + OVERLAPS_PER_BODY * world->body_count; }

// Counts a body in at its motion's pose.
bool has_room_for(Body *body) {
    World *world = body->world;
    Parts *found = &body->kernel->found;
    double room = most_overlaps(world) - world->collisions;
    forget_overlaps(body);
    for (Part *part = body->parts; part < body->parts + body->part_count; part++) {
        find_parts(body->kernel, world->space, hull_of(part)->box);
        for (int i = 0; i < found->count; i++) {
            const Part *other = found->at[i];
            bool collides = can_collide(part->def, other->def) && !(is_static(body) && is_static(other->body));
            if (other->body != body) body->overlaps += collides ? 1 : PASSING;
        }
    }
    world->overlaps += body->overlaps;
    return body->overlaps <= FEW || world->overlaps <= room;
}

// Of a grid whose squares are about as wide as the body is thick, so that bodies in one square overlap.
static uint64_t square_of(const Body *body) {
    int exponent;
    frexp(body->stride, &exponent);
    cpVect at = mul(motion_of(body)->position, ldexp(1, -exponent - 1));
    double square[] = {floor(at.x), floor(at.y), exponent};
    uint64_t words[3], hash = 0;
    memcpy(words, square, sizeof words);
    for (int i = 0; i < 3; i++) hash = (hash ^ words[i] ^ words[i] >> 32) * 0x9e3779b97f4a7c15u, hash ^= hash >> 29;
    return hash;
}

// For bodies that have just moved, before Chipmunk pairs them.
void lose_crowded(World *world) {
    int count = world->awake.count, size = 4 * count;
    double pairs = 0, room = most_overlaps(world);
    if (count / 2.0 * count <= room) return;
    int *counts = allocate(size, sizeof(int));
    for (int i = count - 1; i >= 0; i--) {
        Body *body = world->awake.at[i];
        if (!body->part_count) continue;
        int *others = &counts[(square_of(body) >> 32) * size >> 32];
        double added = *others * (can_collide(body->parts->def, body->parts->def) ? AROUND : PASSING);
        if (added > FEW && pairs + added > room) body_lose(body, EVENT_KIND_CROWDED);
        else pairs += added, ++*others;
    }
    free(counts);
    if (world->awake.count < count) find_islands(world);
}
