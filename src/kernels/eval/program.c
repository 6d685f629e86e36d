#include "kernels/eval/program.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/parse.h"
#include "base/xalloc.h"
#include "kernels/workload/column_names.h"

#define MOST_STEPS 1000000
#define ROWS_PER_LINE 8

struct cached_term {
    bool is_set;
    struct compiled compiled;
    struct cached_term *channels; /* its form for each channel; NULL until one is asked for */
};

void program_init(struct program *program, const struct catalog *catalog,
                  const struct workload *workload)
{
    size_t counters = workload->counters.names.count;

    *program = (struct program){.catalog = catalog,
                                .workload = workload,
                                .places = NEW_ARRAY(int, counters),
                                .term_cache = NEW_ARRAY(struct cached_term, catalog->term_count)};
    memset(program->places, -1, counters * sizeof(int));
}

void program_free(struct program *program)
{
    for (size_t i = 0; program->term_cache && i < program->catalog->term_count; i++)
        free(program->term_cache[i].channels);
    free(program->term_cache);
    free(program->steps);
    free(program->places);
    free(program->input_steps);
    free(program->values);
    interner_free(&program->notes);
}

PRINTF_LIKE(2)
static struct compiled unavailable(struct program *program, const char *format, ...)
{
    char note[256];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(note, sizeof(note), format, arguments);
    va_end(arguments);

    int index = intern(&program->notes, note, strlen(note));

    return (struct compiled){.step = -1,
                             .note = index < 0 ? "" : program->notes.names.items[index]};
}

static struct compiled add_step(struct program *program, struct step step)
{
    if (program->step_count == MOST_STEPS)
        return unavailable(program, "the formulas need more than %d steps", MOST_STEPS);
    *PUSH(program->steps, program->step_count) = step;
    return (struct compiled){(int)program->step_count - 1};
}

static struct compiled constant(struct program *program, double number)
{
    size_t count = program->step_count;

    /* Formulas repeat a few numbers, such as 100, and each step has a block to fill. */
    for (size_t i = 0; count < MOST_STEPS && i < program->constant_count; i++) {
        if (program->steps[program->constants[i]].number == number)
            return (struct compiled){program->constants[i]};
    }
    if (count > 0 && count < MOST_STEPS &&
        program->constant_count < ARRAY_LENGTH(program->constants))
        program->constants[program->constant_count++] = (int)count;
    return add_step(program, (struct step){OP_NUMBER, .number = number});
}

static struct compiled combine(struct program *program, enum operation operation,
                               struct compiled left, struct compiled right)
{
    if (left.step < 0 || right.step < 0)
        return left.step < 0 ? left : right;

    const struct step *first = &program->steps[left.step];
    const struct step *second = &program->steps[right.step];
    struct step step = {.operation = operation, .left = left.step, .right = right.step};

    if (first->operation == OP_NUMBER && second->operation == OP_NUMBER) {
        step = (struct step){OP_NUMBER};
        operate(operation, &first->number, &second->number, &step.number, 1);
    }

    struct compiled result = add_step(program, step);

    result.uses_mean = operation == OP_MEAN || left.uses_mean || right.uses_mean;
    if (result.step >= 0)
        result.note = left.note ? left.note : right.note;
    return result;
}

struct compiled program_divide(struct program *program, struct compiled dividend,
                               struct compiled divisor)
{
    return combine(program, OP_DIVIDE, dividend, divisor);
}

static struct compiled percentage(struct program *program, struct compiled part,
                                  struct compiled whole)
{
    return program_divide(program, combine(program, OP_MULTIPLY, constant(program, 100), part),
                          whole);
}

/*
 * Compiles a counter. LEVEL.COUNTER is the reading from that level's pass if the workload has it,
 * and otherwise plain COUNTER. NAME stands in for NAME_sum, since the readers sum over instances.
 */
static struct compiled counter(struct program *program, const char *name)
{
    const char *dot = strstr(name, "__") ? NULL : strchr(name, '.');
    bool is_integral = dot && ends_with(name, ".ACCUM");
    int index = workload_counter(program->workload, name);

    if (index == NOT_FOUND && ends_with(name, "_sum")) {
        char plain[COUNTER_NAME_SIZE];

        snprintf(plain, sizeof(plain), "%.*s", (int)(strlen(name) - strlen("_sum")), name);
        index = workload_counter(program->workload, plain);
    }
    if (index == NOT_FOUND && dot && !is_integral)
        return counter(program, dot + 1);
    if (index == NOT_FOUND)
        return unavailable(program, "needs %s",
                           workload_spell_counter(program->workload, name).text);
    if (program->places[index] < 0) {
        struct compiled input = add_step(program, (struct step){OP_NAME});

        if (input.step < 0)
            return input;
        program->places[index] = (int)program->input_count;
        *PUSH(program->input_steps, program->input_count) = input.step;
    }
    return (struct compiled){program->input_steps[program->places[index]]};
}

static struct compiled weighted(struct program *program, const char *name)
{
    struct compiled product = counter(program, name);

    return product.step < 0 ? product
                            : program_divide(program, product, counter(program, WEIGHT_COUNTER));
}

static struct compiled named(struct program *program, const char *name, int channel)
{
    const struct term *term = catalog_term(program->catalog, name);

    if (term)
        return program_term(program, term, channel);
    if (is_weighted_counter(name))
        return weighted(program, name);
    if (!is_sysinfo_figure(name) && !starts_with(name, MEASURED_PREFIX))
        return counter(program, name);

