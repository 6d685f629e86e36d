/* A real MPI program with a region. Its first rank prints the sum of all ranks' numbers. */
#include <gpuwatt.h>
#include <mpi.h>
#include <poll.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int rank;
    int sum;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    gpuwatt_region_begin("solve");
    poll(NULL, 0, 500);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    gpuwatt_region_end("solve");
    if (rank == 0)
        printf("sum %d\n", sum);
    return MPI_Finalize();
}
