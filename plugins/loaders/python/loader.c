/* SPDX-License-Identifier: Apache-2.0 */
/* Starts Python, and has loader.py run a plugin's file. The library loads one plugin at a time. */
#include <Python.h>

#include <dlfcn.h>
#include <profpipe/profpipe.h>
#include <signal.h>

#include "loader-files.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PyObject, Py_DecRef)

PROFPIPE_API gboolean profpipe_loader_load (const char *path, ProfpipeRegistry *registry,
                                            GError **error);

static PyObject *script; /* the globals of loader.py */
static char *start_failure;
static gboolean is_embedded;

/* The interpreter is never finalized: its classes are types, and an abandoned hook may still run.
 */
static void
start_python (void)
{
  PyPreConfig early;
  PyConfig config;

  /* PYTHONHOME and PATH often lead to a framework's Python, whose library does not fit this one. */
  PyPreConfig_InitIsolatedConfig (&early);
  early.utf8_mode = 1;
  PyStatus status = Py_PreInitialize (&early);

  PyConfig_InitIsolatedConfig (&config);
  config.isolated = 0;
  config.user_site_directory = 1;
  config.write_bytecode = 0;
  config.buffered_stdio = 0;
  /* With this, a SystemExit that reaches the binding is printed and does not end the process. */
  config.inspect = 1;
  if (!PyStatus_Exception (status))
    status = PyConfig_SetBytesString (&config, &config.program_name, PYTHON_PROGRAM);
  if (!PyStatus_Exception (status))
    status = Py_InitializeFromConfig (&config);
  PyConfig_Clear (&config);
  is_embedded = TRUE;
  if (PyStatus_Exception (status))
    start_failure = g_strdup (status.err_msg != NULL ? status.err_msg : "it exited");
  else
    PyEval_SaveThread ();
}

static gboolean
take_exception (GError **error, const char *prefix)
{
  g_autoptr (PyObject) type = NULL;
  g_autoptr (PyObject) value = NULL;
  g_autoptr (PyObject) traceback = NULL;

  PyErr_Fetch (&type, &value, &traceback);

  g_autoptr (PyObject) text = PyObject_Str (value);
  g_autoptr (PyObject) bytes =
      text != NULL ? PyUnicode_AsEncodedString (text, "utf-8", "replace") : NULL;
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_USAGE, "%s%s", prefix,
               bytes != NULL ? PyBytes_AsString (bytes) : "an unknown fault");
  PyErr_Clear ();
  return FALSE;
}

static PyObject *
run_script (void)
{
  g_autoptr (GBytes) source =
      g_resource_lookup_data (loader_files_get_resource (), "/profpipe/python/loader.py",
                              G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
  g_autoptr (PyObject) code =
      Py_CompileString (g_bytes_get_data (source, NULL), "<profpipe>", Py_file_input);
  Dl_info library = { 0 };

  if (code == NULL)
    return NULL;
  dladdr ((const void *) profpipe_registry_new, &library);

  g_autoptr (PyObject) globals = Py_BuildValue ("{s:s,s:O,s:N,s:N}", "__name__", "profpipe_loader",
                                                "__builtins__", PyEval_GetBuiltins (), "LIBRARY",
                                                PyUnicode_DecodeFSDefault (library.dli_fname),
                                                "IS_EMBEDDED", PyBool_FromLong (is_embedded));
  g_autoptr (PyObject) result = globals != NULL ? PyEval_EvalCode (code, globals, globals) : NULL;
  return result != NULL ? g_steal_pointer (&globals) : NULL;
}

static gboolean
load (const char *path, ProfpipeRegistry *registry, GError **error)
{
  if (script == NULL && (script = run_script ()) == NULL)
    return take_exception (error, "plugins in Python need PyGObject for " PYTHON_PROGRAM
                                  " and json-glib's typelib (python3-gi, gir1.2-json-1.0): ");

  g_autoptr (PyObject) stages = PyObject_CallFunction (PyDict_GetItemString (script, "load"), "N",
                                                       PyUnicode_DecodeFSDefault (path));
  if (stages == NULL)
    return take_exception (error, "");
  for (Py_ssize_t i = 0; i < PyList_Size (stages); i++) {
    const char *name = NULL, *type = NULL;

    if (!PyArg_Parse (PyList_GetItem (stages, i), "(ss)", &name, &type))
      return take_exception (error, "a stage's name is no text: ");
    profpipe_registry_add_stage (registry, name, g_type_from_name (type));
  }
  return TRUE;
}

gboolean
profpipe_loader_load (const char *path, ProfpipeRegistry *registry, GError **error)
{
  struct sigaction interrupt;

  /* The program itself may be Python. */
  if (!is_embedded && !Py_IsInitialized ())
    start_python ();
  if (start_failure != NULL) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_USAGE, "cannot start " PYTHON_PROGRAM ": %s",
                 start_failure);
    return FALSE;
  }

  /* Importing `signal`, as PyGObject does, takes Ctrl+C away from the program. */
  sigaction (SIGINT, NULL, &interrupt);
  PyGILState_STATE state = PyGILState_Ensure ();
  gboolean loaded = load (path, registry, error);
  PyGILState_Release (state);
  sigaction (SIGINT, &interrupt, NULL);
  return loaded;
}
