// Holds joints: their positions once the bodies have moved, and their velocities once Chipmunk has solved the contacts.
// Closing a joint through its velocity, as Chipmunk's own constraints do, would pump energy into it.
#include "kernel.h"

#define MOST_PASSES 6
#define MOST_ROUNDS 4     // of one block, before the next has its turn
#define CLOSE_ENOUGH 0.02 // pixels, and hundredths of a radian
#define LONGEST_MOVE 40.0 // the same, in a pass
#define LOSS_KEPT 0.999   // in a step, of the energy that an island may yet gain back
#define REPAY_STEPS 3     // over which it sheds what it has gained
#define STEADY 1e-3       // pixels a second; a smaller change ends the iterations

static void place_frame(Body *body) {
    Frame *frame = &body->frame;
    double angle = is_static(body) ? motion_of(body)->angle : body->angle;
    if (angle != frame->angle || same(frame->rotation, vec(0, 0))) frame->rotation = heading(angle);
    frame->angle = angle;
    frame->centre = add(add(motion_of(body)->position, body->move), rotate(body->def.centre, frame->rotation));
    frame->per_mass = is_dynamic(body) ? 1 / body->def.mass : 0;
    frame->per_moment = is_dynamic(body) ? 1 / body->def.moment : 0;
    frame->velocity = is_static(body) ? (Velocity){0} : (Velocity){motion_of(body)->velocity, motion_of(body)->spin};
    frame->arrival = frame->velocity;
    frame->first_row = -1;
}

// Rigid joints do no work, so what an island's have lately done is error. The sum is kept with one of the joints.
static double *work_of(const Kernel *kernel, const Island *island) {
    return &kernel->active_joints.at[island->first_joint]->work;
}

// To shed a gain, rows aim short of their chords, which loses energy. The aim moves by degrees, since a sudden change
// would show as a jolt in the joints' forces.
static void aim_rows(Kernel *kernel, const Island *island) {
    Row *first = &kernel->rows.at[island->first_row], *end = &kernel->rows.at[island->end_row];
    double gain = *work_of(kernel, island), loss = 0; // of a step along the tangents
    for (Row *row = first; gain > 0 && row < end; row++) loss += fabs(row->impulse * row->aim);
    double share = gain > 0 ? most(1 - gain / (REPAY_STEPS * loss), 0) : 1;
    for (Row *row = first; row < end; row++) row->target += share * row->aim;
}

static cpVect acceleration_of(const Body *body) {
    return add(mul(body->world->def.gravity, body->def.gravity_scale), mul(body->force, body->frame.per_mass));
}

// Its rows come last in the kernel's. They look ahead by the velocities that this step is likely to end with.
static void make_rows(Kernel *kernel, Island *island) {
    for (int i = island->first_body; i < island->end_body; i++) {
        Body *body = kernel->jointed.at[i];
        place_frame(body);
        body->frame.velocity = plus(body->frame.velocity, body->held, 1);
        body->frame.velocity.linear = add(body->frame.velocity.linear, mul(acceleration_of(body), body->world->dt));
    }
    kernel->ground = (Frame){.rotation = {1, 0}};
    kernel->rows.count = island->first_row;
    for (int i = island->first_joint; i < island->end_joint; i++) {
        Joint *joint = kernel->active_joints.at[i];
        for (int end = 0; end < 2; end++)
            if (joint->ends[end] && !is_dynamic(joint->ends[end])) place_frame(joint->ends[end]);
        add_joint_rows(kernel, joint);
    }
    island->end_row = kernel->rows.count;
}

// Gives the largest change, as solve_block does.
static double relax(Kernel *kernel, Block *block) {
    double change = INFINITY, largest = 0;
    for (int round = 0; round < MOST_ROUNDS && change == INFINITY; round++)
        largest = most(largest, change = solve_block(kernel, block));
    block->is_solved = change < INFINITY;
    return largest;
}

static void move_by_frames(Kernel *kernel, const Island *island) {
    double share = 1;
    for (int i = island->first_body; i < island->end_body; i++)
        share = least(share, LONGEST_MOVE / 100 / fabs(kernel->jointed.at[i]->frame.velocity.spin));
    for (int i = island->first_body; i < island->end_body; i++) {
        Body *body = kernel->jointed.at[i];
        Frame *frame = &body->frame;
        frame->angle = body->angle += frame->velocity.spin * share;
        frame->rotation = heading(frame->angle);
        frame->centre = add(frame->centre, mul(frame->velocity.linear, share));
        *work_of(kernel, island) -= body->def.mass * dot(acceleration_of(body), frame->velocity.linear) * share;
        body->move = sub(sub(frame->centre, rotate(body->def.centre, frame->rotation)), motion_of(body)->position);
        body->is_adjusted = true;
    }
}