    double figure = sysinfo_number(&program->workload->sysinfo, name);

    return isnan(figure) ? unavailable(program, "needs --set %s=...", name)
                         : constant(program, figure);
}

static struct compiled of_channel(struct program *program, const char *name, int channel)
{
    char full[160];

    if (channel == NO_CHANNEL)
        return unavailable(program, "%s[] needs across(), or a table of channels", name);
    snprintf(full, sizeof(full), "%s[%d]", name, channel);
    return counter(program, full);
}

static struct compiled across(struct program *program, const struct formula *formula)
{
    struct compiled sum = program_formula(program, formula, 0);

    for (int channel = 1; channel < program->workload->channel_count; channel++) {
        struct compiled next = program_formula(program, formula, channel);

        if (next.step >= 0)
            sum = combine(program, OP_ADD, sum, next);
    }
    return sum;
}

static struct compiled either(struct program *program, const struct formula *formula, int channel)
{
    struct compiled first = program_formula(program, formula->left, channel);

    if (first.step >= 0 && !program->workload->has_uneven_counters)
        return first;

    struct compiled second = program_formula(program, formula->right, channel);

    if (first.step >= 0)
        return second.step >= 0 ? combine(program, OP_OR, first, second) : first;
    if (second.step >= 0 && formula->text)
        second.note = formula->text;
    return second.step >= 0 ? second : first;
}

static struct compiled with_operands(struct program *program, const struct formula *formula,
                                     int channel)
{
    struct compiled left = program_formula(program, formula->left, channel);
    struct compiled right =
        formula->right ? program_formula(program, formula->right, channel) : left;

    if (formula->operation == OP_SHARE)
        return percentage(program, left, combine(program, OP_ADD, left, right));
    return combine(program, formula->operation, left, right);
}

static struct compiled peak_of(struct program *program, const struct formula *name, int channel)
{
    return program_formula(program, catalog_term(program->catalog, name->text)->peak, channel);
}

struct compiled program_formula(struct program *program, const struct formula *formula, int channel)
{
    if (program->step_count == MOST_STEPS)
        return constant(program, 0); /* fails with the note on MOST_STEPS, and ends the walk */
    switch (formula->operation) {
    case OP_NUMBER:
        return constant(program, formula->number);
    case OP_NAME:
        return named(program, formula->text, channel);
    case OP_CHANNEL:
        return of_channel(program, formula->text, channel);
    case OP_NONE:
        return unavailable(program, "not on this chip");
    case OP_ACROSS:
        return across(program, formula->left);
    case OP_EITHER:
        return either(program, formula, channel);
    case OP_PEAK:
        return peak_of(program, formula->left, channel);
    case OP_OF_PEAK:
        return percentage(program, program_formula(program, formula->left, channel),
                          peak_of(program, formula->left, channel));
    default:
        return with_operands(program, formula, channel);
    }
}

struct compiled program_term(struct program *program, const struct term *term, int channel)
{
    struct cached_term *cached = &program->term_cache[term - program->catalog->terms];

    if (channel != NO_CHANNEL && !cached->channels)
        cached->channels = NEW_ARRAY(struct cached_term, program->workload->channel_count);
    if (channel != NO_CHANNEL)
        cached = &cached->channels[channel];
    if (!cached->is_set)
        cached->compiled = program_formula(program, term->formula, channel);
    cached->is_set = true;
    return cached->compiled;
}

/* The memory is not cleared, so a short block touches only the part that it needs. */
void program_prepare(struct program *program)
{
    program->values =
        alloc_or_exit(alloc_resize(NULL, program->step_count + 1, BLOCK_ROWS * sizeof(double)));
}

static void resize_block(struct program *program, size_t rows)
{
    program->rows = rows;
    for (int i = 0; i < (int)program->step_count; i++) {
        for (size_t row = 0; program->steps[i].operation == OP_NUMBER && row < rows; row++)
            program_values(program, i)[row] = program->steps[i].number;
    }
}

static inline void transpose(const struct program *program, const double *restrict inputs,
                             size_t rows, double *restrict values)
{
    size_t width = program->input_count;

    for (size_t i = 0; i < width; i++) {
        double *line = values + (size_t)program->input_steps[i] * program->rows;

#pragma GCC unroll 8
        for (size_t row = 0; row < rows; row++)
            line[row] = inputs[row * width + i];
    }
}

/* Rows are moved a cache line's worth at a time, so that each line of a block is written once. */
void program_set_rows(struct program *program, const double *inputs, size_t count)
{
    size_t width = program->input_count;
    size_t first = 0;

    if (count != program->rows)
        resize_block(program, count);
    for (; first + ROWS_PER_LINE <= count; first += ROWS_PER_LINE)
        transpose(program, inputs + first * width, ROWS_PER_LINE, program->values + first);
    if (first < count)
        transpose(program, inputs + first * width, count - first, program->values + first);
}

void program_run(struct program *program, const double *means)
{
    for (int i = 0; i < (int)program->step_count; i++) {
        const struct step *step = &program->steps[i];
        double *result = program_values(program, i);

        if (step->operation == OP_NUMBER || step->operation == OP_NAME)
            continue;
        operate(step->operation, program_values(program, step->left),
                program_values(program, step->right), result, program->rows);
        for (size_t row = 0; means && step->operation == OP_MEAN && row < program->rows; row++)
            result[row] = means[i];
    }
}
