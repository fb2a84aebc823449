// Finds the impulses of many rows at once. Relaxing them one by one, as Chipmunk would, leaves a chain stretched and a
// row of welds swaying, however light they are.
//
// A block is a run of rows whose matrix is narrow, and is solved exactly: by an LDL factorisation within its envelope,
// and an active set for the rows with bounds. A chain, a car or a ragdoll is one block. A net is many, relaxed in turn.
#include "kernel.h"

#define WIDEST 36 // rows between two that share a body, in one block

// The least pivot, as a share of its diagonal; a row that has less is made that soft. In a loop, rows may say the same
// or nearly so, as in a bridge with no slack, which could otherwise bear a load only by an endless tension.
#define LEAST_PIVOT 1e-10
#define LEAST_PIVOT_IN_A_LOOP 3e-3

static int first_row_on(Frame *frame, int start, int row) {
    if (!frame->per_mass) return row;
    if (frame->first_row < start) frame->first_row = row;
    return frame->first_row;
}

static int first_coupled(const Row *row, int start, int at) {
    int a = first_row_on(row->a, start, at), b = first_row_on(row->b, start, at);
    return a < b ? a : b;
}

// Adds blocks for some rows. Their frames' `first_row` must be below `start`.
void add_blocks(Kernel *kernel, int start, int end, bool has_loop) {
    Numbers *matrix = &kernel->matrix;
    Block block = {.start = start, .end = start, .least_pivot = has_loop ? LEAST_PIVOT_IN_A_LOOP : LEAST_PIVOT};
    for (; block.end < end; block.end++) {
        int at = block.end;
        Row *row = &kernel->rows.at[at];
        row->first = first_coupled(row, block.start, at);
        if (at - row->first > WIDEST && !row[-1].is_paired) {
            PUSH(kernel->blocks, block);
            block.start = at;
            row->first = first_coupled(row, at, at);
        }
        row->entries = matrix->count - row->first;
        row->own_response = response(row->a, row->own);
        row->other_response = response(row->b, row->other);
        row->is_fixed = row->impulse <= row->low || row->impulse >= row->high;
        matrix->count += at - row->first;
    }
    if (end > start) PUSH(kernel->blocks, block);
    while (matrix->capacity <= matrix->count) matrix->at = list_grown(matrix->at, &matrix->capacity, sizeof(double));
}

void apply_impulse(const Row *row, double impulse) {
    row->a->velocity = plus(row->a->velocity, row->own_response, impulse);
    row->b->velocity = plus(row->b->velocity, row->other_response, impulse);
}

static double coupling(const Row *row, const Row *other) {
    double sum = 0;
    if (row->a == other->a) sum += inner(row->own, other->own_response);
    else if (row->a == other->b) sum += inner(row->own, other->other_response);
    if (row->b == other->a) sum += inner(row->other, other->own_response);
    else if (row->b == other->b) sum += inner(row->other, other->other_response);
    return sum;
}

// A fixed row has no part in it: its `per_pivot` is 0, and so is its column.
static void factorise(Kernel *kernel, const Block *block) {
    Row *rows = kernel->rows.at;
    double *matrix = kernel->matrix.at;
    for (int i = block->start; i < block->end; i++) {
        Row *row = &rows[i];
        double diagonal = row->is_fixed ? 0 : coupling(row, row), pivot = diagonal + row->softness;
        row->per_pivot = row->give = 0;
        if (!(diagonal > 0)) continue;
        for (int j = row->first; j < i; j++) {
            double entry = rows[j].per_pivot ? coupling(row, &rows[j]) : 0;
            for (int k = row->first > rows[j].first ? row->first : rows[j].first; rows[j].per_pivot && k < j; k++)
                entry -= matrix[row->entries + k] * matrix[rows[j].entries + k];
            matrix[row->entries + j] = entry;
        }
        for (int j = row->first; j < i; j++) {
            double entry = matrix[row->entries + j];
            matrix[row->entries + j] = entry * rows[j].per_pivot;
            pivot -= entry * matrix[row->entries + j];
        }
        row->give = most(block->least_pivot * diagonal - pivot, 0);
        row->per_pivot = 1 / (pivot + row->give);
    }
}

static double shortfall(const Row *row) {
    return row->target - speed_of_row(row) - (row->softness + row->give) * row->impulse;
}

// Gives each free row the `change` of impulse that would meet its target.
static void substitute(Kernel *kernel, const Block *block) {
    Row *rows = kernel->rows.at;
    const double *matrix = kernel->matrix.at;
    for (int i = block->start; i < block->end; i++) {
        double change = rows[i].per_pivot ? shortfall(&rows[i]) : 0;
        for (int j = rows[i].first; rows[i].per_pivot && j < i; j++)
            change -= matrix[rows[i].entries + j] * rows[j].change;
        rows[i].change = change;
    }
    for (int i = block->start; i < block->end; i++) rows[i].change *= rows[i].per_pivot;
    for (int i = block->end - 1; i >= block->start; i--)
        for (int j = rows[i].first; rows[i].per_pivot && j < i; j++)
            rows[j].change -= matrix[rows[i].entries + j] * rows[i].change;
}

// The share of its change that a row's bounds allow.
static double room_of(const Row *row) {
    double wanted = row->impulse + row->change;
    return wanted > row->high  ? (row->high - row->impulse) / row->change
           : wanted < row->low ? (row->low - row->impulse) / row->change
                               : 1;
}

// The x and the y of a point share one bound, on their length. Past it, both are fixed there until the next step.
static bool bound_pair(Row *x, Row *y) {
    cpVect wanted = vec(x->impulse + x->change, y->impulse + y->change);
    if (x->low == x->high || length(wanted) <= x->high) return false;
    wanted = mul(unit(wanted), x->high);
    apply_impulse(x, wanted.x - x->impulse);
    apply_impulse(y, wanted.y - y->impulse);
    x->impulse = x->low = x->high = wanted.x;
    y->impulse = y->low = y->high = wanted.y;
    return x->is_fixed = y->is_fixed = true;
}

// Goes toward the solution as far as the bounds allow. Gives the largest change in a row's speed, or infinity if the
// set of free rows has changed.
double solve_block(Kernel *kernel, Block *block) {
    Row *first = &kernel->rows.at[block->start], *end = &kernel->rows.at[block->end];
    if (!block->is_factorised) factorise(kernel, block);
    substitute(kernel, block);
    double share = 1, largest = 0;
    block->is_factorised = true;
    for (Row *row = first; row < end; row++) {
        if (row->is_paired && bound_pair(row, row + 1)) share = 0, block->is_factorised = false;
        if (!row->is_fixed) share = least(share, room_of(row));
    }
    for (Row *row = first; row < end; row++) {
        if (row->is_fixed) continue;
        bool is_stopped = share < 1 && room_of(row) <= share;
        double change = row->change * share;
        apply_impulse(row, change);
        row->impulse = is_stopped ? (row->change > 0 ? row->high : row->low) : row->impulse + change;
        if (row->per_pivot) largest = most(largest, fabs(change) / row->per_pivot);
        if (is_stopped) row->is_fixed = true, block->is_factorised = false;
    }
    for (Row *row = first; share == 1 && row < end; row++) {
        if (!row->is_fixed || row->low == row->high) continue;
        if (shortfall(row) * (row->impulse <= row->low ? 1 : -1) > 1e-9) row->is_fixed = block->is_factorised = false;
    }
    return block->is_factorised ? largest : INFINITY;
}
