#include "conformance/generator/schema.h"

#include <string.h>

#include "conformance/generator/call_text.h"

#define MALFORMED(schema, what) g_error("the declaration of %s has %s", (schema)->info->name, what)

static int param_named(const karat_schema *schema, const char *name) {
  int param = schema->info->param_count - 1;
  while (param >= 0 && strcmp(name, schema->info->params[param].name) != 0) param--;
  return param;
}

static karat_term read_term(const karat_schema *schema, const char *text) {
  if (g_ascii_isdigit(text[0])) return (karat_term){-1, g_ascii_strtoll(text, NULL, 10)};
  for (int dim = 0; dim < schema->dim_count; dim++) {
    if (strcmp(text, schema->declared->dims[dim].name) == 0) return (karat_term){dim, 0};
  }
  MALFORMED(schema, "an unknown dimension");
}

static karat_extent read_extent(karat_schema *schema, char *text) {
  karat_extent extent = {.spread = g_str_has_suffix(text, "...")};
  schema->spreads |= extent.spread;
  char *end = text + strcspn(text, ".+-*/");
  if (*end && !extent.spread) {
    extent.sign = *end;
    extent.second = read_term(schema, end + 1);
  }
  *end = '\0';
  extent.first = read_term(schema, text);
  return extent;
}

static void read_form(karat_schema *schema, const char *word) {
  // What comes before the match, then its groups, of which the condition's two may be missing.
  g_auto(GStrv) parts =
      g_regex_split_simple("^(\\w+):(\\w+)\\[(.*)\\](?:@(\\w+)=(.+))?$", word, 0, 0);
  if (g_strv_length(parts) < 5 || schema->form_count == KARAT_MAX_FORMS) MALFORMED(schema, word);
  const bool conditional = g_strv_length(parts) > 5;
  karat_form *form = &schema->forms[schema->form_count++];
  *form = (karat_form){karat_input_named(schema->op, parts[1]), .type = g_strdup(parts[2]),
                       .param = conditional ? param_named(schema, parts[4]) : -1,
                       .value = conditional ? g_strdup(parts[5]) : NULL};
  g_auto(GStrv) extents = g_strsplit(parts[3], ",", -1);
  if (form->input < 0 || (conditional && form->param < 0) ||
      g_strv_length(extents) > KARAT_MAX_FORM_RANK)
    MALFORMED(schema, word);
  for (; extents[form->rank]; form->rank++)
    form->extents[form->rank] = read_extent(schema, extents[form->rank]);
}

static void read_domain(karat_schema *schema, const karat_domain *domain) {
  const int input = karat_input_named(schema->op, domain->name),
            param = param_named(schema, domain->name);
  if (input < 0 && param < 0) MALFORMED(schema, domain->name);
  *(input >= 0 ? &schema->data[input] : &schema->values[param]) =
      g_strsplit(domain->values, " ", -1);
  if (input < 0 && domain->refused) schema->refused[param] = g_strsplit(domain->refused, " ", -1);
}

static void *read_declaration(void *op_def) {
  const karat_op_def *def = op_def;
  const karat_declaration *declared = def->declaration;
  karat_schema *schema = g_new(karat_schema, 1);
  *schema = (karat_schema){def->op, &karat_ops[def->op], declared,
                           .types = g_strsplit(declared->types, " ", -1)};
  while (schema->dim_count < KARAT_MAX_DIMS && declared->dims[schema->dim_count].name)
    schema->dim_count++;
  g_auto(GStrv) words = g_strsplit(declared->signature, " ", -1);
  for (char **word = words; *word; word++) read_form(schema, *word);
  for (size_t i = 0; i < G_N_ELEMENTS(declared->domains) && declared->domains[i].name; i++)
    read_domain(schema, &declared->domains[i]);
  for (int i = 0; i < schema->info->input_count; i++) {
    if (!schema->data[i]) MALFORMED(schema, "an input without a domain");
  }
  for (int i = 0; i < schema->info->param_count; i++) {
    if (!schema->values[i] && !schema->info->params[i].optional)
      MALFORMED(schema, "a parameter without a domain or a default");
  }
  return schema;
}

const karat_schema *karat_schema_of(const karat_op_def *def) {
  static GOnce once[KARAT_MAX_OPS];
  return def->declaration ? g_once(&once[def->op], read_declaration, (void *)def) : NULL;
}
