//! What the service says about a task's SQL and its tables, in the form of `refusals.rs`.

pub const PHRASES: &[(&str, &str)] = &[
    // A plan's notices.
    (
        "it reads {} but does not wait for {}, which writes it: that edge would close a cycle, and is left out. Settle their order under `depends_on`",
        "它读取 {0}，但不等待写入该表的 {1!}：这条依赖会形成环，因此未生效。请在 depends_on 中明确先后顺序",
    ),
    (
        "it reads {} but does not wait for {}, which writes it: set `derive_edges: true`, or add that to `depends_on` with `{}`",
        "它读取 {0}，但不等待写入该表的 {1!}：请开启“自动推导依赖”，或将其加入依赖并设置 {2}",
    ),
    (
        "it reads {} but does not wait for {}, which writes it: set `derive_edges: true`, or add that to `depends_on`",
        "它读取 {0}，但不等待写入该表的 {1!}：请开启“自动推导依赖”，或将其加入依赖",
    ),
    (
        "it reads dates of {} that its edge to {} does not wait for: they need {}",
        "它读取的 {0} 的部分日期不在对 {1!} 的依赖范围内，需要改为 {2!}",
    ),
    ("the plain edge", "同周期依赖"),
    ("a task that you may not see", "你无权查看的任务"),
    (
        "it reads {}, which only another environment writes, and no edge is derived to one: to wait, name the writer under `depends_on`",
        "它读取的 {0} 只由其他环境写入，而跨环境不会推导依赖：如需等待，请将写入任务加入依赖",
    ),
    (
        "a downstream task empties {}, which it fills, so it gets `cross_cycle: downstream_success`",
        "它写入的 {0} 会被下游任务清空，因此自动设为 cross_cycle: downstream_success",
    ),
    (
        "it reads what its earlier runs wrote in {}, so it gets `cross_cycle: self_success`",
        "它读取自己之前写入 {0} 的数据，因此自动设为 cross_cycle: self_success",
    ),
    (
        "statement {} cannot be parsed. It runs as it is, and counts as unsafe to repeat{}",
        "第 {0} 条语句无法解析。它照常运行，但被视为不可安全重复{1!}",
    ),
    (
        "statement {} has over {} tokens or {} levels of parentheses, and is not parsed. It runs as it is, and counts as unsafe to repeat{}",
        "第 {0} 条语句超过 {1} 个词或 {2} 层括号，未解析。它照常运行，但被视为不可安全重复{3!}",
    ),
    (
        "statement {} runs code that Rota cannot read. It runs as it is, and counts as unsafe to repeat{}",
        "第 {0} 条语句运行了 Rota 无法读取的代码。它照常运行，但被视为不可安全重复{1!}",
    ),
    (
        ". Name any table that it hides under `reads` or `writes`",
        "。请在 reads 或 writes 中列出它涉及的表",
    ),
    (
        "its `retry` could never be used after a failure of statement {}: it cannot go on from there, and from the top {}. If the script is safe to repeat, set `idempotent: true`",
        "第 {0} 条语句失败后无法自动重试：既不能从该处继续，从头运行时{1!}。如果脚本可以安全地重复运行，请设置 idempotent: true",
    ),
    ("statement {} could write {} twice", "第 {0} 条语句可能重复写入 {1}"),
    (
        "statement {} would read {}, which the script has changed",
        "第 {0} 条语句会读取已被脚本改动的 {1}",
    ),
    (
        "statement {} would not find {} as it first did",
        "第 {0} 条语句会因 {1} 与首次运行时不同而失败",
    ),
    (
        "what statement {} writes is not known, so it could write twice",
        "第 {0} 条语句写入的内容无法确定，可能重复写入",
    ),
    (
        "the new schedule of {} begins at 00:00 on {}. {}",
        "{0} 的新调度周期从 {1} 00:00 起生效。{2!}",
    ),
    ("Until then only a backfill runs it", "在此之前只有补数据会运行它"),
    (
        "Until then the old one has {} more to run, which `rota freeze` can hold",
        "在此之前原周期还有 {0} 个实例要运行，可以将其冻结",
    ),
    (
        "with `cross_cycle: {}`, tasks of other projects can hold {} back: {}. Only their owners can repair them",
        "设为 cross_cycle: {0} 后，其他项目的任务可能阻塞 {1}：{2}。只有其负责人能修复它们",
    ),
    // Refusals of a publication.
    (
        "{} cannot be removed while {} holds the only copy of rows that it moved; rerun it, or mark it successful",
        "{0} 移入 {1} 的数据仅此一份，不能下线。请先重跑或置成功",
    ),
    (
        "in the environment `{}` this would write {} on {}, as {} does. Under that environment, map the source with `sources`, or set the `params` that name the schema",
        "在 {0} 环境中，它会写入 {2} 上的 {1}，而 {3!} 也写入该表。请在该环境下用 sources 映射数据源，或修改指定 schema 的 params",
    ),
    ("a task of {}", "{0} 的某个任务"),
    (
        "{} was published with {}, and this would replace it with {}. To apply it as before, {}. To try an environment beside it, give that its own `project`. If the change is meant, add --change-env",
        "{0} 发布时{1!}，而本次{2!}。如需保持不变，请{3!}。如需另外试用一个环境，请为它设置单独的 project。如确需变更，请加上 --change-env",
    ),
    ("no environment", "未指定环境"),
    ("the environment `{}`", "指定了 {0} 环境"),
    ("leave out --env", "去掉 --env"),
    ("add --env {}", "加上 --env {0}"),
    (
        "the task that writes {} waits for its downstream tasks, so {} could hold it back; that needs the role developer on its project, or `derive_edges: false` here",
        "写入 {0} 的任务依赖其下游的上一周期，{1} 可能阻塞它。这需要该项目的开发角色，或在此关闭“自动推导依赖”",
    ),
    (
        "the tables that these tasks read have so many writers that over {} edges would be derived: set `derive_edges: false` on the tasks that share a table, and write their edges",
        "这些任务所读的表写入任务过多，将推导出超过 {0} 条依赖。请为共用一张表的任务关闭“自动推导依赖”，并手动配置依赖",
    ),
    ("there are over {} tables: use fewer", "表的数量超过 {0} 个，请减少"),
    (
        "another system runs an external task, so this has no effect: remove it",
        "外部任务由其他系统运行，此项不起作用，请清除",
    ),
    // A preview shows its cautions in its own words. This refusal is met if one arises just after it.
    (
        "{} at {}: starting from the top would drop {}, which holds the only copy of rows that the script moved there{}",
        "{0}（定时 {1}）：脚本移入 {2} 的数据仅此一份，从头运行会将其删除。请重新预览，并选择从哪里开始运行",
    ),
    (
        "{} at {}: from the top, {}. It cannot be resumed, {}",
        "{0}（定时 {1}）：如果从头运行，{2!}。它无法继续，请修复相关的表，再从头运行或置成功",
    ),
    // Placeholders and characters in a script.
    ("as {} reads this SQL, {}", "按 {0} 的语法，{1!}"),
    ("line {}, column {}: {}", "第 {0} 行第 {1} 列：{2!}"),
    ("line {}: {}", "第 {0} 行：{1!}"),
    ("in the value of `{}`, {}", "在参数 {0} 的值中，{1!}"),
    ("in `{}`, {}", "在 {0} 中，{1!}"),
    ("there is an invisible U+{} ({}) here: remove it", "此处有不可见字符 U+{0}（{1}），请删除"),
    (
        "there is an invisible U+{} ({}) here: write an ordinary space, or remove it",
        "此处有不可见字符 U+{0}（{1}），请改为普通空格或删除",
    ),
    (
        "there is `{}`, U+{} ({}) here: write `{}`, or quote the text or name that it is part of",
        "此处有字符“{0}”（U+{1}），请改为半角的 {3}，或给它所在的文本或名称加上引号",
    ),
    ("there is `{}`, U+{} ({}) here: write `{}`", "此处有字符“{0}”（U+{1}），请改为半角的 {3}"),
    (
        "`${` must be followed by a parameter's name and `}`: {}",
        "占位符不完整：花括号内应是参数名。请先在“参数”中声明，再引用它",
    ),
    ("there is no parameter `{}`: {}; did you mean `{}`?", "没有参数 {0}，是否想填 {2}？"),
    (
        "there is no parameter `{}`: declare it under `params`; {}",
        "没有参数 {0}，请先在“参数”中声明",
    ),
    (
        "`{}` is not filled in where it stands: declare it under `params`, as in `{}`, and write `{}` here",
        "{0} 写在此处不会被替换：请在“参数”中声明，如 {1}，并在此处写 {2}",
    ),
    (
        "`{}` would be sent as it stands: write `{}`, or rename the parameter if this is meant as text",
        "{0} 会被原样发送：请写成 {1}；如果它本就是文本，请给参数改名",
    ),
    (
        "`{}` would be sent as it stands, and a value cannot use another parameter: write `{}` in its place, or move `{}` into the SQL",
        "{0} 会被原样发送，且参数值不能引用其他参数：请改写为 {1}，或把 {2} 移到 SQL 中",
    ),
    (
        "the `$` before `{}` belongs to the quote `{}`, so nothing is filled in: write `{}`, or `{}` for the text",
        "{0} 前的 $ 属于引号 {1}，因此不会被替换：请写成 {2}；如果它本就是文本，请写成 {3}",
    ),
    (
        "nothing gives `{}` a value: declare `{}` under `params`, and write `{}`",
        "{0} 没有值：请在“参数”中声明 {1}，并写成 {2}",
    ),
    (
        "`{}` is used before it is set: move its SET above this line",
        "{0} 在赋值之前就被使用：请把它的 SET 语句移到此行之前",
    ),
    (
        "`{}` is set more than once: give each value a name of its own, as in `{}` and `{}`",
        "{0} 被多次赋值：请为每个值单独命名，如 {1} 和 {2}",
    ),
    (
        "`{}` would be sent as text, and never filled in: write `{}` in the SQL",
        "{0} 会作为文本发送，不会被替换：请在 SQL 中写成 {1}",
    ),
    (
        "`{}` is not filled in, since a script sees no machine's settings: declare `{}` under `params`, and write `{}`",
        "脚本读不到机器上的配置，{0} 不会被替换：请在“参数”中声明 {1}，并写成 {2}",
    ),
    (
        "`{}` is Airflow's, and would be sent as it stands: write `{}`, `{}`, or a name declared under `params`",
        "{0} 是 Airflow 的写法，会被原样发送：请写成 {1}、{2} 或已声明的参数",
    ),
    (
        "`{}` changes with the slot, so it cannot be used here: use a plain parameter",
        "{0} 随周期变化，不能用在此处：请使用常量参数",
    ),
    (
        "`{}` is neither a date expression nor a built-in parameter, and a value cannot use another parameter: {}",
        "{0} 既不是日期表达式，也不是内置参数，且参数值不能引用其他参数：请在 SQL 中把两者并排书写",
    ),
    (
        "this is no function that Rota has: use `{}`, `{}`, `{}`, or with `(format,N)` one of {}; or use a format and an offset in days, as in `{}`",
        "不支持此函数：可用 {0}、{1}、{2}，或以 (format,N) 调用 {3}；也可以用格式加天数偏移，如 {4}",
    ),
    (
        "a week's first day is 1 (Monday) to 7 (Sunday): use one of those",
        "每周的第一天应为 1（周一）至 7（周日）",
    ),
    (
        "a timestamp has no fixed length, which a value needs: declare `{}` with the same offset, and convert it in the SQL, as in `{}` on Hive and Spark",
        "时间戳的长度不固定，不能作为参数值：请以相同的偏移声明 {0}，再在 SQL 中转换，如 Hive 和 Spark 上的 {1}",
    ),
];
