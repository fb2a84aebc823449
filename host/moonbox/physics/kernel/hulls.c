// Convex outlines in the world, how far apart two are, and when a moving one meets another.
#include "kernel.h"

#define MOST_ADVANCES 20
#define NEAR_ENOUGH 1e-6 // of a move

static cpVect normal_at(const cpVect *points, int count, int at) {
    return unit(perp(sub(points[(at ? at : count) - 1], points[at])));
}

// Where the part is by its body's motion, which within a step is still where the step began.
const Hull *hull_of(Part *part) {
    Hull *hull = &part->hull;
    if (part->placed == part->body->moves) return hull;
    part->placed = part->body->moves;
    const Motion *motion = motion_of(part->body);
    cpVect rotation = heading(motion->angle), low = vec(INFINITY, INFINITY), high = vec(-INFINITY, -INFINITY);
    for (int i = 0; i < hull->count; i++) {
        cpVect point = hull->points[i] = add(motion->position, rotate(corners_of(part)[i], rotation));
        hull->normals[i] = rotate(normal_at(corners_of(part), hull->count, i), rotation);
        low = vec(least(low.x, point.x), least(low.y, point.y));
        high = vec(most(high.x, point.x), most(high.y, point.y));
    }
    hull->box = grown(box_of(low, high), hull->radius);
    return hull;
}

static double lowest_along(const Hull *hull, cpVect direction) {
    double lowest = INFINITY;
    for (int i = 0; i < hull->count; i++) lowest = least(lowest, dot(hull->points[i], direction));
    return lowest;
}

double hull_extent(const Hull *hull, cpVect direction) { return hull->radius - lowest_along(hull, mul(direction, -1)); }

cpVect middle_of(const cpVect *points, int count) {
    cpVect sum = {0, 0};
    for (int i = 0; i < count; i++) sum = add(sum, points[i]);
    return mul(sum, 1.0 / count);
}

// Of a circle about the middle of the part that fits in it.
double inner_radius(const Part *part) {
    const cpVect *corners = corners_of(part);
    int count = part->hull.count;
    cpVect middle = middle_of(corners, count);
    double inner = count > 2 ? INFINITY : 0;
    for (int i = 0; count > 2 && i < count; i++)
        inner = least(inner, dot(sub(corners[i], middle), normal_at(corners, count, i)));
    return inner + part->def->radius;
}

static cpVect between_nearest_corners(const Hull *mover, const Hull *obstacle, cpVect offset) {
    cpVect nearest = vec(INFINITY, 0);
    for (int i = 0; i < mover->count; i++) {
        for (int j = 0; j < obstacle->count; j++) {
            cpVect apart = sub(add(mover->points[i], offset), obstacle->points[j]);
            if (dot(apart, apart) < dot(nearest, nearest)) nearest = apart;
        }
    }
    return unit(nearest);
}

static void try_axis(Gap *best, double distance, cpVect normal) {
    if (distance > best->distance) *best = (Gap){distance, normal};
}

// Between an obstacle and a hull that has been moved by `offset`: the best of all the separating axes.
Gap hull_gap(const Hull *mover, const Hull *obstacle, cpVect offset) {
    Gap best = {-INFINITY, {0, 1}};
    for (int i = 0; obstacle->count > 1 && i < obstacle->count; i++) {
        cpVect normal = obstacle->normals[i];
        try_axis(&best, lowest_along(mover, normal) + dot(sub(offset, obstacle->points[i]), normal), normal);
    }
    for (int i = 0; mover->count > 1 && i < mover->count; i++) {
        cpVect normal = mover->normals[i];
        try_axis(&best, lowest_along(obstacle, normal) - dot(add(offset, mover->points[i]), normal), mul(normal, -1));
    }
    double radii = mover->radius + obstacle->radius;
    if (radii > 0 || mover->count < 3 || obstacle->count < 3) {
        cpVect normal = between_nearest_corners(mover, obstacle, offset);
        double distance = lowest_along(mover, normal) + dot(offset, normal) + lowest_along(obstacle, mul(normal, -1));
        try_axis(&best, distance, normal);
    }
    best.distance -= radii;
    return best;
}

// Finds the fraction of a move at which a hull is first `depth` into an obstacle. `gap` is the one at the start, and
// then the one there. It is convex in the fraction, so Newton's method closes in from before the hit and never passes
// it.
bool hull_cast(const Hull *mover, const Hull *obstacle, Gap *gap, cpVect move, double depth, double *fraction) {
    *fraction = 0;
    for (int i = 0; i < MOST_ADVANCES; i++) {
        double closing = -dot(gap->normal, move);
        if (closing <= 0) return false;
        *fraction += most(gap->distance + depth, 0) / closing;
        if (*fraction > 1) return false;
        *gap = hull_gap(mover, obstacle, mul(move, *fraction));
        if (gap->distance + depth < NEAR_ENOUGH * closing) break;
    }
    return true;
}

// Whether a straight line goes into a hull from outside it.
bool hull_is_entered(const Hull *hull, cpVect from, cpVect to) {
    Hull point = {.count = 1, .points = &from};
    Gap gap = hull_gap(&point, hull, vec(0, 0));
    double fraction;
    return gap.distance > 0 && hull_cast(&point, hull, &gap, sub(to, from), 0, &fraction);
}
