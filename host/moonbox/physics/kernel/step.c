// One tick of the physics. kernel_step, at the end, lists its stages.
#include <time.h>

#include "kernel.h"

#define SLOWEST_HEADING 1.0 // pixels a second; a body at rest keeps its facing
#define WARM_UP_STEPS 30

// Chipmunk calls this for each body that is awake as its step begins. The kernel has moved them already.
void on_position(cpBody *native, double dt) {
    (void)dt;
    Body *body = cp.BodyGetUserData(native);
    body->stepped = body->kernel->ticks;
}

// And this for each that is awake once the step's collisions are known.
void on_velocity(cpBody *native, cpVect gravity, double damping, double dt) {
    Body *body = cp.BodyGetUserData(native);
    list_awake(body);
    if (body->is_kicked || !is_dynamic(body)) return;
    cpVect acceleration = add(mul(gravity, body->def.gravity_scale), mul(body->force, 1 / body->def.mass));
    double torque = body->torque + (body->held.spin ? body->held.spin / dt * body->def.moment : 0);
    if (body->joints) acceleration = add(acceleration, mul(body->held.linear, 1 / dt));
    if (torque) cp.BodySetTorque(native, torque);
    cp.BodyUpdateVelocity(native, acceleration, damping, dt);
}

static void push(Kernel *kernel, int slot, cpVect force, double torque) {
    Body *body = kernel->bodies[slot];
    if (!body || !is_dynamic(body) || body->world->def.paused || !(force.x || force.y || torque)) return;
    if (!(body->force.x || body->force.y || body->torque)) PUSH(kernel->pushed, slot);
    body->force = add(body->force, force);
    body->torque += torque;
}

// For the coming tick, at each body's centre of mass.
API void kernel_add_forces(Kernel *kernel, int count, const intptr_t *slots, const double *fx, const double *fy) {
    for (int i = 0; i < count; i++) push(kernel, (int)slots[i], vec(fx[i], fy[i]), 0);
}

static void note_contact(cpBody *native, cpArbiter *arbiter, void *is_touching) {
    (void)native, (void)arbiter;
    *(bool *)is_touching = true;
}

// Chipmunk moves a body first and applies its forces second, so a force worked out from a position would come a step
// late and add energy. A body in free flight therefore takes the tick's forces at once, before it moves, and gravity
// with them, or a force that balances gravity would not hold it still. One that touches something would creep that way.
static void apply_drag_and_kick(Body *body) {
    const BodyDef *def = &body->def;
    Motion *motion = motion_of(body);
    bool is_pushed = body->force.x || body->force.y || body->torque, is_touching = false;
    body->felt = (Felt){.applied = body->force, .drag = mul(motion->velocity, -def->mass * least(def->drag, 1 / TICK))};
    if (!is_dynamic(body) || !(is_pushed || def->drag || def->angular_drag)) return;
    motion->velocity = mul(motion->velocity, most(0, 1 - def->drag * TICK));
    motion->spin *= most(0, 1 - def->angular_drag * TICK);
    if (is_pushed && !body->joints) cp.BodyEachArbiter(body->native, note_contact, &is_touching);
    body->is_kicked = is_pushed && !body->joints && !is_touching && body->soaked != body->world->steps;
    if (body->is_kicked) {
        cpVect weight = mul(body->world->def.gravity, def->gravity_scale);
        motion->velocity = add(motion->velocity, mul(add(mul(body->force, 1 / def->mass), weight), TICK));
        motion->spin += body->torque / def->moment * TICK;
    }
    cp.BodySetVelocity(body->native, motion->velocity);
    if (body->torque || def->angular_drag) cp.BodySetAngularVelocity(body->native, motion->spin);
}

static bool is_in_range(cpVect vector, double number) {
    return fabs(vector.x) < OUT_OF_RANGE && fabs(vector.y) < OUT_OF_RANGE && fabs(number) < OUT_OF_RANGE;
}

// One body at infinity or NaN would break the index for all the others, and leaves NaN in all that it touched.
static void lose_runaway(Body *body) {
    Kernel *kernel = body->kernel;
    Bodies *touched = &kernel->others;
    wake_touching(body);
    for (Joint *joint = body->joints; joint; joint = next_joint(joint, body))
        if (other_end(joint, body)) PUSH(*touched, other_end(joint, body));
    for (int i = 0; i < touched->count; i++) {
        if (is_dynamic(touched->at[i])) continue;
        cp.BodyUpdatePosition(touched->at[i]->native, 0); // the only way to clear the solver's own velocities
        body_write(touched->at[i]);
    }
    body_lose(body, EVENT_KIND_RUNAWAY);
}

