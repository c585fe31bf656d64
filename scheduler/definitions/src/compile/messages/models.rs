//! What can be wrong with a model.

use rota_message::{Message, messages};
use rota_warehouse::{Name, TableName};

messages! {
    model_too_many_fields(limit: usize, times: usize) {
        en: "a model has at most {limit} fields, {times} of them times: use fewer",
        zh: "一个模型最多有 {limit} 个字段，其中时间维度最多 {times} 个，请减少",
    }
    model_field_named_twice(name: &str) {
        en: "the model has two fields named `{name}`: rename one",
        zh: "模型中有两个字段都叫 {name}，请修改其中一个",
    }
    model_without_measure() {
        en: "a model needs a measure: add one, as in `measures: {{amount: order_line.amount}}`",
        zh: "模型至少需要一个度量",
    }
    model_time_format_not_partitions() {
        en: "this is the fact's partition, which has another format: leave `format` out here",
        zh: "这是事实表的分区列，它的日期格式与此不同：此处请不要填写日期格式",
    }
    model_table_unknown(table: &str, hint: &Message, fact: &str, path: &str) {
        en: "the model has no table `{table}`: {hint} (for a field of a struct column, write \
             `{fact}.{path}`)",
        zh: "模型中没有表 {table}：{hint}（如果是结构体列的字段，请写成 {fact}.{path}）",
    }
    model_too_many_joins(limit: usize) {
        en: "a model has at most {limit} joins: use fewer",
        zh: "一个模型最多有 {limit} 个关联，请减少",
    }
    model_alias_taken(alias: &Name) {
        en: "the model already has a table `{alias}`: give this one another name",
        zh: "模型中已有名为 {alias} 的表，请换一个别名",
    }
    model_second_right_join() {
        en: "a model has one right join, whose members get a row: make this one left or inner",
        zh: "一个模型只能有一个右关联：请把这个改为左关联或内关联",
    }
    model_join_unreachable() {
        en: "its `via` does not lead back to the fact: name columns of the fact, or of a table \
             joined to it",
        zh: "关联字段无法追溯到事实表：请使用事实表或已关联到它的表的列",
    }
    model_join_without_key(name: &str) {
        en: "a join must be to a key, or it could count a fact twice, and `{name}` has none: \
             give that table a `key`",
        zh: "必须按主键关联，否则事实可能被重复计算。请先为 {name} 设置主键",
    }
    model_join_on_part_of_key(name: &str, columns: &str) {
        en: "a join must be to the whole key of `{name}`: give one value for each of {columns}",
        zh: "必须按 {name} 的完整主键关联，请为每一列各填一个值：{columns}",
    }
    model_join_via_itself(name: &str) {
        en: "`via` gives the values to look up in the key of `{name}`: name only other tables' \
             columns",
        zh: "关联字段是用来在 {name} 的主键中查找的值：只能使用其他表的列",
    }
    model_fact_date_unused() {
        en: "no join is `as_of: fact_date`, so this has no effect: remove it",
        zh: "没有按事实发生日期取数的关联，此项不起作用，请删除",
    }
    model_fact_date_of_snapshot() {
        en: "a fact in a snapshot has that snapshot's date: remove this",
        zh: "快照中的事实以该快照的日期为准，请删除此项",
    }
    model_fact_date_unknown(known: &str) {
        en: "a fact's date is a time dimension that no such join gives, or the fact's partition: \
             name one of [{known}]",
        zh: "事实发生日期须是不来自此类关联的时间维度，或事实表的分区列，可选值有 [{known}]",
    }
    model_join_without_fact_date() {
        en: "`as_of: fact_date` needs to know a fact's date: give the model a `time`, which does \
             not come from this join, or make the fact `incremental`",
        zh: "按事实发生日期取数需要知道该日期：请为模型添加一个不来自此关联的时间维度，或把事实表设为增量表",
    }
    logical_model_key_unused() {
        en: "a logical model has no task and no table, so this has no effect: remove it, or set \
             `store: table`",
        zh: "逻辑模型没有任务和结果表，此项不起作用：请删除，或改为物化模型",
    }
    logical_model_with_edited_rows(table: &TableName) {
        en: "old rows of {table} get edited (`changed_at`), and only a stored model can tell \
             which days they were in: set `store: table`",
        zh: "{table} 的历史行会被修改（changed_at），只有物化模型才能知道它们原先属于哪一天：请改为物化模型",
    }
    stored_model_without_fact_date(times: &str) {
        en: "its days are stored before any indicator says which time dimension `as_of: \
             fact_date` follows: add `fact_date`, with one of {times}",
        zh: "物化模型必须指定事实发生日期，请从以下时间维度中选择：{times}",
    }
    stored_model_joins_by_business_date(table: &TableName) {
        en: "a day that is stored once cannot follow later changes to {table}, so `as_of: \
             business_date` would give other numbers than a logical model: set `as_of: \
             fact_date` or `as_of: latest`",
        zh: "物化后的数据不会随 {table} 的变化而更新，请把取数时点改为“事实发生日期”或“最新”",
    }
    stored_model_field_names_partition(name: &Name) {
        en: "`{name}` names the stored table's partition: rename that field",
        zh: "{name} 是物化表的分区列名：请为该字段改名",
    }
}
