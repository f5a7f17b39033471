/* SPDX-License-Identifier: Apache-2.0 */
#include "mindspore-names.h"

#define INSERTED_IN_2_7 50

static const char *const stages[] = { "Default",      "Python",    "Capture", "RunGraph",
                                      "RunGrad",      "RunOp",     "Asnumpy", "CompileGradGraph",
                                      "WaitPipeline", "SyncStream" };

static const char *const modules[] = { "Default",          "GraphExecutorPy",
                                       "RuntimeFramework", "PynativeFramework",
                                       "Kernel",           "Python",
                                       "Capture",          "Other" };

/* Numbered as in 2.6 and spelt as MindSpore's reader does, but for its "KernelLaunckCallback". */
static const char *const events[] = { "Default",
                                      "KernelInfer",
                                      "KernelResize",
                                      "KernelInferAndResize",
                                      "KernelLaunch",
                                      "KernelLaunchCallback",
                                      "KernelUpdate",
                                      "KernelPrepareData",
                                      "GraphLaunch",
                                      "InputProcess",
                                      "OutputProcess",
                                      "WaitTaskFinish",
                                      "PreLaunch",
                                      "PostLaunch",
                                      "SendOutput",
                                      "MemoryAlloc",
                                      "MemoryFree",
                                      "CopyData",
                                      "StreamSync",
                                      "ProcessMultiStream",
                                      "WaitKernelsInferFinish",
                                      "WaitKernelsResizeFinish",
                                      "WaitKernelsLaunchFinish",
                                      "KernelInferInner",
                                      "KernelInferDataSync",
                                      "KernelResizeInner",
                                      "KernelLaunchInner",
                                      "BackendGraphRunInner",
                                      "RunOp",
                                      "PyNativeFrontendTask",
                                      "PyNativeBackendTask",
                                      "PyNativeDeviceTask",
                                      "PyNativeLaunchTask",
                                      "PyNativeBpropTask",
                                      "Wait",
                                      "PyNativeGilAcquire",
                                      "PyNativeCast",
                                      "PyNativeInfer",
                                      "PyNativeOpCompile",
                                      "PyNativeGradExpander",
                                      "PyNativeGradUpdateSens",
                                      "PyNativeGradClearTopCell",
                                      "PyNativeGradClearAutoGradCell",
                                      "PyBoostInferOutput",
                                      "PyBoostInferByOpDef",
                                      "PyBoostCreateOutputTensor",
                                      "PyBoostDeviceTask",
                                      "PyBoostMallocInput",
                                      "PyBoostMallocOutput",
                                      "PyBoostLaunchAclnn",
                                      "PyNativeNewGraph",
                                      "PyNativeEndGraph",
                                      "PythonObserved",
                                      "CaptureRunGraph",
                                      "CaptureProcess",
                                      "CaptureCompile",
                                      "CaptureGuard",
                                      "AclnnHitCacheStage1",
                                      "AclnnHitCacheStage2",
                                      "AclnnMissCacheStage1",
                                      "AclnnMissCacheStage2",
                                      "AclnnUpdateAddress",
                                      "AclnnRunOp",
                                      "RunExpanderFunc",
                                      "EmitOp",
                                      "Execute",
                                      "ReleaseResource",
                                      "NativeFunc" };

G_STATIC_ASSERT (G_N_ELEMENTS (events) == MINDSPORE_2_6_LAST_EVENT + 1);

const char *
mindspore_stage_word (guint number)
{
  return stages[number < G_N_ELEMENTS (stages) ? number : 0];
}

const char *
mindspore_module_word (guint number)
{
  return modules[number < G_N_ELEMENTS (modules) ? number : 0];
}

const char *
mindspore_event_word (guint number, gboolean since_2_7)
{
  if (since_2_7 && number == INSERTED_IN_2_7)
    return "PyBoostLaunchAtb";
  if (since_2_7 && number > INSERTED_IN_2_7)
    number--;
  return events[number < G_N_ELEMENTS (events) ? number : 0];
}
