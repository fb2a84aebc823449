// The physics kernel: the loops inside a step, around Chipmunk's own. step.c lists the stages.
//
// An entity is known by its slot. Callers check every number first, since Chipmunk aborts on a bad one. Tolerances are
// in pixels, which a world's `def.pixel` turns into its own units. No result may depend on an address.
#pragma once

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "layouts.h" // written by build.py, from core/layouts.py
#include "vectors.h"

#ifdef _WIN32
#define API __declspec(dllexport)
#else
#define API __attribute__((visibility("default")))
#endif

#define TICK (1.0 / 60) // seconds
#define TURN 6.283185307179586
#define MIXER 0x9e3779b97f4a7c15u // for hashing
#define ANY ((cpShapeFilter){0, ~0u, ~0u})

#define LIST(T) struct { T *at; int count, capacity; }
#define PUSH(list, ...) \
    ((list).count == (list).capacity ? (list).at = list_grown((list).at, &(list).capacity, sizeof *(list).at) : 0, \
     (list).at[(list).count++] = (__VA_ARGS__))
#define SORT(list, compare) ((list).count > 1 ? qsort((list).at, (list).count, sizeof *(list).at, compare) : (void)0)
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

typedef struct Body Body;
typedef struct Joint Joint;
typedef struct Kernel Kernel;
typedef struct Part Part;
typedef struct World World;
typedef LIST(Body *) Bodies;
typedef LIST(Part *) Parts;
typedef LIST(double) Numbers;
typedef LIST(cpVect) Points;

typedef struct { double angle; cpVect position, velocity; double spin; } Motion; // as the first six columns

// A convex outline in the world, counter-clockwise and grown by `radius`. Normal i is of the edge that ends at point i.
typedef struct { int count; double radius; cpVect *points, *normals; cpBB box; } Hull;
typedef struct { double distance; cpVect normal; } Gap; // negative for an overlap; the normal is out of the obstacle

struct Part {
    const PartDef *def; // its corners follow it
    Body *body;
    cpShape *native;
    cpShape *proxy; // a static part's box, in its world's `statics`
    uint32_t id;
    Hull hull;        // see hull_of
    uint64_t placed;  // the body's `moves` that the hull is right for
    Parts neighbours; // a static part's; see surfaces.c
    uint64_t surveyed;
};

// Parts that come and go together; see parts.c.
typedef struct { double *outlines; size_t size; Part *parts; int count; } Section; // outlines: PartDefs and corners

// Or an impulse, or how a row's speed depends on a body's.
typedef struct { cpVect linear; double spin; } Velocity;

// A body as the joints' solver has it.
typedef struct {
    Velocity velocity, arrival; // the second is what it moved by
    double per_mass, per_moment, angle;
    cpVect centre, rotation;
    int first_row; // in the block that is being made
    bool is_touched;
} Frame;

// What acted on a body when it was last awake, for loads.c alone. Fluids' are impulses, and the lever is times `lift`.
typedef struct { cpVect applied, drag, fluid_drag, lift_lever; double lift; } Felt;

struct Body {
    BodyDef def;
    Kernel *kernel;
    World *world;
    cpBody *native;
    int slot;
    int awake_at;     // its place in its world's `awake`, or -1
    double order;     // of creation
    Section own;
    LIST(Section) sections;
    Joint *joints;   // the first; see next_joint
    double stride;   // how far it can move in a step with no risk of passing through a thing
    double reach;    // how far its parts are from its position, at most
    double swing;    // the same for their corners, which is how far a turn of a radian moves one
    double idle;     // seconds
    double still;    // the same, by the stricter rule for what touches nothing
    double overlaps; // what it adds to its world's; see crowding.c
    cpVect force;    // for this tick
    double torque;
    bool is_kicked;   // it has taken this tick's forces, and gravity, at once
    bool is_driven;   // a script last set its velocity and not its pose
    bool is_adjusted; // `move` or `angle` is no longer what Chipmunk has
    cpVect move;      // in this step
    double angle;     // at its end
    Frame frame;
    Velocity held;    // what its joints added to its velocity in the last step
    uint64_t moves;   // rises with each new pose
    uint64_t stepped; // the last tick that it was awake in
    uint64_t soaked;  // the last of its world's `steps` that it was in a fluid for
    Velocity buoyed, burden; // as fluids left it then, and what the rest of the step before took from that
    uint64_t mark;    // of the last walk that met it
    Felt felt;
};

enum { ROW_ALONG, ROW_ACROSS, ROW_TURN, ROW_LIMIT, ROW_MOTOR, ROW_SPRING, ROW_STEADY, ROW_COUNT };

struct Joint {
    JointDef def;
    Body *ends[2]; // null while it waits for its bodies to be in one world; the second is null for the world
    Joint *next[2];
    cpConstraint *apart; // it holds nothing, but spares Chipmunk from testing the two bodies against each other
    double impulses[ROW_COUNT]; // of the last step
    double force;               // the mean over the tick `borne_in`, as far as that has gone
    uint64_t borne_in;
    double work;                // its share of the energy that its island's joints have added; see joint_solver.c
    uint64_t mark;
};

