// Keeps fast bodies from passing through things, which Chipmunk has no defence against. A move that would take a body
// deep into something is cut short just inside it, where the solver finds it at full speed.
#include "kernel.h"

#define BITE 0.3    // pixels; how far into an obstacle a body is put, so that Chipmunk sees the contact
#define LEEWAY 0.02 // pixels that a body may sink beyond where it is; the solver pushes it back out as far in a step
#define MOST_SLIDES 3
#define CLIP 1.0    // pixels of a corner that the solver may push a body off
#define ALIGNED 0.9 // the cosine between two normals that are much the same

static void cut(Body *body, cpVect move) {
    if (same(body->move, move)) return;
    body->move = move;
    body->is_adjusted = true;
    if (body->joints) body->kernel->has_rows = false;
}

static cpVect move_of(const Body *body) { return body->awake_at >= 0 ? body->move : vec(0, 0); }

static cpBB path_of(const Body *body) {
    cpVect from = motion_of(body)->position;
    return grown(box_of(from, add(from, move_of(body))), body->reach);
}

static bool is_sensed(const Encounter *each) { return each->mover->def->sensor || each->obstacle->def->sensor; }

static bool is_wall(const Encounter *each) {
    return !(is_sensed(each) || each->mover->def->one_way || each->obstacle->def->one_way);
}

static bool blocks(const Encounter *each, Gap hit) {
    if (is_wall(each) || is_sensed(each)) return is_wall(each);
    return each->start.distance > -LANDING_DEPTH * each->mover->body->world->def.pixel &&
           (each->obstacle->def->one_way ? hit.normal.y : -hit.normal.y) >= LEAST_UPWARD;
}

static bool meets(const Encounter *each, cpVect move, double depth, double *fraction, Gap *hit) {
    *hit = each->start;
    return hull_cast(hull_of(each->mover), hull_of(each->obstacle), hit, move, depth, fraction);
}

static void add_encounters(Body *body, Part *obstacle, double distance) {
    if (body->joints && are_joined_apart(body, obstacle->body)) return;
    for (Part *part = body->own.parts; part < body->own.parts + body->own.count; part++) {
        Encounter each = {.mover = part, .obstacle = obstacle};
        if (!can_collide(part->def, obstacle->def) || (is_sensed(&each) && !body->def.bullet)) continue;
        if (!boxes_meet(grown(hull_of(part)->box, distance), hull_of(obstacle)->box)) continue;
        each.start = hull_gap(hull_of(part), hull_of(obstacle), vec(0, 0));
        PUSH(body->kernel->encounters, each);
    }
}

// Turns a move along the deepest of the touched things that it would go `depth` into, and so on.
static cpVect slide(const Kernel *kernel, cpVect move, double depth) {
    for (int slides = 0; slides < MOST_SLIDES; slides++) {
        const Encounter *deepest = NULL;
        for (int i = 0; i < kernel->encounters.count; i++) {
            const Encounter *each = &kernel->encounters.at[i];
            double fraction;
            Gap hit;
            if (each->start.distance < (deepest ? deepest->start.distance : 0) && blocks(each, each->start) &&
                meets(each, move, depth, &fraction, &hit))
                deepest = each;
        }
        if (!deepest) return move;
        move = sub(move, mul(deepest->start.normal, dot(move, deepest->start.normal)));
    }
    return vec(0, 0);
}

static void note_trip(const Encounter *each, cpVect move, double distance) {
    double fraction;
    Gap hit;
    if (!is_sensed(each) || each->start.distance < 0 || !meets(each, move, 0, &fraction, &hit)) return;
    const Hull *hull = hull_of(each->mover);
    cpVect normal = mul(hit.normal, -1), tip = hull->points[0];
    for (int i = 1; i < hull->count; i++)
        if (dot(hull->points[i], normal) > dot(tip, normal)) tip = hull->points[i];
    cpVect point = add(add(tip, mul(normal, hull->radius)), mul(move, fraction));
    PUSH(each->mover->body->kernel->trips, (Trip){each->mover, each->obstacle, point, normal, distance * fraction});
}

// Whether a move ends over `depth` into a corner, and nearer to another of its sides than to the one that it came in by.
// The solver would push the body out that way: off a ledge that it has landed on, or into a gap too narrow for it.
static bool clips(const Encounter *each, cpVect move, double depth) {
    Gap hit, end = hull_gap(hull_of(each->mover), hull_of(each->obstacle), move);
    double fraction;
    return end.distance < -depth && meets(each, move, 0, &fraction, &hit) && dot(hit.normal, end.normal) < ALIGNED;
}

