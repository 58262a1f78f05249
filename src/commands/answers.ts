import { stampOf } from "../local-time.js";
import type { Settings } from "../settings.js";
import type { Status } from "../status.js";

interface Answers extends Record<"optout" | "optin" | "mute" | "unmute" | "woken" | "wasAwake" | "help", string> {
  status(status: Status, settings: Settings): string;
}

function until({ sleep }: Status, { persona }: Settings): string {
  return sleep.wakeAt === null ? "" : ` → ${stampOf(sleep.wakeAt, persona.timezone)}`;
}

function troubles({ connectors, alerts }: Status): string[] {
  const running = connectors.filter(({ state }) => state !== "stopped").map(({ id, state }) => `${id}: ${state}`);
  return [...running, ...alerts.slice(0, 5).map(({ problem, fix }) => `⚠ ${problem} ${fix}`)];
}

const zh: Answers = {
  optout: "好，以后不会主动找你。想恢复就发 /可以找我",
  optin: "好，以后可能会主动找你。不想被找就发 /别找我",
  mute: "已静音：不再主动发消息，照常回复。/unmute 恢复。",
  unmute: "已取消静音。",
  woken: "醒了。",
  wasAwake: "本来就醒着。",
  help: "/status 状态\n/wake 叫醒\n/mute 不主动发消息\n/unmute 取消静音\n/optout 不主动找我\n/optin 可以找我",
  status: (status, settings) =>
    [
      `${status.sleep.asleep ? `睡着${until(status, settings)}` : "醒着"}${status.muted ? "，已静音" : ""}`,
      `待处理 ${status.messages.pending} 条，失败的回合 ${status.turns.failed} 个，结果不明的发送 ${status.outbox.unknown} 条`,
      `今日 ${status.usage.today.tokens} / ${settings.budget.tokensPerDay ?? "∞"} tokens`,
      ...troubles(status),
    ].join("\n"),
};

const en: Answers = {
  optout: "All right, I won't write to you first. Send /optin to undo that.",
  optin: "All right, I may write to you first. Send /optout to stop that.",
  mute: "Muted: no writing first, and replies as usual. /unmute ends it.",
  unmute: "Unmuted.",
  woken: "Awake.",
  wasAwake: "Already awake.",
  help: "/status\n/wake\n/mute: no writing first, to anyone\n/unmute\n/optout: no writing first, to you\n/optin",
  status: (status, settings) =>
    [
      `${status.sleep.asleep ? `Asleep${until(status, settings)}` : "Awake"}${status.muted ? ", muted" : ""}`,
      `${status.messages.pending} messages pending, ${status.turns.failed} turns failed, ${status.outbox.unknown} sends in doubt`,
      `${status.usage.today.tokens} of ${settings.budget.tokensPerDay ?? "∞"} tokens today`,
      ...troubles(status),
    ].join("\n"),
};

export const ANSWERS = { zh, en };
