// The part of Chipmunk that the kernel uses: public functions, and the structs that pymunk declares. Nothing is linked.
// library.py checks each signature and field against pymunk's, and hands over the functions' addresses.
#pragma once

#include <stdint.h>

typedef struct cpBody cpBody;
typedef struct cpConstraint cpConstraint;
typedef struct cpShape cpShape;
typedef struct cpSpace cpSpace;
typedef struct cpArbiter cpArbiter;
typedef unsigned char cpBool;

typedef struct { double x, y; } cpVect;
typedef struct { double l, b, r, t; } cpBB;
typedef struct { uintptr_t group; unsigned categories, mask; } cpShapeFilter;
typedef struct { const cpShape *shape; cpVect point; double distance; cpVect gradient; } cpPointQueryInfo;
typedef struct { cpVect r1, r2; double nMass, tMass, bounce, jnAcc, jtAcc, jBias, bias; uintptr_t hash; } cpContact;

typedef struct {
    int count;
    cpVect normal;
    struct { cpVect pointA, pointB; double distance; } points[2];
} cpContactPointSet;

// Only its start: Chipmunk makes them all.
struct cpArbiter {
    double e, u;
    cpVect surface_vr;
    void *data;
    cpShape *a, *b;
    cpBody *body_a, *body_b;
    cpArbiter *threads[4];
    int count;
    cpContact *contacts;
    cpVect n; // from a to b
};

typedef void (*cpCollisionFunc)(cpArbiter *, cpSpace *, void *);
typedef void (*cpShapeFunc)(cpShape *, void *);
typedef void (*cpBodyFunc)(cpBody *, void *);
typedef void (*cpArbiterFunc)(cpBody *, cpArbiter *, void *);
typedef void (*cpSegmentFunc)(cpShape *, cpVect, cpVect, double, void *);
typedef void (*cpPositionFunc)(cpBody *, double);
typedef void (*cpVelocityFunc)(cpBody *, cpVect, double, double);

typedef struct {
    uintptr_t typeA, typeB;
    cpCollisionFunc beginFunc, preSolveFunc, postSolveFunc, separateFunc;
    void *userData;
} cpCollisionHandler;

#define CHIPMUNK_FIELDS(F) \
    F(cpVect, x) F(cpVect, y) F(cpBB, l) F(cpBB, b) F(cpBB, r) F(cpBB, t) \
    F(cpShapeFilter, group) F(cpShapeFilter, categories) F(cpShapeFilter, mask) \
    F(cpPointQueryInfo, point) F(cpPointQueryInfo, distance) F(cpPointQueryInfo, gradient) \
    F(cpContact, r1) F(cpContact, r2) F(cpContact, jnAcc) F(cpContact, jtAcc) \
    F(cpContactPointSet, count) F(cpContactPointSet, points) \
    F(cpArbiter, e) F(cpArbiter, u) F(cpArbiter, surface_vr) F(cpArbiter, a) F(cpArbiter, b) F(cpArbiter, body_a) \
    F(cpArbiter, count) F(cpArbiter, contacts) F(cpArbiter, n) \
    F(cpCollisionHandler, preSolveFunc) F(cpCollisionHandler, postSolveFunc) F(cpCollisionHandler, userData)

// Those that cross by value or lie in arrays, so that their sizes matter too.
#define CHIPMUNK_WHOLE_STRUCTS(F) \
    F(cpVect) F(cpBB) F(cpShapeFilter) F(cpPointQueryInfo) F(cpContact) F(cpContactPointSet)

