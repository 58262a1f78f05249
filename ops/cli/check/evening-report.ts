import { both, COMMA, joined } from "../../../config/wording.js";
import { type Text, t, verbatim } from "../../../src/base/index.js";
import type { HeardLine, Played, PlayedTurn, Reason } from "../../eval/play.js";
import { scoreEvening } from "../../eval/score.js";
import { column } from "../terminal/columns.js";

/** The rarer ones go by their names in the store. */
const REASONS: Partial<Record<Reason, Text>> = {
  mention: t("被 @", "mentioned"),
  name: t("被叫到名字", "named"),
  follow_up: t("对方接着说", "a follow-up"),
  reply: t("可能是接它的话", "maybe an answer"),
  partner: t("刚聊过的人又问", "a later question"),
  each: t("每句都看", "each line"),
  newcomer: t("新人", "a newcomer"),
  chain: t("复读", "a chain"),
  interest: t("它的兴趣", "an interest"),
  question: t("没人答的问题", "an open question"),
  lone: t("安静后的一句", "a lone line"),
  lively: t("聊得热闹", "lively talk"),
  poke: t("被戳", "poked"),
  check: t("它自己定的时间", "its own timer"),
  waited: t("等的时间到了", "a wait ran out"),
  wish: t("独处时想一想", "a wish to weigh"),
};

const quoted = (lines: HeardLine[]): string => lines.map(({ line }) => `「${line}」`).join("");

function turnRow({ ms, reasons, causes, sent }: PlayedTurn): Text {
  const why = joined(
    reasons.map((reason) => REASONS[reason] ?? verbatim(reason)),
    COMMA,
  );
  const outcome = sent
    ? sent.map(({ text }) => text).join(" / ") || t("（没说话）", "(silent)")
    : t("（没有有效的回答）", "(no valid answer)");
  return both`  ${new Date(ms).toISOString().slice(11, 19)}  ${column(why, 17)} ${quoted(causes)} → ${outcome}`;
}

/** Each turn with its reason, and then the counts. */
export function reportEvening(name: string, played: Played): Text[] {
  const { lines, calls, wasCut } = played;
  const { looked, leftAlone, spoke } = scoreEvening(played);
  const row = ({ of, missed }: typeof looked, label: Text): Text =>
    both`${`${of - missed.length}/${of}`.padStart(7)}  ${label}${missed.length > 0 ? t(`；没通过：${quoted(missed)}`, `; missed: ${quoted(missed)}`) : ""}`;
  const rate = Math.round((100 * calls) / Math.max(lines.length, 1));
  return [
    both`\n${name}${wasCut ? t("（中途停止）", " (cut short)") : ""}`,
    ...played.turns.map(turnRow),
    row(looked, t("该看的时候看了", "moments looked at")),
    row(leftAlone, t("说给别人的话没有引它来看", "lines for others that drew no look")),
    row(spoke, t("看了之后像群友一样该说才说", "having looked, spoke or kept out as a member would")),
    both`${String(rate).padStart(7)}  ${t(`每 100 条消息的调用次数（${lines.length} 条，${calls} 次）`, `calls per 100 lines (${calls} for ${lines.length})`)}`,
  ];
}