// Slides a move along what the body touches among the encounters, and gives the fraction of it that is then free. What
// the body would go less than its stride into, such as the next tile of a floor, is left to the solver.
static double limit(Body *body, cpVect *move) {
    Kernel *kernel = body->kernel;
    if (!kernel->encounters.count) return 1;
    const Encounter *first = kernel->encounters.at, *end = first + kernel->encounters.count;
    double pixel = body->world->def.pixel, sunk = 0, free_part = 1, fraction;
    for (const Encounter *each = first; each < end; each++)
        if (blocks(each, each->start)) sunk = most(sunk, -each->start.distance);
    double depth = most(body->stride, sunk) + LEEWAY * pixel;
    *move = slide(kernel, *move, depth);
    for (const Encounter *each = first; each < end; each++) {
        Gap hit;
        cpVect left = mul(*move, free_part);
        if (each->start.distance >= 0 &&
            (meets(each, left, depth, &fraction, &hit) || clips(each, left, sunk + CLIP * pixel)) &&
            meets(each, *move, least(BITE * pixel, body->stride / 2), &fraction, &hit) && blocks(each, hit))
            free_part = least(free_part, fraction);
    }
    for (const Encounter *each = first; body->def.bullet && each < end; each++)
        note_trip(each, mul(*move, free_part), length(move_of(body)) * free_part);
    return free_part;
}

// A thin body can spin so deep into a wall that the solver's way out is through it. So the middle of a part never
// enters one: the body stays where it was, and stops turning.
static void stop_at_crossing(Body *body, const Encounter *wall) {
    Motion *motion = motion_of(body);
    const Hull *obstacle = hull_of(wall->obstacle), *hull = hull_of(wall->mover);
    cpVect from = middle_of(hull->points, hull->count), inner = middle_of(corners_of(wall->mover), hull->count);
    cpVect to = add(add(motion->position, body->move), rotate(inner, heading(body->angle)));
    if (!hull_is_entered(obstacle, from, to)) return;
    Gap outside = hull_gap(&(Hull){.count = 1, .points = &from}, obstacle, vec(0, 0));
    body->move = vec(0, 0);
    body->angle = motion->angle;
    body->is_adjusted = true;
    body->kernel->has_rows = false;
    motion->velocity = sub(motion->velocity, mul(outside.normal, least(dot(motion->velocity, outside.normal), 0)));
    cp.BodySetVelocity(body->native, motion->velocity);
    cp.BodySetAngularVelocity(body->native, motion->spin = 0);
}

static void stop_at_statics(Body *body, double turn) {
    Kernel *kernel = body->kernel;
    find_parts(kernel, body->world->statics, path_of(body));
    kernel->encounters.count = 0;
    for (int i = 0; i < kernel->found.count; i++) add_encounters(body, kernel->found.at[i], length(body->move) + turn);
    cpVect move = body->move;
    double fraction = limit(body, &move);
    cut(body, mul(move, fraction));
    for (int i = 0; i < kernel->encounters.count; i++) {
        const Encounter *each = &kernel->encounters.at[i];
        if (is_wall(each) && (turn > 0 || body->is_adjusted || each->start.distance < 0)) stop_at_crossing(body, each);
    }
}

static void stop_at_contact(cpBody *native, cpArbiter *arbiter, void *wish) {
    bool is_first = arbiter->body_a == native;
    const Body *other = part_of(is_first ? arbiter->b : arbiter->a)->body;
    cpVect normal = mul(arbiter->n, is_first ? 1 : -1), *move = wish;
    double room = other->awake_at < 0 ? 0 : most(dot(motion_of(other)->velocity, normal), 0) * other->world->dt;
    double excess = dot(*move, normal) - room;
    if (excess > LEEWAY * other->world->def.pixel) *move = sub(*move, mul(normal, excess));
}

// A body whose velocity is set in every tick would otherwise work its way through what it presses on.
static void stop_at_contacts(Body *body) {
    cpVect wish = mul(motion_of(body)->velocity, body->world->dt), allowed = wish;
    cp.BodyEachArbiter(body->native, stop_at_contact, &allowed);
    if (!same(wish, allowed)) cut(body, add(body->move, sub(allowed, wish)));
}

static bool is_fast(const Body *body) { return dot(move_of(body), move_of(body)) > body->stride * body->stride; }

