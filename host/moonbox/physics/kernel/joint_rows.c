// Each kind of joint, as rows: each says how fast one distance or angle may change, and what impulses it may use.
//
// Two things here keep a joint's energy right. A body moves straight for a step, and an anchor along an arc: aimed
// along the tangent, each step would lose the part of the velocity that then pulls on the joint, so a row aims along
// the chord, as RATTLE does. And a load can pull light links straight faster than a step can follow, which makes them
// zigzag: there the aim fades to the tangent, and a damper across the joint takes what the step cannot.
#include "kernel.h"

#define CALM 0.1         // radians a step, squared; the aim fades from here to twice as far
#define YIELD_RATE 17.0  // a second; how fast a joint with a `max_force` closes its error
#define NEAR_A_LIMIT 5.0 // pixels, and hundredths of a radian, beyond what two steps' speed would cover

typedef struct {
    Kernel *kernel;
    Joint *joint;
    const JointDef *def;
    Frame *a, *b;
    cpVect lever, other_lever, apart; // from each centre of mass to its anchor, and from the other's anchor to its own
    double dt, pixel, max_impulse;    // of the joint itself, and not of its motor
} Maker;

// A distance or an angle: what it is now, how it changes as the bodies move, and what a step's arcs add to it.
typedef struct {
    double value;
    Velocity own, other;
    double bend, unit;
} Measure;

static Measure along(const Maker *maker, cpVect direction, cpVect other_lever) {
    return (Measure){dot(maker->apart, direction),
                     {direction, cross(maker->lever, direction)},
                     {mul(direction, -1), -cross(other_lever, direction)},
                     0,
                     maker->pixel};
}

static Measure angle(const Maker *maker) {
    double ratio = maker->def->kind == JOINT_KIND_GEAR ? maker->def->ratio : 1;
    double value = maker->a->angle - ratio * maker->b->angle - maker->def->rest_angle;
    return (Measure){value, {{0, 0}, 1}, {{0, 0}, -ratio}, 0, 0.01};
}

static double speed_of(const Maker *maker, const Measure *measure) {
    return inner(measure->own, maker->a->velocity) + inner(measure->other, maker->b->velocity);
}

// One over the mass that a measure moves.
static double give_of(const Maker *maker, const Measure *measure) {
    return inner(measure->own, response(maker->a, measure->own)) +
           inner(measure->other, response(maker->b, measure->other));
}

static Row *add_row(const Maker *maker, int role, const Measure *measure, double low, double high) {
    Kernel *kernel = maker->kernel;
    if (kernel->rows.count == kernel->rows.capacity)
        kernel->rows.at = list_grown(kernel->rows.at, &kernel->rows.capacity, sizeof(Row));
    Row *row = &kernel->rows.at[kernel->rows.count++];
    row->a = maker->a, row->b = maker->b;
    row->own = measure->own, row->other = measure->other;
    row->aim = measure->bend ? -measure->bend / maker->dt : 0;
    row->low = low, row->high = high;
    row->stored = &maker->joint->impulses[role];
    row->impulse = clamp(*row->stored, low, high);
    row->target = row->softness = row->error = row->unit = 0;
    row->is_paired = row->resists_passes = false;
    return row;
}

// A joint that may exert only so much cannot be put in place, and closes through its velocity.
static void close_error(const Maker *maker, Row *row, double error, double unit) {
    if (maker->max_impulse < INFINITY) row->target -= error * (1 - exp(-YIELD_RATE * maker->dt)) / maker->dt;
    else row->error = error, row->unit = unit;
}

static Row *hold(const Maker *maker, int role, Measure measure, double at) {
    Row *row = add_row(maker, role, &measure, -maker->max_impulse, maker->max_impulse);
    close_error(maker, row, measure.value - at, measure.unit);
    return row;
}

