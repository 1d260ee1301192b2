/* The command line, and where the ranks are. */
#include "probe.h"

struct job job = {.folder = "."};

void job_fail(const char *what, const char *detail)
{
    fprintf(stderr, "probe: %s %s\n", what, detail);
    MPI_Abort(MPI_COMM_WORLD, 2);
    exit(2);
}

static void run_case(const char *text)
{
    struct trial trial;
    int *numbers[] = {&trial.peer,  &trial.writers, &trial.stripes,
                      &trial.bytes, &trial.count,   &trial.segments};
    int used = 0;
    if (sscanf(text, "%159[^,],%159[^,]%n", trial.test, trial.variant, &used) != 2)
        job_fail("takes [--dir FOLDER] [--no-files] [--quick] [CASE...], not", text);
    char *rest = (char *)text + used;
    for (int i = 0; i < LENGTH(numbers); i++) {
        if (*rest != ',')
            job_fail("needs test,variant,peer,writers,stripes,bytes,count,segments in", text);
        *numbers[i] = (int)strtol(rest + 1, &rest, 10);
    }
    trial_run(&trial);
}

static void find_placement(void)
{
    MPI_Comm node;
    int local;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, job.rank, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &job.ranks_per_node);
    MPI_Comm_rank(node, &local);
    MPI_Comm_free(&node);
    MPI_Bcast(&job.ranks_per_node, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (local != job.rank % job.ranks_per_node)
        job_fail("needs its ranks to fill the nodes in order,", "with the same number on each");
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &job.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &job.size);
    find_placement();
    int first = 1, files = 1;
    for (; first < argc; first++)
        if (strcmp(argv[first], "--quick") == 0)
            job.quick = 1;
        else if (strcmp(argv[first], "--no-files") == 0)
            files = 0;
        else if (strcmp(argv[first], "--dir") == 0 && first + 1 < argc)
            job.folder = argv[++first];
        else
            break;
    if (first == argc && job.size < 2)
        job_fail("needs", "2 ranks or more");
    if (job.rank == 0)
        puts("ranks,ranks_per_node,test,variant,peer,writers,stripes,bytes,count,segments,seconds");
    if (first == argc)
        suite_run(files);
    for (int i = first; i < argc; i++)
        run_case(argv[i]);
    MPI_Finalize();
    return 0;
}
