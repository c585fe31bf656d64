//! The words of each of the explorer's refusals.

use chrono::NaiveDate;
use rota_message::{Message, messages, plural};

messages! {
    explore_key_repeated(table: &str, key: &str, day: NaiveDate) {
        en: "{table} has the key {key} twice for {day}. Have what fills it write each key once",
        zh: "{table} 在 {day} 有重复的键 {key}。请让写入方对每个键只写一次",
    }
    explore_nothing_asked() {
        en: "Choose at least one indicator.",
        zh: "请至少选择一个指标。",
    }
    explore_no_indicator(indicator: &str) {
        en: "The project has no indicator `{indicator}`. The catalog lists those that it has.",
        zh: "该项目没有指标 {indicator}。现有指标见指标目录。",
    }
    explore_definition_broken(indicator: &str, why: &Message) {
        en: "The definition of `{indicator}` is broken: {why}. Correct it, and publish it again.",
        zh: "`{indicator}` 的定义已失效：{why}。请修正后重新发布。",
    }
    explore_no_fact_date(indicator: &str) {
        en: "`{indicator}` joins a table as of each fact's date, and its model does not say which \
             date that is. Name it under `fact_date`.",
        zh: "`{indicator}` 按每条事实的日期关联维表，但其模型没有说明是哪个日期。\
             请用 `fact_date` 指定。",
    }
    explore_range_backwards() {
        en: "The range ends before it begins. Put the earlier date first.",
        zh: "结束日期早于开始日期，请调换。",
    }
    explore_filter_has_nul() {
        en: "A filter's value cannot hold a NUL character. Remove it.",
        zh: "筛选值不能包含 NUL 字符，请删除。",
    }
    explore_filter_not_a_date(dimension: &str, value: &str) {
        en: "`{dimension}` is a time dimension, and {value:?} is not a date. Write one as \
             2027-01-04.",
        zh: "{dimension} 是时间维度，而“{value}”不是日期。请按 2027-01-04 的格式填写。",
    }
    explore_no_dimension(indicator: &str, dimension: &str, known: &Message) {
        en: "`{indicator}` has no dimension `{dimension}`. It has: [{known}].",
        zh: "{indicator} 没有维度 {dimension}。它的维度有：[{known}]。",
    }
    explore_only_as_stored(indicator: &str, by: &Message) {
        en: "Rota cannot work `{indicator}` out from models, so it can be read only as its table \
             holds it: by day, and by [{by}].",
        zh: "{indicator} 无法由模型计算，只能按结果表原样读取：时间粒度为日，维度为 [{by}]。",
    }
    explore_indicator_timeless(indicator: &str) {
        en: "`{indicator}` reads a plain table with no period, so its model gives only its \
             present value, and not that of each date. Read a derived indicator by its own \
             dimensions, or store the model.",
        zh: "{indicator} 读取普通表且没有统计周期，模型只能给出当前值，给不出每个业务日期的值。\
             请按派生指标自身的维度查看，或将模型物化。",
    }
    explore_time_not_chosen(indicator: &str, times: &Message) {
        en: "`{indicator}` needs a time dimension to count by. Choose one of: {times}.",
        zh: "{indicator} 需要指定时间维度。请从中选择：{times}。",
    }
    explore_mixed_periods(indicator: &str) {
        en: "`{indicator}` mixes one day's number with a longer window or a snapshot, so it means \
             nothing for a week or a month. Read it by day.",
        zh: "{indicator} 同时用到单日值和更长的统计周期或快照，按周或按月没有意义。请按日查看。",
    }
    explore_uneven_shift(indicator: &str, back: &Message, grain: &Message) {
        en: "`{indicator}` compares with {back} earlier, which is not another {grain}. Read it by \
             day, or read what it compares.",
        zh: "{indicator} 与 {back}前比较，对不上另一个完整的{grain}。请按日查看，\
             或改看被比较的指标。",
    }
    explore_joined_as_of_one_day(indicator: &str, join: &str, way_out: &Message) {
        en: "`{indicator}` joins `{join}` as of each business date, which this query cannot do \
             for all days of a week or a month at once. Read it by day, or {way_out}.",
        zh: "{indicator} 按每个业务日期关联 {join}，本次查询无法对整周或整月逐日关联。\
             请按日查看，或{way_out}。",
    }
    explore_compared_by_its_time(indicator: &str, dimension: &str) {
        en: "No row of `{indicator}` by `{dimension}` has a match in an earlier window. Leave \
             that dimension out, or the comparison.",
        zh: "{indicator} 按 {dimension} 分组后，与对比期没有可对应的行。请去掉该维度，\
             或不做比较。",
    }
    explore_no_earlier_value(indicator: &str) {
        en: "`{indicator}` has no earlier value that is worked out in the same way. Turn \
             year-on-year off.",
        zh: "{indicator} 没有口径一致的去年同期值。请取消同比。",
    }
    explore_several_sources() {
        en: "These indicators are not all on one source. Read them one at a time, or give each a \
             `source`.",
        zh: "这些指标不在同一个数据源上。请分别查询，或为它们指定数据源。",
    }
    explore_data_check_failed(why: &Message) {
        en: "{why}",
        zh: "数据未通过校验，结果会不准确：{why}",
    }
    explore_engine_failed(why: &Message) {
        en: "The engine failed the query: {why}",
        zh: "引擎执行查询失败：{why}",
    }
    explore_timed_out(seconds: u32) {
        en: "The query took over {seconds} s, and was cancelled. Shorten the range, or add a \
             filter.",
        zh: "查询超过 {seconds} 秒，已取消。请缩短日期范围，或增加筛选。",
    }
    explore_source_busy() {
        en: "The source is busy with other readers' queries. Try again in a minute.",
        zh: "该数据源正在处理其他分析查询，请稍后再试。",
    }
    explore_join_by_fact_date() {
        en: "set that join's `as_of` to `fact_date`",
        zh: "把该关联的取数时点改为“事实发生日期”",
    }
    explore_derive_to_date() {
        en: "derive an indicator with the period `wtd` or `mtd`, which is joined as of its last \
             day",
        zh: "新建统计周期为 wtd 或 mtd 的派生指标，它按周期的最后一天关联",
    }
    explore_too_many_indicators(most: usize) {
        en: "A query has at most {most} indicators. Choose fewer.",
        zh: "一次查询最多支持 {most} 个指标。请少选一些。",
    }
    explore_too_many_dimensions(most: usize) {
        en: "A query has at most {most} dimensions. Choose fewer.",
        zh: "一次查询最多支持 {most} 个维度。请少选一些。",
    }
    explore_too_many_filter_values(most: usize) {
        en: "A query has at most {most} filter values. Give fewer.",
        zh: "一次查询最多支持 {most} 个筛选值。请减少筛选值。",
    }
    explore_too_many_value_bytes(most: usize) {
        en: "A query has at most {most} bytes in a filter's value. Shorten it.",
        zh: "一次查询最多支持 {most} 字节的单个筛选值。请缩短筛选值。",
    }
    explore_too_many_buckets(most: usize) {
        en: "A query has at most {most} days, weeks or months. Shorten the range, or choose a \
             coarser grain.",
        zh: "一次查询最多支持 {most} 个日、周或月。请缩短日期范围，或改用更粗的时间粒度。",
    }
    explore_too_many_rows(most: usize) {
        en: "A query has at most {most} rows. Add a filter, drop a dimension, or shorten the \
             range.",
        zh: "一次查询最多支持 {most} 行结果。请增加筛选、减少维度，或缩短日期范围。",
    }
    explore_span_days(count: u16) {
        en: ("{count} day{}", plural((*count).into())),
        zh: "{count} 天",
    }
    explore_span_months(count: u16) {
        en: ("{count} month{}", plural((*count).into())),
        zh: "{count} 个月",
    }
    explore_span_years(count: u16) {
        en: ("{count} year{}", plural((*count).into())),
        zh: "{count} 年",
    }
    explore_grain_day() {
        en: "day",
        zh: "日",
    }
    explore_grain_week() {
        en: "week",
        zh: "周",
    }
    explore_grain_month() {
        en: "month",
        zh: "月",
    }
}