// Lets a measure reach the nearer limit in the next step, and go no further.
static void keep_within(const Maker *maker, Measure measure, double low, double high) {
    if (low == high) {
        hold(maker, ROW_LIMIT, measure, low);
        return;
    }
    double step = speed_of(maker, &measure) * maker->dt, borne = maker->joint->impulses[ROW_LIMIT];
    bool is_high =
        measure.value > high || (measure.value >= low && high - measure.value - step < measure.value + step - low);
    double room = is_high ? high - measure.value : measure.value - low, sign = is_high ? 1 : -1;
    if (!borne && room > 2 * fabs(step) + NEAR_A_LIMIT * measure.unit) return;
    Row *row = add_row(maker, ROW_LIMIT, &measure, is_high ? -maker->max_impulse : 0, is_high ? 0 : maker->max_impulse);
    if (room > 0) row->target += sign * room / maker->dt;
    if (room < 0 || maker->max_impulse == INFINITY) close_error(maker, row, -sign * room, measure.unit);
}

static void add_motor(const Maker *maker, Measure measure, bool stops_at_limits) {
    const JointDef *def = maker->def;
    if (!def->is_driven) return;
    double rate = def->rate, most_impulse = def->max_force * maker->dt;
    if (stops_at_limits && def->is_limited)
        rate = clamp(rate, least((def->limits.x - measure.value) / maker->dt, 0),
                     most((def->limits.y - measure.value) / maker->dt, 0));
    Row *row = add_row(maker, ROW_MOTOR, &measure, -most_impulse, most_impulse);
    row->target = rate;
    row->resists_passes = !def->is_limited || (def->limits.x <= measure.value && measure.value <= def->limits.y);
}

// It pulls by where it is, no more stiffly than a step can follow. Its damper goes by the speed that the step ends
// with.
static void add_spring(const Maker *maker, Measure measure, double rest) {
    const JointDef *def = maker->def;
    if (!def->stiffness && !def->damping) return;
    double give = give_of(maker, &measure), dt = maker->dt;
    double impulse = give ? least(def->stiffness, 1 / (give * dt * dt)) * (rest - measure.value) * dt : 0;
    double damping = give ? least(expm1(least(def->damping * dt * give, 20)) / give, 1e30) : 0;
    Row *row = add_row(maker, ROW_SPRING, &measure, damping ? -INFINITY : impulse, damping ? INFINITY : impulse);
    row->softness = damping ? 1 / damping : 0;
    row->target = impulse * row->softness;
    row->aim = 0;
}

// `stiffness` is what the joint's load gives a measure that is otherwise free, times a step squared.
static void steady(const Maker *maker, Measure measure, double stiffness) {
    double unrest = stiffness * give_of(maker, &measure);
    if (!(unrest > 1)) return;
    Row *row = add_row(maker, ROW_STEADY, &measure, -INFINITY, INFINITY);
    row->softness = 2 / (stiffness * (1 - 1 / unrest) * most(1, unrest / 32));
    row->resists_passes = true;
}

static double turn_of(const Frame *frame, cpVect lever, double dt) {
    return same(lever, vec(0, 0)) ? 0 : frame->velocity.spin * frame->velocity.spin * dt * dt;
}

// How much a unit of impulse on an anchor adds to the square of its body's turn in a step.
static double sway_of(const Frame *frame, cpVect lever, double dt) {
    if (!frame->per_moment) return 0;
    double lever_squared = dot(lever, lever), gives = frame->per_mass + frame->per_moment * lever_squared;
    return sqrt(lever_squared) * frame->per_mass * frame->per_moment / gives * dt;
}

// How far the anchors leave their tangents in a step, the one from the other; and the share of that to aim for.
static cpVect bend_of(const Maker *maker, double load, double turn, double sway, double *share) {
    double own = turn_of(maker->a, maker->lever, maker->dt), others = turn_of(maker->b, maker->other_lever, maker->dt);
    sway += sway_of(maker->a, maker->lever, maker->dt) + sway_of(maker->b, maker->other_lever, maker->dt);
    *share = clamp(2 - most(most(turn, most(own, others)), sway * load) / CALM, 0, 1);
    return sub(mul(maker->other_lever, others / 2), mul(maker->lever, own / 2));
}

