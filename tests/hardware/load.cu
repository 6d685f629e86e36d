// load SECONDS: keeps the first GPU busy for that long, with at least one launch. For CUDA or HIP.
#include <chrono>
#include <cstdlib>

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

int main(int argc, char **argv)
{
    auto duration = std::chrono::seconds(argc > 1 ? atoi(argv[1]) : 0);
    auto end = std::chrono::steady_clock::now() + duration;
    float *values;

    if (gpu(Malloc)(&values, threads * sizeof(float)) != gpu(Success))
        return 1;
    do {
        spin<<<threads / 256, 256>>>(values);
        if (gpu(GetLastError)() != gpu(Success) || gpu(DeviceSynchronize)() != gpu(Success))
            return 1;
    } while (std::chrono::steady_clock::now() < end);
    return 0;
}
