import type { Outline } from "../../../../../src/reports/index.js";
import type { ForPage } from "../../../wording.js";
import { t } from "../../language.js";

/** Plans are stored as the model wrote them, so any value may have any shape. */
function textIn(value: unknown): string {
  if (Array.isArray(value)) return value.map(textIn).join("; ");
  if (typeof value !== "object" || value === null) return String(value ?? "");
  return Object.values(value).map(textIn).filter(Boolean).join(" · ");
}

const UNITS: Record<string, string> = {
  s: t("秒", "s"),
  m: t("分钟", "min"),
  h: t("小时", "h"),
  d: t("天", "d"),
};

function timeIn(value: unknown): string {
  const [, count, unit = ""] = /^\+([\d.]+)([smhd])$/.exec(textIn(value)) ?? [];
  return count ? t(`${count} ${UNITS[unit]}后`, `in ${count} ${UNITS[unit]}`) : textIn(value);
}

function sleepIn(plan: unknown, isWish: boolean): string {
  const { action, wakeCondition, wakeAt } = Object(plan);
  if (plan === null || action === "wake") return t("起床", "Get up");
  if (action !== "sleep") return "";
  if (isWish) return t("只是个念头，独处时再定", "Only a wish, for a turn alone to weigh");
  if (wakeCondition === "explicit_wake") return t("睡到你叫它", "Until you wake it");
  if (wakeCondition === "consolidation_complete") return t("整理完记忆就醒", "Until its memories are consolidated");
  return t(`${timeIn(wakeAt)} 醒`, `Wake: ${timeIn(wakeAt)}`);
}

function feelingIn(feeling: unknown): string {
  const { target, value, reason } = Object(feeling);
  return `${textIn(target)} ${typeof value === "number" && value > 0 ? "+" : ""}${textIn(value)} ${textIn(reason)}`;
}

/** What a decision asked for besides words, as labels and texts. */
export function plansOf({ kind, decision }: ForPage<Outline>): [string, string][] {
  if (!decision) return [];
  const { replyPlan, nextCheckAt, sleepPlan, attention, feelings, consolidationPlan } = decision;
  const cleared = t("取消", "Cleared");
  const plans: [string, string][] = [
    [t("理由", "Reason"), textIn(replyPlan.reason)],
    [t("再看", "Look again"), replyPlan.action === "wait" ? timeIn(replyPlan.replyAt) : ""],
    [t("定时", "Timer"), nextCheckAt === null ? cleared : timeIn(nextCheckAt)],
    [t("留给自己的话", "Note to itself"), textIn(decision.note)],
    [t("提醒", "Reminders"), textIn(decision.remind)],
    [t("取消提醒", "Cancel reminders"), textIn(decision.cancelReminders)],
    [t("睡眠", "Sleep"), sleepIn(sleepPlan, kind === "visitor")],
    [t("只留意", "Attend only to"), attention === null ? cleared : textIn(attention)],
    [t("想去看看", "Look in on"), textIn(decision.visit)],
    [t("随手记", "Jotted down"), textIn(decision.observe)],
    [t("称呼", "Naming"), textIn(decision.identityPlan)],
    [t("接着回想", "Keep recalling"), textIn(decision.retrievePlan)],
    [t("整理记忆", "Consolidate"), Object(consolidationPlan).action === "run" ? t("现在", "Now") : ""],
    [t("感受", "Feelings"), [feelings ?? []].flat().map(feelingIn).join("\n")],
    [t("打理记忆", "Tending"), textIn(decision.tend)],
    [t("日记", "Diary"), textIn(decision.diary)],
    [t("任务进展", "Task progress"), textIn(Object(decision.work).progress)],
  ];
  return plans.filter(([, text]) => text !== "");
}
