// What is where. Each query tests real outlines, leaves its rows in the RESULTS column, and gives their size.
#include <float.h>

#include "kernel.h"

#define ON_THE_EDGE 1e-9 // pixels
#define MOST_LEGS 32     // boxes along a thick ray, since one round a long diagonal would hold the whole level

static int by_order(const void *left, const void *right) {
    return COMPARE((*(Body *const *)left)->order, (*(Body *const *)right)->order);
}

static void begin(Kernel *kernel) {
    kernel->marks++;
    kernel->others.count = kernel->results.count = 0;
}

static bool is_listed(const Body *body) { return body->mark == body->kernel->marks; }

static void list(Body *body) {
    body->mark = body->kernel->marks;
    PUSH(body->kernel->others, body);
}

// The slots of the listed bodies, in creation order.
static int deliver_bodies(Kernel *kernel) {
    SORT(kernel->others, by_order);
    for (int i = 0; i < kernel->others.count; i++) PUSH(kernel->results, kernel->others.at[i]->slot);
    return deliver(kernel, COLUMN_RESULTS);
}

// The bodies that a hull reaches, in one world, or in all for a `number` of 0.
static int find_overlapping(Kernel *kernel, double number, const Hull *hull) {
    begin(kernel);
    for (int at = number ? (int)number - 1 : 0; at < (number ? number : kernel->worlds.count); at++) {
        const World *world = kernel->worlds.at[at];
        double edge = ON_THE_EDGE * world->def.pixel;
        find_parts(kernel, world->space, grown(hull->box, edge));
        for (int i = 0; i < kernel->found.count; i++) {
            Part *part = kernel->found.at[i];
            if (!is_listed(part->body) && hull_gap(hull, hull_of(part), vec(0, 0)).distance < edge) list(part->body);
        }
    }
    return deliver_bodies(kernel);
}

API int kernel_near(Kernel *kernel, double world, double x, double y, double radius) {
    cpVect centre = {x, y};
    return find_overlapping(kernel, world, &(Hull){1, radius, &centre, NULL, grown(box_of(centre, centre), radius)});
}

API int kernel_in_box(Kernel *kernel, double world, double x1, double y1, double x2, double y2) {
    cpBB box = box_of(vec(x1, y1), vec(x2, y2));
    cpVect corners[] = {{box.l, box.b}, {box.r, box.b}, {box.r, box.t}, {box.l, box.t}};
    cpVect normals[] = {{-1, 0}, {0, -1}, {1, 0}, {0, 1}};
    return find_overlapping(kernel, world, &(Hull){4, 0, corners, normals, box});
}

static void note_contact(cpBody *native, cpArbiter *arbiter, void *data) {
    bool is_first = arbiter->body_a == native;
    const Part *other = part_of(is_first ? arbiter->b : arbiter->a);
    cpVect (*point_on_own)(cpArbiter *, int) = is_first ? cp.ArbiterGetPointA : cp.ArbiterGetPointB;
    cpVect point = mul(add(point_on_own(arbiter, 0), point_on_own(arbiter, arbiter->count - 1)), 0.5);
    cpVect normal = mul(arbiter->n, is_first ? -1 : 1);
    PUSH(((Kernel *)data)->hits, (Found){other, {other->body->slot, point.x, point.y, normal.x, normal.y, 0}});
}

static void find_contacts(Kernel *kernel, const Body *body) {
    kernel->hits.count = 0;
    if (body) cp.BodyEachArbiter(body->native, note_contact, kernel);
}

static int by_fraction(const void *left, const void *right) {
    const Found *a = left, *b = right;
    if (a->hit.fraction != b->hit.fraction) return COMPARE(a->hit.fraction, b->hit.fraction);
    if (a->part->body != b->part->body) return COMPARE(a->part->body->order, b->part->body->order);
    return COMPARE(a->part->id, b->part->id);
}

static void add_result(Kernel *kernel, const Hit *hit) {
    for (size_t i = 0; i < sizeof *hit / sizeof(double); i++) PUSH(kernel->results, ((const double *)hit)[i]);
}

// Bodies' solid contacts of the last step, sleepers' too. For each body: how many it has, and then a Hit for each,
// whose normal is toward the body. A slot of -1 has none.
API int kernel_contacts(Kernel *kernel, const double *slots, double count) {
    begin(kernel);
    for (int at = 0; at < count; at++) {
        find_contacts(kernel, slots[at] < 0 ? NULL : kernel->bodies[(int)slots[at]]);
        SORT(kernel->hits, by_fraction);
        PUSH(kernel->results, kernel->hits.count);
        for (int i = 0; i < kernel->hits.count; i++) add_result(kernel, &kernel->hits.at[i].hit);
    }
    return deliver(kernel, COLUMN_RESULTS);
}

