// For each line of standard input, keeps the first GPU busy for that many seconds, with at least
// one launch, and then prints "done". Given an argument, it makes one launch. For CUDA or HIP.
#include <chrono>
#include <cstdio>

#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#define gpu(name) hip##name
#else
#define gpu(name) cuda##name
#endif

constexpr int threads = 1 << 22;

__global__ void spin(float *values)
{
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    float value = index;

    for (int i = 0; i < 4096; i++)
        value = value * 0.999f + 1.0f;
    values[index] = value;
}

static bool stay_busy(float *values, double seconds)
{
    auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);

    do {
        spin<<<threads / 256, 256>>>(values);
        if (gpu(GetLastError)() != gpu(Success) || gpu(DeviceSynchronize)() != gpu(Success))
            return false;
    } while (std::chrono::steady_clock::now() < end);
    return true;
}

static int fail(const char *message)
{
    fprintf(stderr, "load: %s\n", message);
    return 1;
}

int main(int argc, char **)
{
    float *values;
    double seconds;

    if (gpu(Malloc)(&values, threads * sizeof(float)) != gpu(Success))
        return fail("cannot allocate GPU memory");
    if (argc > 1)
        return stay_busy(values, 0) ? 0 : fail("the kernel failed");
    while (scanf("%lf", &seconds) == 1) {
        if (!stay_busy(values, seconds))
            return fail("the kernel failed");
        puts("done");
        fflush(stdout);
    }
    return 0;
}