// It asks that `own`·a + `other`·b + `softness` × `impulse` be `target`, with an impulse from `low` to `high`.
typedef struct {
    Frame *a, *b;
    Velocity own, other;
    double target, softness, low, high, impulse, *stored;
    double aim;         // what would turn its target from the tangent to the chord
    double error, unit; // for the position passes, which skip a row with no unit
    bool is_paired;      // it shares its bound with the next row
    bool resists_passes;
    // The rest is row_solver.c's.
    bool is_fixed;
    int first, entries; // the first row that it is coupled to; where its entry for row 0 would be in the matrix
    Velocity own_response, other_response;
    double per_pivot, give, change;
} Row;

typedef struct { int start, end; double least_pivot; bool is_factorised, is_solved; } Block;
typedef struct {
    int first_joint, end_joint, first_body, end_body, first_row, end_row, first_block, end_block;
    bool has_loop, is_alone;
} Island;
typedef struct { Body *body; Joint *next, *by; } Visit;

typedef struct { uint64_t key; Event event; double hardest; bool is_reported; } Pair;
typedef struct { LIST(Pair) pairs; int *table, size; } PairSet;

struct World {
    WorldDef def;
    Kernel *kernel;
    cpSpace *space;
    cpSpace *statics; // an index of the static parts alone, never stepped
    double dt;
    uint64_t statics_version, steps;
    int body_count, mover_count, static_part_count, bullet_count, joint_count;
    Bodies awake; // with the kinematic ones
    Parts fluids;
    bool is_disturbed; // Chipmunk may have woken what `awake` lacks
    double overlaps, collisions; // see crowding.c
    PairSet carried, carried_before; // one-way parts, and the parts that stand on them
};

typedef struct { Gap start; Part *mover, *obstacle; } Encounter;
typedef struct { cpBB box; Body *body; } Path;
typedef struct { const Part *part; Hit hit; } Found;
typedef struct { Part *bullet, *sensor; cpVect point, normal; double distance; } Trip;

// Doubles that the caller owns and may move, as Lua does a table's.
typedef struct { double **items; int capacity; } Shared;

enum { TAPED_RESULTS, TAPED_NUMBER, TAPED_MOVES, TAPED_FORCES, TAPED_EVENTS };
typedef struct {
    Numbers entries, moves;
    Numbers forces; // an id and a force for each joint that the step moved
    Numbers bumps; // the orders of the bodies that began to touch, two by two
    int head;
    bool is_recording;
} Tape;

struct Kernel {
    int slots, solver, stride; // `stride` doubles lie from each shared item to the next
    Shared shared[COLUMN_COUNT];
    Motion *motion, *last; // by slot, now and as the tick began
    BodyDef *defs;         // by slot, for the caller to read
    Body **bodies;         // by slot
    LIST(int) gliding;     // the slots whose `last` may differ from their `motion`
    LIST(World *) worlds;
    LIST(Joint *) joints; // by id
    LIST(int) waiting_joints;
    Numbers goals; // see kernel_set_goals
    PairSet touching, touching_before;
    LIST(int) pushed;   // the slots with a force for the coming tick
    LIST(Event) events; // since the last tick
    Numbers reported, results; // for the EVENTS and RESULTS columns
    double tick, solver_seconds;
    bool is_timed;
    uint64_t ticks, marks;
    uint32_t part_ids;
    Tape tape;
    Kernel *aside; // see kernel_set_aside
    // Scratch.
    Bodies others, jointed;
    Parts found;
    LIST(Joint *) active_joints;
    LIST(Island) islands;
    LIST(Visit) visits;
    LIST(Row) rows, contact_rows;
    LIST(Block) blocks;
    Numbers matrix;
    Frame ground;
    bool has_rows; // for the islands as they are now
    LIST(cpArbiter *) heard;
    LIST(Encounter) encounters;
    LIST(Path) paths;
    LIST(Trip) trips;
    LIST(Found) hits;
    Points shore, submerged, clipped;
};

