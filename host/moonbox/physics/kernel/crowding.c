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
    for (Part *part = body->own.parts; part < body->own.parts + body->own.count; part++) {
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

static uint64_t bits_of(double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

// A hash of its square, in a grid about as fine as the body is thick, so that bodies in one square overlap.
static uint64_t square_of(const Body *body) {
    const double rounding = 0x1.8p52; // a sum this large has no room for a fraction
    uint64_t exponent = bits_of(body->stride) >> 52, inverse = (2044 - exponent) << 52;
    double per_width;
    memcpy(&per_width, &inverse, sizeof per_width);
    cpVect at = mul(motion_of(body)->position, per_width);
    uint64_t hash = (bits_of(at.x + rounding) * MIXER + bits_of(at.y + rounding)) * MIXER + exponent;
    return (hash ^ hash >> 29) * MIXER;
}

// For bodies that have just moved, before Chipmunk pairs them.
void lose_crowded(World *world) {
    int count = world->awake.count, size = 4 * count;
    double pairs = 0, room = most_overlaps(world);
    if (count / 2.0 * count <= room) return;
    int *counts = allocate(size, sizeof(int));
    uint64_t lost = ++world->kernel->marks;
    bool has_lost = false;
    for (int i = 0; i < count; i++) {
        Body *body = world->awake.at[i];
        int *others = &counts[(square_of(body) >> 32) * size >> 32];
        double added = 0;
        if (*others > 1 && body->own.count)
            added = *others * (can_collide(body->own.parts->def, body->own.parts->def) ? AROUND : PASSING);
        if (added > FEW && pairs + added > room) body->mark = lost, has_lost = true;
        else pairs += added, ++*others;
    }
    free(counts);
    if (!has_lost) return;
    for (int i = count - 1; i >= 0; i--)
        if (world->awake.at[i]->mark == lost) body_lose(world->awake.at[i], EVENT_KIND_CROWDED);
    find_islands(world);
}