static bool passes_through(const Part *part, const Part *other) {
    const Kernel *kernel = part->body->kernel;
    if (!can_collide(part->def, other->def) || are_joined_apart(part->body, other->body)) return true;
    if (part->def->sensor || other->def->sensor || !(part->def->one_way || other->def->one_way)) return false;
    for (int i = 0; i < kernel->hits.count; i++)
        if (kernel->hits.at[i].part->body == other->body) return false;
    return true;
}

static void list_overlapping(const Part *part) {
    Body *body = part->body;
    Parts *found = &body->kernel->found;
    find_parts(body->kernel, body->world->space, cp.ShapeGetBB(part->native));
    for (int i = 0; i < found->count; i++) {
        const Part *other = found->at[i];
        if (other->body == body || is_listed(other->body) || (is_static(body) && is_static(other->body))) continue;
        if (!passes_through(part, other) && cp.ShapesCollide(part->native, other->native).count) list(other->body);
    }
}

// What overlaps a body now, and is not something that it passes through unnoticed.
API int kernel_touching(Kernel *kernel, double slot) {
    Body *body = kernel->bodies[(int)slot];
    begin(kernel);
    find_contacts(kernel, body);
    for (int at = 0; body && at <= body->sections.count; at++)
        for (int i = 0; i < section_at(body, at)->count; i++) list_overlapping(&section_at(body, at)->parts[i]);
    return deliver_bodies(kernel);
}

static void note_hit(cpShape *shape, cpVect point, cpVect normal, double fraction, void *data) {
    const Part *part = part_of(shape);
    PUSH(((Kernel *)data)->hits, (Found){part, {part->body->slot, point.x, point.y, normal.x, normal.y, fraction}});
}

// Whether a hit is on an edge inside a concave shape, which the ray reaches through another part of that shape.
static bool is_inner(const Kernel *kernel, int index, cpVect before) {
    const Part *part = kernel->hits.at[index].part;
    cpPointQueryInfo nearest;
    for (int i = index - 1; (part->body->own.count > 1 || part->body->sections.count) && i >= 0; i--) {
        const Part *earlier = kernel->hits.at[i].part;
        if (earlier != part && earlier->body == part->body && earlier->def->owner == part->def->owner &&
            cp.ShapePointQuery(earlier->native, before, &nearest) < 0)
            return true;
    }
    return false;
}

// Chipmunk's own thick ray misses what lies beside the boxes that its middle crosses.
static void cast_circle(Kernel *kernel, const World *world, cpVect from, cpVect to, double radius) {
    Hull circle = {1, radius, &from, NULL, grown(box_of(from, from), radius)};
    cpVect move = sub(to, from);
    int legs = (int)clamp(length(move) / (8 * radius), 1, MOST_LEGS);
    for (int leg = 0; leg < legs; leg++) {
        cpVect start = add(from, mul(move, (double)leg / legs));
        find_parts(kernel, world->space, grown(box_of(start, add(start, mul(move, 1.0 / legs))), radius));
        for (int i = 0; i < kernel->found.count; i++) {
            const Hull *hull = hull_of(kernel->found.at[i]);
            Gap gap = hull_gap(&circle, hull, vec(0, 0));
            double fraction = 0;
            if (gap.distance > 0 && !hull_cast(&circle, hull, &gap, move, 0, &fraction)) continue;
            bool presses = gap.distance > -radius && dot(gap.normal, unit(move)) < -ON_THE_EDGE && !same(from, to);
            if (!fraction && presses) fraction = DBL_MIN;
            cpVect point = sub(add(from, mul(move, fraction)), mul(gap.normal, radius));
            note_hit(kernel->found.at[i]->native, point, gap.normal, fraction, kernel);
        }
    }
}

// A Hit for each body that a ray enters, nearest first. It does not enter what it starts in.
API int kernel_cast(Kernel *kernel, double number, double x1, double y1, double x2, double y2, double radius) {
    const World *world = kernel->worlds.at[(int)number - 1];
    cpVect from = {x1, y1}, to = {x2, y2}, back = mul(unit(sub(from, to)), 1e-4 * world->def.pixel);
    begin(kernel);
    kernel->hits.count = 0;
    if (radius) cast_circle(kernel, world, from, to, radius);
    else if (!same(from, to)) cp.SpaceSegmentQuery(world->space, from, to, 0, ANY, note_hit, kernel);
    SORT(kernel->hits, by_fraction);
    for (int i = 0; i < kernel->hits.count; i++) {
        const Hit *hit = &kernel->hits.at[i].hit;
        Body *body = kernel->hits.at[i].part->body;
        if (hit->fraction <= 0 || is_listed(body) || is_inner(kernel, i, add(vec(hit->x, hit->y), back))) continue;
        list(body);
        add_result(kernel, hit);
    }
    return deliver(kernel, COLUMN_RESULTS);
}
