//! What the standards say. A breach is made of two messages: its fault and its fix.

mod names;
mod queries;
mod tables;
mod verdicts;

pub(super) use names::{
    standard_fix_layer, standard_fix_suffix, standard_fix_table_group_name,
    standard_fix_table_name, standard_fix_table_name_with_key, standard_fix_task_name,
    standard_fix_temporary_name, standard_fix_with_domains, standard_name_lacks_suffix,
    standard_table_group_name, standard_table_in_no_layer, standard_table_name, standard_task_name,
    standard_temporary_name,
};
pub(super) use queries::{
    standard_changes_partition_in_place, standard_column_compared_with_null,
    standard_empty_test_misses_null, standard_exclusion_drops_null, standard_fix_analyze,
    standard_fix_attach_partition, standard_fix_distinct_counts, standard_fix_empty_test,
    standard_fix_exclusion, standard_fix_expired_partition, standard_fix_foreign_join,
    standard_fix_money_rounding, standard_fix_null_comparison, standard_fix_select_into,
    standard_fix_select_star, standard_fix_table_groups, standard_foreign_join,
    standard_join_across_table_groups, standard_many_distinct_counts, standard_money_rounded,
    standard_not_analyzed, standard_partition_days_back, standard_partition_of_date,
    standard_partitions_past, standard_partitions_up_to, standard_select_into,
    standard_select_star, standard_subject_cast, standard_unknown_partition_expiry,
    standard_value_compared_with_null, standard_writes_expired_partition,
};
pub(super) use tables::{
    standard_bitmap_on_key, standard_column_type, standard_column_without_comment,
    standard_fix_bitmap, standard_fix_column_comment, standard_fix_decimal_precision,
    standard_fix_distribution_key, standard_fix_fact_partition_column,
    standard_fix_generated_index, standard_fix_generated_key, standard_fix_generated_lifecycle,
    standard_fix_id_types, standard_fix_index, standard_fix_lifecycle, standard_fix_lookback,
    standard_fix_money_type, standard_fix_orientation, standard_fix_partition_column,
    standard_fix_table_comment, standard_fix_text_type, standard_generated_without_key,
    standard_id_types_differ, standard_kept_for_ever, standard_lookback_past_expiry,
    standard_money_as_float, standard_partition_column, standard_stored_by_row,
    standard_table_without_comment, standard_table_without_distribution_key,
    standard_table_without_index, standard_table_without_lifecycle,
};
pub(super) use verdicts::{
    standard_expected_choice, standard_expected_pattern, standard_expected_word,
    standard_expression_unread, standard_list_length, standard_not_judged,
    standard_pattern_invalid, standard_recommended, standard_required, standard_rule_unknown,
    standard_script_unsplittable, standard_sql_calls_procedure, standard_sql_query_unparsable,
    standard_sql_too_complex, standard_sql_unparsable, standard_statement_unread,
    standard_unknown_cardinality, standard_unknown_copied_table, standard_unknown_entity_ids,
    standard_unknown_money_names, standard_unknown_nullable_columns,
    standard_unknown_query_columns, standard_unknown_table_groups,
    standard_unknown_table_properties, standard_waived, standard_waiver_without_reason,
    standard_waivers_not_a_map,
};
