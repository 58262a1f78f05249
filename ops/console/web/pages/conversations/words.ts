import type { MediaKind } from "../../../../../src/base/index.js";
import type { Addressed, LookReason, Trigger } from "../../../../../src/chat/index.js";
import type { BubbleState } from "../../../../../src/ports/index.js";
import type { NamedSegment, Outline, ToldMessage, Unsettled } from "../../../../../src/reports/index.js";
import type { ForPage } from "../../../wording.js";
import { t } from "../../language.js";
import type { Tone } from "../../parts/layout.js";

export function titleOf(id: string, title: string | null | undefined): string {
  return title || (id === "self" ? t("独处", "Alone") : id);
}

const MEDIA: Record<MediaKind, string> = {
  joined: t("加入了群聊", "Joined the group"),
  left: t("离开了群聊", "Left the group"),
  poke: t("戳了戳", "Poked"),
  reaction: t("贴了表情", "Reacted"),
  withdrawal: t("撤回了一条消息", "Withdrew a message"),
  image: t("图片", "Image"),
  sticker: t("表情包", "Sticker"),
  face: t("表情", "Emoji"),
  voice: t("语音", "Voice"),
  video: t("视频", "Video"),
  file: t("文件", "File"),
  share: t("分享", "Share"),
  forward: t("聊天记录", "Forwarded chat"),
  gift: t("礼物", "Gift"),
  paid: t("醒目留言", "Paid message"),
  quote: t("回复", "In reply to"),
  other: t("其他内容", "Other content"),
};

export function labelOf(segment: NamedSegment): string {
  if (segment.kind === "text") return segment.text;
  if (segment.kind === "mention") return `@${segment.name || segment.speaker}`;
  if (segment.kind === "mention_all") return t("@全体成员", "@everyone");
  return [MEDIA[segment.media], segment.label].filter(Boolean).join(" · ");
}

export function excerptOf(segments: NamedSegment[]): string {
  return segments.map((it) => (it.kind === "media" ? `[${labelOf(it)}]` : labelOf(it))).join(" ");
}

export const ADDRESSED: Record<Addressed, string> = {
  private: t("私聊消息", "A private message"),
  command: t("一条命令", "A command"),
  mention: t("@ 了它", "It was mentioned"),
  quote: t("引用了它的话", "Its words were quoted"),
  name: t("叫了它的名字", "Its name was said"),
  follow_up: t("刚被它回过的人接着说", "A follow-up from someone it had just answered"),
  platform: t("平台标明是给它的", "The platform marked it as for the persona"),
};

export const UNSETTLED: Record<Unsettled, string> = {
  settling: t("等对方说完，马上就看", "A turn starts once the burst has settled"),
  deciding: t("正在想", "A turn is deciding"),
  failed: t("这个回合失败了，等下一条消息或你重试", "Its turn failed. It waits for the next message, or your retry"),
  sleep: t("它在睡觉，醒来再看", "The persona is asleep, and will see it on waking"),
  cap: t("到了预算或频率上限", "A budget or rate cap holds it"),
  offline: t("账号不在线", "The account is offline"),
  silenced: t("账号现在不能在这里发言", "The account may not speak here for now"),
  model: t("模型没设置，或被暂停了", "No model is set, or it is paused"),
  retry: t("模型正忙，稍后再试", "The model was busy, and will be tried again"),
  attention: t("它暂时只留意别处", "The persona is attending only to others for now"),
  quiet: t("现在不是开口的时候", "The persona may not speak up just now"),
  plan: t("它决定等一会再回", "The persona chose to wait"),
  crowd: t(
    "找它的人太多，账号发不过来，正在排队",
    "More people are writing than the account can answer, so it waits in line",
  ),
  host: t("宿主程序正在处理", "A host program is dealing with it"),
  error: t("处理时出了错，稍后再试；日志里有原因", "Its job broke and will be tried again. The log says why"),
  not_addressed: t("不是对它说的，只作为上下文", "Not addressed to the persona, so it is only context"),
  late: t("收到时已经超过 turn.maxAgeHours", "It was older than turn.maxAgeHours when it arrived"),
  window_closed: t(
    "没有回：平台的回复时限已过，或已经一并谢过",
    "Not answered: the platform's time to reply had passed, or one thanks covered it",
  ),
  not_owed: t(
    "没有回：早于首次连接、对方被屏蔽或像机器人，或者数据恢复过",
    "Not answered: it predates the first connection, its speaker was blocked or acted as a bot, or the store was restored",
  ),
};