// In pixels, and hundredths of a radian.
static double worst_error(const Kernel *kernel, const Island *island) {
    double worst = 0;
    for (int i = island->first_row; i < island->end_row; i++) {
        const Row *row = &kernel->rows.at[i];
        if (fabs(row->error) > worst * row->unit && (row->error > 0 ? row->low < 0 : row->high > 0))
            worst = fabs(row->error) / row->unit;
    }
    return worst;
}

// One step of Newton's method: the rows are solved for moves, in place of speeds.
static void close_island(Kernel *kernel, const Island *island, double share) {
    for (int i = island->first_row; i < island->end_row; i++) {
        Row *row = &kernel->rows.at[i];
        row->a->velocity = row->b->velocity = (Velocity){0};
        row->target = -row->error * share;
        row->impulse = 0;
        row->is_paired = false;
        if (!row->unit && !row->resists_passes) row->low = row->high = 0;
    }
    for (int i = island->first_body; i < island->end_body; i++) kernel->jointed.at[i]->frame.velocity = (Velocity){0};
    kernel->blocks.count = kernel->matrix.count = 0;
    add_blocks(kernel, island->first_row, island->end_row, island->has_loop);
    for (int i = 0; i < kernel->blocks.count; i++) relax(kernel, &kernel->blocks.at[i]);
    move_by_frames(kernel, island);
}

static void make_all_rows(Kernel *kernel, int passes) {
    kernel->rows.count = 0;
    for (int i = 0; i < kernel->islands.count; i++) {
        Island *island = &kernel->islands.at[i];
        island->first_row = kernel->rows.count;
        make_rows(kernel, island);
        double worst;
        for (int pass = 0; pass < passes && (worst = worst_error(kernel, island)) >= CLOSE_ENOUGH; pass++) {
            close_island(kernel, island, least(LONGEST_MOVE / worst, 1));
            make_rows(kernel, island);
        }
        aim_rows(kernel, island);
    }
    kernel->has_rows = true;
}

// Changes the `move` and the `angle` of the islands' bodies.
void close_joints(World *world) { make_all_rows(world->kernel, MOST_PASSES); }

static Velocity solved_velocity(const Body *body) {
    return (Velocity){cp.BodyGetVelocity(body->native), cp.BodyGetAngularVelocity(body->native)};
}

static Row contact_row(Body *a, Body *b, const cpContact *contact, cpVect direction) {
    Row row = {.a = &a->frame,
               .b = &b->frame,
               .own = {mul(direction, -1), -cross(contact->r1, direction)},
               .other = {direction, cross(contact->r2, direction)}};
    row.own_response = response(row.a, row.own);
    row.other_response = response(row.b, row.other);
    row.per_pivot = 1 / (inner(row.own, row.own_response) + inner(row.other, row.other_response));
    return row;
}

// Takes over an arbiter's contacts, unless its other body's turn has done so.
static void add_contacts(cpBody *native, cpArbiter *arbiter, void *data) {
    Kernel *kernel = data;
    Body *a = part_of(arbiter->a)->body, *b = part_of(arbiter->b)->body, *other = arbiter->body_a == native ? b : a;
    if (other->mark == kernel->marks) return;
    if (other->mark != kernel->marks - 1) {
        place_frame(other);
        other->frame.velocity = solved_velocity(other);
        other->mark = kernel->marks - 1;
        if (is_dynamic(other)) PUSH(kernel->others, other);
    }
    for (cpContact *contact = arbiter->contacts; contact < arbiter->contacts + arbiter->count; contact++) {
        Row normal = contact_row(a, b, contact, arbiter->n), tangent = contact_row(a, b, contact, perp(arbiter->n));
        normal.target = -arbiter->e * (inner(normal.own, a->frame.arrival) + inner(normal.other, b->frame.arrival));
        tangent.target = -dot(arbiter->surface_vr, perp(arbiter->n));
        normal.stored = &contact->jnAcc;
        tangent.stored = &contact->jtAcc;
        tangent.high = arbiter->u;
        PUSH(kernel->contact_rows, normal);
        PUSH(kernel->contact_rows, tangent);
    }
}

// Chipmunk has solved the contacts knowing only what the joints did in the last step. So those of jointed bodies, and
// of the bodies that they touch, are solved further along with the joints. `others` gets every body that this moves.
static void find_contacts(Kernel *kernel) {
    Bodies *bodies = &kernel->others;
    kernel->marks += 2; // the one before marks a body as framed, and this one as having had its turn
    kernel->contact_rows.count = bodies->count = 0;
    for (int i = 0; i < kernel->jointed.count; i++) {
        kernel->jointed.at[i]->mark = kernel->marks - 1;
        PUSH(*bodies, kernel->jointed.at[i]);
    }
    for (int ring = 0, i = 0; ring < 2; ring++) {
        for (int end = bodies->count; i < end; i++) {
            int before = kernel->contact_rows.count;
            cp.BodyEachArbiter(bodies->at[i]->native, add_contacts, kernel);
            bodies->at[i]->mark = kernel->marks;
            for (int at = before; at < kernel->contact_rows.count; at += 2)
                kernel->contact_rows.at[at].a->is_touched = kernel->contact_rows.at[at].b->is_touched = true;
        }
    }
}