static void lose_runaways(World *world) {
    int count = world->body_count;
    for (int i = world->awake.count - 1; i >= 0; i--) {
        Body *body = world->awake.at[i];
        const Motion *motion = motion_of(body);
        if (!is_in_range(add(motion->position, body->move), body->angle) ||
            !is_in_range(motion->velocity, motion->spin))
            lose_runaway(body);
    }
    if (world->body_count < count) find_islands(world);
}

// These give whether every body is still in range.
static bool propose_moves(World *world) {
    bool is_sound = true;
    for (int i = 0; i < world->awake.count; i++) {
        Body *body = world->awake.at[i];
        cp.BodyUpdatePosition(body->native, world->dt);
        cpVect position = cp.BodyGetPosition(body->native);
        body->move = sub(position, motion_of(body)->position);
        body->angle = cp.BodyGetAngle(body->native);
        is_sound &= is_in_range(position, body->angle);
    }
    return is_sound;
}

static bool read_velocities(World *world) {
    bool is_sound = true;
    for (int i = 0; i < world->awake.count; i++) {
        Body *body = world->awake.at[i];
        Motion *motion = motion_of(body);
        if (!is_dynamic(body)) continue;
        motion->velocity = cp.BodyGetVelocity(body->native);
        motion->spin = cp.BodyGetAngularVelocity(body->native);
        is_sound &= is_in_range(motion->velocity, motion->spin);
    }
    return is_sound;
}

static void commit_moves(World *world) {
    for (int i = 0; i < world->awake.count; i++) {
        Body *body = world->awake.at[i];
        Motion *motion = motion_of(body);
        if (body->is_adjusted) {
            cp.BodySetAngle(body->native, body->angle);
            cp.BodySetPosition(body->native, add(motion->position, body->move));
        }
        if (body->overlaps && (body->move.x || body->move.y)) forget_overlaps(body);
        motion->angle = body->angle;
        motion->position = cp.BodyGetPosition(body->native);
        body->move = vec(0, 0);
        body->is_adjusted = false;
        body->moves++;
    }
}

