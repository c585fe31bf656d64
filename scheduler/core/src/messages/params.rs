//! Why a parameter's value, or a date expression in it, is refused.

use rota_message::{Message, messages};

messages! {
    param_value_too_long(most_kib: usize) {
        en: "a value has at most {most_kib} KiB: move it into the SQL",
        zh: "参数值最多 {most_kib} KiB：请把它移到 SQL 中",
    }
    param_bracket_unclosed(open: &str, close: char) {
        en: "`{open}` is never closed: end it with `{close}`",
        zh: "{open} 未闭合：请以 {close} 结束",
    }
    param_refers_to_param(name: &str) {
        en: "`${{{name}}}` is neither a date expression nor a built-in parameter, and a value \
             cannot use another parameter: write the two side by side in the SQL; `$${{` is only \
             for the text `${{`, which nothing then fills in",
        zh: "${{{name}}} 既不是日期表达式，也不是内置参数，且参数值不能引用其他参数：请在 SQL 中把两者并排书写",
    }
    param_form_unsupported(written: &str, instead: &Message) {
        en: "`{written}` is not supported: {instead}",
        zh: "不支持 {written}：{instead}",
    }
    param_advice_no_such_id() {
        en: "tasks and instances have no such number; `${{cyctime}}` names the slot",
        zh: "任务和实例没有这类编号，可用 ${{cyctime}} 标识周期",
    }
    param_advice_month() {
        en: "write `${{yyyymm}}` for the business date's month, or `${{bdp.system.premonth}}` for \
             the month before the slot's",
        zh: "业务日期所在的月份请写成 ${{yyyymm}}，定时时间的上一个月请写成 ${{bdp.system.premonth}}",
    }
    param_advice_add_braces() {
        en: "put the name in braces, as in `${{bdp.system.bizdate}}`",
        zh: "请把名称放在花括号中，如 ${{bdp.system.bizdate}}",
    }
    param_advice_add_placeholder() {
        en: "put the name in `${{..}}`, as in `${{bdp.system.bizdate}}`",
        zh: "请把名称放在 ${{..}} 中，如 ${{bdp.system.bizdate}}",
    }
    param_advice_no_variable() {
        en: "a value cannot use a variable, so write the value itself here",
        zh: "参数值不能引用变量，请在此直接填写其值",
    }
    param_advice_bizdate_iso() {
        en: "write `${{bizdate_iso}}`",
        zh: "请写成 ${{bizdate_iso}}",
    }
    param_advice_date_expression() {
        en: "write a date expression, as in `${{yyyymmdd-1}}` or `${{yyyymmdd}}_suffix`",
        zh: "请写成日期表达式，如 ${{yyyymmdd-1}} 或 ${{yyyymmdd}}_suffix",
    }
    param_date_without_brackets() {
        en: "this reads as a date expression without its brackets: write `$[..]` to count from \
             the slot, as in `$[yyyyMMdd-1]`, or `${{..}}` to count from the business date; to \
             pass a format as text, include its SQL quotes",
        zh: "这像是缺少括号的日期表达式：按定时时间计算请写成 $[..]，如 $[yyyyMMdd-1]；按业务日期计算请写成 ${{..}}；如需把格式作为文本传入，请带上 SQL 引号",
    }
    param_date_expression_invalid(written: &str, cause: &Message) {
        en: "in `{written}`, {cause}",
        zh: "在 {written} 中，{cause}",
    }
    param_date_format_unknown(text: &str) {
        en: "{text:?} is not part of a date format: use yyyy, yy, MM, dd, hh24, mi and ss with \
             separators such as `-`, and put other text outside the brackets",
        zh: "{text:?} 不是日期格式的一部分：可用 yyyy、yy、MM、dd、hh24、mi、ss 和 - 等分隔符，其他文本请放在括号之外",
    }
    param_date_month_or_minute() {
        en: "`mm` could be the month or minutes: write `MM` for the month and `mi` for minutes",
        zh: "mm 既可能指月份，也可能指分钟：月份请写成 MM，分钟请写成 mi",
    }
    param_date_clock_ambiguous() {
        en: "`hh` could be either clock: write `hh24` or `hh12`",
        zh: "hh 未指明是 24 小时制还是 12 小时制：请写成 hh24 或 hh12",
    }
    param_date_time_of_business_date() {
        en: "a business date has no time of day: use `$[..]`, which counts from the slot",
        zh: "业务日期不含时分秒：请改用按定时时间计算的 $[..]",
    }
    param_date_offset_not_understood() {
        en: "the offset is not understood: count days without a unit, as in `-1`, `-7*2`, `-1/24` \
             (an hour) or `-1/24/60` (a minute), and months with `add_months(yyyymmdd,-1)`",
        zh: "无法识别此偏移量：请以天计且不带单位，如 -1、-7*2、-1/24（一小时）或 -1/24/60（一分钟）；按月偏移请用 add_months(yyyymmdd,-1)",
    }
    param_date_leading_zero() {
        en: "a number with a leading zero could be an offset or text: drop the zero, or put the \
             text outside the brackets, as in `${{yyyy-mm}}-01`",
        zh: "以 0 开头的数字既可能是偏移量，也可能是文本：请去掉开头的 0，或把文本放在括号之外，如 ${{yyyy-mm}}-01",
    }
    param_date_offset_without_day() {
        en: "the offset counts days, but the format has no day: write `$[add_months(yyyymm,-1)]` \
             for months, or `$[hh24-1/24]` for hours",
        zh: "偏移量以天计，但格式中没有日：按月偏移请写成 $[add_months(yyyymm,-1)]，按小时偏移请写成 $[hh24-1/24]",
    }
    param_date_offset_too_far(most_years: i64) {
        en: "an offset reaches at most {most_years} years: use a smaller one",
        zh: "偏移量最多 {most_years} 年：请减小",
    }
    param_date_function_unknown() {
        en: "this is no function that Rota has: use `add_months(format,N)`, `this_day(format)`, \
             `last_day(format)`, or with `(format,N)` one of month_first_day, month_last_day, \
             week_first_day, week_last_day, month_begin, month_end, week_begin, week_end and \
             year_week; or use a format and an offset in days, as in `$[yyyymmdd-1]`",
        zh: "不支持此函数：可用 add_months(format,N)、this_day(format)、last_day(format)，或以 (format,N) 调用 month_first_day、month_last_day、week_first_day、week_last_day、month_begin、month_end、week_begin、week_end、year_week；也可以用格式加天数偏移，如 $[yyyymmdd-1]",
    }
    param_date_first_weekday() {
        en: "a week's first day is 1 (Monday) to 7 (Sunday): use one of those",
        zh: "每周的第一天应为 1（周一）至 7（周日）",
    }
    param_date_timestamp() {
        en: "a timestamp has no fixed length, which a value needs: declare `t: \"$[yyyy-MM-dd \
             HH:mm:ss]\"` with the same offset, and convert it in the SQL, as in \
             `unix_timestamp('${{t}}')` on Hive and Spark",
        zh: "时间戳的长度不固定，不能作为参数值：请以相同的偏移声明 t: \"$[yyyy-MM-dd HH:mm:ss]\"，再在 SQL 中转换，如 Hive 和 Spark 上的 unix_timestamp('${{t}}')",
    }
}