static int by_left(const void *left, const void *right) {
    const Path *a = left, *b = right;
    return a->box.l != b->box.l ? COMPARE(a->box.l, b->box.l) : COMPARE(a->body->order, b->body->order);
}

static void add_target(Body *bullet, Body *other) {
    Kernel *kernel = bullet->kernel;
    if (other == bullet || is_static(other) || other->mark == kernel->marks) return;
    other->mark = kernel->marks;
    PUSH(kernel->others, other);
}

// Puts in `others` the bodies that can move and that may cross a bullet's path. No path is wider than `widest`.
static void find_targets(Body *bullet, double widest) {
    Kernel *kernel = bullet->kernel;
    cpBB box = path_of(bullet);
    kernel->marks++;
    kernel->others.count = kernel->found.count = 0;
    if (is_fast(bullet)) find_parts(kernel, bullet->world->space, box);
    for (int i = 0; i < kernel->found.count; i++) add_target(bullet, kernel->found.at[i]->body);
    int low = 0;
    for (int high = kernel->paths.count; low < high;) {
        int middle = (low + high) / 2;
        if (kernel->paths.at[middle].box.l < box.l - widest) low = middle + 1;
        else high = middle;
    }
    for (; low < kernel->paths.count && kernel->paths.at[low].box.l <= box.r; low++)
        if (boxes_meet(kernel->paths.at[low].box, box)) add_target(bullet, kernel->paths.at[low].body);
}

static void stop_bullet(Body *bullet) {
    Kernel *kernel = bullet->kernel;
    Body *struck = NULL;
    double soonest = INFINITY;
    cpVect closing = {0, 0};
    for (int i = 0; i < kernel->others.count; i++) {
        Body *other = kernel->others.at[i];
        cpVect whole = sub(move_of(bullet), move_of(other)), move = whole;
        kernel->encounters.count = 0;
        for (int j = 0; j < other->own.count; j++) add_encounters(bullet, &other->own.parts[j], length(move));
        double fraction = limit(bullet, &move), when = same(move, whole) ? fraction : 0;
        if (same(mul(move, fraction), whole) || when > soonest || (when == soonest && other->order > struck->order))
            continue;
        struck = other, soonest = when, closing = mul(move, fraction);
    }
    if (!struck) return;
    bool is_stopped = is_fast(struck) && is_dynamic(struck); // they meet on the way, not where it ends
    if (is_stopped) cut(struck, mul(struck->move, soonest));
    if (is_stopped) stop_at_statics(struck, 0);
    if (bullet->awake_at < 0) return;
    cut(bullet, add(move_of(struck), closing));
    stop_at_statics(bullet, 0);
}

static void stop_bullets(World *world) {
    Kernel *kernel = world->kernel;
    double widest = 0;
    for (int i = 0; i < kernel->paths.count; i++)
        widest = most(widest, kernel->paths.at[i].box.r - kernel->paths.at[i].box.l);
    SORT(kernel->paths, by_left);
    for (int i = 0; i < world->awake.count; i++) {
        Body *bullet = world->awake.at[i];
        if (!bullet->def.bullet || !is_dynamic(bullet)) continue;
        find_targets(bullet, widest);
        stop_bullet(bullet);
    }
}

// Cuts the `move` of each awake body that needs it, and notes the sensors that bullets pass.
void sweep(World *world) {
    Kernel *kernel = world->kernel;
    kernel->paths.count = kernel->trips.count = 0;
    for (int i = 0; i < world->awake.count; i++) {
        Body *body = world->awake.at[i];
        if (body->is_driven) stop_at_contacts(body);
        body->is_driven = false;
        double turn = least(fabs(body->angle - motion_of(body)->angle), 2) * body->swing;
        if (world->static_part_count && is_dynamic(body) && (is_fast(body) || turn > body->stride))
            stop_at_statics(body, turn);
        if (world->bullet_count && is_fast(body)) PUSH(kernel->paths, (Path){path_of(body), body});
    }
    if (kernel->paths.count) stop_bullets(world);
    for (int i = 0; i < kernel->trips.count; i++) {
        const Trip *trip = &kernel->trips.at[i];
        const Body *bullet = trip->bullet->body;
        if (length(bullet->move) >= trip->distance && (bullet->def.hears || trip->sensor->body->def.hears))
            note_touch(trip->bullet, trip->sensor, NULL, trip->point, trip->normal);
    }
}
