/* SPDX-License-Identifier: Apache-2.0 */
/* Formulas are kept as the vendor's manuals print them, and turned into trees once. */
#include "formula.h"

#include <string.h>

enum {
  CONSTANT = '1',
  VARIABLE = 'x',
};

struct RocmFormula {
  char operation;
  double constant;
  int variable;
  RocmFormula *left, *right;
};

typedef struct {
  const char *at;
  RocmResolveFunc resolve;
  gpointer user_data;
  gboolean is_complete;
} Parser;

static RocmFormula *parse_chain (Parser *parser, const char *operations);

static char
peek (Parser *parser)
{
  parser->at += strspn (parser->at, " ");
  return *parser->at;
}

static RocmFormula *
parse_operand (Parser *parser)
{
  if (peek (parser) == '(') {
    parser->at++;
    RocmFormula *inner = parse_chain (parser, "+-");
    parser->at++;
    return inner;
  }

  RocmFormula *node = g_new0 (RocmFormula, 1);
  g_autofree char *word = g_strndup (parser->at, strcspn (parser->at, " )"));

  parser->at += strlen (word);
  node->operation = g_ascii_isdigit (*word) ? CONSTANT : VARIABLE;
  if (node->operation == CONSTANT)
    node->constant = g_ascii_strtod (word, NULL);
  else if ((node->variable = parser->resolve (word, parser->user_data)) < 0)
    parser->is_complete = FALSE;
  return node;
}

static RocmFormula *
parse_chain (Parser *parser, const char *operations)
{
  RocmFormula *chain = NULL;

  for (char operation = '\0';; operation = *parser->at++) {
    RocmFormula *next = *operations == '+' ? parse_chain (parser, "*/") : parse_operand (parser);

    chain = chain == NULL
                ? next
                : g_memdup2 (&(RocmFormula){ operation, 0, 0, chain, next }, sizeof *chain);
    if (peek (parser) != operations[0] && *parser->at != operations[1])
      return chain;
  }
}

RocmFormula *
rocm_formula_new (const char *text, RocmResolveFunc resolve, gpointer user_data)
{
  Parser parser = { text, resolve, user_data, TRUE };
  g_autoptr (RocmFormula) formula = parse_chain (&parser, "+-");

  return parser.is_complete ? g_steal_pointer (&formula) : NULL;
}

void
rocm_formula_free (RocmFormula *self)
{
  g_clear_pointer (&self->left, rocm_formula_free);
  g_clear_pointer (&self->right, rocm_formula_free);
  g_free (self);
}

double
rocm_formula_evaluate (const RocmFormula *self, RocmValueFunc value, gpointer user_data)
{
  if (self->left == NULL)
    return self->operation == CONSTANT ? self->constant : value (self->variable, user_data);

  double left = rocm_formula_evaluate (self->left, value, user_data);
  double right = rocm_formula_evaluate (self->right, value, user_data);
  switch (self->operation) {
  case '+':
    return left + right;
  case '-':
    return left - right;
  case '*':
    return left * right;
  default:
    return left / right;
  }
}
