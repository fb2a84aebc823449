// History's tape: all that the kernel answers in one tick, so that the tick's Lua can run again with no physics.
// It is a list of entries, each a kind, a count and that many numbers.
#include "kernel.h"

#define MOVE_SIZE 8 // a slot, whether it has fallen asleep, and a Motion

void tape_note(Kernel *kernel, int kind, const double *numbers, int count) {
    Tape *tape = &kernel->tape;
    if (!tape->is_recording) return;
    PUSH(tape->entries, kind);
    PUSH(tape->entries, count);
    for (int i = 0; i < count; i++) PUSH(tape->entries, numbers[i]);
}

double tape_number(Kernel *kernel, double number) {
    tape_note(kernel, TAPED_NUMBER, &number, 1);
    return number;
}

void tape_move(Kernel *kernel, int slot) {
    const Motion *to = &kernel->motion[slot];
    const Body *body = kernel->bodies[slot];
    double move[MOVE_SIZE] = {slot,           body && body->idle < 0, to->angle,      to->position.x,
                              to->position.y, to->velocity.x,         to->velocity.y, to->spin};
    for (int i = 0; i < MOVE_SIZE; i++) PUSH(kernel->tape.moves, move[i]);
}

// Call as a world's step ends.
void tape_forces(Kernel *kernel) {
    for (int i = 0; i < kernel->active_joints.count; i++) {
        PUSH(kernel->tape.forces, kernel->active_joints.at[i]->def.id);
        PUSH(kernel->tape.forces, kernel->active_joints.at[i]->force);
    }
}

void tape_bump(const Body *a, const Body *b) {
    if (!a->kernel->tape.is_recording) return;
    PUSH(a->kernel->tape.bumps, a->order);
    PUSH(a->kernel->tape.bumps, b->order);
}

API void kernel_start_tape(Kernel *kernel) {
    Tape *tape = &kernel->tape;
    tape->entries.count = tape->moves.count = tape->forces.count = tape->bumps.count = 0;
    tape->is_recording = true;
}

// Gives the address and the size of the entries, and then of the bumps.
API void kernel_end_tape(Kernel *kernel, size_t *places) {
    Tape *tape = &kernel->tape;
    tape->is_recording = false;
    places[0] = (size_t)tape->entries.at;
    places[1] = tape->entries.count * sizeof(double);
    places[2] = (size_t)tape->bumps.at;
    places[3] = tape->bumps.count * sizeof(double);
}

API void kernel_cue(Kernel *kernel, const char *entries, size_t size) {
    Tape *tape = &kernel->tape;
    tape->head = 0;
    tape->entries.count = (int)(size / sizeof(double));
    if (tape->entries.count > tape->entries.capacity) {
        tape->entries.at = reallocate(tape->entries.at, tape->entries.count, sizeof(double));
        tape->entries.capacity = tape->entries.count;
    }
    if (size) memcpy(tape->entries.at, entries, size);
}

// The numbers of the next entry, if it is of this kind.
static const double *take(Tape *tape, int kind, int *count) {
    if (tape->head >= tape->entries.count || tape->entries.at[tape->head] != kind) return NULL;
    const double *entry = &tape->entries.at[tape->head];
    *count = (int)entry[1];
    tape->head += 2 + *count;
    return entry + 2;
}

static const double *skip_to_moves(Tape *tape, int *count) {
    for (tape->head = 0; tape->head < tape->entries.count; tape->head += 2 + (int)tape->entries.at[tape->head + 1])
        if (tape->entries.at[tape->head] == TAPED_MOVES) return take(tape, TAPED_MOVES, count);
    return NULL;
}

static int recall(Kernel *kernel, int kind, Numbers *into, int column) {
    int count;
    const double *numbers = take(&kernel->tape, kind, &count);
    if (!numbers) return -1;
    into->count = 0;
    for (int i = 0; i < count; i++) PUSH(*into, numbers[i]);
    return deliver(kernel, column);
}

// These two give -1 if the tick asked something else at this point.
API int kernel_recall_results(Kernel *kernel) {
    return recall(kernel, TAPED_RESULTS, &kernel->results, COLUMN_RESULTS);
}

API double kernel_recall_number(Kernel *kernel) {
    int count;
    const double *number = take(&kernel->tape, TAPED_NUMBER, &count);
    return number ? *number : -1;
}

// Winds the tape on to its step, and takes that step's forces.
API void kernel_recall_forces(Kernel *kernel) {
    int count = 0;
    const double *forces = skip_to_moves(&kernel->tape, &count) ? take(&kernel->tape, TAPED_FORCES, &count) : NULL;
    kernel->tape.forces.count = 0;
    for (int i = 0; forces && i < count; i++) PUSH(kernel->tape.forces, forces[i]);
}

// In place of kernel_step. It moves whatever bodies there are, so that they can be asked about.
API int kernel_recall_step(Kernel *kernel) {
    int count = 0;
    const double *moves = skip_to_moves(&kernel->tape, &count);
    for (int at = 0; at < count; at += MOVE_SIZE) {
        Motion to;
        memcpy(&to, &moves[at + 2], sizeof to);
        body_move(kernel, (int)moves[at], to);
        publish(kernel, (int)moves[at]);
    }
    kernel->events.count = 0;
    kernel_recall_forces(kernel);
    return moves ? recall(kernel, TAPED_EVENTS, &kernel->reported, COLUMN_EVENTS) : 0;
}

// What a joint bore in the step that was last recalled, or -1 if it slept.
API double kernel_recall_force(Kernel *kernel, double id) {
    const Numbers *forces = &kernel->tape.forces;
    for (int at = 0; at < forces->count; at += 2)
        if (forces->at[at] == id) return forces->at[at + 1];
    return -1;
}

// How many numbers of the tape have not been recalled.
API int kernel_tape_left(Kernel *kernel) { return kernel->tape.entries.count - kernel->tape.head; }

// The slots of the bodies that were awake at the end of the tape's step.
API int kernel_recall_awake(Kernel *kernel) {
    int count = 0;
    Tape tape = kernel->tape;
    const double *moves = skip_to_moves(&tape, &count);
    kernel->results.count = 0;
    for (int at = 0; at < count; at += MOVE_SIZE)
        if (!moves[at + 1]) PUSH(kernel->results, moves[at]);
    return deliver(kernel, COLUMN_RESULTS);
}
