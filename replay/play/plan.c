#include "replay/play/plan.h"

static enum plan_kind kind_of(const struct trace_field *field, bool large)
{
    if (trace_type_is_list(field->type))
        return PLAN_LIST;
    if (field->type == TRACE_BUFFER)
        return field->kind == CALL_KIND_TARGET_DISP ? PLAN_DISPLACEMENT : PLAN_BUFFER;
    if (field->type == TRACE_HANDLE)
        return PLAN_HANDLE;
    return call_kinds[field->kind].sizes[large] == sizeof(int) ? PLAN_INT : PLAN_WIDE_NUMBER;
}

static void list_inputs(const struct call_row *row, struct plan *plan)
{
    uint8_t count = 0;
    for (enum plan_kind kind = 0; kind < PLAN_KINDS; plan->ends[kind++] = count) {
        int position = 0;
        for (int i = 0; i < plan->op->input_count; i++) {
            const struct trace_field *field = &plan->op->fields[i];
            if (kind_of(field, row->has_large_form) == kind)
                plan->inputs[count++] =
                    (struct plan_input){(uint8_t)i, (uint8_t)field->parameter, (int8_t)position};
            bool fixed = position >= 0 && !trace_type_is_list(field->type);
            position = fixed ? position + 1 + (field->type == TRACE_BUFFER) : -1;
        }
    }
}

__attribute__((cold)) static void make(enum call_id id, struct plan *plan)
{
    const struct call_row *row = &call_rows[id];
    const struct trace_op *op = plan->op = &trace_ops()[id];
    list_inputs(row, plan);
    bool given[CALL_MOST_PARAMETERS] = {0};
    for (int i = 0; i < op->input_count; i++)
        given[op->fields[i].parameter] = !op->fields[i].by_reference;
    for (int i = 0; i < op->field_count; i++)
        plan->changes_objects |=
            op->fields[i].by_reference || op->fields[i].role == TRACE_ALLOCATED;
    for (int i = 0; i < row->parameter_count; i++)
        if (!given[i])
            plan->unset[plan->unset_count++] = (uint8_t)i;
    plan->makes_window = call_find_made(id, CALL_KIND_WIN) >= 0;
    plan->only_takes_values = plan->unset_count == 0 && op->field_count == op->input_count &&
                              plan->ends[PLAN_LIST] == plan->ends[PLAN_LIST - 1];
}

const struct plan *plan_of(enum call_id id)
{
    static struct plan plans[CALL_ID_COUNT];
    if (!plans[id].op)
        make(id, &plans[id]);
    return &plans[id];
}