static void hold_point(const Maker *maker, bool can_turn) {
    double share, load = length(vec(maker->joint->impulses[ROW_ALONG], maker->joint->impulses[ROW_ACROSS]));
    cpVect bend = bend_of(maker, load, 0, 0, &share);
    Measure x = along(maker, vec(1, 0), maker->other_lever), y = along(maker, vec(0, 1), maker->other_lever);
    x.bend = share * bend.x;
    y.bend = share * bend.y;
    hold(maker, ROW_ALONG, x, 0)->is_paired = maker->max_impulse < INFINITY;
    hold(maker, ROW_ACROSS, y, 0);
    if (!can_turn || share == 1) return;
    double shorter =
        least(dot(maker->lever, maker->lever), maker->b->per_mass ? dot(maker->other_lever, maker->other_lever) : 0);
    steady(maker, angle(maker), load * sqrt(shorter) * maker->dt);
}

static double load_of(const Maker *maker) {
    return fabs(maker->joint->impulses[ROW_ALONG] + maker->joint->impulses[ROW_LIMIT]);
}

// From anchor to anchor.
static Measure span_of(const Maker *maker) {
    cpVect direction = unit(maker->apart);
    Measure measure = along(maker, direction, maker->other_lever);
    Measure across = along(maker, perp(direction), maker->other_lever);
    double span = most(measure.value, 1e-3 * maker->pixel), turn = speed_of(maker, &across) * maker->dt / span, share;
    double sway = (maker->a->per_mass + maker->b->per_mass) / span * maker->dt;
    cpVect bend = bend_of(maker, load_of(maker), turn * turn, sway, &share);
    measure.bend = share * (dot(bend, direction) + turn * turn * span / 2);
    return measure;
}

static Measure distance(const Maker *maker) {
    Measure measure = span_of(maker), across = along(maker, perp(measure.own.linear), maker->other_lever);
    steady(maker, across, load_of(maker) / most(measure.value, 1e-3 * maker->pixel) * maker->dt);
    return measure;
}

// The axis is the other's, so that is pushed where this one's anchor is.
static Measure add_rail(const Maker *maker) {
    const JointDef *def = maker->def;
    cpVect axis = rotate(def->axis, maker->b->rotation), to_anchor = add(maker->other_lever, maker->apart);
    Measure travel = along(maker, axis, to_anchor);
    hold(maker, ROW_ACROSS, along(maker, perp(axis), to_anchor), 0);
    add_spring(maker, travel, 0);
    if (def->is_limited) keep_within(maker, travel, def->limits.x, def->limits.y);
    return travel;
}

// One end of a pulley's rope, as if it were a joint of its own to its wheel.
static Maker fall_of(Maker maker, Frame *frame, cpVect lever, cpVect wheel) {
    maker.a = frame, maker.b = &maker.kernel->ground;
    maker.lever = lever, maker.other_lever = vec(0, 0), maker.apart = sub(add(frame->centre, lever), wheel);
    return maker;
}

static Measure scaled(Measure measure, double factor) {
    return (Measure){.value = measure.value * factor,
                     .own = {mul(measure.own.linear, factor), measure.own.spin * factor},
                     .bend = measure.bend * factor};
}

