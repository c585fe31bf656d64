//! What Rota says about HiveServer2 and Spark.

use rota_message::{Message, messages};

messages! {
    hive_url_without_path() {
        en: "the URL needs the server's HTTP path",
        zh: "连接地址须包含服务器的 HTTP 路径",
    }
    hive_no_default_catalog() {
        en: "this engine takes no default catalog; give its database as the schema",
        zh: "此引擎没有默认 Catalog，请把数据库名填在 Schema 中",
    }
    hive_database_name_invalid() {
        en: "a database's name has only ASCII letters, digits and _",
        zh: "数据库名只能包含 ASCII 字母、数字和 _",
    }
    hive_handle_invalid() {
        en: "that is no HiveServer2 session's handle",
        zh: "这不是 HiveServer2 会话的句柄",
    }
    spark_may_have_deleted_rows(error: &Message) {
        en: "{error} (Spark may have deleted the old rows)",
        zh: "{error}（Spark 可能已删除旧数据）",
    }
    hive_no_reason() {
        en: "the server gave no reason",
        zh: "服务器未给出原因",
    }
    hive_cancelled_on_server() {
        en: "the statement was cancelled on the server",
        zh: "语句在服务器端被取消",
    }
    hive_rows_lost(cause: &Message) {
        en: "the statement's rows were lost: {cause}",
        zh: "语句的结果已丢失：{cause}",
    }
    hive_cancel_unconfirmed() {
        en: "the server did not confirm the statement's cancel",
        zh: "服务器未确认语句已取消",
    }
    hive_closed_on_server() {
        en: "the statement was closed on the server",
        zh: "语句在服务器端被关闭",
    }
    hive_state_unknown() {
        en: "the statement is in a state that the server does not know",
        zh: "服务器不知道语句所处的状态",
    }
    hive_time_limit() {
        en: "the statement ran into the server's time limit",
        zh: "语句达到了服务器的时间上限",
    }
    hive_reply_unusable(method: &str) {
        en: "an unusable answer to {method}",
        zh: "无法使用的 {method} 结果",
    }
    hive_reply_thrift_error(error: &Message) {
        en: "a Thrift error ({error})",
        zh: " Thrift 错误（{error}）",
    }
}
