#include "kernels/eval/evaluator.h"

#include <math.h>
#include <string.h>

#include "base/xalloc.h"

#define BATCH_ROWS (4 * BLOCK_ROWS)

/* The memory is not cleared, so a short profile touches only the rows that it fills. */
static double *new_batch(const struct program *program)
{
    return alloc_or_exit(alloc_resize(NULL, BATCH_ROWS * program->input_count + 1, sizeof(double)));
}

void evaluator_init(struct evaluator *evaluator, struct program *program)
{
    program_prepare(program);
    *evaluator = (struct evaluator){
        .program = program,
        .tallies = NEW_ARRAY(struct tally *, program->step_count),
        .storage = alloc_or_exit(alloc_resize(NULL, program->step_count + 1, sizeof(struct tally))),
        .filling.inputs = new_batch(program),
        .working.inputs = new_batch(program),
    };
}

struct tally *evaluator_tally(struct evaluator *evaluator, int step)
{
    if (!evaluator->tallies[step]) {
        evaluator->tallies[step] = &evaluator->storage[evaluator->tallied_count];
        tally_init(evaluator->tallies[step]);
        *PUSH(evaluator->tallied_steps, evaluator->tallied_count) = step;
    }
    return evaluator->tallies[step];
}

static void evaluate_block(struct evaluator *evaluator, const double *inputs, size_t rows)
{
    struct program *program = evaluator->program;

    program_set_rows(program, inputs, rows);
    program_run(program, NULL);
    for (size_t i = 0; i < evaluator->tallied_count; i++)
        tally_add(&evaluator->storage[i], program_values(program, evaluator->tallied_steps[i]),
                  rows);
}

static void *evaluate_batch(void *argument)
{
    struct evaluator *evaluator = argument;
    const struct batch batch = evaluator->working;

    for (size_t first = 0; first < batch.rows; first += BLOCK_ROWS)
        evaluate_block(evaluator, batch.inputs + first * evaluator->program->input_count,
                       MIN(batch.rows - first, BLOCK_ROWS));
    return NULL;
}

static void swap_batches(struct evaluator *evaluator)
{
    task_wait(&evaluator->task);

    struct batch emptied = {evaluator->working.inputs};

    evaluator->working = evaluator->filling;
    evaluator->filling = emptied;
}

void evaluator_add_row(struct evaluator *evaluator, const double *inputs)
{
    size_t count = evaluator->program->input_count;

    memcpy(evaluator->filling.inputs + count * evaluator->filling.rows++, inputs,
           count * sizeof(*inputs));
    if (evaluator->filling.rows < BATCH_ROWS)
        return;
    swap_batches(evaluator);
    task_start(&evaluator->task, evaluate_batch, evaluator);
}

void evaluator_finish(struct evaluator *evaluator)
{
    swap_batches(evaluator);
    evaluate_batch(evaluator);
}

void evaluator_free(struct evaluator *evaluator)
{
    for (size_t i = 0; i < evaluator->tallied_count; i++)
        tally_free(&evaluator->storage[i]);
    free(evaluator->storage);
    free(evaluator->tallies);
    free(evaluator->tallied_steps);
    free(evaluator->filling.inputs);
    free(evaluator->working.inputs);
}
