// Keeps a heap of bodies in one place from taking the machine's memory: its pairs grow as the square of its bodies.
//
// A world's `overlaps` adds up what each body met where it was last put, for as long as it has not moved on. Its
// `collisions` are the pairs that the last step found.
#include "kernel.h"

#define FEW 16             // pairs; a body that adds no more is never refused
#define PASSING (1.0 / 16) // what a pair counts for if it needs no contact, only a place in the index

void forget_overlaps(Body *body) {
    body->world->overlaps -= body->overlaps;
    body->overlaps = 0;
}

// Counts a body in at its motion's pose.
bool has_room_for(Body *body) {
    World *world = body->world;
    Parts *found = &body->kernel->found;
    double room = MOST_OVERLAPS + OVERLAPS_PER_BODY * world->body_count - world->collisions;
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
