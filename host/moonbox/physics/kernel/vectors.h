// Vectors and boxes.
#pragma once

#include <math.h>
#include <stdbool.h>

#include "chipmunk.h"

static inline cpVect vec(double x, double y) { return (cpVect){x, y}; }
static inline cpVect add(cpVect a, cpVect b) { return vec(a.x + b.x, a.y + b.y); }
static inline cpVect sub(cpVect a, cpVect b) { return vec(a.x - b.x, a.y - b.y); }
static inline cpVect mul(cpVect a, double k) { return vec(a.x * k, a.y * k); }
static inline cpVect perp(cpVect a) { return vec(-a.y, a.x); }
static inline cpVect heading(double angle) { return vec(cos(angle), sin(angle)); }
static inline cpVect rotate(cpVect a, cpVect by) { return vec(a.x * by.x - a.y * by.y, a.x * by.y + a.y * by.x); }
static inline double dot(cpVect a, cpVect b) { return a.x * b.x + a.y * b.y; }
static inline double cross(cpVect a, cpVect b) { return a.x * b.y - a.y * b.x; }
static inline double length(cpVect a) { return sqrt(dot(a, a)); }
static inline bool same(cpVect a, cpVect b) { return a.x == b.x && a.y == b.y; }

// fmin and fmax are calls, for the sake of NaN.
static inline double least(double a, double b) { return a < b ? a : b; }
static inline double most(double a, double b) { return a > b ? a : b; }
static inline double clamp(double value, double low, double high) { return least(most(value, low), high); }

// Straight up for a vector of no length.
static inline cpVect unit(cpVect a) {
    double size = length(a);
    return size > 0 ? vec(a.x / size, a.y / size) : vec(0, 1);
}

static inline cpBB box_of(cpVect a, cpVect b) {
    return (cpBB){least(a.x, b.x), least(a.y, b.y), most(a.x, b.x), most(a.y, b.y)};
}
static inline cpBB grown(cpBB box, double by) { return (cpBB){box.l - by, box.b - by, box.r + by, box.t + by}; }
static inline bool boxes_meet(cpBB a, cpBB b) { return a.l <= b.r && b.l <= a.r && a.b <= b.t && b.b <= a.t; }
