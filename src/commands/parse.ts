import { type ChatConversation, isOwners } from "../inbox/conversations.js";
import type { Segment } from "../inbox/segment.js";
import type { Settings } from "../settings.js";

const ANYONES = {
  optout: ["别找我", "退订", "stop"],
  optin: ["可以找我"],
  memory: ["记忆"],
  forget: ["忘记"],
  link: ["关联"],
  confirm: ["确认"],
  unlink: ["取消关联"],
  help: ["帮助"],
};
const OWNERS = {
  status: ["状态"],
  wake: ["醒醒"],
  mute: ["静音"],
  unmute: ["取消静音"],
  correct: ["更正"],
  requests: ["请求"],
  approve: ["同意"],
  decline: ["拒绝"],
  task: ["任务"],
  personal: ["自由"],
  bye: ["再见"],
};

export interface Command {
  name: keyof typeof ANYONES | keyof typeof OWNERS;
  argument: string;
}

const TAKES_ARGUMENT: readonly Command["name"][] = [
  "forget",
  "link",
  "correct",
  "approve",
  "decline",
  "task",
  "personal",
];

/** The command that a whole private message is, if its speaker may give it. From anyone else it is just talk. */
export function commandIn(
  segments: readonly Segment[],
  conversation: ChatConversation,
  settings: Settings,
): Command | null {
  const [segment, ...others] = segments;
  if (conversation.kind !== "private" || segment?.kind !== "text" || others.length > 0) return null;
  const [, typed, argument = ""] = /^[/／]\s?(\p{L}{1,12})[。.!！]?(?:\s+(.*))?$/su.exec(segment.text.trim()) ?? [];
  if (!typed) return null;
  // NFKC turns the letters of a Chinese keyboard into plain ones.
  const word = typed.normalize("NFKC").toLowerCase();
  const known = Object.entries(isOwners(settings, conversation) ? { ...ANYONES, ...OWNERS } : ANYONES);
  const name = known.find(([it, aliases]) => it === word || aliases.includes(word))?.[0] as Command["name"] | undefined;
  return name && (!argument || TAKES_ARGUMENT.includes(name)) ? { name, argument } : null;
}
