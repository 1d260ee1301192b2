/* Succeeds if stock SimGrid loads the platform file and finds hosts in it. */
#include <simgrid/engine.h>
#include <simgrid/host.h>

int main(int argc, char **argv)
{
    simgrid_init(&argc, argv);
    simgrid_load_platform(argv[1]);
    return sg_host_count() == 0;
}
