//! What can be wrong with an entry of `tables`.

use rota_message::{Message, messages};
use rota_warehouse::{Name, TableName};

messages! {
    table_declarations_disagree(first: &str, table: &TableName, what: &Message) {
        en: "`{first}` declares {table} too, with another {what}: make the two agree, or join \
             one twice",
        zh: "{first} 也声明了 {table}，但 {what} 不同：请保持两者一致，或对同一张表关联两次",
    }
    table_changed_at_without_key() {
        en: "an edited row is found by its key: add `key`",
        zh: "被修改的行要靠主键查找：请设置主键",
    }
    table_producer_with_keys() {
        en: "Rota works out which slots each reader waits for: give only the task's name",
        zh: "读取方要等待哪些周期由 Rota 推算：只需填写任务名",
    }
    table_key_of_other_kind(kind: &str, key: &str, kinds: &Message) {
        en: "a {kind} table has no `{key}`: remove it, or set `kind` to {kinds}",
        zh: "{kind} 类型的表没有 {key}：请删除，或把 kind 设为 {kinds}",
    }
    wanted_partition_keys() {
        en: "its column and format, as in `{{column: ds, format: yyyyMMdd}}`",
        zh: "分区列及其格式，如 {{column: ds, format: yyyyMMdd}}",
    }
    zipper_without_key() {
        en: "a zipper follows each row by its key: name its columns",
        zh: "拉链表按主键跟踪每一行：请填写主键列",
    }
    zipper_source_not_whole() {
        en: "a zipper is built from all rows of a day: name a `full` or `plain` table",
        zh: "拉链表根据每天的全部数据生成：请选择全量表或普通表",
    }
    zipper_tracks_key(name: &Name) {
        en: "`{name}` is in the key, which never changes: remove it here",
        zh: "{name} 属于主键，不会变化：请从跟踪列中去掉",
    }
    zipper_column_reserved(name: &Name) {
        en: "the zipper needs the name `{name}` itself: leave that column out, or rename it in a \
             view",
        zh: "拉链表自身要用到 {name} 这个名称：请去掉该列，或通过视图改名",
    }
}
