/* SPDX-License-Identifier: Apache-2.0 */
/* Real traces, against figures that were worked out independently; most are also TraceLens's. */
#include "workload.h"

#define FIGURES "name input_shapes calls flops_per_call bytes_per_call total_duration_ns"

typedef struct {
  const char *name, *path, *findings;
  const char *rows[7];
  struct {
    const char *row; /* a class and a pass */
    gint64 time;
  } modules[6];
} Sample;

/* clang-format off */
static const Sample samples[] = {
  { "qwen", "kineto/mi300/Qwen_Qwen1.5-0.5B-Chat__1016005.json.gz", "",
    { "aten::mm|[[8944,1024],[1024,2816]]|48|51581550592|74457088|5308273",
      "attention|[[16,16,559,64],[16,16,559,64],[16,16,559,64]]|24|10239377408|73269248|4016343",
      "aten::addmm|[[1024],[8944,1024],[1024,1024]]|72|18766086144|38733824|2954763",
      "aten::mm|[[8944,2816],[2816,1024]]|24|51581550592|74457088|2374795",
      "aten::mm|[[8944,1024],[1024,1024]]|24|18756927488|38731776|980549",
      "aten::silu|[[16,559,2816]]|24|25186304|100745216|777643" },
    { { "(no launch)|forward", 13318864 }, { "Linear|forward", 11618380 },
      { "Qwen2Attention|forward", 9987048 }, { "Qwen2RMSNorm|forward", 5674205 },
      { "Qwen2MLP|forward", 909100 }, { "SiLU|forward", 777643 } } },
  { "bert", "kineto/mi300/gaunernst_bert-small-uncased__1016001.json.gz", "",
    { "attention|[[1,8,141,64],[1,8,141,64],[1,8,141,64]]|4|40716288|577536|113656",
      "aten::addmm|[[512],[141,512],[512,512]]|17|73996800|814080|85736",
      "aten::addmm|[[2048],[141,512],[512,2048]]|4|295987200|2823168|33794",
      "aten::addmm|[[512],[141,2048],[2048,512]]|4|295770624|2820096|29063",
      "aten::addmm|[[30522],[141,512],[512,30522]]|1|4411192050|40067160|25537",
      "aten::native_layer_norm|[[1,141,512],[512],[512]]|10|360960|290816|39519" },
    { { "Linear|forward", 174130 }, { "BertSdpaSelfAttention|forward", 113656 },
      { "LayerNorm|forward", 39519 }, { "GELUActivation|forward", 21724 } } },
  { "graph-replay", "kineto/graph-replay/graph_execution.json.gz", "",
    { "aten::mm|[[32,2880],[2880,201088]]|1|37064540160|1171320832|276678" }, { { 0 } } },
  { "control", "kineto/before-after/control/control.json.gz", "",
    { "aten::bmm|[[1024,647,96],[1024,96,30]]|12|3816161280|345710592|5648000",
      "aten::addmm|[[96],[1024,512],[512,96]]|78|100761600|2687360|3043000" }, { { 0 } } },
  { "test", "kineto/before-after/test/test.json.gz", "",
    { "aten::mm|[[1024,1024],[1024,1705]]|12|3575644160|18161664|3381000" }, { { 0 } } },
  { "two-ranks", "kineto/two-ranks/sampled_rank-0.json.gz", "",
    { "aten::bmm|[[2048,606,160],[2048,160,20]]|4|7942963200|919797760|2804000" }, { { 0 } } },
  { "checkpoint", "kineto/resnet18/resnet18-mi300x-ddp-checkpoint.json.gz", "",
    { "backward|[[10,64,56,56],[10,64,56,56],[64,64,3,3]]|12|4624220160|16203776|1164007",
      "aten::convolution|[[10,3,224,224],[64,3,7,7]]|3|2360279040|19085696|177503" }, { { 0 } } },
  { "resnet", "kineto/resnet18/resnet18-mi300x-no-step-marks.json.gz",
    "layout-conversion inefficient-operator inefficient-operator inefficient-operator",
    { "aten::convolution|[[512,64,56,56],[64,64,3,3]]|20|118380036096|411115520|16435119" },
    { { "Conv2d|forward", 55935504 }, { "BatchNorm2d|forward", 44337305 },
      { "Conv2d|backward", 108167705 }, { "BatchNorm2d|backward", 111470841 } } },
  { "vllm", "kineto/vllm-b200/vllm-b200-tp8-eager.json.gz", "",
    { "aten::addmm|[[640],[888,2880],[2880,640]]|36|3274091520|9939200|287423" }, { { 0 } } },
  { "ascend", "ascend/two-ranks/captures/rank0_ascend_pt", "layout-conversion",
    { "MatMulV2|[[32,9216],[4096,9216],[4096]]|1|2415919104|152715264|346567",
      "Conv2D|[[32,24,13,13,8],[216,24,16,8],[384]]|1|7176978432|15115776|78222" }, { { 0 } } },
};
/* clang-format on */

static gint64
sum_class (ProfpipeHarness *harness, const char *wanted)
{
  g_auto (GStrv) rows =
      g_strsplit (show_table (harness, "module_stats", "class pass self_duration_ns"), "\n", -1);
  gint64 sum = 0;

  for (char **row = rows; *row != NULL; row++)
    if (g_str_has_prefix (*row, wanted))
      sum += g_ascii_strtoll (*row + strlen (wanted) + 1, NULL, 10);
  return sum;
}

static void
test_sample (gconstpointer data)
{
  const Sample *sample = data;
  const char *path = test_shared (test_format ("samples/%s", sample->path));

  if (path == NULL)
    return;

  g_autoptr (ProfpipeHarness) harness =
      analyse_capture (g_str_has_prefix (sample->path, "kineto") ? "kineto" : "msprof", path);
  const char *table = show_table (harness, "operator_stats", FIGURES);
  for (const char *const *row = sample->rows; *row != NULL; row++)
    assert_contains (table, test_format ("%s\n", *row));
  for (gsize i = 0; i < G_N_ELEMENTS (sample->modules) && sample->modules[i].row != NULL; i++)
    g_assert_cmpint (sum_class (harness, sample->modules[i].row), ==, sample->modules[i].time);
  g_assert_cmpstr (show_findings (harness), ==, sample->findings);
}

void
add_sample_tests (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (samples); i++)
    g_test_add_data_func (test_format ("/operators/samples/%s", samples[i].name), &samples[i],
                          test_sample);
}
