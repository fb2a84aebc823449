// A kernel's life, its worlds, and the arrays that it shares with its caller.
#include "kernel.h"

#define SLOP 0.5 // pixels; with Chipmunk's own 0.1, a 20-row pyramid never stops creeping

API Kernel *kernel_new(int solver, int stride) {
    Kernel *kernel = allocate(1, sizeof *kernel);
    kernel->solver = solver;
    kernel->stride = stride;
    return kernel;
}

static void note_sleeper(cpBody *native, void *sleepers) {
    if (cp.BodyIsSleeping(native)) PUSH(*(Bodies *)sleepers, cp.BodyGetUserData(native));
}

// Chipmunk wakes every sleeper as it frees a space, and searches a list for each. In this order each is at its front.
static void wake_cheaply(World *world) {
    Bodies *sleepers = &world->kernel->others;
    sleepers->count = 0;
    cp.SpaceEachBody(world->space, note_sleeper, sleepers);
    for (int i = 0; i < sleepers->count; i++) wake(sleepers->at[i ? sleepers->count - i : 0]);
}

static void world_free(World *world) {
    wake_cheaply(world);
    cp.SpaceFree(world->space);
    cp.SpaceFree(world->statics);
    pairs_free(&world->carried);
    pairs_free(&world->carried_before);
    free(world->awake.at);
    free(world->fluids.at);
    free(world);
}

// Lets go of every world, body and joint. The slots stay, empty.
API void kernel_reset(Kernel *kernel) {
    for (int i = 0; i < kernel->worlds.count; i++) world_free(kernel->worlds.at[i]);
    for (int id = 0; id < kernel->joints.count; id++) {
        if (kernel->joints.at[id]->apart) cp.ConstraintFree(kernel->joints.at[id]->apart);
        free(kernel->joints.at[id]);
    }
    for (int slot = 0; slot < kernel->slots; slot++) {
        if (kernel->bodies[slot]) body_free(kernel->bodies[slot]);
        kernel->bodies[slot] = NULL;
        kernel->defs[slot] = (BodyDef){0};
        kernel->motion[slot] = (Motion){0};
        kernel->last[slot] = (Motion){.angle = NAN};
    }
    pairs_free(&kernel->touching);
    pairs_free(&kernel->touching_before);
    kernel->worlds.count = kernel->joints.count = kernel->waiting_joints.count = kernel->gliding.count = 0;
    kernel->pushed.count = kernel->events.count = kernel->goals.count = 0;
}

static void free_contents(Kernel *kernel) {
    kernel_reset(kernel);
    void *blocks[] = {
        kernel->bodies,
        kernel->gliding.at,
        kernel->worlds.at,
        kernel->joints.at,
        kernel->waiting_joints.at,
        kernel->goals.at,
        kernel->events.at,
        kernel->results.at,
        kernel->reported.at,
        kernel->pushed.at,
        kernel->others.at,
        kernel->jointed.at,
        kernel->found.at,
        kernel->paths.at,
        kernel->trips.at,
        kernel->encounters.at,
        kernel->hits.at,
        kernel->heard.at,
        kernel->active_joints.at,
        kernel->islands.at,
        kernel->visits.at,
        kernel->rows.at,
        kernel->contact_rows.at,
        kernel->blocks.at,
        kernel->matrix.at,
        kernel->shore.at,
        kernel->submerged.at,
        kernel->clipped.at,
        kernel->tape.entries.at,
        kernel->tape.moves.at,
        kernel->tape.forces.at,
        kernel->tape.bumps.at,
    };
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) free(blocks[i]);
}

// The caller owns the three arrays, and has copied what was in the last ones.
API void kernel_reserve(Kernel *kernel, int slots, Motion *motion, Motion *last, BodyDef *defs) {
    kernel->bodies = reallocate(kernel->bodies, slots, sizeof(Body *));
    for (; kernel->slots < slots; kernel->slots++) {
        kernel->bodies[kernel->slots] = NULL;
        last[kernel->slots].angle = NAN; // it has been nowhere, so no frame shows it on the way from there
    }
    kernel->motion = motion;
    kernel->last = last;
    kernel->defs = defs;
}

