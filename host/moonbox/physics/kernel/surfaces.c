// Rules for pairs of surfaces that Chipmunk would get wrong on its own: sensors, bounces, belts, one-way parts, seams.
#include "kernel.h"

#define RISING 1.0     // pixels a second
#define SEAM_WIDTH 0.1 // pixels; static parts nearer than this adjoin
#define PROUD 0.005    // pixels; a neighbour that stands out less than this is flush

// A contact as one of its two parts sees it.
typedef struct {
    cpArbiter *arbiter;
    Part *part, *other;
    cpVect normal;
} Side; // the normal is out of `part`

static cpVect point_on(const Side *side, const Part *part, int index) {
    return (part->native == side->arbiter->a ? cp.ArbiterGetPointA : cp.ArbiterGetPointB)(side->arbiter, index);
}

static bool lands(const Side *side, const World *world) {
    double depth = -INFINITY;
    cpVect deepest = {0, 0};
    for (int i = 0; i < side->arbiter->count; i++) {
        cpVect point = point_on(side, side->part, i);
        double sunk = dot(sub(point, point_on(side, side->other, i)), side->normal);
        if (sunk > depth) depth = sunk, deepest = point;
    }
    cpVect closing = sub(cp.BodyGetVelocityAtWorldPoint(side->part->body->native, deepest),
                         cp.BodyGetVelocityAtWorldPoint(side->other->body->native, deepest));
    double falling = dot(closing, side->normal), pixel = world->def.pixel;
    return falling >= -RISING * pixel && depth <= falling * world->dt + LANDING_DEPTH * pixel;
}

// Whether a one-way part is solid for the other: it has just landed on its top, or stood there in the last step.
static bool carries(const Side *side, World *world) {
    if (side->normal.y < LEAST_UPWARD) return false;
    if (!pairs_find(&world->carried_before, side->part->id, side->other->id) && !lands(side, world)) return false;
    pairs_add(&world->carried, side->part->id, side->other->id);
    return true;
}

static const Parts *neighbours_of(Part *part, World *world) {
    Parts *found = &world->kernel->found;
    if (part->surveyed == world->statics_version) return &part->neighbours;
    part->surveyed = world->statics_version;
    part->neighbours.count = 0;
    find_parts(world->kernel, world->statics, grown(hull_of(part)->box, SEAM_WIDTH * world->def.pixel));
    for (int i = 0; i < found->count; i++)
        if (found->at[i] != part && !found->at[i]->def->sensor) PUSH(part->neighbours, found->at[i]);
    return &part->neighbours;
}

static bool stands_out(Part *part, Part *past, cpVect direction) {
    double pixel = part->body->world->def.pixel;
    return hull_extent(hull_of(part), direction) > hull_extent(hull_of(past), direction) + PROUD * pixel;
}

// A corner that pokes through a ridge meets two parts, each of which would leave it to the other.
static bool is_mutual(const Side *side, Part *neighbour) {
    Gap gap = hull_gap(hull_of(side->other), hull_of(neighbour), vec(0, 0));
    return gap.distance < 0 && stands_out(side->part, neighbour, gap.normal);
}

// Puts in `found` the neighbours that are solid for the other part, near it, and stand out past this one.
static void find_covers(const Side *side, World *world) {
    const Parts *neighbours = neighbours_of(side->part, world);
    Parts *covers = &world->kernel->found;
    covers->count = 0;
    if (!neighbours->count) return;
    cpBB near = grown(cp.ShapeGetBB(side->other->native), SEAM_WIDTH * world->def.pixel);
    for (int i = 0; i < neighbours->count; i++) {
        Part *neighbour = neighbours->at[i];
        if (!boxes_meet(hull_of(neighbour)->box, near) || !stands_out(neighbour, side->part, side->normal)) continue;
        if (is_mutual(side, neighbour)) continue;
        if (neighbour->def->one_way ? pairs_find(&world->carried_before, neighbour->id, side->other->id) != NULL
                                    : can_collide(neighbour->def, side->other->def))
            PUSH(*covers, neighbour);
    }
}

// A chain has no inside, so a point is also covered if it is behind a cover, as seen from `eye`.
static bool is_covered(cpVect point, cpVect eye, const World *world) {
    const Parts *covers = &world->kernel->found;
    cpPointQueryInfo nearest;
    for (int i = 0; i < covers->count; i++) {
        if (cp.ShapePointQuery(covers->at[i]->native, point, &nearest) < SEAM_WIDTH * world->def.pixel) return true;
        if (hull_is_entered(hull_of(covers->at[i]), eye, point)) return true;
    }
    return false;
}

// Whether a contact is with a bit of a static part that its neighbours cover, and so is no real surface. The point
// nearest to the other body's centre must be covered too, or both sides of an inside corner would give way.
static bool is_seam(const Side *side, World *world) {
    find_covers(side, world);
    if (!world->kernel->found.count) return false;
    const Body *mover = side->other->body;
    cpPointQueryInfo nearest;
    cpVect centre = cp.BodyLocalToWorld(mover->native, mover->def.centre);
    cp.ShapePointQuery(side->part->native, centre, &nearest);
    bool is_hidden = nearest.distance > 0 && is_covered(nearest.point, centre, world);
    for (int i = 0; is_hidden && i < side->arbiter->count; i++)
        is_hidden = is_covered(point_on(side, side->part, i), centre, world);
    return is_hidden;
}

void on_pre_solve(cpArbiter *arbiter, cpSpace *space, void *data) {
    (void)space;
    World *world = data;
    Part *a = part_of(arbiter->a), *b = part_of(arbiter->b);
    world->collisions++;
    if (a->def->sensor || b->def->sensor) {
        if (a->body->def.hears || b->body->def.hears) note_touch(a, b, NULL, contact_point(arbiter), arbiter->n);
        return;
    }
    if (a->def->restitution != b->def->restitution && cp.ArbiterIsFirstContact(arbiter))
        arbiter->e = most(a->def->restitution, b->def->restitution);
    if (a->def->surface_speed || b->def->surface_speed) {
        arbiter->surface_vr = mul(perp(arbiter->n), a->def->surface_speed + b->def->surface_speed);
        a->body->idle = b->body->idle = 0;
    }
    if (!(a->def->one_way || b->def->one_way || a->proxy || b->proxy)) return;
    Side first = {arbiter, a, b, arbiter->n}, second = {arbiter, b, a, mul(arbiter->n, -1)};
    bool passes = (a->def->one_way && !carries(&first, world)) || (b->def->one_way && !carries(&second, world)) ||
                  (a->proxy && is_seam(&first, world)) || (b->proxy && is_seam(&second, world));
    cp.ArbiterSetProcessCollision(arbiter, !passes);
}
