//! Why a script is refused.

use rota_message::{Message, messages};

messages! {
    script_fault_at_line(line: usize, fault: &Message) {
        en: "line {line}: {fault}",
        zh: "第 {line} 行：{fault}",
    }
    script_fault_at_column(line: usize, column: usize, fault: &Message) {
        en: "line {line}, column {column}: {fault}",
        zh: "第 {line} 行第 {column} 列：{fault}",
    }
    script_fault_in_value(name: &str, fault: &Message) {
        en: "in the value of `{name}`, {fault}",
        zh: "在参数 {name} 的值中，{fault}",
    }
    script_without_statement() {
        en: "the SQL has no statement, only comments or nothing at all: write one",
        zh: "SQL 为空或只有注释：请至少写一条语句",
    }
    script_over_size_limit(most_mib: usize) {
        en: "the SQL is over {most_mib} MiB, with its parameters filled in: divide it among \
             several tasks",
        zh: "替换参数后 SQL 超过 {most_mib} MiB：请拆分为多个任务",
    }
    script_statement_too_long(most: usize) {
        en: "this statement is over {most} characters: divide it",
        zh: "此语句超过 {most} 个字符：请拆分",
    }
    script_too_many_statements(most: usize) {
        en: "a script has at most {most} statements: divide it among several tasks",
        zh: "一个脚本最多 {most} 条语句：请拆分为多个任务",
    }
    script_nul_character() {
        en: "the SQL holds a NUL character: remove it, and save the text as UTF-8",
        zh: "SQL 中含有 NUL 字符：请删除，并以 UTF-8 编码保存",
    }
    script_unclosed_string() {
        en: "this string is never closed: end it with `'`, and write a quote inside it as `''` (a \
             backslash does not escape)",
        zh: "此字符串未闭合：请以 ' 结束，其中的单引号请写成 ''（反斜杠不起转义作用）",
    }
    script_unclosed_hive_string() {
        en: "this string is never closed: end it with its quote, and write a quote inside it as \
             `\\'` and a backslash as `\\\\`",
        zh: "此字符串未闭合：请补上结束引号，其中的引号请写成 \\'，反斜杠请写成 \\\\",
    }
    script_unclosed_name() {
        en: "this quoted name is never closed: add its closing quote",
        zh: "此名称的引号未闭合：请补上结束引号",
    }
    script_unclosed_dollar_string() {
        en: "this dollar-quoted string is never closed: repeat its opening `$$` or `$tag$`",
        zh: "此 $ 引用的字符串未闭合：请在末尾重复开头的 $$ 或 $tag$",
    }
    script_unclosed_comment() {
        en: "this comment is never closed: end it with `*/`",
        zh: "此注释未闭合：请以 */ 结束",
    }
    script_begin_without_end() {
        en: "this BEGIN has no END: add one, and end each statement before it with `;`",
        zh: "此 BEGIN 缺少 END：请补上，并让它之前的每条语句以分号结束",
    }
    script_transaction_not_ended() {
        en: "this transaction is never ended, so its writes would be lost: add COMMIT",
        zh: "此事务没有结束，其写入会丢失：请加上 COMMIT",
    }
    script_savepoint_outside_transaction() {
        en: "this SAVEPOINT is outside a transaction: put it between BEGIN and COMMIT",
        zh: "此 SAVEPOINT 不在事务中：请把它放在 BEGIN 和 COMMIT 之间",
    }
    script_incomplete_placeholder() {
        en: "`${{` must be followed by a parameter's name and `}}`: declare the value under \
             `params`, and write `${{name}}`; `$${{` is only for the text `${{`, which nothing \
             then fills in",
        zh: "占位符不完整：花括号内应是参数名。请先在“参数”中声明，再引用它",
    }
    script_unknown_param(name: &str) {
        en: "there is no parameter `{name}`: declare it under `params`; `$${{` is only for the \
             text `${{`, which nothing then fills in",
        zh: "没有参数 {name}，请先在“参数”中声明",
    }
    script_inline_date(date: &str) {
        en: "`{date}` is not filled in where it stands: declare it under `params`, as in `day: \
             \"{date}\"`, and write `${{day}}` here",
        zh: "{date} 写在此处不会被替换：请在“参数”中声明，如 day: \"{date}\"，并在此处写 ${{day}}",
    }
    script_param_without_braces(written: &str, name: &str) {
        en: "`{written}` would be sent as it stands: write `${{{name}}}`, or rename the parameter \
             if this is meant as text",
        zh: "{written} 会被原样发送：请写成 ${{{name}}}；如果它本就是文本，请给参数改名",
    }
    script_nested_param(name: &str, value: &str) {
        en: "`${name}` would be sent as it stands, and a value cannot use another parameter: \
             write `{value}` in its place, or move `${{{name}}}` into the SQL",
        zh: "${name} 会被原样发送，且参数值不能引用其他参数：请改写为 {value}，或把 ${{{name}}} 移到 SQL 中",
    }
    script_dollar_belongs_to_quote(quote: &str, name: &str) {
        en: "the `$` before `{{{name}}}` belongs to the quote `{quote}`, so nothing is filled in: \
             write `{quote}${{{name}}}`, or `'{{{name}}}'` for the text",
        zh: "{{{name}}} 前的 $ 属于引号 {quote}，因此不会被替换：请写成 {quote}${{{name}}}；如果它本就是文本，请写成 '{{{name}}}'",
    }
    script_variable_unset(written: &str, name: &str) {
        en: "nothing gives `${{{written}}}` a value: declare `{name}` under `params`, and write \
             `${{{name}}}`",
        zh: "${{{written}}} 没有值：请在“参数”中声明 {name}，并写成 ${{{name}}}",
    }
    script_variable_set_later(name: &str) {
        en: "`{name}` is used before it is set: move its SET above this line",
        zh: "{name} 在赋值之前就被使用：请把它的 SET 语句移到此行之前",
    }
    script_variable_set_twice(name: &str) {
        en: "`{name}` is set more than once: give each value a name of its own, as in `set \
             hivevar:{name}_2=..` and `${{hivevar:{name}_2}}`",
        zh: "{name} 被多次赋值：请为每个值单独命名，如 set hivevar:{name}_2=.. 和 ${{hivevar:{name}_2}}",
    }
    script_variable_escaped(name: &str) {
        en: "`$${{{name}}}` would be sent as text, and never filled in: write `${{{name}}}` in \
             the SQL",
        zh: "$${{{name}}} 会作为文本发送，不会被替换：请在 SQL 中写成 ${{{name}}}",
    }
    script_environment_variable(written: &str, name: &str) {
        en: "`${{{written}}}` is not filled in, since a script sees no machine's settings: \
             declare `{name}` under `params`, and write `${{{name}}}`",
        zh: "脚本读不到机器上的配置，${{{written}}} 不会被替换：请在“参数”中声明 {name}，并写成 ${{{name}}}",
    }
    script_lookalike_unquoted(refusal: &Message) {
        en: "{refusal}, or quote the text or name that it is part of",
        zh: "{refusal}，或给它所在的文本或名称加上引号",
    }
    script_airflow_template(name: &str) {
        en: "`{{{{ {name} }}}}` is Airflow's, and would be sent as it stands: write \
             `${{bizdate}}`, `${{bizdate_iso}}`, or a name declared under `params`",
        zh: "{{{{ {name} }}}} 是 Airflow 的写法，会被原样发送：请写成 ${{bizdate}}、${{bizdate_iso}} 或已声明的参数",
    }
    script_param_not_plain(name: &str) {
        en: "`{name}` changes with the slot, so it cannot be used here: use a plain parameter",
        zh: "{name} 随周期变化，不能用在此处：请使用常量参数",
    }
    script_expansion_too_long(most_bytes: usize) {
        en: "this is over {most_bytes} bytes with its parameters filled in: shorten them",
        zh: "替换参数后超过 {most_bytes} 字节：请缩短参数值",
    }
    script_param_moves_statement_end(name: &str) {
        en: "the value of `{name}` changes where statements end: take `;`, comment marks and \
             unpaired quotes out of it (inside a string, write a quote as `''`)",
        zh: "参数 {name} 的值会改变语句的结束位置：请去掉其中的分号、注释符号和不成对的引号（字符串内的单引号请写成 ''）",
    }
}