static inline Motion *motion_of(const Body *body) { return &body->kernel->motion[body->slot]; }
static inline bool is_dynamic(const Body *body) { return body->def.type == BODY_TYPE_DYNAMIC; }
static inline bool is_static(const Body *body) { return body->def.type == BODY_TYPE_STATIC; }
static inline Part *part_of(cpShape *shape) { return cp.ShapeGetUserData(shape); }
static inline const cpVect *corners_of(const Part *part) { return (const cpVect *)(part->def + 1); }
static inline Section *section_at(Body *body, int at) { return at ? &body->sections.at[at - 1] : &body->own; }
static inline Joint *next_joint(const Joint *joint, const Body *body) { return joint->next[joint->ends[0] != body]; }
static inline Body *other_end(const Joint *joint, const Body *body) { return joint->ends[joint->ends[0] == body]; }
static inline double inner(Velocity a, Velocity b) { return dot(a.linear, b.linear) + a.spin * b.spin; }
static inline Velocity plus(Velocity a, Velocity b, double k) {
    return (Velocity){add(a.linear, mul(b.linear, k)), a.spin + b.spin * k};
}
static inline Velocity response(const Frame *frame, Velocity impulse) {
    return (Velocity){mul(impulse.linear, frame->per_mass), impulse.spin * frame->per_moment};
}
static inline double speed_of_row(const Row *row) {
    return inner(row->own, row->a->velocity) + inner(row->other, row->b->velocity);
}
static inline double *shared_item(Kernel *kernel, int column, int index) {
    return *kernel->shared[column].items + (size_t)index * kernel->stride;
}
static inline bool can_collide(const PartDef *a, const PartDef *b) {
    return ((uint32_t)a->category & (uint32_t)b->mask) && ((uint32_t)b->category & (uint32_t)a->mask);
}

// containers.c
void *allocate(size_t count, size_t size);
void *reallocate(void *items, size_t count, size_t size);
void *list_grown(void *items, int *capacity, size_t size);
Pair *pairs_find(const PairSet *set, uint32_t a, uint32_t b);
Pair *pairs_add(PairSet *set, uint32_t a, uint32_t b);
void pairs_turn_over(PairSet *now, PairSet *before);
void pairs_free(PairSet *set);

// hulls.c
const Hull *hull_of(Part *part);
double hull_extent(const Hull *hull, cpVect direction);
cpVect middle_of(const cpVect *points, int count);
double inner_radius(const Part *part);
Gap hull_gap(const Hull *mover, const Hull *obstacle, cpVect offset);
bool hull_cast(const Hull *mover, const Hull *obstacle, Gap *gap, cpVect move, double depth, double *fraction);
bool hull_is_entered(const Hull *hull, cpVect from, cpVect to);

// kernel.c
void find_parts(Kernel *kernel, cpSpace *space, cpBB box);
void begin_tick(Kernel *kernel, double tick);
void note_glide(Kernel *kernel, int slot);
int deliver(Kernel *kernel, int column);

// bodies.c
void body_write(Body *body);
void body_move(Kernel *kernel, int slot, Motion to);
void body_destroy(Body *body);
void body_lose(Body *body, int event_kind);
void body_free(Body *body);

// parts.c
const PartDef *next_def(const PartDef *def);
int scattered(int index, int count);
void section_make(Body *body, Section *section, const PartDef *defs, int count, size_t size);
void section_add(Section *section);
bool section_has(const Section *section, const PartDef *defs, size_t size);
void section_reindex(Section *section);
void section_remove(Body *body, Section *section);
void section_free(Section *section);
void set_section_count(Body *body, int count);

// crowding.c
bool has_room_for(Body *body);
void forget_overlaps(Body *body);
void lose_crowded(World *world);

// fluids.c
void apply_fluids(World *world);
void forget_fluid(Part *part);

// step.c
void publish(Kernel *kernel, int slot);
void on_position(cpBody *native, double dt);
void on_velocity(cpBody *native, cpVect gravity, double damping, double dt);

// sleep.c
void wake(Body *body);
void wake_within(World *world, cpBB box);
void wake_touching(Body *body);
void list_awake(Body *body);
void unlist_awake(Body *body);
void put_resting_to_sleep(World *world);

// surfaces.c
#define LEAST_UPWARD 0.5  // a one-way part's top is what slopes by less than 60°
#define LANDING_DEPTH 1.5 // pixels, beyond what the last step's fall explains
void on_pre_solve(cpArbiter *arbiter, cpSpace *space, void *data);

// contacts.c
cpVect contact_point(cpArbiter *arbiter);
void note_touch(Part *first, Part *second, cpArbiter *arbiter, cpVect point, cpVect normal);
void on_post_solve(cpArbiter *arbiter, cpSpace *space, void *data);
void note_solid_touches(Kernel *kernel);
void report_touches(Kernel *kernel);

// tape.c
void tape_note(Kernel *kernel, int kind, const double *numbers, int count);
double tape_number(Kernel *kernel, double number);
void tape_move(Kernel *kernel, int slot);
void tape_forces(Kernel *kernel);
void tape_bump(const Body *a, const Body *b);

// sweeps.c
void sweep(World *world);

// joints.c
bool are_joined_apart(const Body *body, const Body *other);
void release_joints(Body *body);
void build_waiting_joints(Kernel *kernel);
void find_islands(World *world);
void note_joint_forces(World *world);
void break_joints(World *world);

// joint_rows.c
void add_joint_rows(Kernel *kernel, Joint *joint);

// row_solver.c
void add_blocks(Kernel *kernel, int start, int end, bool has_loop);
void apply_impulse(const Row *row, double impulse);
double solve_block(Kernel *kernel, Block *block);

// joint_solver.c
void close_joints(World *world);
void solve_joints(World *world);
