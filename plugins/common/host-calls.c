/* SPDX-License-Identifier: Apache-2.0 */
#include "host-calls.h"

#include <fnmatch.h>
#include <string.h>

#define CALL (PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_RUNTIME) | PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_WAIT))
#define RANGE                                                                                      \
  (PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_OPERATOR) | PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_ANNOTATION))
#define FRAME PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_FRAME)
#define FETCH PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_DATA)

/* The first rule that matches holds. `*` is any text. */
static const struct {
  guint32 roles;
  HostKind kind;
  const char *patterns[12];
} rules[] = {
  { CALL, HOST_KIND_CAPTURE_BEGIN, { "*BeginCapture*", "*CaptureBegin*" } },
  { CALL, HOST_KIND_CAPTURE_END, { "*EndCapture*", "*CaptureEnd*" } },
  { CALL, HOST_KIND_CAPTURE, { "*GraphInstantiate*" } },
  { CALL, HOST_KIND_REPLAY, { "*GraphLaunch*", "*ModelExecute*", "*aclmdl*Execute*" } },
  { CALL, HOST_KIND_COMPILATION, { "*Compile*", "*LinkComplete*" } },
  { CALL,
    HOST_KIND_LOADING,
    { "*ModuleLoad*", "*LibraryLoad*", "*BinaryLoad*", "*StreamCreate*", "*CreateStream*",
      "*CtxCreate*", "*CtxRetain*", "*CommInit*", "hsa_executable_*", "hsa_queue_create" } },
  { CALL,
    HOST_KIND_ALLOCATION,
    { "*Malloc*", "*Free*", "*MemAlloc*", "*HostAlloc*", "*HostRegister*", "*MemCreate*",
      "*MemMap*", "*MemUnmap*", "*MemRelease*", "hsa_*memory*_allocate", "hsa_*memory*_free" } },
  { CALL, HOST_KIND_PLAIN, { "*Memcpy*Async*", "*Graph*" } },
  { CALL, HOST_KIND_COPY, { "*Memcpy*" } },

  { RANGE, HOST_KIND_COLLECTIVE, { "gloo:*", "mpi:*", "MPI_All*", "MPI_Barrier", "MPI_Bcast" } },
  { RANGE, HOST_KIND_GARBAGE, { "GC", "Python GC" } },
  /* vLLM and SGLang name the range for the batch's size and the mode. */
  { RANGE,
    HOST_KIND_CAPTURE,
    { "capture_*_FULL", "capture_*_PIECEWISE", "capture_*_DECODE", "capture_*_EXTEND",
      "CUDAGraphNode.record*", "CUDAGraphTreeManager.record*" } },
  { RANGE,
    HOST_KIND_COMPILATION,
    { "*compile* (dynamo_timed)", "*autotun* (dynamo_timed)", "*benchmark* (dynamo_timed)" } },
  { RANGE,
    HOST_KIND_COMPILED,
    { "Torch-Compiled Region*", "CompiledFunction*", "## Call CompiledFxGraph*", "RunGraph" } },
  /* These wait for the device whether or not the runtime's calls are recorded. */
  { RANGE, HOST_KIND_SYNCHRONISATION, { "aten::_local_scalar_dense" } },
  /* The blocking copy of PyTorch's added backends, as when an operator falls back to the host. */
  { RANGE, HOST_KIND_COPY, { "aten::_copy_from", "aten::_copy_from_and_resize" } },
  { RANGE, HOST_KIND_BACKWARD, { "autograd::engine::*", "Optimizer.step*", "*RunBackward*" } },

  { FRAME, HOST_KIND_GARBAGE, { "<built-in function collect>", "Python GC" } },
  { FRAME,
    HOST_KIND_COMPILATION,
    { "*_dynamo/convert_frame.py(*): _compile", "*triton/compiler/compiler.py(*): compile",
      "*triton/runtime/autotuner.py(*): _bench" } },
  { FRAME, HOST_KIND_SAVING, { "*torch/serialization.py(*): save", "*: save_checkpoint" } },
  { FRAME,
    HOST_KIND_SLEEP,
    { "<built-in function sleep>", "<built-in method acquire of _thread.*",
      "<built-in method poll of select.*", "<built-in method recv*", "*zmq/sugar/poll.py(*" } },

  { FETCH, HOST_KIND_SERIAL_FETCH, { "*_SingleProcessDataLoaderIter*" } },
};

HostKind
host_kind_find (ProfpipeRole role, const char *name)
{
  HostKind kind = HOST_KIND_PLAIN;
  gboolean found = FALSE;

  for (gsize i = 0; !found && i < G_N_ELEMENTS (rules); i++) {
    if (!(rules[i].roles & PROFPIPE_ROLE_BIT (role)))
      continue;
    for (const char *const *pattern = rules[i].patterns; !found && *pattern != NULL; pattern++)
      found = fnmatch (*pattern, name, FNM_NOESCAPE) == 0;
    if (found)
      kind = rules[i].kind;
  }
  return kind == HOST_KIND_PLAIN && role == PROFPIPE_ROLE_WAIT ? HOST_KIND_SYNCHRONISATION : kind;
}

const char *
host_call_get_name (const char *name)
{
  const char *mark = strchr (name, '@');

  return mark != NULL && g_str_has_prefix (mark + 1, "acl") ? mark + 1 : name;
}
