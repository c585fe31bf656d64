//! Tables, and what Rota reads in a script.

use rota_core::analysis::{Doubt, Hazard, HazardKind, How};
use rota_protocol::WriteRole;

use crate::catalog::tables::{Scripts, Tables};
use crate::catalog::{NextStep, Notice};

pub const TABLES: Tables = Tables {
    title: "数据表",
    table: "表",
    search_hint: "表名的一部分",
    none: "还没有数据表",
    none_hint: "你可见的任务读写某张表后，它会出现在这里。",
    no_match: "没有匹配的表",
    no_match_hint: "这里只列出你的项目中的任务所读写的表。",
    any_source: "任意数据源",
    latest_date: "最新写入日期",
    not_written: "尚未写入",
    writers: "写入任务",
    no_writers: "你可见的任务中没有写入此表的。",
    readers: "读取任务",
    no_readers: "你可见的任务中没有读取此表的。",
    hidden: |count| format!("另有 {count} 个任务在你无权查看的项目中"),
    hidden_task: "你无权查看的任务",
    role: |role| match role {
        WriteRole::Tidies => "仅清理",
        WriteRole::Writes => "写入",
        WriteRole::Rebuilds => "全量重建",
    },
    reads: "读取",
    manual: "手动任务",
    external: "外部任务",
    generated: "自动生成",
    environment: |name| format!("{name} 环境"),
    not_awaited: "手动任务和仅清理的任务不会被推导为上游。",
    environments_apart: "不同环境之间不会推导依赖。",
    lineage: "血缘",
    lineage_hint: "数据从左向右流动",
    lineage_cut: "未全部显示：打开某张表可继续查看",
    no_tables: "未涉及任何表。",
    edges: "上游依赖",
    no_edges: "不依赖其他任务。",
    not_deriving: "此任务不根据所读的表推导依赖。",
    derived: "自动推导",
    written: "手动配置",
    left_out: "未生效",
    left_out_hint: "这条依赖会形成环，因此不会等待。请在“depends_on”中明确先后顺序。",
    own_previous_run: "本任务的上一周期",
    reads_itself_hint: "它读取自己之前写入的数据，因此自动设为“self_success”。",
    turn: "排队用表",
    turns: "需排队使用的表",
    turns_hint: "脚本会覆盖、清空或删除这些表，因此同一时间只有一个实例使用它们。",
    turn_per_date: "仅限同一业务日期",
    unknown_tables: "无法从语句中识别的表",
    unread: Notice {
        title: "部分语句无法解析",
        text: "它们照常运行，但被视为不可安全重复。请在“reads”或“writes”中列出它们涉及的表。",
    },
    edge_changes: "自动推导的依赖",
    waits_for: "将依赖",
    no_longer_waits_for: "将不再依赖",
};
pub const SCRIPTS: Scripts = Scripts {
    effects: "各语句的作用",
    touch: |how| match how {
        None => "读取",
        Some(How::Append) => "追加写入",
        Some(How::Replace) => "覆盖写入",
        Some(How::Clear) => "删除数据",
        Some(How::Update) => "更新",
        Some(How::Create) => "建表",
        Some(How::CreateIfMissing) => "建表（如不存在）",
        Some(How::Drop) => "删表",
        Some(How::DropIfExists) => "删表（如存在）",
        Some(How::Alter) => "修改结构",
        Some(How::Register) => "注册分区",
    },
    doubt: |doubt| match doubt {
        Doubt::Unparsed => "无法解析，可能还涉及其他表",
        Doubt::TooLarge => "语句过大，未解析，可能还涉及其他表",
        Doubt::Hidden => "运行了 Rota 无法读取的代码",
    },
    hazard,
    only_copy: |table| format!("脚本移入 {table} 的数据仅此一份，从头运行会将其删除。"),
    next_step,
    cautions: "从头运行与首次运行的结果不同",
    resume: "从失败的语句继续",
    from_top: "从头运行",
    needs_choice: "需要选择",
    choose_first: "请先在上方选择脚本从哪里开始运行。",
};

fn hazard(Hazard { kind, statement, table }: &Hazard) -> String {
    let what = match kind {
        HazardKind::Doubles => format!("可能重复写入 {table}"),
        HazardKind::ReadsChanged => format!("会读取已被脚本改动的 {table}"),
        HazardKind::Fails => format!("会因 {table} 与首次运行时不同而失败"),
        HazardKind::Unknown => "写入的内容无法确定，可能重复写入".into(),
    };
    format!("如果从头运行，第 {statement} 条语句{what}。")
}

fn next_step(step: NextStep) -> String {
    let doubt = |in_doubt| {
        if in_doubt {
            "该语句可能已有的写入会再执行一次，请先检查相关的表。"
        } else {
            ""
        }
    };
    match step {
        NextStep::Resumes { at, in_doubt } => format!("将从第 {at} 条语句继续。{}", doubt(in_doubt)),
        NextStep::StartsOver { could_resume_at: Some(at) } => {
            format!("将从头运行，但也可以改为从第 {at} 条语句继续。")
        }
        NextStep::StartsOver { could_resume_at: None } => "将从头运行。".into(),
        NextStep::Choose { at, in_doubt } => {
            format!("可以从第 {at} 条语句继续。{}只有确认这些数据已妥善保存后，才可从头运行。", doubt(in_doubt))
        }
        NextStep::CannotResume => {
            "临时表已丢失，或其他实例已使用过它的表，因此无法继续。请修复这些表，再从头运行或置成功。".into()
        }
        NextStep::RestoreRows => {
            "它没有失败的语句，无从继续。请先恢复这些数据或重跑产出它们的任务，再从头运行。".into()
        }
    }
}