#define CHIPMUNK_FUNCTIONS(F) \
    F(cpSpace *, SpaceNew, (void)) \
    F(void, SpaceFree, (cpSpace *)) \
    F(void, SpaceStep, (cpSpace *, double)) \
    F(void, SpaceSetGravity, (cpSpace *, cpVect)) \
    F(void, SpaceSetIterations, (cpSpace *, int)) \
    F(void, SpaceSetCollisionSlop, (cpSpace *, double)) \
    F(void, SpaceSetSleepTimeThreshold, (cpSpace *, double)) \
    F(cpBool, SpaceSetContactSolver, (cpSpace *, int)) \
    F(cpBody *, SpaceGetStaticBody, (cpSpace *)) \
    F(cpCollisionHandler *, SpaceAddGlobalCollisionHandler, (cpSpace *)) \
    F(cpBody *, SpaceAddBody, (cpSpace *, cpBody *)) \
    F(cpShape *, SpaceAddShape, (cpSpace *, cpShape *)) \
    F(void, SpaceRemoveBody, (cpSpace *, cpBody *)) \
    F(void, SpaceRemoveShape, (cpSpace *, cpShape *)) \
    F(void, SpaceReindexShapesForBody, (cpSpace *, cpBody *)) \
    F(void, SpaceEachBody, (cpSpace *, cpBodyFunc, void *)) \
    F(void, SpaceBBQuery, (cpSpace *, cpBB, cpShapeFilter, cpShapeFunc, void *)) \
    F(void, SpaceSegmentQuery, (cpSpace *, cpVect, cpVect, double, cpShapeFilter, cpSegmentFunc, void *)) \
    F(cpBody *, BodyNew, (double, double)) \
    F(cpBody *, BodyNewKinematic, (void)) \
    F(cpBody *, BodyNewStatic, (void)) \
    F(void, BodyFree, (cpBody *)) \
    F(void *, BodyGetUserData, (cpBody *)) \
    F(void, BodySetUserData, (cpBody *, void *)) \
    F(void, BodySetMass, (cpBody *, double)) \
    F(void, BodySetMoment, (cpBody *, double)) \
    F(void, BodySetCenterOfGravity, (cpBody *, cpVect)) \
    F(cpVect, BodyGetPosition, (cpBody *)) \
    F(void, BodySetPosition, (cpBody *, cpVect)) \
    F(double, BodyGetAngle, (cpBody *)) \
    F(void, BodySetAngle, (cpBody *, double)) \
    F(cpVect, BodyGetVelocity, (cpBody *)) \
    F(void, BodySetVelocity, (cpBody *, cpVect)) \
    F(double, BodyGetAngularVelocity, (cpBody *)) \
    F(void, BodySetAngularVelocity, (cpBody *, double)) \
    F(void, BodySetTorque, (cpBody *, double)) \
    F(cpVect, BodyLocalToWorld, (cpBody *, cpVect)) \
    F(cpVect, BodyGetVelocityAtWorldPoint, (cpBody *, cpVect)) \
    F(void, BodySetPositionUpdateFunc, (cpBody *, cpPositionFunc)) \
    F(void, BodySetVelocityUpdateFunc, (cpBody *, cpVelocityFunc)) \
    F(void, BodyUpdatePosition, (cpBody *, double)) \
    F(void, BodyUpdateVelocity, (cpBody *, cpVect, double, double)) \
    F(void, BodyActivate, (cpBody *)) \
    F(void, BodySleepWithGroup, (cpBody *, cpBody *)) \
    F(cpBool, BodyIsSleeping, (cpBody *)) \
    F(void, BodyEachArbiter, (cpBody *, cpArbiterFunc, void *)) \
    F(cpShape *, CircleShapeNew, (cpBody *, double, cpVect)) \
    F(cpShape *, SegmentShapeNew, (cpBody *, cpVect, cpVect, double)) \
    F(cpShape *, PolyShapeNewRaw, (cpBody *, int, const cpVect *, double)) \
    F(cpShape *, BoxShapeNew2, (cpBody *, cpBB, double)) \
    F(void, ShapeFree, (cpShape *)) \
    F(void *, ShapeGetUserData, (cpShape *)) \
    F(void, ShapeSetUserData, (cpShape *, void *)) \
    F(void, ShapeSetFriction, (cpShape *, double)) \
    F(void, ShapeSetElasticity, (cpShape *, double)) \
    F(void, ShapeSetSensor, (cpShape *, cpBool)) \
    F(void, ShapeSetFilter, (cpShape *, cpShapeFilter)) \
    F(cpBB, ShapeGetBB, (cpShape *)) \
    F(double, ShapePointQuery, (cpShape *, cpVect, cpPointQueryInfo *)) \
    F(cpContactPointSet, ShapesCollide, (cpShape *, cpShape *)) \
    F(cpVect, ArbiterGetPointA, (cpArbiter *, int)) \
    F(cpVect, ArbiterGetPointB, (cpArbiter *, int)) \
    F(cpBool, ArbiterIsFirstContact, (cpArbiter *)) \
    F(void, ArbiterSetProcessCollision, (cpArbiter *, cpBool)) \
    F(cpConstraint *, RotaryLimitJointNew, (cpBody *, cpBody *, double, double)) \
    F(cpConstraint *, SpaceAddConstraint, (cpSpace *, cpConstraint *)) \
    F(void, SpaceRemoveConstraint, (cpSpace *, cpConstraint *)) \
    F(void, ConstraintFree, (cpConstraint *)) \
    F(void, ConstraintSetErrorBias, (cpConstraint *, double)) \
    F(void, ConstraintSetCollideBodies, (cpConstraint *, cpBool))

#define CHIPMUNK_POINTER(result, name, parameters) result(*name) parameters;
typedef struct { CHIPMUNK_FUNCTIONS(CHIPMUNK_POINTER) } Chipmunk;

extern Chipmunk cp;
