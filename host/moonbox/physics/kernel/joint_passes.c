// Closes joints by moving their bodies, after those have moved and before the solver runs. Chipmunk would close them
// through their velocities, which pumps energy into welds and chains.
#include "kernel.h"

#define PASSES 3
#define CLOSE_ENOUGH 1e-3  // pixels, and hundredths of a radian
#define LONGEST_MOVE 20.0  // pixels in a pass, and hundredths of a radian
#define PAST_A_LIMIT 0.05  // the same; a joint is left this far past a limit, since Chipmunk holds it only there

// One number that should be 0, and how it changes as the two bodies move. The other body's normal is the opposite.
typedef struct { double error; cpVect normal; double turn, other_turn; } Row;

typedef struct {
    Frame *own, *other;
    cpVect lever, other_lever, apart; // from each centre of mass to its anchor, and from the other's anchor to its own
    double pixel;
    int count;
    Row rows[3];
} Block;

// One that may exert only so much cannot be put in place.
bool is_held_by_passes(const JointDef *def) {
    bool limits_motor = def->kind == JOINT_KIND_PIVOT || def->kind == JOINT_KIND_SLIDER || def->kind == JOINT_KIND_WHEEL;
    return def->max_force == INFINITY || limits_motor || def->kind == JOINT_KIND_SPRING;
}

static void add_along(Block *block, cpVect normal, double error, cpVect other_lever) {
    block->rows[block->count++] = (Row){error, normal, cross(block->lever, normal), cross(other_lever, normal)};
}

static void add_point(Block *block) {
    add_along(block, vec(1, 0), block->apart.x, block->other_lever);
    add_along(block, vec(0, 1), block->apart.y, block->other_lever);
}

static void add_turn(Block *block, double error, double ratio) {
    block->rows[block->count++] = (Row){error, {0, 0}, 1, ratio};
}

static double past(double value, double low, double high, double slop) {
    return value - clamp(value, low - PAST_A_LIMIT * slop, high + PAST_A_LIMIT * slop);
}

static void add_length(Block *block, double low, double high) {
    double error = past(length(block->apart), low, high, low == high ? 0 : block->pixel);
    if (error) add_along(block, unit(block->apart), error, block->other_lever);
}

static void add_rail(Block *block, const JointDef *def) {
    cpVect axis = rotate(def->axis, block->other->rotation), to_anchor = add(block->other_lever, block->apart);
    add_along(block, perp(axis), dot(block->apart, perp(axis)), to_anchor);
    double error = def->is_limited ? past(dot(block->apart, axis), def->limits.x, def->limits.y, block->pixel) : 0;
    if (error) add_along(block, axis, error, to_anchor);
}

static void add_rows(Block *block, const JointDef *def) {
    double angle = block->own->angle - def->ratio * block->other->angle - def->rest_angle;
    switch ((int)def->kind) {
    case JOINT_KIND_PIVOT:
        add_point(block);
        angle = def->is_limited ? past(angle, def->limits.x, def->limits.y, 0.01) : 0;
        if (angle) add_turn(block, angle, 1);
        break;
    case JOINT_KIND_WELD:
        add_point(block);
        if (!def->stiffness) add_turn(block, angle, 1);
        break;
    case JOINT_KIND_DISTANCE:
        if (def->is_limited) add_length(block, def->limits.x, def->limits.y);
        else if (def->length) add_length(block, def->length, def->length);
        else add_point(block);
        break;
    case JOINT_KIND_ROPE: add_length(block, -INFINITY, def->length); break;
    case JOINT_KIND_SPRING:
        if (def->is_limited) add_length(block, def->limits.x, def->limits.y);
        break;
    case JOINT_KIND_SLIDER:
        add_rail(block, def);
        add_turn(block, angle, 1);
        break;
    case JOINT_KIND_WHEEL: add_rail(block, def); break;
    case JOINT_KIND_GEAR: add_turn(block, angle, def->ratio); break;
    }
}

static void shift(Frame *frame, cpVect push, double turn) {
    frame->centre = add(frame->centre, mul(push, frame->per_mass));
    if (!turn || !frame->per_moment) return;
    frame->angle += turn * frame->per_moment;
    frame->rotation = heading(frame->angle);
}