static void *duplicate(const void *items, size_t count, size_t size) {
    void *copy = allocate(count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

static void move_back(void *into, void *copy, size_t size) {
    if (size) memcpy(into, copy, size);
    free(copy);
}

// Keeps every world exactly as it is, out of reach, and leaves an empty kernel with the same slots and arrays.
// No copy of a Chipmunk space would go on bit for bit.
API void kernel_set_aside(Kernel *kernel) {
    Kernel *aside = duplicate(kernel, 1, sizeof *kernel);
    *kernel = (Kernel){.slots = aside->slots, .solver = aside->solver, .stride = aside->stride, .aside = aside,
                       .motion = aside->motion, .last = aside->last, .defs = aside->defs,
                       .bodies = allocate(aside->slots, sizeof(Body *))};
    memcpy(kernel->shared, aside->shared, sizeof kernel->shared);
    aside->motion = duplicate(aside->motion, aside->slots, sizeof(Motion));
    aside->last = duplicate(aside->last, aside->slots, sizeof(Motion));
    aside->defs = duplicate(aside->defs, aside->slots, sizeof(BodyDef));
    kernel_reset(kernel);
}

// Lets go of all that has been made since kernel_set_aside, and undoes that.
API void kernel_take_back(Kernel *kernel) {
    free_contents(kernel);
    Kernel now = *kernel;
    *kernel = *now.aside;
    free(now.aside);
    move_back(now.motion, kernel->motion, kernel->slots * sizeof(Motion));
    move_back(now.last, kernel->last, kernel->slots * sizeof(Motion));
    move_back(now.defs, kernel->defs, kernel->slots * sizeof(BodyDef));
    memcpy(kernel->shared, now.shared, sizeof kernel->shared);
    if (now.slots) kernel_reserve(kernel, now.slots, now.motion, now.last, now.defs);
}

API void kernel_free(Kernel *kernel) {
    if (kernel->aside) kernel_take_back(kernel);
    free_contents(kernel);
    free(kernel);
}

API void kernel_share(Kernel *kernel, int column, double **items) { kernel->shared[column].items = items; }

// Copies the events or the results to their column, if they fit. Gives how many doubles they are.
static int copy_out(Kernel *kernel, int column) {
    const Numbers *from = column == COLUMN_EVENTS ? &kernel->reported : &kernel->results;
    int count = from->count, fitting = count <= kernel->shared[column].capacity ? count : 0;
    for (int i = 0; i < fitting; i++) *shared_item(kernel, column, i) = from->at[i];
    return count;
}

int deliver(Kernel *kernel, int column) {
    if (column == COLUMN_EVENTS) tape_note(kernel, TAPED_EVENTS, kernel->reported.at, kernel->reported.count);
    else tape_note(kernel, TAPED_RESULTS, kernel->results.at, kernel->results.count);
    return copy_out(kernel, column);
}

// For when they did not fit, and the caller has made room.
API int kernel_redeliver(Kernel *kernel, double column, double capacity) {
    kernel->shared[(int)column].capacity = (int)capacity;
    return copy_out(kernel, (int)column);
}

static World *world_new(Kernel *kernel) {
    World *world = allocate(1, sizeof *world);
    world->kernel = kernel;
    world->space = cp.SpaceNew();
    world->statics = cp.SpaceNew();
    world->statics_version = world->steps = 1;
    cp.SpaceSetContactSolver(world->space, kernel->solver);
    cpCollisionHandler *handler = cp.SpaceAddGlobalCollisionHandler(world->space);
    handler->preSolveFunc = on_pre_solve;
    handler->postSolveFunc = on_post_solve;
    handler->userData = world;
    return world;
}

// Worlds are numbered from 1, and come in order.
API void kernel_set_world(Kernel *kernel, const WorldDef *def) {
    if (def->number > kernel->worlds.count) PUSH(kernel->worlds, world_new(kernel));
    World *world = kernel->worlds.at[(int)def->number - 1];
    WorldDef old = world->def;
    world->def = *def;
    world->dt = TICK / def->substeps;
    bool has_sleepers = world->awake.count < world->mover_count;
    if (has_sleepers && (!same(old.gravity, def->gravity) || !def->sleeping)) wake_cheaply(world);
    cp.SpaceSetGravity(world->space, def->gravity);
    cp.SpaceSetIterations(world->space, (int)def->iterations);
    cp.SpaceSetCollisionSlop(world->space, SLOP * def->pixel);
    // sleep.c says who sleeps. With a threshold that is finite and never reached, Chipmunk only wakes them.
    cp.SpaceSetSleepTimeThreshold(world->space, def->sleeping ? 1e300 : INFINITY);
}

static void note_part(cpShape *shape, void *found) { PUSH(*(Parts *)found, part_of(shape)); }

// Puts in `found` the parts of a space whose boxes meet a box.
void find_parts(Kernel *kernel, cpSpace *space, cpBB box) {
    kernel->found.count = 0;
    cp.SpaceBBQuery(space, box, ANY, note_part, &kernel->found);
}

// A frame shows each entity between its `last` and its `motion`. Only those that moved need their `last` renewed.
void begin_tick(Kernel *kernel, double tick) {
    if (tick == kernel->tick) return;
    kernel->tick = tick;
    for (int i = 0; i < kernel->gliding.count; i++) {
        int slot = kernel->gliding.at[i];
        if (!isnan(kernel->last[slot].angle)) kernel->last[slot] = kernel->motion[slot];
    }
    kernel->gliding.count = 0;
}

// A `last` has no use for a spin, so NaN there says that its slot is listed.
void note_glide(Kernel *kernel, int slot) {
    if (isnan(kernel->last[slot].spin)) return;
    kernel->last[slot].spin = NAN;
    PUSH(kernel->gliding, slot);
}

// Gives the seconds inside Chipmunk's step since the last call, and says whether to go on counting.
API double kernel_time_solver(Kernel *kernel, int is_on) {
    double seconds = kernel->solver_seconds;
    kernel->solver_seconds = 0;
    kernel->is_timed = is_on;
    return seconds;
}
