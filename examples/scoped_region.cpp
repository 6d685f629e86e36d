// From C++: a region that ends with its scope, and a meter that frees itself.
#include <gpuwatt.h>

#include <chrono>
#include <iostream>
#include <memory>
#include <thread>

class Region
{
  public:
    explicit Region(const char *name) : name_(name)
    {
        gpuwatt_region_begin(name_);
    }
    ~Region()
    {
        gpuwatt_region_end(name_);
    }
    Region(const Region &) = delete;
    Region &operator=(const Region &) = delete;

  private:
    const char *name_;
};

int main()
{
    gpuwatt_machine *opened;

    if (gpuwatt_machine_open(nullptr, &opened) < 0) {
        std::cerr << gpuwatt_last_error() << '\n';
        return 1;
    }

    std::shared_ptr<gpuwatt_machine> machine(opened, gpuwatt_machine_close);
    std::shared_ptr<gpuwatt_meter> meter(gpuwatt_meter_new(opened), gpuwatt_meter_free);

    if (!meter || gpuwatt_meter_start(meter.get()) < 0)
        return 1;
    {
        Region region("work");
        std::this_thread::sleep_for(std::chrono::milliseconds(200));
    }
    gpuwatt_meter_stop(meter.get());

    double joules;
    gpuwatt_state state = gpuwatt_meter_energy(meter.get(), nullptr, &joules);

    if (state == GPUWATT_OK)
        std::cout << joules << " J\n";
    else
        std::cout << "The energy is " << gpuwatt_state_name(state) << ".\n";
}
