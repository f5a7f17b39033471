/* SPDX-License-Identifier: Apache-2.0 */
#include "machine.h"
#include "messages.h"
#include "plugin-guard.h"
#include "terminal.h"
#include "worker.h"

#include <mpi.h>

/* A worker never calls MPI, but a program that a plugin starts might. With these variables it
 * would take the place of the worker's parent in the job. */
static void
forget_job (void)
{
  static const char *const prefixes[] = { "OMPI_COMM_WORLD_", "OMPI_MCA_ess", "OMPI_MCA_orte_",
                                          "OMPI_MCA_pmix",    "PMIX_",        "PMI_" };
  g_auto (GStrv) names = g_listenv ();

  for (char **name = names; *name != NULL; name++)
    for (gsize i = 0; i < G_N_ELEMENTS (prefixes); i++)
      if (g_str_has_prefix (*name, prefixes[i]))
        g_unsetenv (*name);
}

static AppHelper
describe_self (int rank)
{
  MPI_Comm machine = MPI_COMM_NULL;
  int first = rank, n_neighbours = 1;

  MPI_Comm_split_type (MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &machine);
  MPI_Comm_size (machine, &n_neighbours);
  MPI_Bcast (&first, 1, MPI_INT, 0, machine);
  MPI_Comm_free (&machine);

  guint allowed = app_machine_count_processors (), share = g_get_num_processors () / n_neighbours;
  return (AppHelper){ .machine = first,
                      .processors = CLAMP (share, 1, allowed),
                      .free_memory = app_machine_get_free_memory () };
}

int
main (int argc, char **argv)
{
  ProfpipeExit status = PROFPIPE_EXIT_OK;
  int threading = 0, rank = 0, count = 0;

  g_set_prgname ("profpipe-mpi");
  app_terminal_init ();
  if (argc > 1 && g_str_equal (argv[1], APP_WORKER_FLAG))
    forget_job ();
  app_worker_take_over (argc, argv);

  MPI_Init_thread (&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  MPI_Comm_size (MPI_COMM_WORLD, &count);
  /* A process cannot start anew within its job. */
  app_guard_plugins (NULL);

  AppHelper self = describe_self (rank);
  g_autofree AppHelper *all = g_new (AppHelper, rank == LEADER ? count : 0);
  MPI_Gather (&self, sizeof self, MPI_BYTE, all, sizeof self, MPI_BYTE, LEADER, MPI_COMM_WORLD);
  if (rank == LEADER)
    status = lead (argc, argv, all, count);
  else
    help ();
  MPI_Finalize ();
  return status;
}
