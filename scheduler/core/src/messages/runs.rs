//! Why an action or a simulation is refused, and why a script cannot start again from the top.

use rota_message::messages;

messages! {
    action_over_instance_limit(most: usize) {
        en: "one action takes at most {most} instances; choose fewer tasks or dates",
        zh: "一次操作最多涉及 {most} 个实例，请减少任务或日期",
    }
    action_lacks_upstream_instances() {
        en: "the backfill needs upstream slots that have no instance",
        zh: "补数据依赖的上游周期没有实例",
    }
    simulation_too_large(most_instances: usize, most_waits: usize) {
        en: "a simulation covers at most {most_instances} instances and {most_waits} slots that \
             they wait for; choose fewer dates",
        zh: "一次模拟最多包含 {most_instances} 个实例，以及它们等待的 {most_waits} 个周期，请减少日期",
    }
    hazard_writes_twice(statement: usize, table: &str) {
        en: "statement {statement} could write {table} twice",
        zh: "第 {statement} 条语句可能重复写入 {table}",
    }
    hazard_reads_changed_table(statement: usize, table: &str) {
        en: "statement {statement} would read {table}, which the script has changed",
        zh: "第 {statement} 条语句会读取已被脚本改动的 {table}",
    }
    hazard_statement_fails(statement: usize, table: &str) {
        en: "statement {statement} would not find {table} as it first did",
        zh: "第 {statement} 条语句会因 {table} 与首次运行时不同而失败",
    }
    hazard_writes_unknown(statement: usize) {
        en: "what statement {statement} writes is not known, so it could write twice",
        zh: "第 {statement} 条语句写入的内容无法确定，可能重复写入",
    }
}