// Finds the pushes that zero all of a block's rows at once, by Gaussian elimination, and applies them.
static void solve(const Block *block, double share) {
    const Frame *own = block->own, *other = block->other;
    double matrix[3][3], pushes[3], diagonal[3];
    int count = block->count;
    for (int i = 0; i < count; i++) {
        const Row *a = &block->rows[i];
        pushes[i] = -a->error * share;
        for (const Row *b = block->rows; b < block->rows + count; b++)
            matrix[i][b - block->rows] = (own->per_mass + other->per_mass) * dot(a->normal, b->normal) +
                own->per_moment * a->turn * b->turn + other->per_moment * a->other_turn * b->other_turn;
        diagonal[i] = matrix[i][i];
    }
    for (int i = 0; i < count; i++) {
        bool is_free = !(matrix[i][i] > 1e-12 * diagonal[i]); // nothing can move that way, or another row says the same
        if (is_free) matrix[i][i] = INFINITY;
        for (int j = i + 1; j < count; j++) {
            double factor = matrix[j][i] / matrix[i][i];
            for (int k = i + 1; k < count; k++) matrix[j][k] -= factor * matrix[i][k];
            pushes[j] -= factor * pushes[i];
        }
    }
    Row total = {0};
    for (int i = count - 1; i >= 0; i--) {
        for (int k = i + 1; k < count; k++) pushes[i] -= matrix[i][k] * pushes[k];
        pushes[i] /= matrix[i][i];
        total.normal = add(total.normal, mul(block->rows[i].normal, pushes[i]));
        total.turn += block->rows[i].turn * pushes[i];
        total.other_turn += block->rows[i].other_turn * pushes[i];
    }
    shift(block->own, total.normal, total.turn);
    shift(block->other, mul(total.normal, -1), -total.other_turn);
}

// Gives whether the joint was open.
static bool close_joint(const Joint *joint, double pixel) {
    Body *body = joint->ends[0], *other = joint->ends[1];
    Frame ground = {.rotation = {1, 0}};
    Block block = {.own = &body->frame, .other = other ? &other->frame : &ground, .pixel = pixel};
    block.lever = rotate(sub(joint->def.anchor, body->def.centre), block.own->rotation);
    block.other_lever = rotate(sub(joint->def.other_anchor, other ? other->def.centre : vec(0, 0)), block.other->rotation);
    block.apart = sub(add(block.own->centre, block.lever), add(block.other->centre, block.other_lever));
    add_rows(&block, &joint->def);
    double worst = 0;
    for (const Row *row = block.rows; row < block.rows + block.count; row++)
        worst = most(worst, fabs(row->error) / (same(row->normal, vec(0, 0)) ? 0.01 : pixel));
    if (worst < CLOSE_ENOUGH) return false;
    solve(&block, least(LONGEST_MOVE / worst, 1));
    body->is_adjusted |= is_dynamic(body);
    if (other) other->is_adjusted |= is_dynamic(other);
    return true;
}

static void take_frame(Body *body) {
    const Motion *motion = motion_of(body);
    Frame *frame = &body->frame;
    frame->angle = is_static(body) ? motion->angle : body->angle;
    frame->rotation = heading(frame->angle);
    frame->centre = add(motion->position, rotate(body->def.centre, frame->rotation));
    if (!is_static(body)) frame->centre = add(frame->centre, body->move);
    frame->per_mass = is_dynamic(body) ? 1 / body->def.mass : 0;
    frame->per_moment = is_dynamic(body) ? 1 / body->def.moment : 0;
}

// Changes the `move` and the `angle` of the bodies of the active joints.
void close_joints(World *world) {
    Kernel *kernel = world->kernel;
    Bodies *bodies = &kernel->others;
    uint64_t mark = ++kernel->marks;
    bodies->count = 0;
    for (int i = 0; i < 2 * kernel->active_joints.count; i++) {
        Body *body = kernel->active_joints.at[i / 2]->ends[i % 2];
        if (!body || body->mark == mark) continue;
        body->mark = mark;
        take_frame(body);
        PUSH(*bodies, body);
    }
    bool is_open = true;
    for (int pass = 0; pass < PASSES && is_open; pass++) {
        is_open = false;
        for (int i = 0; i < kernel->active_joints.count; i++) {
            const Joint *joint = kernel->active_joints.at[i];
            if (is_held_by_passes(&joint->def)) is_open |= close_joint(joint, world->def.pixel);
        }
    }
    for (int i = 0; i < bodies->count; i++) {
        Body *body = bodies->at[i];
        if (!body->is_adjusted) continue;
        body->angle = body->frame.angle;
        body->move = sub(sub(body->frame.centre, rotate(body->def.centre, body->frame.rotation)), motion_of(body)->position);
    }
}
