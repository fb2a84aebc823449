// Who is awake. Chipmunk's own sleep is of no use, since each write to a body counts there as a reason to stay awake.
#include "kernel.h"

#define SLEEP_AFTER 1.0 // seconds; any sooner, and bodies sleep while still sunk into each other
#define IDLE_SPEED 4.0  // pixels a second; what gravity adds in a step would stop a slow slide dead
#define STILL_SPEED 0.5 // the same, for a body with drag or a gravity scale, which may be meant to drift
#define FREE_SPEED 0.1  // the same, for bodies that touch nothing, whose motion is no tremor of the solver's
#define STILL_SPIN 0.02 // radians a second

void list_awake(Body *body) {
    if (body->awake_at >= 0) return;
    body->awake_at = body->world->awake.count;
    body->idle = 0;
    PUSH(body->world->awake, body);
}

void unlist_awake(Body *body) {
    Bodies *awake = &body->world->awake;
    if (body->awake_at < 0) return;
    Body *last = awake->at[body->awake_at] = awake->at[--awake->count];
    last->awake_at = body->awake_at;
    body->awake_at = -1;
}

// Chipmunk wakes the rest of its island, and the next step lists those.
void wake(Body *body) {
    body->idle = 0;
    if (body->awake_at >= 0 || is_static(body)) return;
    cp.BodyActivate(body->native);
    list_awake(body);
}

void wake_within(World *world, cpBB box) {
    Kernel *kernel = world->kernel;
    if (world->awake.count == world->mover_count) return;
    find_parts(kernel, world->space, box);
    for (int i = 0; i < kernel->found.count; i++) wake(kernel->found.at[i]->body);
}

static void note_toucher(cpBody *native, cpArbiter *arbiter, void *bodies) {
    PUSH(*(Bodies *)bodies, part_of(arbiter->body_a == native ? arbiter->b : arbiter->a)->body);
}

void wake_touching(Body *body) {
    Bodies *others = &body->kernel->others;
    others->count = 0;
    cp.BodyEachArbiter(body->native, note_toucher, others);
    for (int i = 0; i < others->count; i++) wake(others->at[i]);
}

static bool is_at_rest(const Body *body, double least_speed) {
    const BodyDef *def = &body->def;
    const Motion *motion = motion_of(body);
    const WorldDef *world = &body->world->def;
    double speed = dot(motion->velocity, motion->velocity), pixel = world->pixel * world->pixel; // both squared
    if (def->drag || def->angular_drag || def->gravity_scale != 1)
        return speed < STILL_SPEED * STILL_SPEED * pixel && fabs(motion->spin) < STILL_SPIN;
    double turning = !motion->spin ? 0 : motion->spin * motion->spin * def->moment / def->mass;
    return speed + turning <= (same(world->gravity, vec(0, 0)) ? 0 : least_speed * least_speed * pixel);
}

// Lists a body and all that it touches or is joined to, however indirectly. Gives whether all have rested enough.
static bool find_island(Body *first, Bodies *island) {
    uint64_t mark = ++first->kernel->marks;
    bool is_drowsy = true, is_still = true, is_touching = false;
    int count = 0;
    island->count = 0;
    PUSH(*island, first);
    for (int i = 0; i < island->count; i++) { // the candidates; those that count move to the front
        Body *body = island->at[i];
        if (body->mark == mark || is_static(body)) continue;
        body->mark = mark;
        is_drowsy &= body->awake_at >= 0 && body->idle > SLEEP_AFTER;
        if (!is_dynamic(body)) continue;
        is_still &= body->still > SLEEP_AFTER;
        island->at[count++] = body;
        int listed = island->count;
        cp.BodyEachArbiter(body->native, note_toucher, island);
        is_touching |= island->count > listed;
        for (Joint *joint = body->joints; joint; joint = next_joint(joint, body))
            if (other_end(joint, body)) PUSH(*island, other_end(joint, body));
    }
    island->count = count;
    return is_drowsy && (is_touching || is_still);
}

static void put_to_sleep(Bodies *island) {
    for (int i = 0; i < island->count; i++) {
        Motion *motion = motion_of(island->at[i]);
        cp.BodySetVelocity(island->at[i]->native, motion->velocity = vec(0, 0));
        cp.BodySetAngularVelocity(island->at[i]->native, motion->spin = 0);
    }
    for (int i = 0; i < island->count; i++)
        cp.BodySleepWithGroup(island->at[i]->native, i ? island->at[0]->native : NULL);
}

// Call after a tick. The sleepers stay listed, with an `idle` of -1, until their motion has been published.
void put_resting_to_sleep(World *world) {
    Bodies *awake = &world->awake, *island = &world->kernel->others;
    if (!world->def.sleeping) return;
    for (int i = 0; i < awake->count; i++) {
        Body *body = awake->at[i];
        body->idle = is_dynamic(body) && is_at_rest(body, IDLE_SPEED) ? body->idle + TICK : 0;
        body->still = body->idle && is_at_rest(body, FREE_SPEED) ? body->still + TICK : 0;
    }
    for (int i = 0; i < awake->count; i++) {
        if (awake->at[i]->idle <= SLEEP_AFTER) continue;
        bool sleeps = find_island(awake->at[i], island);
        if (sleeps) put_to_sleep(island);
        for (int j = 0; j < island->count; j++) // an island that stays awake is not walked again for a while
            island->at[j]->idle = sleeps ? -1 : least(island->at[j]->idle, SLEEP_AFTER / 2);
    }
}

API int kernel_is_sleeping(Kernel *kernel, double slot) {
    const Body *body = kernel->bodies[(int)slot];
    return (int)tape_number(kernel, body && cp.BodyIsSleeping(body->native));
}
