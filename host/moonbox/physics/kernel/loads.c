// The forces that a body bore in the last step, for the window's arrows. Asking changes nothing.
#include "kernel.h"

static void add_load(Kernel *kernel, int kind, double source, cpVect point, cpVect force) {
    if (!force.x && !force.y) return;
    Load load = {kind, source, point, force};
    for (size_t i = 0; i < sizeof load / sizeof(double); i++) PUSH(kernel->results, ((const double *)&load)[i]);
}

// Both act where the contact's points balance.
static void add_contact(cpBody *native, cpArbiter *arbiter, void *data) {
    const Body *body = data;
    bool is_first = arbiter->body_a == native;
    double pressing = 0, rubbing = 0;
    cpVect point = {0, 0};
    for (int i = 0; i < arbiter->count; i++) {
        pressing += arbiter->contacts[i].jnAcc;
        rubbing += arbiter->contacts[i].jtAcc;
        point = add(point, mul(cp.ArbiterGetPointA(arbiter, i), arbiter->contacts[i].jnAcc));
    }
    if (!pressing) return;
    cpVect normal = mul(arbiter->n, (is_first ? -1 : 1) / body->world->dt);
    int other = part_of(is_first ? arbiter->b : arbiter->a)->body->slot;
    add_load(body->kernel, LOAD_KIND_CONTACT, other, mul(point, 1 / pressing), mul(normal, pressing));
    add_load(body->kernel, LOAD_KIND_FRICTION, other, mul(point, 1 / pressing), mul(perp(normal), rubbing));
}

// A joint keeps its impulses and not their directions, so its rows are made again, from the frames of its last step.
static void add_joint(Body *body, Joint *joint) {
    Kernel *kernel = body->kernel;
    int first = kernel->rows.count;
    cpVect impulse = {0, 0};
    add_joint_rows(kernel, joint);
    for (const Row *row = kernel->rows.at + first; row < kernel->rows.at + kernel->rows.count; row++) {
        if (*row->stored && row->a == &body->frame) impulse = add(impulse, mul(row->own.linear, *row->stored));
        if (*row->stored && row->b == &body->frame) impulse = add(impulse, mul(row->other.linear, *row->stored));
    }
    kernel->rows.count = first;
    cpVect anchor = joint->ends[0] == body ? joint->def.anchor : joint->def.other_anchor;
    add_load(kernel, LOAD_KIND_JOINT, joint->def.id, cp.BodyLocalToWorld(body->native, anchor),
             mul(impulse, 1 / body->world->dt));
}

// A Load for each force but gravity. There are none for any tick but the kernel's own.
API int kernel_loads(Kernel *kernel, double slot, double tick) {
    Body *body = kernel->bodies[(int)slot];
    kernel->results.count = 0;
    if (!body || !is_dynamic(body) || tick != kernel->tick) return 0;
    cpVect centre = cp.BodyLocalToWorld(body->native, body->def.centre);
    const Felt *felt = &body->felt;
    if (body->stepped == kernel->ticks) {
        add_load(kernel, LOAD_KIND_APPLIED, 0, centre, felt->applied);
        add_load(kernel, LOAD_KIND_DRAG, 0, centre, add(felt->drag, mul(felt->fluid_drag, 1 / body->world->dt)));
    }
    if (felt->lift)
        add_load(kernel, LOAD_KIND_BUOYANCY, 0, add(centre, mul(felt->lift_lever, 1 / felt->lift)),
                 mul(unit(mul(body->world->def.gravity, -body->def.gravity_scale)), felt->lift / body->world->dt));
    cp.BodyEachArbiter(body->native, add_contact, body);
    for (Joint *joint = body->joints; joint; joint = next_joint(joint, body)) add_joint(body, joint);
    return deliver(kernel, COLUMN_RESULTS);
}