const LOOKS: Record<LookReason, string> = {
  reply: t("可能有人在接它的话", "Someone may have answered it"),
  partner: t("刚和它聊过的人又问了一句", "A question from whom it last answered"),
  each: t("chattiness 是 1，每句都看", "With a chattiness of 1 it looks at each line"),
  newcomer: t("有新人进群", "A newcomer"),
  chain: t("大家在复读", "A chain of one line"),
  interest: t("聊到了它的兴趣", "Talk of one of its interests"),
  question: t("有个问题没人回答", "A question that nobody took up"),
  lone: t("安静很久后有人开口", "A line after a long quiet"),
  lively: t("大家聊得正热闹", "Lively talk"),
};

export function causeOf(trigger: Trigger): string {
  return trigger.kind === "chatter" && trigger.why ? LOOKS[trigger.why] : TRIGGERS[trigger.kind];
}

const TRIGGERS: Record<Trigger["kind"], string> = {
  check: t("它自己定的时间到了", "A timer of its own"),
  waited: t("等的时间到了", "Its wait ran out"),
  visit: t("它想过来看看，或者你让它来看", "It chose to look in, or you had it look"),
  chatter: t("大家聊了一阵", "Talk among others"),
  bedtime: t("到睡觉时间了", "Bedtime"),
  request: t("好友申请或入群邀请", "A friend request or an invitation"),
  task: t("主人交给的事", "An owner's task"),
  personal: t("它自己的时间", "Time of its own"),
  poke: t("被戳了一下", "A poke"),
  wake: t("刚醒", "Waking"),
  wish: t("聊天时起的念头", "A wish from a chat"),
};

export const BUBBLES: Record<BubbleState, [string, Tone]> = {
  pending: [t("待发送", "Waiting to be sent"), "plain"],
  submitted: [t("发送中", "Being sent"), "plain"],
  delivered: [t("已送达", "Delivered"), "good"],
  unknown: [t("不确定是否送达", "May not have arrived"), "warn"],
  failed: [t("发送失败", "Failed to send"), "bad"],
  cancelled: [t("已取消，没有发", "Cancelled, never sent"), "plain"],
};

export const DRAFTS: Record<NonNullable<Outline["draft"]>, [string, Tone]> = {
  waiting: [t("草稿，等你决定", "Draft, waiting"), "warn"],
  sent: [t("草稿，你已发出", "Draft, sent by you"), "good"],
  dropped: [t("草稿，已丢弃", "Draft, dropped"), "plain"],
  lapsed: [t("草稿，已过期", "Draft, lapsed"), "plain"],
};

export const KEPT_OUT: Record<NonNullable<ToldMessage["keptOutBy"]>, string> = {
  quiet: t("当时你让它在这里安静", "You had quieted this chat"),
  takeover: t("当时你在用它的账号亲自回复", "You had taken over on its account"),
};

export function verdictOf({ kind, state, decision, problem, draft }: ForPage<Outline>): [string, Tone] {
  if (state === "failed") return [t("失败了", "Failed"), "bad"];
  if (state === "closed" && problem) return [t("失败后结束了", "Ended after a failure"), "plain"];
  if (state === "closed") return [t("没做决定就结束了", "Ended without a decision"), "plain"];
  if (state !== "decided") return [t("正在想", "Deciding"), "warn"];
  if (!decision) return [t("内容已遗忘", "Forgotten"), "plain"];
  if (draft) return [t("写了草稿", "Drafted"), DRAFTS[draft][1]];
  if (kind === "self")
    return [
      Object(decision.sleepPlan).action === "sleep" ? t("去睡了", "Chose to sleep") : t("想了想", "Reflected"),
      "plain",
    ];
  if (decision.replyPlan.action === "reply") return [t("开口了", "Spoke"), "good"];
  if (decision.replyPlan.action === "listen" && decision.acts?.length)
    return [t("做了个小动作", "Made a gesture"), "good"];
  return [decision.replyPlan.action === "wait" ? t("先等等", "Waited") : t("没说话", "Stayed silent"), "plain"];
}