// When the heavier end has taken all the rope, the lighter is pinned to its wheel. Its pull would otherwise reverse
// each time that it passed the wheel, and it would orbit there while the heavier fell.
static void add_pulley(const Maker *maker) {
    const JointDef *def = maker->def;
    Maker ends[] = {fall_of(*maker, maker->a, maker->lever, def->wheel),
                    fall_of(*maker, maker->b, maker->other_lever, def->other_wheel)};
    Measure falls[] = {span_of(&ends[0]), scaled(span_of(&ends[1]), def->ratio)};
    int light = maker->b->per_mass * def->ratio > maker->a->per_mass;
    double rope_left = (def->length - falls[!light].value) / (light ? def->ratio : 1);
    if (rope_left < PULLEY_RADIUS * maker->pixel && ends[light].a->per_mass) {
        hold(&ends[light], ROW_STEADY, along(&ends[light], vec(1, 0), vec(0, 0)), 0);
        hold(&ends[light], ROW_TURN, along(&ends[light], vec(0, 1), vec(0, 0)), 0);
        falls[light] = scaled(falls[light], 0);
    }
    Measure rope = {falls[0].value + falls[1].value, falls[0].own, falls[1].own, falls[0].bend + falls[1].bend,
                    maker->pixel};
    keep_within(maker, rope, -INFINITY, def->length);
}

static void add_rows(Maker *maker) {
    const JointDef *def = maker->def;
    bool limits_itself = def->kind == JOINT_KIND_WELD || def->kind == JOINT_KIND_DISTANCE ||
                         def->kind == JOINT_KIND_ROPE || def->kind == JOINT_KIND_GEAR || def->kind == JOINT_KIND_PULLEY;
    maker->max_impulse = limits_itself ? def->max_force * maker->dt : INFINITY;
    switch ((int)def->kind) {
    case JOINT_KIND_PIVOT:
        hold_point(maker, true);
        add_motor(maker, angle(maker), true);
        add_spring(maker, angle(maker), 0);
        if (def->is_limited) keep_within(maker, angle(maker), def->limits.x, def->limits.y);
        break;
    case JOINT_KIND_WELD:
        hold_point(maker, def->stiffness != 0);
        if (def->stiffness) add_spring(maker, angle(maker), 0);
        else hold(maker, ROW_TURN, angle(maker), 0);
        break;
    case JOINT_KIND_DISTANCE:
        if (def->is_limited) keep_within(maker, distance(maker), def->limits.x, def->limits.y);
        else if (def->length) hold(maker, ROW_ALONG, distance(maker), def->length);
        else hold_point(maker, false);
        break;
    case JOINT_KIND_ROPE: keep_within(maker, distance(maker), -INFINITY, def->length); break;
    case JOINT_KIND_SPRING: {
        Measure span = distance(maker);
        add_spring(maker, span, def->length);
        if (def->is_limited) keep_within(maker, span, def->limits.x, def->limits.y);
        break;
    }
    case JOINT_KIND_SLIDER:
        hold(maker, ROW_TURN, angle(maker), 0);
        add_motor(maker, add_rail(maker), true);
        break;
    case JOINT_KIND_WHEEL:
        add_rail(maker);
        add_motor(maker, angle(maker), false);
        break;
    case JOINT_KIND_MOTOR: add_motor(maker, angle(maker), false); break;
    case JOINT_KIND_GEAR: hold(maker, ROW_TURN, angle(maker), 0); break;
    case JOINT_KIND_PULLEY: add_pulley(maker); break;
    }
}

// Adds a joint's rows to the kernel's, for its bodies' frames as they are.
void add_joint_rows(Kernel *kernel, Joint *joint) {
    Body *body = joint->ends[0], *other = joint->ends[1];
    Maker maker = {.kernel = kernel,
                   .joint = joint,
                   .def = &joint->def,
                   .a = &body->frame,
                   .b = other ? &other->frame : &kernel->ground,
                   .dt = body->world->dt,
                   .pixel = body->world->def.pixel};
    maker.lever = rotate(sub(joint->def.anchor, body->def.centre), maker.a->rotation);
    maker.other_lever = rotate(sub(joint->def.other_anchor, other ? other->def.centre : vec(0, 0)), maker.b->rotation);
    maker.apart = sub(add(maker.a->centre, maker.lever), add(maker.b->centre, maker.other_lever));
    add_rows(&maker);
}
