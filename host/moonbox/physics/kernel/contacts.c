// Finds which pairs of bodies began and ceased to touch, by comparing one tick's contacts with the last one's. It
// follows only the pairs in which a body hears collisions. The older body of a pair is its first.
#include "kernel.h"

cpVect contact_point(cpArbiter *arbiter) {
    return mul(add(cp.ArbiterGetPointA(arbiter, 0), cp.ArbiterGetPointA(arbiter, arbiter->count - 1)), 0.5);
}

// A solid contact has an arbiter, from which its point comes. Where several parts of a pair touch, the point is that
// of the hardest hit and the impulse is their sum.
void note_touch(Part *first, Part *second, cpArbiter *arbiter, cpVect point, cpVect normal) {
    if (first->body->order > second->body->order) {
        note_touch(second, first, arbiter, point, mul(normal, -1));
        return;
    }
    const Body *a = first->body, *b = second->body;
    Pair *pair = pairs_add(&a->kernel->touching, a->slot, b->slot);
    if (!a->def.stays && !b->def.stays && pairs_find(&a->kernel->touching_before, a->slot, b->slot)) return;
    if (!arbiter && !pairs_find(&a->kernel->touching_before, a->slot, b->slot)) tape_bump(a, b);
    double impulse = 0;
    for (int i = 0; arbiter && i < arbiter->count; i++) impulse += arbiter->contacts[i].jnAcc;
    double total = pair->event.impulse + impulse;
    if (!pair->is_reported || impulse > pair->hardest) {
        if (arbiter) point = contact_point(arbiter);
        pair->hardest = impulse;
        pair->event = (Event){EVENT_KIND_TOUCH, a->slot,  b->slot, point.x,           point.y,
                              normal.x,         normal.y, 0,       first->def->owner, second->def->owner};
    }
    pair->event.impulse = total;
    pair->is_reported = true;
}

void on_post_solve(cpArbiter *arbiter, cpSpace *space, void *data) {
    (void)space;
    Part *a = part_of(arbiter->a), *b = part_of(arbiter->b);
    if (a->body->kernel->tape.is_recording && cp.ArbiterIsFirstContact(arbiter)) tape_bump(a->body, b->body);
    if (a->body->def.hears || b->body->def.hears) PUSH(((World *)data)->kernel->heard, arbiter);
}

// Call once the joints have had their say in the step's impulses.
void note_solid_touches(Kernel *kernel) {
    for (int i = 0; i < kernel->heard.count; i++) {
        cpArbiter *arbiter = kernel->heard.at[i];
        note_touch(part_of(arbiter->a), part_of(arbiter->b), arbiter, vec(0, 0), arbiter->n);
    }
    kernel->heard.count = 0;
}

// Chipmunk reports nothing about sleepers, who go on touching what they touched, as all do in a paused world.
static bool slept_through(const Body *a, const Body *b) {
    uint64_t tick = a->kernel->ticks;
    if (a->world->def.paused) return a->world == b->world;
    return a->stepped != tick && b->stepped != tick && (is_dynamic(a) || is_dynamic(b)) && a->world == b->world;
}

typedef struct {
    double first, second;
    Event event;
} Ranked;

static int by_age(const void *left, const void *right) {
    const Ranked *a = left, *b = right;
    if (a->event.kind != b->event.kind) return COMPARE(a->event.kind, b->event.kind);
    return a->first != b->first ? COMPARE(a->first, b->first) : COMPARE(a->second, b->second);
}

// Adds the tick's ends and then its touches to the events, each by the ages of their bodies.
void report_touches(Kernel *kernel) {
    LIST(Ranked) ranked = {0};
    PairSet *now = &kernel->touching, *before = &kernel->touching_before;
    for (int i = 0; i < before->pairs.count; i++) {
        uint32_t first = (uint32_t)(before->pairs.at[i].key >> 32), second = (uint32_t)before->pairs.at[i].key;
        const Body *a = kernel->bodies[first], *b = kernel->bodies[second];
        if (!a || !b || pairs_find(now, first, second)) continue; // the caller ends those of a body that is gone
        if (slept_through(a, b)) pairs_add(now, first, second);
        else PUSH(ranked, (Ranked){a->order, b->order, {.kind = EVENT_KIND_END, .slot = first, .other = second}});
    }
    for (int i = 0; i < now->pairs.count; i++) {
        const Event *event = &now->pairs.at[i].event;
        const Body *a = kernel->bodies[(int)event->slot], *b = kernel->bodies[(int)event->other];
        if (now->pairs.at[i].is_reported && a && b) PUSH(ranked, (Ranked){a->order, b->order, *event});
    }
    SORT(ranked, by_age);
    for (int i = 0; i < ranked.count; i++) PUSH(kernel->events, ranked.at[i].event);
    free(ranked.at);
    pairs_turn_over(now, before);
}
