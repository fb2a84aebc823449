// Buoyancy and drag, on the part of each body that lies within a fluid.
#include "kernel.h"

#define ARC (TURN / 24) // the most of a round corner that one edge stands for

// Of a polygon: its area, its centre, and the mean square of its distance from that.
typedef struct { double area; cpVect centre; double spread; } Figure;

// A hull as a polygon. A circle's has the circle's area.
static void trace(Points *outline, const Hull *hull) {
    outline->count = 0;
    for (int i = 0; i < hull->count; i++) {
        if (!hull->radius) {
            PUSH(*outline, hull->points[i]);
            continue;
        }
        cpVect from = hull->count > 1 ? hull->normals[i] : vec(1, 0), to = hull->normals[(i + 1) % hull->count];
        double angle = hull->count > 1 ? fabs(atan2(cross(from, to), dot(from, to))) : TURN;
        int edges = (int)most(1, ceil(angle / ARC - 1e-9));
        cpVect spoke = mul(from, hull->radius * sqrt(ARC / sin(ARC))), step = heading(angle / edges);
        for (int j = hull->count == 1; j <= edges; j++, spoke = rotate(spoke, step))
            PUSH(*outline, add(hull->points[i], spoke));
    }
}

// Sutherland and Hodgman's method: keeps what is to the left of each edge of a convex outline.
static void clip(Points *polygon, const Points *outline, Points *spare) {
    for (int edge = 0; edge < outline->count && polygon->count; edge++) {
        cpVect start = outline->at[edge], way = sub(outline->at[(edge + 1) % outline->count], start);
        spare->count = 0;
        for (int i = 0; i < polygon->count; i++) {
            cpVect from = polygon->at[i], to = polygon->at[(i + 1) % polygon->count];
            double before = cross(way, sub(from, start)), after = cross(way, sub(to, start));
            if (before >= 0) PUSH(*spare, from);
            if ((before >= 0) != (after >= 0)) PUSH(*spare, add(from, mul(sub(to, from), before / (before - after))));
        }
        Points clipped = *spare;
        *spare = *polygon;
        *polygon = clipped;
    }
}

static Figure figure_of(const Points *polygon) {
    double area = 0, second = 0;
    cpVect first = {0, 0};
    for (int i = 2; i < polygon->count; i++) {
        cpVect a = sub(polygon->at[i - 1], polygon->at[0]), b = sub(polygon->at[i], polygon->at[0]);
        double triangle = cross(a, b) / 2;
        area += triangle;
        first = add(first, mul(add(a, b), triangle / 3));
        second += triangle * (dot(a, a) + dot(a, b) + dot(b, b)) / 6;
    }
    if (!(area > 0)) return (Figure){0};
    cpVect centre = mul(first, 1 / area);
    return (Figure){area, add(polygon->at[0], centre), most(0, second / area - dot(centre, centre))};
}

// Drag takes at most all of a speed, so that it cannot turn a light body back.
static void resist(Frame *frame, Velocity way, double wanted, double damping) {
    Velocity change = response(frame, way);
    double give = inner(way, change), excess = inner(way, frame->velocity) - wanted;
    if (give) frame->velocity = plus(frame->velocity, change, -excess * least(damping, 1 / give));
}

static void soak(Body *body, const Part *fluid, const Points *submerged) {
    Figure figure = figure_of(submerged);
    if (!figure.area) return;
    const World *world = body->world;
    cpBody *native = body->native;
    Frame frame = {.velocity = {cp.BodyGetVelocity(native), cp.BodyGetAngularVelocity(native)},
                   .per_mass = 1 / body->def.mass,
                   .per_moment = 1 / body->def.moment};
    if (body->soaked + 1 < world->steps) body->buoyed = frame.velocity;
    if (body->soaked < world->steps) body->burden = plus(body->buoyed, frame.velocity, -1);
    cpVect lever = sub(figure.centre, cp.BodyLocalToWorld(native, body->def.centre));
    cpVect current = add(fluid->def->flow, cp.BodyGetVelocityAtWorldPoint(fluid->body->native, figure.centre));
    cpVect weight = mul(world->def.gravity, body->def.gravity_scale * world->dt), up = unit(mul(weight, -1));
    double displaced = fluid->def->fluid_density * figure.area;
    double damping = displaced * fluid->def->fluid_drag * world->dt;
    Velocity rising = {up, cross(lever, up)}, drifting = {perp(up), cross(lever, perp(up))};
    cpVect unresisted = frame.velocity.linear;
    resist(&frame, rising, dot(current, up), damping);
    resist(&frame, drifting, dot(current, perp(up)), damping);
    resist(&frame, (Velocity){{0, 0}, 1}, 0, damping * figure.spread);

    // A body far lighter than the fluid would be thrown clear in one step, and bounce for ever. So it gains no more
    // speed than its depth allows, beyond what its weight and its cargo will take away again.
    double depth = 0;
    for (int i = 0; i < submerged->count; i++) depth = most(depth, dot(sub(submerged->at[i], figure.centre), up));
    Velocity lifted = response(&frame, rising);
    double borne = most(length(weight), inner(rising, body->burden));
    double headroom = depth / world->dt + borne - inner(rising, frame.velocity) + dot(current, up);
    double buoyancy = clamp(headroom / inner(rising, lifted), 0, displaced * length(weight));
    Felt *felt = &body->felt;
    if (body->soaked < world->steps) *felt = (Felt){.applied = felt->applied, .drag = felt->drag};
    felt->fluid_drag = add(felt->fluid_drag, mul(sub(frame.velocity.linear, unresisted), body->def.mass));
    felt->lift_lever = add(felt->lift_lever, mul(lever, buoyancy));
    felt->lift += buoyancy;
    frame.velocity = plus(frame.velocity, lifted, buoyancy);

    cp.BodySetVelocity(native, frame.velocity.linear);
    cp.BodySetAngularVelocity(native, frame.velocity.spin);
    body->buoyed = frame.velocity;
    body->soaked = world->steps;
}

// For bodies that have just moved, before gravity and contacts act. One may sleep only in still water.
void apply_fluids(World *world) {
    Kernel *kernel = world->kernel;
    for (int at = 0; at < world->fluids.count; at++) {
        Part *fluid = world->fluids.at[at];
        bool is_still = is_static(fluid->body) && same(fluid->def->flow, vec(0, 0));
        find_parts(kernel, world->space, hull_of(fluid)->box);
        trace(&kernel->shore, hull_of(fluid));
        for (int i = 0; i < kernel->found.count && kernel->shore.count > 2; i++) {
            Part *part = kernel->found.at[i];
            if (!is_dynamic(part->body) || part->def->sensor || !can_collide(part->def, fluid->def)) continue;
            if (is_still && part->body->awake_at < 0) continue;
            trace(&kernel->submerged, hull_of(part));
            clip(&kernel->submerged, &kernel->shore, &kernel->clipped);
            if (!is_still && kernel->submerged.count) wake(part->body);
            soak(part->body, fluid, &kernel->submerged);
        }
    }
}

void forget_fluid(Part *part) {
    Parts *fluids = &part->body->world->fluids;
    int kept = 0;
    for (int i = 0; i < fluids->count; i++)
        if (fluids->at[i] != part) fluids->at[kept++] = fluids->at[i];
    fluids->count = kept;
}