static double relax_contact(const Row *row, double low, double high) {
    double change = clamp(*row->stored + (row->target - speed_of_row(row)) * row->per_pivot, low, high) - *row->stored;
    apply_impulse(row, change);
    *row->stored += change;
    return fabs(change) / row->per_pivot;
}

static double relax_contacts(const Kernel *kernel) {
    double largest = 0;
    for (int i = 0; i < kernel->contact_rows.count; i += 2) {
        const Row *normal = &kernel->contact_rows.at[i], *tangent = normal + 1;
        largest = most(largest, relax_contact(normal, 0, INFINITY));
        double grip = tangent->high * *normal->stored;
        largest = most(largest, relax_contact(tangent, -grip, grip));
    }
    return largest;
}

// Makes an island's blocks, and gives its bodies the last step's impulses along this step's rows.
static void prepare(Kernel *kernel, Island *island) {
    island->first_block = kernel->blocks.count;
    add_blocks(kernel, island->first_row, island->end_row, island->has_loop);
    island->end_block = kernel->blocks.count;
    for (int i = island->first_body; i < island->end_body; i++) {
        Body *body = kernel->jointed.at[i];
        body->frame.velocity = plus(solved_velocity(body), body->held, -1);
        body->frame.is_touched = false;
    }
    for (int i = island->first_row; i < island->end_row; i++)
        apply_impulse(&kernel->rows.at[i], kernel->rows.at[i].impulse);
}

// Whether one exact solution is all that an island needs.
static bool stands_alone(const Kernel *kernel, const Island *island) {
    bool is_alone = island->end_block - island->first_block <= 1;
    for (int i = island->first_body; i < island->end_body; i++) is_alone &= !kernel->jointed.at[i]->frame.is_touched;
    return is_alone;
}

static void add_work(Kernel *kernel, const Island *island) {
    double *work = work_of(kernel, island);
    if (*work < 0) *work *= LOSS_KEPT;
    for (int i = island->first_row; i < island->end_row; i++) {
        const Row *row = &kernel->rows.at[i];
        double arrival = inner(row->own, row->a->arrival) + inner(row->other, row->b->arrival);
        if (row->unit) *work += row->impulse * (arrival + speed_of_row(row)) / 2;
    }
}

static void remember(Kernel *kernel) {
    for (int i = 0; i < kernel->islands.count; i++) add_work(kernel, &kernel->islands.at[i]);
    for (int i = 0; i < kernel->active_joints.count; i++)
        memset(kernel->active_joints.at[i]->impulses, 0, sizeof kernel->active_joints.at[i]->impulses);
    for (int i = 0; i < kernel->others.count; i++) {
        Body *body = kernel->others.at[i];
        cp.BodySetVelocity(body->native, body->frame.velocity.linear);
        cp.BodySetAngularVelocity(body->native, body->frame.velocity.spin);
        body->frame.velocity = (Velocity){0};
    }
    for (int i = 0; i < kernel->rows.count; i++)
        apply_impulse(&kernel->rows.at[i], *kernel->rows.at[i].stored = kernel->rows.at[i].impulse);
    for (int i = 0; i < kernel->jointed.count; i++) kernel->jointed.at[i]->held = kernel->jointed.at[i]->frame.velocity;
}

void solve_joints(World *world) {
    Kernel *kernel = world->kernel;
    if (!kernel->islands.count) return;
    if (!kernel->has_rows) make_all_rows(kernel, 0);
    kernel->blocks.count = kernel->matrix.count = 0;
    for (int i = 0; i < kernel->islands.count; i++) prepare(kernel, &kernel->islands.at[i]);
    find_contacts(kernel);
    for (int i = 0; i < kernel->islands.count; i++)
        kernel->islands.at[i].is_alone = stands_alone(kernel, &kernel->islands.at[i]);
    for (int turn = 0; turn < world->def.iterations; turn++) {
        double largest = turn ? relax_contacts(kernel) : kernel->contact_rows.count ? INFINITY : 0;
        for (const Island *island = kernel->islands.at; island < kernel->islands.at + kernel->islands.count; island++) {
            for (int i = island->first_block; i < island->end_block; i++) {
                Block *block = &kernel->blocks.at[i];
                double change = island->is_alone && block->is_solved ? 0 : relax(kernel, block);
                if (!(island->is_alone && block->is_solved)) largest = most(largest, change);
            }
        }
        if (largest < STEADY * world->def.pixel) break;
    }
    remember(kernel);
}