static double seconds(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void collide_and_solve(World *world) {
    Kernel *kernel = world->kernel;
    pairs_turn_over(&world->carried, &world->carried_before);
    world->collisions = 0;
    int awake = world->awake.count;
    world->steps++;
    apply_fluids(world);
    double start = kernel->is_timed ? seconds() : 0;
    cp.SpaceStep(world->space, world->dt);
    if (kernel->is_timed) kernel->solver_seconds += seconds() - start;
    if (world->awake.count != awake) find_islands(world);
    solve_joints(world);
    note_solid_touches(kernel);
}

static void substep(World *world) {
    find_islands(world);
    bool is_sound = propose_moves(world);
    if (is_sound) close_joints(world);
    if (!is_sound || world->joint_count) lose_runaways(world);
    sweep(world);
    commit_moves(world);
    lose_crowded(world);
    collide_and_solve(world);
    if (!read_velocities(world)) lose_runaways(world);
    break_joints(world);
}

static void face_velocity(Body *body) {
    Motion *motion = motion_of(body), *last = &body->kernel->last[body->slot];
    if (length(motion->velocity) < SLOWEST_HEADING * body->world->def.pixel) return;
    body->angle = motion->angle = atan2(motion->velocity.y, motion->velocity.x);
    last->angle += round((motion->angle - last->angle) / TURN) * TURN; // so that frames turn the short way
    cp.BodySetAngle(body->native, motion->angle);
    motion->position = cp.BodyGetPosition(body->native);
    body->moves++;
    cp.SpaceReindexShapesForBody(body->world->space, body->native);
}

void publish(Kernel *kernel, int slot) {
    const Motion *motion = &kernel->motion[slot];
    double items[] = {motion->angle,      motion->position.x, motion->position.y,
                      motion->velocity.x, motion->velocity.y, motion->spin};
    for (int column = 0; column < 6; column++) *shared_item(kernel, column, slot) = items[column];
    note_glide(kernel, slot);
    if (kernel->tape.is_recording) tape_move(kernel, slot);
}

// Gives whether there was anything to move.
static bool step_world(World *world) {
    Bodies *awake = &world->awake;
    if (!awake->count && !world->is_disturbed) return false;
    if (world->def.paused) return world->is_disturbed; // the pairs of a body that has gone must still be forgotten
    world->is_disturbed = false;
    for (int i = 0; i < awake->count; i++) apply_drag_and_kick(awake->at[i]);
    for (int i = 0; i < world->def.substeps; i++) substep(world);
    if (world->kernel->tape.is_recording) tape_forces(world->kernel);
    for (int i = 0; i < awake->count; i++)
        if (awake->at[i]->def.follows) face_velocity(awake->at[i]);
    put_resting_to_sleep(world);
    for (int i = awake->count - 1; i >= 0; i--) {
        Body *body = awake->at[i];
        publish(world->kernel, body->slot);
        body->force = vec(0, 0);
        body->torque = 0;
        body->is_kicked = false;
        if (body->idle < 0) unlist_awake(body);
    }
    return true;
}

// Has the next tick end with some entities at these motions, whatever it does: each row is a slot and a Motion.
API void kernel_set_goals(Kernel *kernel, int count, const double *rows) {
    kernel->goals.count = 0;
    for (int i = 0; i < 7 * count; i++) PUSH(kernel->goals, rows[i]);
}

static void reach_goals(Kernel *kernel) {
    for (int at = 0; at < kernel->goals.count; at += 7) {
        int slot = (int)kernel->goals.at[at];
        Motion goal;
        memcpy(&goal, &kernel->goals.at[at + 1], sizeof goal);
        if (isnan(kernel->last[slot].angle) || !memcmp(&goal, &kernel->motion[slot], sizeof goal)) continue;
        body_move(kernel, slot, goal);
        publish(kernel, slot);
    }
    kernel->goals.count = 0;
}

// The PUSHES column has `pushes` doubles: for each, a row, a force and a torque. Gives the size of the events.
API int kernel_step(Kernel *kernel, double tick, double pushes) {
    begin_tick(kernel, tick);
    kernel->ticks++;
    for (int at = 0; at < pushes; at += 4) {
        double item[4];
        for (int i = 0; i < 4; i++) item[i] = *shared_item(kernel, COLUMN_PUSHES, at + i);
        push(kernel, (int)item[0] - 1, vec(item[1], item[2]), item[3]);
    }
    for (int i = 0; i < kernel->pushed.count; i++)
        if (kernel->bodies[kernel->pushed.at[i]]) wake(kernel->bodies[kernel->pushed.at[i]]);
    kernel->pushed.count = 0;

    bool has_moved = false;
    for (int i = 0; i < kernel->worlds.count; i++) has_moved |= step_world(kernel->worlds.at[i]);
    if (has_moved) report_touches(kernel);
    reach_goals(kernel);
    tape_note(kernel, TAPED_MOVES, kernel->tape.moves.at, kernel->tape.moves.count);
    tape_note(kernel, TAPED_FORCES, kernel->tape.forces.at, kernel->tape.forces.count);

    kernel->reported.count = 0;
    const double *numbers = (const double *)kernel->events.at;
    for (size_t i = 0; i < kernel->events.count * (sizeof(Event) / sizeof(double)); i++)
        PUSH(kernel->reported, numbers[i]);
    kernel->events.count = 0;
    return deliver(kernel, COLUMN_EVENTS);
}

// The solver starts each step from the last one's impulses. Without them a stack sags, so a world that has just been
// built from a snapshot or a save first takes some steps with everything held in place.
static void warm_up(World *world) {
    find_islands(world);
    for (int steps = 0; steps < WARM_UP_STEPS; steps++) {
        for (int i = 0; i < world->awake.count; i++) {
            cpBody *native = world->awake.at[i]->native;
            cp.BodySetVelocity(native, vec(0, 0));
            cp.BodySetAngularVelocity(native, 0);
        }
        world->kernel->has_rows = false;
        collide_and_solve(world);
        if (!world->collisions && !world->joint_count) break;
    }
    note_joint_forces(world);
    for (int i = 0; i < world->awake.count; i++) {
        cp.BodyUpdatePosition(world->awake.at[i]->native, 0);
        body_write(world->awake.at[i]);
    }
}

// `touching` has the pairs of slots that have had their begin, the older first.
API void kernel_resume(Kernel *kernel, const double *touching, double count, double was_running) {
    for (int i = 0; was_running && i < kernel->worlds.count; i++) warm_up(kernel->worlds.at[i]);
    pairs_free(&kernel->touching);
    for (int i = 0; i < count; i += 2)
        pairs_add(&kernel->touching_before, (uint32_t)touching[i], (uint32_t)touching[i + 1]);
}
