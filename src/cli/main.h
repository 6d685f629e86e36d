/* The whole command, for each of the executables that hold it. */
#ifndef GPUWATT_CLI_MAIN_H
#define GPUWATT_CLI_MAIN_H

int cli_main(int argc, char **argv);

#endif
